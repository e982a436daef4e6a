import { z } from "zod";
import { checksFor } from "../core/gate/branches.js";
import { needsIn } from "../core/gate/needs.js";
import { type Actor, actorSchema, distinctActors } from "../core/gate/snapshot.js";
import { type Teams, teamFingerprint } from "../core/gate/teams.js";
import { teamsOf } from "../core/protocol/charter.js";
import { HOUR } from "../core/protocol/duration.js";
import { hashOf } from "../core/protocol/hash.js";
import { presentRepositories, type Repo } from "../platform/accounts.js";
import { type BulkJob, defer, rankOf } from "../platform/backlog.js";
import type { ForbiddenField } from "../platform/github/forbidden.js";
import { lookUpInTeams } from "../platform/github/teams.js";
import { jobFor } from "../platform/jobs.js";
import type { Scope } from "../platform/scope.js";
import type { Db } from "../platform/store/database.js";
import { markPullsOpen, type OpenPull, openPulls, type PlacedPullHint } from "../platform/store/pulls.js";
import { storeSweptCards } from "../sources/cards/cards.js";
import { rulesDigest } from "../sources/charter/digest.js";
import {
  countOpenPulls,
  type FingerprintQuery,
  readFingerprints,
  type SweptRepository,
} from "../sources/fingerprints.js";
import { storeOwnerErrors } from "../sources/owners/source.js";
import { FIRST_SIZE, withSweepSize } from "./sweep-size.js";

const REPOSITORIES_PER_QUERY = 50;
const MAX_UNCOUNTED = 3;

/** How many open pull requests the last sweep found, those that get no check included. */
const lastCount = new WeakMap<Repo, number>();

const peopleAndTeams = z.array(z.union([actorSchema, z.string()]));
const reliedOn = (pull: OpenPull | undefined) => peopleAndTeams.parse(JSON.parse(pull?.people ?? "[]"));
const peopleOf = (pull: OpenPull | undefined) => reliedOn(pull).filter((each) => typeof each !== "string");
const ownerTeamsOf = (pull: OpenPull | undefined) => reliedOn(pull).filter((each) => typeof each === "string");

/** What the sweep does for the subjects other than pull requests. */
export interface OtherSubjects {
  /** Whose access to a repository, and whose place in the large teams, to ask about as well. */
  peopleToWatch(repositoryId: number): Actor[];
  /** The work that follows from what one query found. `teams` holds what the searches added to `listedTeams`. */
  workIn(tx: Db, page: SweptPage): Promise<BulkJob[]>;
}

interface SweptPage {
  repositories: Repo[];
  found: ReadonlyMap<number, SweptRepository>;
  teams: Teams;
  listedTeams: Teams;
  startedAt: number;
}

type PlannedQuery = FingerprintQuery & { place: Repo; known: OpenPull[] };

/**
 * Counts the open pull requests of repositories that were never swept, so that their first page is large enough. Each
 * further page costs a query, and fifty of those exceed what a drained budget refills to, so a large account's first
 * sweep would restart forever.
 */
async function countUnknown(scope: Scope, repositories: readonly Repo[], open: readonly OpenPull[]): Promise<void> {
  const known = new Set(open.map(({ repositoryId }) => repositoryId));
  const unknown = repositories.filter((place) => !lastCount.has(place) && !known.has(place.id));
  if (unknown.length <= MAX_UNCOUNTED) return;
  const github = scope.github.tolerating(() => true);
  const counts = await countOpenPulls(github, unknown);
  for (const [index, place] of unknown.entries()) lastCount.set(place, counts[index] ?? 0);
}

/** Plans one query: as many repositories as together have about `size` open pull requests. */
function plan(
  scope: Scope,
  repositories: readonly Repo[],
  open: readonly OpenPull[],
  others: OtherSubjects,
  size: number,
): PlannedQuery[] {
  const queries: PlannedQuery[] = [];
  // A freeze can be called on any pull request.
  const lastPull = scope.account.rulebook.charter.freeze !== undefined;
  let total = 0;
  for (const place of repositories) {
    const known = open.filter(({ repositoryId }) => repositoryId === place.id);
    const expected = Math.max(known.length, lastCount.get(place) ?? 0);
    // Each page has room for one more than is expected.
    total += expected + 1;
    if (queries.length > 0 && total > size) break;
    const { topics } = needsIn(scope.account.rulebook, place);
    const people = distinctActors([...known.flatMap(peopleOf), ...others.peopleToWatch(place.id)]);
    const owned = topics.includes("owners") ? [...new Set(known.map(({ base }) => base))] : [];
    queries.push({
      place,
      topics,
      expected,
      known,
      people,
      owned,
      most: size,
      mergeable: size >= FIRST_SIZE,
      lastPull,
    });
  }
  return queries;
}

