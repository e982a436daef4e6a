import { actorOf, timeOf } from "../answers.js";
import { fallbackTo, orMissing } from "../errors.js";
import { type Installation, type RepoRef, repoParams } from "../installation.js";
import { graphql } from "../query.js";

const ISSUES = "/repos/{owner}/{repo}/issues";

/** The first issue that `login` opened since a time, and whose body starts with a marker. */
export async function findMarkedIssue(
  github: Installation,
  place: RepoRef,
  { login, marker, since }: { login: string; marker: string; since: number },
) {
  const filter = { creator: login, state: "all", direction: "asc", since: new Date(since).toISOString() } as const;
  const issues = await orMissing(github.all(`GET ${ISSUES}`, { ...repoParams(place), ...filter }));
  const found = issues?.find(({ body, created_at }) => timeOf(created_at) >= since && body?.startsWith(marker));
  return found && { number: found.number, body: found.body };
}

const TEXT = graphql(`query IssueText($id: ID!) {
  node(id: $id) { ... on Issue { body lastEditedAt editor { ...Actor } } } }`);

/** The open issues that `login` opened and last edited, among those whose body is wanted. */
export async function ownOpenIssues(
  github: Installation,
  place: RepoRef,
  { login, isWanted }: { login: string; isWanted: (body: string) => boolean },
) {
  const filter = { ...repoParams(place), creator: login, state: "open" } as const;
  const listed = await github.all(`GET ${ISSUES}`, filter).catch(fallbackTo([], 404, 410));
  const found = [];
  for (const { number, node_id: id, created_at } of listed.filter(({ body }) => isWanted(body ?? ""))) {
    const { node } = await github.query(TEXT, { id });
    if (node && (node.lastEditedAt === null || actorOf(node.editor).login === login))
      found.push({ number, body: node.body, openedAt: timeOf(created_at) });
  }
  return found;
}

/** Undefined where the repository has issues turned off. */
export async function openIssue(github: Installation, place: RepoRef, text: { title: string; body: string }) {
  return (await github.rest(`POST ${ISSUES}`, { ...repoParams(place), ...text }).catch(fallbackTo(null, 410)))?.number;
}

/** Sets its body, and closes it for a reason or leaves it open. */
export async function rewriteIssue(
  github: Installation,
  place: RepoRef,
  number: number,
  body: string,
  closedAs?: "completed" | "not_planned",
) {
  const state = closedAs ? ({ state: "closed", state_reason: closedAs } as const) : ({ state: "open" } as const);
  const parameters = { ...repoParams(place), issue_number: number, body, ...state };
  await orMissing(github.rest(`PATCH ${ISSUES}/{issue_number}`, parameters));
}

/** The App's comments on an issue or a pull request, oldest first. One that it made for a person is that person's. */
export async function listOwnComments(github: Installation, place: RepoRef, number: number) {
  const all = await github.all(`GET ${ISSUES}/{issue_number}/comments`, { ...repoParams(place), issue_number: number });
  return all
    .filter(({ user, performed_via_github_app: app }) => app?.id === github.appId && user?.type === "Bot")
    .map(({ id, body = "" }) => ({ id: Number(id), body }));
}
