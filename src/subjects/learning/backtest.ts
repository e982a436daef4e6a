import type { Protocol } from "../../core/gate/formats.js";
import { type Replay, replay } from "../../core/gate/judge.js";
import { wouldCover } from "../../core/gate/rulebook.js";
import { buildPullSubject } from "../../core/gate/subject.js";
import type { Kind } from "../../core/learning/episode.js";
import type { Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { readEpisodes } from "../../platform/store/episodes.js";
import { readMerges } from "../../platform/store/merges.js";
import { mergedFrom } from "./merged.js";
import { readStoredMembers } from "./stored-roles.js";

const MAX_REPLAYED = 10_000;
const PAGE = 1000;
/**
 * The kinds that appear after a merge. The others are visible at the merge, so they say nothing of its consequences.
 */
export const AFTER_MERGE_KINDS: readonly Kind[] = [
  "revert",
  "broken_base",
  "interface_collision",
  "quick_fix",
  "reported",
];

interface Replayed {
  repository: Repo;
  number: number;
  title: string;
  mergedAt: number;
  outcome: Replay;
  /** The episodes that it went on to cause. */
  friction: { id: string; kind: Kind }[];
}

export interface Backtest {
  counts: Record<Replay, number>;
  /** Those that it would have held, and those of which history cannot tell. Newest first. */
  pulls: Replayed[];
}

/** Replays each protocol on the stored merges of the repositories that it covers. It makes no request. */
export async function backtest(
  { database, account }: Scope,
  protocols: readonly Protocol[],
  { repositories, depth = MAX_REPLAYED }: { repositories: readonly Repo[]; depth?: number },
): Promise<Backtest[]> {
  const backtests = protocols.map((protocol) => ({
    protocol,
    covered: new Map(repositories.filter((each) => wouldCover(protocol, each)).map((each) => [each.id, each])),
    result: { counts: { held: 0, passed: 0, exempt: 0, unknown: 0 }, pulls: [] } as Backtest,
  }));
  const repositoryIds = [...new Set(backtests.flatMap(({ covered }) => [...covered.keys()]))];
  const membersIn = await readStoredMembers(database.prisma, account);
  const caused = new Map<string, Replayed["friction"]>();
  const episodes = await readEpisodes(database.prisma, account.id, {
    repositoryIds,
    kinds: AFTER_MERGE_KINDS,
    limit: depth,
  });
  for (const { id, kind, repositoryId, causes } of episodes) {
    for (const key of causes.map((number) => `${repositoryId}#${number}`))
      caused.set(key, [...(caused.get(key) ?? []), { id, kind }]);
  }

  for (let offset = 0, more = true; more && offset < depth; offset += PAGE) {
    const rows = await readMerges(database.prisma, { repositoryIds, offset, limit: Math.min(PAGE, depth - offset) });
    more = rows.length === PAGE;
    for (const row of rows) {
      const { snapshot, at: mergedAt } = mergedFrom(row);
      for (const { protocol, covered, result } of backtests) {
        const repository = covered.get(row.repositoryId);
        if (!repository) continue;
        const outcome = replay(protocol, buildPullSubject(snapshot, repository, membersIn(repository.id)));
        result.counts[outcome]++;
        if (outcome !== "held" && outcome !== "unknown") continue;
        const friction = caused.get(`${repository.id}#${row.number}`) ?? [];
        result.pulls.push({ repository, number: row.number, title: snapshot.title, mergedAt, outcome, friction });
      }
    }
  }
  return backtests.map(({ result }) => result);
}