function differences(
  scope: Scope,
  { place, known }: PlannedQuery,
  found: SweptRepository,
  teams: Teams,
  access: unknown,
) {
  const { account } = scope;
  const rules = [access, rulesDigest(account, place)];
  const head = (sha: string, rank: number): BulkJob => ({
    subject: { kind: "head", account: account.id, repository: place.id, sha },
    rank,
  });
  const unseen = new Map(known.map((pull) => [pull.number, pull]));
  const changedPulls: PlacedPullHint[] = [];
  const work: BulkJob[] = [];

  for (const { hint, fields, stacked } of found.pulls) {
    if (checksFor(account.rulebook, place, hint.base).length === 0) continue;
    const before = unseen.get(hint.number);
    const permissions = peopleOf(before).map(({ id }) => found.permissions.get(id));
    const stateOf = (team: string) => teamFingerprint(teams.get(team), peopleOf(before));
    const common = [rules, needsIn(account.rulebook, place).teams.map(stateOf)];
    const owners = [ownerTeamsOf(before).map(stateOf), found.ownerErrors.get(hint.base)];
    const inputs = [fields, common, permissions, owners, stacked && found.defaultTip];
    const fingerprint = hashOf(JSON.stringify(inputs)).slice(0, 32);
    // If its head has moved, the old one stays on the list: another pull request may be left there.
    if (before?.head === hint.head) unseen.delete(hint.number);
    if (before?.fingerprint === fingerprint) continue;
    changedPulls.push({ ...hint, accountId: account.id, repositoryId: place.id, fingerprint });
    work.push(head(hint.head, rankOf(known.find((pull) => pull.head === hint.head && pull.passing))));
  }
  for (const pull of unseen.values()) work.push(head(pull.head, rankOf(pull)));
  return { sightings: changedPulls, work };
}

/**
 * Whether a forbidden field could hide a change. A single forbidden status cannot, as no verdict can count it either.
 */
const hidesChanges = ({ nulled }: ForbiddenField) =>
  nulled.includes(".pullRequests.") && !nulled.endsWith(".contexts.nodes.*");

/** A fingerprint only decides what is read again, so the sweep goes on without whatever GitHub forbids. */
async function readPlanned(
  scope: Scope,
  queries: PlannedQuery[],
  moreTeams: readonly string[],
  voters: readonly Actor[],
) {
  const teams = [
    ...new Set(
      queries.flatMap(({ place, known }) => [
        ...moreTeams,
        ...needsIn(scope.account.rulebook, place).teams,
        ...known.flatMap(ownerTeamsOf),
      ]),
    ),
  ];
  const forbidden: ForbiddenField[] = [];
  const github = scope.github.tolerating((field) => {
    forbidden.push(field);
    return true;
  });
  const found = await readFingerprints(github, queries, teams);
  const watched = [...queries.flatMap(({ people }) => people), ...voters];
  const searched = await lookUpInTeams(github, found.teams, watched);
  const permissions = [...new Set(forbidden.map(({ permission }) => permission))];
  if (permissions.length > 0)
    scope.log.warn({ permissions }, "GitHub forbids part of the sweep. Grant these permissions");
  return { queries, forbidden, repositories: found.repositories, listedTeams: found.teams, teams: searched };
}

/** Reads the fingerprints of some repositories, sets aside work for whatever differs, and queues the next few. */
export async function sweep(scope: Scope, from: number, others: OtherSubjects): Promise<void> {
  const { database, account, clock } = scope;
  const ahead = presentRepositories(account).filter(({ id }) => id >= from);
  const candidates = ahead.slice(0, REPOSITORIES_PER_QUERY);
  if (candidates.length === 0) return;
  const ids = candidates.map(({ id }) => id);
  const open = await openPulls(database.prisma, ids);
  await countUnknown(scope, candidates, open);
  const startedAt = clock.now();
  const everyTeam = from === 0 ? teamsOf(account.rulebook.charter) : [];
  const voters = from === 0 ? ahead.flatMap(({ id }) => others.peopleToWatch(id)) : [];
  const { queries, repositories, listedTeams, teams, forbidden } = await withSweepSize(scope, async (size) => {
    const planned = plan(scope, candidates, open, others, size);
    const filled = planned.length < candidates.length || planned.some(({ expected }) => expected >= size);
    return { filled, ...(await readPlanned(scope, planned, everyTeam, voters)) };
  });
  // A verdict depends on what Relic may read. Where a change could hide in a forbidden field, all are judged each hour.
  const access = [
    Object.keys(await scope.github.permissions()).sort(),
    forbidden.some(hidesChanges) && Math.floor(startedAt / HOUR),
  ];
  await storeSweptCards(scope, repositories, startedAt);

  await database.transaction(async (tx) => {
    const work: BulkJob[] = [];
    const changedPulls: PlacedPullHint[] = [];
    for (const planned of queries) {
      const found = repositories.get(planned.place.id);
      if (!found) continue;
      lastCount.set(planned.place, found.pulls.length);
      await storeOwnerErrors(scope, tx, planned.place.id, found.ownerErrors);
      const differing = differences(scope, planned, found, teams, access);
      changedPulls.push(...differing.sightings);
      work.push(...differing.work);
    }
    const swept = queries.map(({ place }) => place);
    const page = { repositories: swept, found: repositories, teams, listedTeams, startedAt };
    work.push(...(await others.workIn(tx, page)));
    await markPullsOpen(tx, changedPulls);
    await defer(scope, tx, work);
    const next = ahead[queries.length];
    if (next) await scope.queue.enqueue([jobFor({ kind: "sweep", account: account.id, from: next.id }, "bulk")], tx);
  });
}
