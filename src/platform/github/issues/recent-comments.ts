import { actorOf, timeOf } from "../answers.js";
import { chunks } from "../chunks.js";
import { type Installation, type RepoRef, repoParams } from "../installation.js";
import { graphql } from "../query.js";

const MAX_PAGES = 10;

const TEXTS = graphql(`query CommentTexts($ids: [ID!]!) {
  nodes(ids: $ids) { ... on IssueComment { id author { ...Actor } body lastEditedAt } } }`);

export interface RecentComment {
  id: number;
  nodeId: string;
  /** Of its issue or pull request. */
  number: number;
  at: number;
  body: string;
  /** It is Relic's. */
  own: boolean;
}

/**
 * The comments on a repository's issues and pull requests, open or closed, that were posted or changed since a time.
 * `cutAt` is where to go on from, if there were too many.
 */
export async function commentsSince(github: Installation, place: RepoRef, since: number) {
  const items: RecentComment[] = [];
  const filter = { since: new Date(since).toISOString(), sort: "updated", direction: "asc" } as const;
  const route = "GET /repos/{owner}/{repo}/issues/comments";
  let pages = 0;
  for await (const { page, more } of github.pages(route, { ...repoParams(place), ...filter })) {
    for (const { id, node_id: nodeId, issue_url, created_at, body = "", user, performed_via_github_app: app } of page) {
      const own = app?.id === github.appId && user?.type === "Bot";
      items.push({
        id: Number(id),
        nodeId,
        number: Number(issue_url.split("/").at(-1)),
        at: timeOf(created_at),
        body,
        own,
      });
    }
    pages += 1;
    if (more && pages === MAX_PAGES) return { items, cutAt: timeOf(page.at(-1)?.updated_at) };
  }
  return { items, cutAt: null };
}

/** Those that were never edited, with their authors. The REST API cannot show an edit in a comment's first second. */
export async function uneditedAmong(github: Installation, comments: readonly RecentComment[]) {
  const found = [];
  for (const some of chunks(comments, 100)) {
    const { nodes } = await github.query(TEXTS, { ids: some.map(({ nodeId }) => nodeId) });
    for (const [index, comment] of some.entries()) {
      const node = nodes[index];
      if (node?.lastEditedAt === null) found.push({ ...comment, body: node.body, by: actorOf(node.author) });
    }
  }
  return found;
}
