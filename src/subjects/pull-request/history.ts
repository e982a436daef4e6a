import type { Roster } from "../../core/gate/members.js";
import { needsIn } from "../../core/gate/needs.js";
import type { Snapshot } from "../../core/gate/snapshot.js";
import { peopleIn } from "../../core/gate/subject.js";
import { isLarge, membershipOf } from "../../core/gate/teams.js";
import type { Verdict } from "../../core/gate/verdict.js";
import type { Topic } from "../../core/protocol/clause.js";
import { HOUR } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { listMerges } from "../../platform/github/merges.js";
import type { Fragment } from "../../platform/github/query.js";
import { placeOf, type Scope } from "../../platform/scope.js";
import { parseJson } from "../../platform/store/accounts.js";
import { readPulls, savePull } from "../../platform/store/pulls.js";
import { UNREAD_CHECKS } from "../../sources/checks/read.js";
import { mindingEmergencies } from "../../sources/emergencies/source.js";
import { aboutBranch, aboutPull, loadFacts } from "../../sources/facts.js";
import { withReports } from "../../sources/merge-groups/merged.js";
import { locatePull, type PullRead } from "../../sources/pull/read.js";
import { queryHead } from "../../sources/read.js";
import { collectingFailures, failuresIn } from "../../sources/read-failures.js";
import { historyTopics, snapshotOf } from "../../sources/snapshot.js";
import type { ReadContext } from "../../sources/source.js";
import { rosterIn, type StoredSnapshot, storedSnapshotSchema } from "../../sources/stored.js";

export interface PastPull {
  repository: Repo;
  snapshot: Snapshot;
  /** Null unless it is merged. */
  mergedAt: number | null;
}

/** Reads one pull request in any state. Null where there is none. */
export async function readPull(
  scope: Scope,
  repository: Repo,
  { number, head }: { number: number; head?: string | undefined },
  topics: readonly Topic[],
  fields: readonly Fragment[] = [],
): Promise<ReadContext | null> {
  const sha = head ?? (await locatePull(scope.github, repository, number))?.headRefOid;
  if (!sha) return null;
  const wanted = { sha, numbers: [number], topics, fields, checks: needsIn(scope.account.rulebook, repository).checks };
  const { pulls, checks = UNREAD_CHECKS } = await queryHead(scope.github, repository, wanted);
  const pull = pulls.get(number);
  if (!pull) return null;
  if (pull.headRefOid !== sha) return readPull(scope, repository, { number, head: pull.headRefOid }, topics, fields);
  const branches = pull.mergedAt ? [pull.headRefName, pull.baseRefName] : [pull.headRefName];
  const facts = await loadFacts(scope, repository, aboutPull(number), ...branches.map(aboutBranch));
  return {
    scope: mindingEmergencies(scope, [pull], facts),
    repository,
    pull,
    checks,
    facts,
    topics,
    parses: () => true,
  };
}

/** A merged pull request is stored forever, so each team is reduced to the members who took part in it. */
function rosterToStore(snapshot: Snapshot, roster: Roster | undefined): Pick<StoredSnapshot, "teams" | "permissions"> {
  const people = peopleIn(snapshot);
  const ids = new Set(people.map(({ id }) => id));
  return {
    teams: [...(roster?.teams ?? [])].map(([entry, team]) => [
      entry,
      isLarge(team) ? membershipOf(team, people) : team.filter(({ id }) => ids.has(id)),
    ]),
    permissions: [...(roster?.permissions ?? [])],
  };
}

/** A merged pull request is stored with all that is cheap to know of it, and is read again only for a rule that asks more. */
export async function saveMerged(
  scope: Scope,
  repository: Repo,
  pull: PullRead,
  { roster, ...read }: { snapshot: Snapshot; topics: Topic[]; roster?: Roster },
  verdict?: Verdict,
) {
  const readAt = scope.clock.now();
  const stored: StoredSnapshot = { readAt, rules: "", ...read, ...rosterToStore(read.snapshot, roster) };
  const update = {
    ...pull.hint,
    state: "merged",
    snapshot: JSON.stringify(stored),
    verdict: verdict && JSON.stringify(verdict),
    mergedAt: pull.mergedAt ?? undefined,
    mergeCommit: pull.mergeCommit?.oid,
  } as const;
  await savePull(scope.database.prisma, placeOf(scope, repository.id), update, pull.headRefOid);
}

/** A list of no files may be a comparison that failed, or a pull request that was too large for GitHub to count. */
export function isWorthRereading({ snapshot, readAt }: StoredSnapshot, now: number): boolean {
  return (snapshot.readFailures !== undefined || snapshot.files.items.length === 0) && now - readAt > HOUR;
}

/** A merged pull request as it stood at its merge, and any other as it stands. Null where there is none. */
export async function pullAsItStood(
  outer: Scope,
  repository: Repo,
  pull: { number: number; head?: string },
  asked: readonly Topic[],
): Promise<PastPull | null> {
  const scope = collectingFailures(outer);
  const [row] = await readPulls(scope.database.prisma, repository.id, [pull.number]);
  const stored = row?.mergedAt ? parseJson(storedSnapshotSchema, row.snapshot) : null;
  const topics = historyTopics([...asked, ...(stored?.topics ?? [])]);
  const hasTopics = asked.every((topic) => !topics.includes(topic) || stored?.topics?.includes(topic));
  if (row?.mergedAt && stored && hasTopics && !isWorthRereading(stored, scope.clock.now()))
    return { repository, snapshot: stored.snapshot, mergedAt: row.mergedAt.getTime() };
  const read = await readPull(scope, repository, pull, topics);
  if (!read) return null;
  const snapshot = await snapshotOf(read);
  Object.assign(snapshot, failuresIn(scope));
  if (stored?.snapshot.group) snapshot.group = await withReports(read, snapshot, stored.snapshot.group);
  const roster = rosterIn(stored);
  // If the store has it as open, its own job will save it, and also put the merge on the ledger.
  if (read.pull.mergedAt !== null && row?.state !== "open")
    await saveMerged(scope, repository, read.pull, { snapshot, topics, roster });
  return { repository, snapshot, mergedAt: read.pull.mergedAt };
}

/** The last pull requests merged in these repositories, newest first. Reading those not yet stored is bulk work. */
export async function recentMerges(
  scope: Scope,
  repositories: readonly Repo[],
  asked: readonly Topic[],
  most = 100,
): Promise<PastPull[]> {
  const bulk = { ...scope, github: scope.github.inLane("bulk") };
  const past: PastPull[] = [];
  for (const { repositoryId, number, head } of await listMerges(scope.github, repositories, most)) {
    const repository = repositories.find(({ id }) => id === repositoryId);
    const pull = repository && (await pullAsItStood(bulk, repository, { number, head }, asked));
    if (pull) past.push(pull);
  }
  return past;
}
