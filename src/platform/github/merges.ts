import { mergedPullsOf } from "./ancestry.js";
import { nextCursor, nodesIn, required, requiredNodes, timeOf } from "./answers.js";
import { chunks } from "./chunks.js";
import type { Installation, RepoRef } from "./installation.js";
import { graphql, type ResultOf } from "./query.js";

export const LISTED_PULL = graphql(
  `fragment ListedPull on PullRequest { number title headRefOid headRefName isCrossRepository createdAt updatedAt }`,
);

export function listedPullOf(pull: ResultOf<typeof LISTED_PULL>) {
  const { number, title, headRefOid: head, headRefName: branch, isCrossRepository: fork } = pull;
  return { number, title, head, branch, fork, createdAt: timeOf(pull.createdAt), updatedAt: timeOf(pull.updatedAt) };
}

/** What a list tells of a pull request. */
export type ListedPull = ReturnType<typeof listedPullOf>;

export interface Merge extends ListedPull {
  repositoryId: number;
  mergedAt: number;
}

// GitHub cannot order by the time of the merge. A merge is an update, so none that is further down can be newer.
const RECENT =
  graphql(`query RecentMerges($ids: [ID!]!, $after: String) { nodes(ids: $ids) { ... on Repository { databaseId
  pullRequests(states: [MERGED], first: 100, after: $after, orderBy: { field: UPDATED_AT, direction: DESC }) {
    pageInfo { ...Page } nodes { ...ListedPull mergedAt } } } } }`);
const MAX_PAGES = 5;

/** The newest merges in these repositories, newest first. */
export async function listMerges(github: Installation, places: readonly RepoRef[], most: number): Promise<Merge[]> {
  let newest: Merge[] = [];
  const read = async (group: readonly RepoRef[], after: string | null, page: number): Promise<void> => {
    const answer = await github.query(RECENT, { ids: group.map(({ nodeId }) => nodeId), after });
    for (const { databaseId, pullRequests } of nodesIn(answer)) {
      const repositoryId = required(databaseId, "a repository's id");
      const pulls = requiredNodes(pullRequests, "the merged pull requests");
      for (const { mergedAt, ...pull } of pulls)
        newest.push({
          ...listedPullOf(pull),
          repositoryId,
          mergedAt: timeOf(required(mergedAt, "the time of a merge")),
        });
      newest = newest.sort((a, b) => b.mergedAt - a.mergedAt || b.number - a.number).slice(0, most);
      const mayBeNewer = (timeOf(pulls.at(-1)?.updatedAt) ?? 0) > (newest[most - 1]?.mergedAt ?? 0);
      const next = nextCursor(pullRequests);
      const repository = group.filter(({ id }) => id === repositoryId);
      if (next && mayBeNewer && page < MAX_PAGES) await read(repository, next, page + 1);
    }
  };
  for (const group of chunks(places, 20)) await read(group, null, 1);
  return newest;
}

/** The pull request whose merge put this commit at the tip of this branch, if one did. */
export async function pullMergedAs(github: Installation, place: RepoRef, branch: string, sha: string) {
  const pulls = (await mergedPullsOf(github, place, [sha])).get(sha);
  const found = pulls?.find(({ mergeCommit, base }) => mergeCommit === sha && base === branch);
  return found && { number: found.number, head: found.head };
}
