import { describeEpisode } from "../../core/learning/episode.js";
import { describePattern } from "../../core/learning/patterns.js";
import type { Repo } from "../../platform/accounts.js";
import { countEpisodes, readEpisodes } from "../../platform/store/episodes.js";
import { backtestDrafts, frictionIn, type PlacedPattern } from "../../subjects/learning/friction.js";
import { iso, pageOf } from "./paging.js";
import { type Handler, selectedRecordedRepositories, type Viewer } from "./viewer.js";

const IDS_SHOWN = 10;
const PATHS_SHOWN = 20;

/**
 * The friction patterns in these repositories. A draft amendment quotes the protocol's source, so a viewer gets only
 * the drafts for repositories that they can read.
 */
export async function patternsSeenBy(viewer: Viewer, repositories: readonly Repo[]): Promise<PlacedPattern[]> {
  const { patterns } = await frictionIn(viewer.scope, repositories);
  return patterns.map((each) => ({
    ...each,
    drafts: each.drafts.filter(({ venue }) => viewer.permissions.has(venue.id)),
  }));
}

export const friction: Handler<"friction"> = async (viewer, { repo, ...paging }) => {
  // Nothing can be proposed for a repository that is archived or gone, so it has episodes and no patterns.
  const all = await patternsSeenBy(
    viewer,
    selectedRecordedRepositories(viewer, repo).filter(({ present }) => present),
  );
  const withDraftsFirst = all.sort((a, b) => Math.sign(b.drafts.length) - Math.sign(a.drafts.length));
  const { items, ...page } = pageOf(withDraftsFirst, paging);
  const backtests = await backtestDrafts(viewer.scope, items);
  const patterns = items.map((pattern) => ({
    ...{ kind: pattern.kind, repo: pattern.repository.name, place: pattern.place, says: describePattern(pattern) },
    count: pattern.episodes.length,
    episodes: pattern.episodes.slice(0, IDS_SHOWN).map(({ id }) => id),
    drafts: pattern.drafts.flatMap((draft) => {
      const { protocol, title, yaml, body, venue, says = null } = draft;
      const backtest = backtests.get(draft)?.counts;
      return backtest ? [{ id: protocol.id, title, yaml, body, venue: venue.name, backtest, says }] : [];
    }),
    why_no_draft: pattern.whyNoDraft ?? null,
  }));
  return { ...page, patterns };
};

export const episodes: Handler<"episodes"> = async (viewer, { repo, page, per_page: limit }) => {
  const { database, account } = viewer.scope;
  const repositoryIds = selectedRecordedRepositories(viewer, repo).map(({ id }) => id);
  const total = await countEpisodes(database.prisma, account.id, repositoryIds);
  const found = await readEpisodes(database.prisma, account.id, { repositoryIds, limit, offset: (page - 1) * limit });
  return {
    total,
    next_page: page * limit < total ? page + 1 : null,
    episodes: found.map((episode) => ({
      ...episode,
      repo: account.repositories.get(episode.repositoryId)?.name ?? "",
      at: iso(episode.at),
      says: describeEpisode(episode),
      paths: episode.paths.slice(0, PATHS_SHOWN),
      paths_total: episode.paths.length,
    })),
  };
};
