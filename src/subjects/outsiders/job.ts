import { distinctActors } from "../../core/gate/snapshot.js";
import { commandsIn } from "../../core/governance/commands.js";
import { revisionOf } from "../../core/governance/proposal.js";
import { outsiderCommandReply } from "../../core/governance/status/comment.js";
import { SECOND } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { Throttled } from "../../platform/github/errors.js";
import { IssueWriter } from "../../platform/github/issues/write.js";
import { PEOPLE_PER_QUERY } from "../../platform/github/roster.js";
import { jobFor, type Priority, parseJobKey } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import type { Db } from "../../platform/store/database.js";
import { type Fact, type NewFact, removeFacts } from "../../platform/store/facts.js";
import { commandFactOf } from "../../sources/claims/facts.js";
import { compileMatching, patternsIn } from "../../sources/comments/approvals.js";
import { commentFacts, MAX_AUTHOR_COMMENTS } from "../../sources/comments/commands.js";
import { aboutPull, loadFacts, storeFacts } from "../../sources/facts.js";
import { freezeFactOf } from "../../sources/freezes/facts.js";
import { findMembers, wasMember } from "../../sources/outsiders/membership.js";
import { PENDING, type PendingRequest, readPending, screeningTimers } from "../../sources/outsiders/pending.js";
import { readUnparsedTexts, textKey, textsOf, type UnparsedText } from "../../sources/outsiders/texts.js";
import { ballotFact, versionFact } from "../proposal/facts.js";

/** A job reads its subject, asks about people and writes once. Each further hundred comments are one more request. */
const requestsFor = (comments: number) => 3 + Math.floor(comments / 100);

type WaitingRequest = Fact<PendingRequest>;

const isMember = (repository: Repo, { data, at }: WaitingRequest) => wasMember(repository, data.by, at);

/**
 * Sorts the requests of people who are not known to be members. A member's job is queued at once. An outsider's is
 * queued as bulk work when the outsiders' budget allows, so until then it shares no key with a member's job.
 */
export async function screenRequests(scope: Scope, repository: Repo): Promise<void> {
  const waiting = await readPending(scope.database.prisma, repository.id);
  const steps = [identify, releaseMembers, releaseOutsiders];
  const retries: number[] = [];
  for (const step of steps) {
    await step(scope, repository, waiting).catch((error) => {
      if (!(error instanceof Throttled)) throw error;
      retries.push(error.retryAt);
    });
  }
  if (retries.length === 0) return void screeningTimers.delete(repository);
  const again = jobFor({ kind: "outsiders", account: scope.account.id, repository: repository.id });
  const dueAt = Math.max(Math.min(...retries), scope.clock.now() + SECOND);
  await scope.queue.schedule(again, dueAt);
  screeningTimers.set(repository, dueAt);
}

/** The newest go first, since they may be waiting for an answer. */
async function identify(scope: Scope, repository: Repo, waiting: readonly WaitingRequest[]): Promise<void> {
  const unknown = waiting.filter((each) => isMember(repository, each) === undefined);
  const people = distinctActors(unknown.map(({ data }) => data.by).reverse());
  while (people.length > 0) {
    await scope.github.budget.admitOutsiders("lookups", 1);
    await findMembers(scope, repository, people.splice(0, PEOPLE_PER_QUERY));
  }
}

async function releaseMembers(scope: Scope, repository: Repo, waiting: readonly WaitingRequest[]): Promise<void> {
  const members = waiting.filter((each) => isMember(repository, each));
  if (members.length === 0) return;
  const people = distinctActors(members.map(({ data }) => data.by));
  await release(scope, repository, members, "live", (tx) => readUnparsedTexts(tx, repository.id, people));
}

/** A pull request's own author goes before the rest, as their gate may be waiting for them. */
async function releaseOutsiders(scope: Scope, repository: Repo, waiting: readonly WaitingRequest[]): Promise<void> {
  const outsiders = waiting.filter((each) => isMember(repository, each) === false);
  const authors = outsiders.filter(({ data }) => data.attestsAsAuthor);
  for (const job of new Set([...authors, ...outsiders].map(({ data }) => data.job))) {
    const requests = outsiders.filter(({ data }) => data.job === job);
    const asked = requests.map(({ data }) => data);
    const comments = asked.reduce((most, each) => Math.max(most, each.comments), 0);
    await scope.github.budget.admitOutsiders("work", requestsFor(comments));
    await replyOnce(scope, repository, asked);
    const author = asked.find(({ attestsAsAuthor }) => attestsAsAuthor);
    await release(scope, repository, requests, "bulk", async (tx) => {
      const texts = await readUnparsedTexts(tx, repository.id, author ? [author.by] : []);
      return texts
        .filter(({ kind, number }) => kind !== "approval" && kind !== "freeze" && number === author?.commandsOn)
        .slice(-MAX_AUTHOR_COMMENTS);
    });
  }
}

/**
 * Queues the jobs, and replaces the unparsed texts by their facts. A text that arrives meanwhile makes a new request.
 */
function release(
  scope: Scope,
  repository: Repo,
  requests: readonly WaitingRequest[],
  priority: Priority,
  textsToParse: (tx: Db) => Promise<UnparsedText[]>,
): Promise<void> {
  return scope.database.transaction(async (tx) => {
    const keys = requests.map(({ key }) => key);
    await removeFacts(tx, repository.id, PENDING, keys);
    for (const text of await textsToParse(tx)) {
      await storeFacts(scope, repository, parseText(scope, repository, text), tx);
      await removeFacts(tx, repository.id, textsOf(text.by), [textKey(text)]);
    }
    const jobs = requests.map(({ data }) => jobFor(parseJobKey(data.job), priority));
    await scope.queue.enqueue(jobs, tx);
  });
}

/** Tells one outsider, who has not been told on this thread, why their attestation or waiver does not count. */
async function replyOnce(scope: Scope, repository: Repo, asked: readonly PendingRequest[]): Promise<void> {
  for (const { by, commandsOn: number, attestsAsAuthor } of asked) {
    if (number === undefined || attestsAsAuthor) continue;
    const refusal = { subject: aboutPull(number), key: `refused:${by.id}`, data: by.id };
    if ((await loadFacts(scope, repository, refusal.subject)).some(({ key }) => key === refusal.key)) continue;
    // It is recorded first: a reply that is lost does less harm than one that is sent again and again.
    await storeFacts(scope, repository, [refusal]);
    await new IssueWriter(scope.github.inLane("bulk"), repository, number)
      .comment(outsiderCommandReply(by))
      .catch((error) => scope.log.debug({ err: error }, "Could not reply to an outsider"));
    return;
  }
}

/** The facts to store for a member's text. */
function parseText({ account }: Scope, repository: Repo, text: UnparsedText): NewFact[] {
  const { kind, number, id, by, at, body, review } = text;
  if (kind === "approval") {
    const { factOf, matchedBy } = compileMatching(number, patternsIn(account, repository));
    return [factOf({ id, by, at, review }, matchedBy(body))];
  }
  if (kind === "claim") return [commandFactOf(number, text)];
  if (kind === "freeze") return [freezeFactOf(text)];
  if (kind === "version") return [versionFact(number, { at, by, revision: revisionOf(body) })];
  if (kind === "ballot") return [ballotFact(number, { id, by, at, commands: commandsIn(body) })];
  return commentFacts(number, { id, by, at, body });
}
