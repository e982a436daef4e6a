import { actorOf, nodesIn, required, timeOf } from "../answers.js";
import type { Installation, RepoRef } from "../installation.js";
import { graphql } from "../query.js";

graphql(`fragment LastComments on IssueCommentConnection {
  nodes { fullDatabaseId author { ...Actor } body createdAt lastEditedAt viewerDidAuthor } }`);

const CONVERSATION = graphql(`query Conversation($id: ID!, $number: Int!) {
  node(id: $id) { ... on Repository { hasIssuesEnabled issueOrPullRequest(number: $number) {
    ... on Issue { body closed locked comments(last: 100) { ...LastComments } }
    ... on PullRequest { body closed locked comments(last: 100) { ...LastComments } } } } } }`);

/** An issue or a pull request with its last comments. `thread` is null if it was deleted or transferred. */
export async function readConversation(github: Installation, place: RepoRef, number: number) {
  const { node } = await github.query(CONVERSATION, { id: place.nodeId, number });
  const { hasIssuesEnabled, issueOrPullRequest: found } = required(node, "the repository");
  const comments = nodesIn(found?.comments).map((comment) => ({
    ...{ id: Number(required(comment.fullDatabaseId, "a comment's id")), by: actorOf(comment.author) },
    ...{ at: timeOf(comment.createdAt), body: comment.body },
    ...{ edited: comment.lastEditedAt !== null, own: comment.viewerDidAuthor },
  }));
  return { hasIssuesEnabled, thread: found ? { ...found, comments } : null };
}

export type Thread = NonNullable<Awaited<ReturnType<typeof readConversation>>["thread"]>;
