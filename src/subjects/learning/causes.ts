import { buildPullSubject } from "../../core/gate/subject.js";
import { draftsByCause, UNEXPLAINED_KINDS } from "../../core/learning/causes.js";
import type { DraftContext } from "../../core/learning/drafts.js";
import { groupedBy } from "../../core/learning/group-by.js";
import { LEAST_CASES, LEAST_HISTORY } from "../../core/learning/separation.js";
import { DAY } from "../../core/protocol/duration.js";
import type { Account, Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { readEpisodes, type StoredEpisode } from "../../platform/store/episodes.js";
import { readMerges } from "../../platform/store/merges.js";
import { mergedFrom } from "./merged.js";
import { readStoredMembers } from "./stored-roles.js";

const DEPTH = 500;

type Causes = ReturnType<typeof draftsByCause<StoredEpisode>>;

/** The replays are slow, so they are made again only after a new revert or quick fix, a change of rules, or a day. */
const caches = new WeakMap<Account, Map<number, { key: string; causes: Causes }>>();

/** The drafts that separate on a repository's last merges. Undefined if too few merges are stored to try any. */
export async function causesIn(
  { database, account, clock }: Scope,
  repository: Repo,
  context: DraftContext<StoredEpisode>,
): Promise<Causes | undefined> {
  const repositoryIds = [repository.id];
  const filter = { repositoryIds, kinds: UNEXPLAINED_KINDS, limit: DEPTH };
  const episodes = await readEpisodes(database.prisma, account.id, filter);
  const key = [Math.floor(clock.now() / DAY), episodes.length, episodes[0]?.id].join();
  const cached = caches.get(account)?.get(repository.id);
  if (cached?.key === key) return cached.causes;

  const limit = episodes.length < LEAST_CASES ? LEAST_HISTORY : DEPTH;
  const rows = await readMerges(database.prisma, { repositoryIds, limit });
  if (rows.length < LEAST_HISTORY) return undefined;
  const members = (await readStoredMembers(database.prisma, account))(repository.id);
  const caused = groupedBy(episodes, ({ causes }) => causes.map(String));
  const history = rows
    .filter(({ base }) => base === repository.defaultBranch)
    .map((row) => ({
      subject: buildPullSubject(mergedFrom(row).snapshot, repository, members),
      episodes: caused.get(String(row.number)) ?? [],
    }));
  const causes = draftsByCause(history, context);
  caches.set(account, (caches.get(account) ?? new Map()).set(repository.id, { key, causes }));
  return causes;
}
