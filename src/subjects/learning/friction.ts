import { LRUCache } from "lru-cache";
import type { Protocol } from "../../core/gate/formats.js";
import { confinementOf, covers, isGoverned, type ProtocolOrigin, type Rulebook } from "../../core/gate/rulebook.js";
import { noveltyFaults } from "../../core/governance/novelty.js";
import { BACKTEST_DEPTH } from "../../core/governance/score.js";
import { UNEXPLAINED_KINDS } from "../../core/learning/causes.js";
import { type Draft, draftsFor } from "../../core/learning/drafts.js";
import type { Kind } from "../../core/learning/episode.js";
import { groupedBy } from "../../core/learning/group-by.js";
import { type Pattern, patternsOf } from "../../core/learning/patterns.js";
import { LEAST_HISTORY } from "../../core/learning/separation.js";
import { fenced } from "../../core/protocol/markdown.js";
import type { Account, Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { countEpisodes, readEpisodes, type StoredEpisode } from "../../platform/store/episodes.js";
import { type Backtest, backtest } from "./backtest.js";
import { causesIn } from "./causes.js";

/** Patterns are looked for among the newest episodes alone, so that old ones fade. */
const MAX_EPISODES = 1000;
const NOT_THE_PLACE = "Drafts for reverts and quick fixes are listed by their cause, and not by their place.";
const UNTRIED = `Relic has fewer than ${LEAST_HISTORY} of this repository's merges, so it cannot tell whether this is chance.`;

export interface PlacedDraft extends Draft {
  /** Where its issue is to be opened: an amendment goes where the protocol was adopted. */
  venue: Repo;
}

export interface PlacedPattern extends Pattern<StoredEpisode> {
  repository: Repo;
  /** Empty if the protocols in force already address it. */
  drafts: PlacedDraft[];
  /** Set where it has no draft because none met the bar of a backtest. */
  whyNoDraft?: string;
}

/** The role to ask for reviews in a draft: one that the account already uses, or else `writer`. */
function reviewerIn({ charter, protocols }: Rulebook): string {
  const asked = protocols.flatMap(({ protocol }) => protocol.evidence).filter(({ kind }) => kind === "review");
  const roles = ["reviewer", ...asked.flatMap((item) => item.roles.map(({ role }) => role))];
  return roles.find((role) => charter.roles.get(role)?.length) ?? "writer";
}

/** Where a protocol is amended or retired: in the one repository that it belongs to, or else the home repository. */
export function proposalRepositoryOf({ repositories, rulebook }: Account, origin: ProtocolOrigin): Repo | undefined {
  return repositories.get(confinementOf(origin) ?? rulebook.homeRepositoryId ?? origin.repositoryId);
}

interface Friction {
  episodes: readonly StoredEpisode[];
  patterns: readonly PlacedPattern[];
}

/** A change of rules makes a new `Account`, and episodes are only added, so an unchanged count means a valid entry. */
const caches = new WeakMap<Account, LRUCache<string, { count: number; friction: Friction }>>();

/** The episodes of these repositories, newest first, and their patterns with drafts, the largest first. */
export async function frictionIn(scope: Scope, repositories: readonly Repo[]): Promise<Friction> {
  const { database, account } = scope;
  const ids = repositories.map(({ id }) => id);
  const count = await countEpisodes(database.prisma, account.id, ids);
  const cache = caches.get(account) ?? new LRUCache({ max: 8 });
  caches.set(account, cache);
  const cached = cache.get(ids.join());
  if (cached?.count === count) return cached.friction;
  const friction = await findFriction(scope, repositories);
  cache.set(ids.join(), { count, friction });
  return friction;
}

async function findFriction(scope: Scope, repositories: readonly Repo[]) {
  const { database, account } = scope;
  const repositoryIds = repositories.map(({ id }) => id);
  const episodes = await readEpisodes(database.prisma, account.id, { repositoryIds, limit: MAX_EPISODES });
  const byRepository = groupedBy(episodes, ({ repositoryId }) => [String(repositoryId)]);
  const patterns: PlacedPattern[] = [];
  for (const repository of repositories) {
    const own = byRepository.get(String(repository.id));
    if (own) patterns.push(...(await patternsIn(scope, repository, own)));
  }
  return { episodes, patterns: patterns.sort((a, b) => b.episodes.length - a.episodes.length) };
}

async function patternsIn(scope: Scope, repository: Repo, episodes: StoredEpisode[]): Promise<PlacedPattern[]> {
  const { account } = scope;
  const { rulebook } = account;
  const byPlace = patternsOf(episodes);
  if (!isGoverned(rulebook, repository)) return byPlace.map((pattern) => ({ ...pattern, repository, drafts: [] }));
  const inForce = rulebook.protocols.filter((each) => covers(each, repository));
  const context = {
    ...{ repository: repository.name, inForce, reviewer: reviewerIn(rulebook) },
    takenIds: rulebook.protocols.map(({ protocol }) => protocol.id),
    waiver: rulebook.charter.governance.approver_role,
    cite: ({ id }: StoredEpisode) => [id],
    isNew: (protocol: Protocol) => noveltyFaults(protocol, rulebook, [repository]).length === 0,
  };
  const placeOf = ({ propose, protocol }: Draft) => {
    const amended = propose === "adopt" ? undefined : inForce.find((each) => each.protocol.id === protocol.id);
    return amended ? proposalRepositoryOf(account, amended.origin) : repository;
  };
  const place = (draft: Draft): PlacedDraft[] => {
    const target = placeOf(draft);
    // The body quotes pull request titles, which must not leak from a private repository into another.
    const body = target !== repository && repository.private ? fenced("yaml", draft.yaml) : draft.body;
    return target ? [{ ...draft, venue: target, body }] : [];
  };
  const isUnexplained = ({ kind }: { kind: Kind }) => UNEXPLAINED_KINDS.includes(kind);
  const causes = episodes.filter(isUnexplained).length > 1 ? await causesIn(scope, repository, context) : undefined;
  const drafted = byPlace.map((pattern) => {
    if (!isUnexplained(pattern)) return { ...pattern, drafts: draftsFor(pattern, context) };
    if (causes) return { ...pattern, drafts: [], whyNoDraft: causes.whyNone ?? NOT_THE_PLACE };
    return { ...pattern, drafts: draftsFor(pattern, context).map((draft) => ({ ...draft, says: UNTRIED })) };
  });
  return [...(causes?.patterns ?? []), ...drafted].map((each) => ({
    ...each,
    ...{ repository, drafts: each.drafts.flatMap(place) },
  }));
}

/** Each draft's backtest over the last merges of its pattern's repository. */
export async function backtestDrafts(scope: Scope, patterns: readonly PlacedPattern[]) {
  const results = new Map<Draft, Backtest | undefined>();
  for (const repository of new Set(patterns.map((pattern) => pattern.repository))) {
    const drafts = patterns.filter((pattern) => pattern.repository === repository).flatMap((pattern) => pattern.drafts);
    const protocols = drafts.map(({ protocol }) => protocol);
    const found =
      drafts.length > 0 ? await backtest(scope, protocols, { repositories: [repository], depth: BACKTEST_DEPTH }) : [];
    for (const [index, draft] of drafts.entries()) results.set(draft, found[index]);
  }
  return results;
}
