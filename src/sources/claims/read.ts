import { CLAIMED_LABEL } from "../../core/claims/commands.js";
import { actorOf, allPages, nodesIn, required, requiredNodes, timeOf } from "../../platform/github/answers.js";
import type { Installation, RepoRef } from "../../platform/github/installation.js";
import { graphql, type ResultOf } from "../../platform/github/query.js";

/** Outsiders can add any number of comments. Before these, Relic goes by the commands that it has stored. */
const MAX_COMMENT_PAGES = 10;

const COMMENTS = graphql(`fragment ClaimComments on Issue { comments(last: 100, before: $before) {
  pageInfo { hasPreviousPage startCursor }
  nodes { fullDatabaseId author { ...Actor } body createdAt lastEditedAt viewerDidAuthor } } }`);

const PULL = graphql(`fragment ClosingPull on PullRequest {
  fullDatabaseId number repository { databaseId } author { ...Actor } body baseRefName closed createdAt updatedAt closedAt lastEditedAt
  assignees(first: 10) { nodes { databaseId login } }
  turns: timelineItems(last: 50, itemTypes: [CLOSED_EVENT, REOPENED_EVENT]) { nodes {
    __typename ... on ClosedEvent { createdAt } ... on ReopenedEvent { createdAt } } } }`);

graphql(`fragment ClosingPulls on Issue {
  closing: closedByPullRequestsReferences(first: 50, after: $after, includeClosedPrs: true) {
    pageInfo { ...Page } nodes { ...ClosingPull } } }`);

const ISSUE = graphql(`query ClaimedIssue($id: ID!, $number: Int!, $before: String, $after: String) {
  node(id: $id) { ... on Repository { issue(number: $number) {
    databaseId title closed closedAt labels(first: 100) { nodes { name } }
    assignees(first: 10) { nodes { databaseId login } } ...ClaimComments ...ClosingPulls } } } }`);

const EARLIER_COMMENTS = graphql(`query ClaimedIssueComments($id: ID!, $number: Int!, $before: String) {
  node(id: $id) { ... on Repository { issue(number: $number) { ...ClaimComments } } } }`);

const MORE_PULLS = graphql(`query ClaimedIssuePulls($id: ID!, $number: Int!, $after: String) {
  node(id: $id) { ... on Repository { issue(number: $number) { ...ClosingPulls } } } }`);

const commentsIn = ({ comments }: ResultOf<typeof COMMENTS>) =>
  requiredNodes(comments, "the comments").map((comment) => ({
    ...{ id: Number(required(comment.fullDatabaseId, "a comment's id")), by: actorOf(comment.author) },
    ...{ at: timeOf(comment.createdAt), body: comment.body },
    ...{ edited: comment.lastEditedAt !== null, own: comment.viewerDidAuthor && comment.author?.__typename === "Bot" },
  }));

/** When it was open, oldest first. */
function spansOf({ createdAt, closed, closedAt, updatedAt, turns }: ResultOf<typeof PULL>) {
  const spans: { from: number; to: number | null }[] = [];
  let from: number | null = timeOf(createdAt);
  for (const turn of nodesIn(turns)) {
    if (!("createdAt" in turn)) continue;
    const at = timeOf(turn.createdAt);
    if (turn.__typename === "ReopenedEvent") from ??= at;
    else if (from !== null) {
      spans.push({ from, to: at });
      from = null;
    }
  }
  // The state decides where the timeline lacks its last event.
  if (!closed) spans.push({ from: from ?? timeOf(updatedAt), to: null });
  else if (from !== null) spans.push({ from, to: timeOf(closedAt ?? updatedAt) });
  return spans;
}

const pullOf = (pull: ResultOf<typeof PULL>) => ({
  id: Number(required(pull.fullDatabaseId, "a pull request's id")),
  repositoryId: required(pull.repository.databaseId, "a repository's id"),
  ...{ number: pull.number, opener: actorOf(pull.author), body: pull.body, open: !pull.closed, spans: spansOf(pull) },
  ...{ createdAt: timeOf(pull.createdAt), updatedAt: timeOf(pull.updatedAt), editedAt: timeOf(pull.lastEditedAt) },
  base: pull.baseRefName,
  assignees: nodesIn(pull.assignees).map(actorOf),
});

/**
 * An issue, the pull requests that close it, and its comments back to the one with the id `since`. Usually one query.
 * Null where there is no such issue.
 */
export async function readClaimedIssue(github: Installation, { nodeId: id }: RepoRef, number: number, since: number) {
  const { issue } = required((await github.query(ISSUE, { id, number })).node, "the repository");
  if (!issue) return null;
  const comments = commentsIn(issue);
  let page = issue.comments.pageInfo;
  for (let pages = 1; page.hasPreviousPage && (comments[0]?.id ?? 0) > since && pages < MAX_COMMENT_PAGES; pages++) {
    const { node } = await github.query(EARLIER_COMMENTS, { id, number, before: page.startCursor });
    const earlier = required(node?.issue, "the issue");
    comments.unshift(...commentsIn(earlier));
    page = earlier.comments.pageInfo;
  }
  const pulls = await allPages(
    issue.closing,
    async (after) => (await github.query(MORE_PULLS, { id, number, after })).node?.issue?.closing,
  );
  return {
    ...{ id: required(issue.databaseId, "an issue's id"), title: issue.title, comments },
    closedAt: issue.closed ? (timeOf(issue.closedAt) ?? 0) : null,
    labelled: nodesIn(issue.labels).some(({ name }) => name.toLowerCase() === CLAIMED_LABEL),
    assignees: nodesIn(issue.assignees).map(actorOf),
    pulls: { items: pulls.items.map(pullOf), complete: pulls.complete },
  };
}

export type ClaimedIssue = NonNullable<Awaited<ReturnType<typeof readClaimedIssue>>>;
