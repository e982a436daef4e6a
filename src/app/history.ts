import { ALL_TOPICS } from "../gate/needs.js";
import type { Snapshot } from "../gate/snapshot.js";
import type { Verdict } from "../gate/verdict.js";
import { listMerges } from "../github/pulls/merges.js";
import { hintOf, locatePull, type PullRead, readHead } from "../github/pulls/read.js";
import { parseJson } from "../store/accounts.js";
import { readFacts } from "../store/facts.js";
import { type Reading, readPulls, saveReading } from "../store/pulls.js";
import type { Repo } from "./accounts.js";
import { aboutBranch, aboutPull, Facts } from "./gate/facts.js";
import { type Kept, keptSchema, type Read, snapshotOf } from "./gate/snapshot.js";
import type { Scope } from "./scope.js";

const NO_CHECKS = { runs: { items: [], complete: false }, own: [], firstSuite: undefined };

export interface PastPull {
  repository: Repo;
  snapshot: Snapshot;
  /** Null unless it is merged. */
  mergedAt: number | null;
}

/** GitHub's answer about one pull request in any state, joined to its facts. Null where there is none. */
export async function readWhole(scope: Scope, repository: Repo, number: number, head?: string): Promise<Read | null> {
  const sha = head ?? (await locatePull(scope.github, repository, number))?.headRefOid;
  if (!sha) return null;
  const { pulls, checks = NO_CHECKS } = await readHead(scope.github, repository, {
    sha,
    numbers: [number],
    teams: [],
    people: [],
  });
  const pull = pulls.get(number);
  if (!pull) return null;
  if (pull.headRefOid !== sha) return readWhole(scope, repository, number, pull.headRefOid);
  const subjects = [
    aboutPull(number),
    aboutBranch(pull.headRefName),
    ...(pull.mergedAt ? [aboutBranch(pull.baseRefName)] : []),
  ];
  return { pull, checks, facts: new Facts(await readFacts(scope.database.prisma, repository.id, subjects)) };
}

/** A merged pull request is stored with all that any protocol could ask of it, and is never read again. */
export async function saveMerged(
  scope: Scope,
  repository: Repo,
  pull: PullRead,
  snapshot: Snapshot,
  verdict?: Verdict,
) {
  const kept: Kept = { readAt: scope.clock.now(), rules: "", snapshot, teams: [], permissions: [] };
  const reading: Reading = {
    ...hintOf(pull),
    state: "merged",
    snapshot: JSON.stringify(kept),
    verdict: verdict && JSON.stringify(verdict),
    mergedAt: pull.mergedAt ?? undefined,
    mergeCommit: pull.mergeCommit?.oid,
  };
  const place = { accountId: scope.account.id, repositoryId: repository.id };
  await saveReading(scope.database.prisma, place, reading, pull.headRefOid);
}

/** A merged pull request as it stood at its merge, and any other as it stands. Null where there is none. */
export async function pullAsItStood(
  scope: Scope,
  repository: Repo,
  number: number,
  head?: string,
): Promise<PastPull | null> {
  const [row] = await readPulls(scope.database.prisma, repository.id, [number]);
  const kept = row?.mergedAt ? parseJson(keptSchema, row.snapshot) : null;
  if (row?.mergedAt && kept) return { repository, snapshot: kept.snapshot, mergedAt: row.mergedAt.getTime() };
  const read = await readWhole(scope, repository, number, head);
  if (!read) return null;
  const snapshot = await snapshotOf(scope, repository, read, ALL_TOPICS);
  // One that Relic knows as open is stored by its own job, which also puts the merge on the ledger.
  if (read.pull.mergedAt !== null && row?.state !== "open") await saveMerged(scope, repository, read.pull, snapshot);
  return { repository, snapshot, mergedAt: read.pull.mergedAt };
}

/** The last pull requests merged in these repositories, newest first. Reading those not yet stored is bulk work. */
export async function recentMerges(scope: Scope, repositories: readonly Repo[], most = 100): Promise<PastPull[]> {
  const bulk = { ...scope, github: scope.github.inLane("bulk") };
  const past: PastPull[] = [];
  for (const { repositoryId, number, head } of await listMerges(scope.github, repositories, most)) {
    const repository = repositories.find(({ id }) => id === repositoryId);
    const pull = repository && (await pullAsItStood(bulk, repository, number, head));
    if (pull) past.push(pull);
  }
  return past;
}
