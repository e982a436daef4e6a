import { LRUCache } from "lru-cache";
import { z } from "zod";
import { pathsOf, snapshotSchema } from "../../core/gate/snapshot.js";
import { DAY, MINUTE } from "../../core/protocol/duration.js";
import { repositoryInfoSchema } from "../../core/ranking/card.js";
import type { OpenPull, RecentMerge, RepositoryState, State, Work } from "../../core/ranking/state.js";
import type { Repo } from "../../platform/accounts.js";
import { addressesOf } from "../../platform/github/hosts.js";
import type { Scope } from "../../platform/scope.js";
import { parseJson } from "../../platform/store/accounts.js";
import { cardVersions, mergeVersions, readCards, readMergesAt } from "../../platform/store/cards.js";
import { countEpisodes } from "../../platform/store/episodes.js";
import { readMemos } from "../../platform/store/memos.js";
import { listProposals } from "../../platform/store/proposals.js";
import { REPOSITORY_INFO_PREFIX } from "../../sources/cards/cards.js";
import { MAX_PATHS } from "../../sources/cards/read.js";
import { loadClaims } from "../../sources/claims/stored.js";
import { unreviewedFollowUps } from "../../sources/emergencies/follow-ups.js";
import { hasFreePlace } from "../../subjects/proposal/places.js";
import { isMemberIn, type Viewer } from "../member/viewer.js";
import { draftsIn } from "./drafts.js";
import { RowCache } from "./row-cache.js";
import { workOf } from "./work.js";

const RECENT_MS = 90 * DAY;
const MAX_MERGES = 200;
/** A protocol's health changes with time alone, so the drafts are also cached by the minute. */
const HEALTH_MS = MINUTE;

const merged = z.object({ snapshot: snapshotSchema.pick({ number: true, base: true, opener: true, files: true }) });

type InRepository<Item> = { repositoryId: number; item: Item | undefined };

const newCaches = () => ({
  work: new RowCache<InRepository<Work | OpenPull>>(10_000),
  landed: new RowCache<InRepository<RecentMerge>>(5000),
  drafts: new LRUCache<string, Awaited<ReturnType<typeof draftsIn>>>({ max: 50 }),
});

/** Keyed by the server's `Accounts`, so that each server has its own caches. */
const caches = new WeakMap<Scope["accounts"], ReturnType<typeof newCaches>>();

async function workIn({ database, account }: Scope, cache: RowCache<InRepository<Work | OpenPull>>, ids: number[]) {
  const versions = await cardVersions(database.prisma, ids);
  return cache.get(
    versions.map(([key, version]) => [key, `${version} ${account.id} ${account.edition}`]),
    async (keys) =>
      (await readCards(database.prisma, keys)).map((row) => [
        row.key,
        { repositoryId: row.repositoryId, item: workOf(account, row) },
      ]),
  );
}

async function landedIn({ database, clock }: Scope, cache: RowCache<InRepository<RecentMerge>>, ids: number[]) {
  return cache.get(await mergeVersions(database.prisma, ids, clock.now() - RECENT_MS, MAX_MERGES), async (keys) =>
    (await readMergesAt(database.prisma, keys)).map(({ key, repositoryId, at, snapshot }) => {
      const pull = parseJson(merged, snapshot)?.snapshot;
      const paths = pathsOf(pull?.files.items.slice(0, MAX_PATHS) ?? []);
      const item = pull && { number: pull.number, base: pull.base, by: pull.opener.id, at, paths };
      return [key, { repositoryId, item }];
    }),
  );
}

/** The open work in some of the repositories that a member can see. It makes no request to GitHub. */
export async function stateOf(viewer: Viewer, repositories: readonly Repo[]): Promise<State> {
  const { scope, repositories: seen } = viewer;
  const { database, account, clock } = scope;
  const db = database.prisma;
  const cache = caches.get(scope.accounts) ?? newCaches();
  caches.set(scope.accounts, cache);
  const ids = repositories.map(({ id }) => id);

  const [work, landed, grounds, open, episodeCount, claims, unreviewed] = await Promise.all([
    workIn(scope, cache.work, ids),
    landedIn(scope, cache.landed, ids),
    readMemos(db, account.id, REPOSITORY_INFO_PREFIX, repositoryInfoSchema),
    listProposals(db, account.id, { states: ["review", "invalid"] }),
    countEpisodes(db, account.id, ids),
    loadClaims(db, account.id),
    unreviewedFollowUps(scope),
  ]);
  const minute = Math.floor(clock.now() / HEALTH_MS);
  const key = [
    account.id,
    account.edition,
    minute,
    episodeCount,
    open.map(({ number }) => number),
    ids,
    seen.map(({ id }) => id),
  ].join(" ");
  const found = cache.drafts.get(key) ?? (await draftsIn(scope, repositories, seen));
  cache.drafts.set(key, found);

  const sites = new Map(
    repositories.map((repository): [number, RepositoryState] => {
      const ground = grounds.get(String(repository.id)) ?? repositoryInfoSchema.parse({});
      const empty = { pulls: [], issues: [], claimed: [], landed: [], episodes: [], proposals: [], drafts: [] };
      const followUps = unreviewed.filter((each) => each.repository === repository.id);
      return [repository.id, { repository, ...ground, ...empty, followUps }];
    }),
  );
  for (const { repositoryId, item } of work) {
    if (item && "snapshot" in item) sites.get(repositoryId)?.pulls.push(item);
    else if (item) sites.get(repositoryId)?.issues.push(item);
  }
  for (const { repositoryId, item } of landed) if (item) sites.get(repositoryId)?.landed.push(item);
  for (const { repositoryId, number, claim } of claims) if (claim) sites.get(repositoryId)?.claimed.push(number);
  for (const episode of found.episodes) sites.get(episode.repositoryId)?.episodes.push(episode);

  const proposals = open.filter(({ repositoryId }) => viewer.permissions.has(repositoryId));
  const isOneOf = (answers: readonly string[], { protocolId }: (typeof open)[number]) =>
    protocolId !== null && answers.includes(protocolId);
  for (const proposal of proposals) {
    const { repositoryId, number, state, summary } = proposal;
    const episodes = found.drafts.find(({ alternativeIds: answers }) => isOneOf(answers, proposal))?.episodes ?? 0;
    if (summary) sites.get(repositoryId)?.proposals.push({ number, valid: state === "review", summary, episodes });
  }
  const hasRoom = found.drafts.length > 0 && (await hasFreePlace(scope, viewer.actor));
  for (const draft of hasRoom ? found.drafts : []) {
    const submitted = proposals.some((proposal) => isOneOf(draft.alternativeIds, proposal));
    const mayPropose = viewer.permissions.has(draft.venue.id) && isMemberIn(viewer, draft.venue);
    if (!submitted && mayPropose) sites.get(draft.repositoryId)?.drafts.push(draft);
  }
  return { github: addressesOf(scope.webUrl), rulebook: account.rulebook, repoStates: [...sites.values()] };
}
