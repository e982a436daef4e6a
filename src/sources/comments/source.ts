import { approvingComments, revocableComments } from "../../core/gate/approving-comments.js";
import type { Snapshot } from "../../core/gate/snapshot.js";
import type { Topic } from "../../core/protocol/clause.js";
import { actorOf, required, timeOf, userOf } from "../../platform/github/answers.js";
import { graphql } from "../../platform/github/query.js";
import type { Scope } from "../../platform/scope.js";
import { defineRoute, inRepository } from "../../platform/webhooks/route.js";
import { type Pushes, pushesTo } from "../commits/pushes.js";
import { aboutPull, type Facts, learnedSince } from "../facts.js";
import { isInsider } from "../outsiders/membership.js";
import { readAllPages } from "../pull/pages.js";
import type { PullRead } from "../pull/read.js";
import { cutoffOf, perRead, type ReadContext, type Source } from "../source.js";
import type { KnownPull } from "../stored.js";
import { commandsOn, factsOn, type PostedCommand, recheckFact } from "./commands.js";
import { afterComment } from "./webhooks.js";

const FULL_SHA = 40;

const COMMENTS = graphql(`
  fragment PullComments on PullRequest { comments(first: 100, after: $after) {
    pageInfo { ...Page } nodes { fullDatabaseId author { ...Actor } body createdAt lastEditedAt viewerDidAuthor }
  } }
`);

/** Undefined where they were not asked for. */
export const commentsOn = perRead(async ({ scope, repository, pull }: ReadContext) => {
  if (!("comments" in pull.answer)) return undefined;
  const { items, complete } = await readAllPages(scope.github, repository, pull, COMMENTS, (fields) => fields.comments);
  // In `relic try` the viewer is a person, whose commands count like anyone's.
  const comments = items.map(({ fullDatabaseId, author, body, createdAt, lastEditedAt, viewerDidAuthor }) => ({
    ...{ id: Number(required(fullDatabaseId, "a comment's id")), by: actorOf(author), at: timeOf(createdAt), body },
    ...{ edited: lastEditedAt !== null, own: viewerDidAuthor && author?.__typename === "Bot" },
  }));
  return { items: comments, complete };
});

/** Someone who is not known to be a member has commented on it, and so could make its comments slow to read. */
const OUTSIDER_COMMENTED = "crowded";
export const outsiderCommented = (number: number) => ({
  subject: aboutPull(number),
  key: OUTSIDER_COMMENTED,
  data: null,
});
const hasOutsiderComments = (number: number, facts: Facts) =>
  factsOn(number, facts).some(({ key }) => key === OUTSIDER_COMMENTED);

/**
 * Leaves the comments out of a live read where outsiders have commented, and relies on the stored commands. A missed
 * command can only hold the gate, and the sweep or a member's `/relic recheck` will find it.
 */
export function topicsToQuery({ github }: Scope, topics: readonly Topic[], pulls: readonly KnownPull[], facts: Facts) {
  // A missed edit or deletion could pass the gate.
  if (topics.includes(revocableComments.topic)) return topics;
  const maySkip = pulls.every(
    ({ number, stored }) =>
      stored &&
      hasOutsiderComments(number, facts) &&
      recheckFact.in(learnedSince(facts, stored.readAt), aboutPull(number)).length === 0,
  );
  const skipped: Topic[] = maySkip && github.lane !== "bulk" ? ["commands", approvingComments.topic] : [];
  return topics.filter((topic) => !skipped.includes(topic));
}

/**
 * The commit that a command names. A short SHA is easy to forge, so it matches only the head at the time of posting.
 */
function commitNamed({ sha, at }: PostedCommand, pull: PullRead, { own, arrivedAt }: Pushes): string | null {
  const head = pull.headRefOid;
  if (sha.length >= FULL_SHA) {
    const known = [head, ...own.map(({ after }) => after), ...pull.commits.items.map((commit) => commit.sha)];
    return known.includes(sha) ? sha : null;
  }
  const earlier = own.filter((push) => push.at < at).sort((a, b) => a.at - b.at);
  const then = arrivedAt !== undefined && at > arrivedAt ? head : earlier.at(-1)?.after;
  return sha.length >= 7 && then?.startsWith(sha) ? then : null;
}

const commentRoute = defineRoute(["issue_comment.created"], (event, context) => {
  const { number, state, pull_request } = event.issue;
  if (!pull_request || state !== "open") return {};
  const effects = afterComment(context, { kind: "pull", ...inRepository(context), number }, event);
  if (isInsider(context.repository, userOf(event.comment.user), event.comment.author_association)) return effects;
  return {
    ...effects,
    facts: [...(effects.facts ?? []), outsiderCommented(number)],
  };
});

export const commandsIn = perRead(async (read: ReadContext): Promise<Partial<Pick<Snapshot, "commands">>> => {
  const { scope, repository, pull, facts } = read;
  const pushes = await pushesTo(read);
  if (!pushes) return {};
  const comments = await commentsOn(read);
  const thread = { number: pull.number, openerId: pull.author.id, comments: comments?.items ?? [], facts };
  const items = (await commandsOn(scope, repository, thread))
    .filter(({ at }) => at <= cutoffOf(read))
    .map((posted) => ({ ...posted, commit: commitNamed(posted, pull, pushes) }));
  return { commands: { items, complete: comments?.complete ?? hasOutsiderComments(pull.number, facts) } };
});

/** The attestations, waivers and emergencies in a pull request's comments. */
export const commentsSource: Source = {
  topics: ["commands"],
  fields: COMMENTS,
  supply: commandsIn,
  routes: [commentRoute],
};
