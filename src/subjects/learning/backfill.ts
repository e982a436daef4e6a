import pLimit from "p-limit";
import type { Protocol } from "../../core/gate/formats.js";
import { wouldCover } from "../../core/gate/rulebook.js";
import { BACKTEST_DEPTH } from "../../core/governance/score.js";
import { SECOND } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { GitHubError, Lagging, Throttled } from "../../platform/github/errors.js";
import type { Scope } from "../../platform/scope.js";
import { parseJson } from "../../platform/store/accounts.js";
import { bucketsIn } from "../../platform/store/buckets.js";
import { readMerges } from "../../platform/store/merges.js";
import { storedSnapshotSchema } from "../../sources/stored.js";
import { isWorthRereading, pullAsItStood } from "../pull-request/history.js";

/** Someone is waiting for the answer. */
const MAX_READ = 30;
const READ_AT_ONCE = 5;
/** For a whole account, so that trying many patterns leaves the bulk budget to the sweeps. */
const PACE = { intervalMs: 10 * SECOND, burst: 150 };

/**
 * Relic stores no line and no message, so the store cannot answer a new pattern. This reads the newest merges that lack
 * an answer to the protocol, and stores it. Those that cannot be read now stay unknown to a backtest.
 */
export async function backfill(scope: Scope, protocol: Protocol, repositories: readonly Repo[]): Promise<void> {
  const { database, account, clock } = scope;
  const asked = protocol.topics.filter((topic) => topic.startsWith("data:"));
  const covered = repositories.filter((each) => wouldCover(protocol, each));
  if (asked.length === 0 || covered.length === 0) return;
  const rows = await readMerges(database.prisma, { repositoryIds: covered.map(({ id }) => id), limit: BACKTEST_DEPTH });
  const lacking = rows.filter(({ snapshot }) => {
    const stored = parseJson(storedSnapshotSchema, snapshot);
    return !stored || asked.some((topic) => !stored.topics?.includes(topic)) || isWorthRereading(stored, clock.now());
  });

  const bulk = { ...scope, github: scope.github.inLane("bulk") };
  await pLimit(READ_AT_ONCE).map(lacking.slice(0, MAX_READ), async ({ repositoryId, number, head }) => {
    const repository = covered.find(({ id }) => id === repositoryId);
    const retryAt = await bucketsIn(database).take(`${account.installationId}:backfill`, PACE, 1, clock.now());
    if (!repository || retryAt !== null) return;
    await pullAsItStood(bulk, repository, { number, head }, protocol.topics).catch((error: unknown) => {
      if (!(error instanceof GitHubError || error instanceof Lagging || error instanceof Throttled)) throw error;
      scope.log.warn({ reason: error.message, pull: number }, "Could not read a merge for a backtest");
    });
  });
}
