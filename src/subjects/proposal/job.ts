import type { Members } from "../../core/gate/members.js";
import { describeFailure } from "../../core/gate/read-failures.js";
import { nextInvalidPeriod } from "../../core/governance/adoption.js";
import { mayHaveBlock } from "../../core/governance/block.js";
import { HOW_TO_JOIN, isMemberOf } from "../../core/governance/electorate.js";
import { parseProposal } from "../../core/governance/proposal.js";
import { rejectionOf } from "../../core/governance/rejection.js";
import { roleSnapshotOf, withApprovers } from "../../core/governance/role-snapshot.js";
import {
  invalidComment,
  NO_BLOCK_COMMENT,
  outsiderComment,
  rejectedComment,
  reviewComment,
  WITHDRAWN_COMMENT,
} from "../../core/governance/status/comment.js";
import { STATUS_MARKER } from "../../core/governance/status/markers.js";
import { reminderComment } from "../../core/governance/status/reminder.js";
import type { ProposalReview } from "../../core/governance/status/review.js";
import { votesSection } from "../../core/governance/status/sections.js";
import { type Thread, votingSince } from "../../core/governance/thread.js";
import { DAY, MINUTE } from "../../core/protocol/duration.js";
import { code } from "../../core/protocol/markdown.js";
import type { Repo } from "../../platform/accounts.js";
import { Forbidden, Lagging } from "../../platform/github/errors.js";
import { readIssue } from "../../platform/github/issues/read.js";
import { jobFor, type Priority } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { EMPTY_PROPOSAL, readProposals, type StoredProposal, saveProposal } from "../../platform/store/proposals.js";
import { LAG_MS, loadFacts } from "../../sources/facts.js";
import { readMembers } from "../../sources/roles/members.js";
import { adoptionCopyIn, isMissingFromStore } from "../recovery/adoption-copies.js";
import { holdGatesFor } from "../recovery/compare.js";
import { adopt } from "./adopt.js";
import { type Discussion, readDiscussion } from "./discussion.js";
import { evaluateProposal, type Invalid } from "./evaluate.js";
import { aboutIssue } from "./facts.js";
import { ledgerEntriesOf } from "./ledger-entries.js";
import { enterReview, placeOf, reassignPlaces } from "./places.js";
import { ProposalRecord } from "./record.js";

/** Updates a proposal's issue, row and ledger entries to match its thread. It is safe to run again. */
export async function syncProposal(scope: Scope, repository: Repo, number: number): Promise<void> {
  // Without the account's charter, the defaults would apply, and they may ask for fewer votes.
  if (!scope.account.charterState) throw new Lagging("The account's charter has not been read yet.");
  const stored = (await readProposals(scope.database.prisma, repository.id, [number])).get(number);
  const issue = await readIssue(scope.github, repository, number);
  const record = issue && new ProposalRecord(scope, repository, issue, stored ?? EMPTY_PROPOSAL);
  await (record ? syncIssue(record, stored) : syncMissingIssue(scope, repository, number, stored));
  // If this is not reached, the sweep reassigns them.
  if (placeOf(record?.stored) !== placeOf(stored)) await reassignPlaces(scope);
}

async function syncIssue(record: ProposalRecord, stored: StoredProposal | undefined): Promise<void> {
  const { scope, repository, issue } = record;
  const isOver = stored?.ending || stored?.state === "adopted";
  const copy = isOver ? undefined : adoptionCopyIn(repository, issue, await scope.app.readLogin());
  if (copy && isMissingFromStore(scope.account, copy)) return void (await holdGatesFor(scope, copy));
  if (isOver || copy) {
    await record.save({ state: stored?.ending ? stored.state : "adopted" });
    return record.showEnding();
  }

  const onError = (error: unknown) => showFailedRead(record, error);
  // Parsing can be slow on hostile text, so the opener is checked first.
  const mayBeOutsider = record.stored.admitted === null && !issue.viewerDidAuthor;
  const openerRoles = mayBeOutsider ? await readMembers(scope, repository, [issue.author]).catch(onError) : undefined;
  if (openerRoles && !isMemberOf(scope.account.rulebook.charter, openerRoles, issue.author))
    return answerOutsider(record, openerRoles).catch(onError);

  const discussion = await readDiscussion(scope, repository, issue, record.stored, [], openerRoles).catch(onError);
  if (!discussion || isDraft(discussion, issue.body)) {
    if (!stored && !record.statusComment) return;
    await record.save({ state: "none", protocolId: null, lapse: null, roll: null, summary: null });
    return record.show(record.statusComment && NO_BLOCK_COMMENT);
  }

  return syncMemberProposal(record, discussion);
}

/**
 * Votes are never counted from a partial read. The status comment names the missing permission, and the job retries.
 */
async function showFailedRead(record: ProposalRecord, error: unknown): Promise<never> {
  if (error instanceof Forbidden) {
    const why = describeFailure({ kind: "forbidden", permission: error.permission });
    await record.show(`${STATUS_MARKER}\n### The votes cannot be counted\n\n${why} No vote is lost meanwhile.`);
  }
  throw error;
}

/** Tells a non-member that their issue is not a proposal, without parsing it. */
async function answerOutsider(record: ProposalRecord, openerRoles: Members): Promise<void> {
  const { scope, issue, stored } = record;
  const hasBlock = mayHaveBlock(issue.body);
  if (!hasBlock && stored === EMPTY_PROPOSAL && !record.statusComment) return;
  const isOpen = hasBlock && !issue.closed;
  await record.save({
    state: "none",
    lapse: isOpen ? { since: null, endedAt: null } : null,
    roll: isOpen ? roleSnapshotOf(openerRoles, scope.account.rulebook.charter, [issue.author]) : null,
  });
  const isDue = isOpen && (stored.statusCommentId === null || record.statusComment);
  if (hasBlock) await record.show(isDue ? outsiderComment(issue.author) : undefined);
  else await record.show(record.statusComment && NO_BLOCK_COMMENT);
}

const isWrittenByRelic = ({ byRelic, opener, current }: Thread) => byRelic && current.by.id === opener.id;

/** Relic proposes only retirements. Any other block that it wrote is for a member to take up. */
function isDraft({ thread }: Discussion, body: string): boolean {
  if (!isWrittenByRelic(thread)) return false;
  const parsed = parseProposal(body);
  return !parsed.ok || parsed.value.propose !== "retire";
}

async function syncMissingIssue(scope: Scope, repository: Repo, number: number, stored?: StoredProposal) {
  if (!stored) {
    const facts = await loadFacts(scope, repository, aboutIssue(number));
    if (facts.some(({ at }) => scope.clock.now() - at < LAG_MS))
      throw new Lagging(`GitHub does not show issue ${number} yet.`);
  } else if (!stored.ending && stored.state !== "adopted") {
    const key = { accountId: scope.account.id, repositoryId: repository.id, number };
    await saveProposal(scope.database.prisma, key, {
      ...stored,
      state: "none",
      lapse: null,
      roll: null,
      fingerprint: "",
    });
  }
}

async function syncMemberProposal(record: ProposalRecord, discussion: Discussion): Promise<void> {
  const { scope, repository, issue } = record;
  const { thread, electorate, roles, entitlements } = discussion;
  const rejection = rejectionOf(thread, entitlements);
  const entries = ledgerEntriesOf(repository, issue.number, discussion, rejection);
  if (rejection) {
    const ending = { comment: rejectedComment(rejection), closings: thread.closings.length - (thread.open ? 0 : 1) };
    await record.save({ state: "rejected", ending, ...record.summaryOf(discussion) }, entries);
    return record.showEnding();
  }

  const { by, revision } = thread.current;
  const admitted = electorate.isMember(by) || isWrittenByRelic(thread) ? revision : record.stored.admitted;
  // The sweep skips withdrawn proposals, so a stored role snapshot would go stale.
  const closed = !thread.open && { state: "withdrawn" as const, roll: null, ...record.summaryOf(discussion) };
  await record.save({ admitted, entitlements, roll: roles, ...closed }, entries);
  if (!thread.open) return record.show(WITHDRAWN_COMMENT);

  const message = `${code(by.login)} wrote this block, and is not a member. ${HOW_TO_JOIN} Or a member can revise it.`;
  const found =
    admitted === revision
      ? await evaluateProposal(record, discussion)
      : { defects: [{ test: "Well formed" as const, line: 1, message }] };
  if ("defects" in found) return showInvalid(record, discussion, found);

  const { review, lapse } = found;
  const overLimit = await enterReview(record, discussion, {
    lapse,
    roll: withApprovers(roles, review.validation),
    ...record.summaryOf(discussion, { review }),
  });
  if (overLimit) {
    const parsed = { proposal: review.proposal, location: review.validation.location };
    return showInvalid(record, discussion, { defects: [overLimit], parsed });
  }
  if (review.needs.length === 0) {
    if (await adopt(record, discussion, review)) return record.showEnding();
    return scope.queue.enqueue([jobAbout(record, "live")]);
  }
  return showInReview(record, discussion, review);
}

async function showInReview(record: ProposalRecord, discussion: Discussion, review: ProposalReview): Promise<void> {
  const { scope } = record;
  const { thread, votes } = discussion;
  const { stall, earliest } = review;
  const kinds = review.needs.map(({ kind }) => kind);
  const isReminderDue = stall && stall.remindAt <= scope.clock.now();
  const dueTimes = [kinds.includes("time") && earliest, !isReminderDue && stall?.remindAt, stall?.topUpAt].filter(
    (at) => typeof at === "number",
  );
  if (dueTimes.length > 0) await scope.queue.schedule(jobAbout(record, "live"), Math.min(...dueTimes));
  else if (["score", "approvals,score"].includes(kinds.join())) await scheduleRecheck(record, discussion);
  await record.show(reviewComment(review));
  if (isReminderDue) await record.remind(votingSince(thread), reminderComment(review));
  await record.replyTo(votes.outsiders);
}

async function showInvalid(
  record: ProposalRecord,
  discussion: Discussion,
  { defects, parsed }: Invalid,
): Promise<void> {
  const { thread, votes, electorate } = discussion;
  const lapse = nextInvalidPeriod(record.stored.lapse, thread, false, record.scope.clock.now());
  await record.save({ state: "invalid", lapse, ...record.summaryOf(discussion, { defects }) });
  if (defects.every(({ test }) => test === "Grounded" || test === "Attachable"))
    await scheduleRecheck(record, discussion);
  const hasVotes = thread.ballots.some(({ commands }) => commands.length > 0);
  await record.show(invalidComment(defects, hasVotes ? votesSection(votes, electorate.governance) : [], parsed));
  await record.replyTo(votes.outsiders);
}

function jobAbout({ scope, repository, issue: { number } }: ProposalRecord, priority: Priority) {
  return jobFor({ kind: "issue", account: scope.account.id, repository: repository.id, number }, priority);
}

/** Polls, with backoff, for changes that no event of this issue and no sweep shows, such as a check run on a ground. */
function scheduleRecheck(record: ProposalRecord, { thread }: Discussion): Promise<void> {
  const now = record.scope.clock.now();
  const wait = Math.min(Math.max((now - votingSince(thread)) / 8, 10 * MINUTE), DAY);
  return record.scope.queue.schedule(jobAbout(record, "bulk"), now + Math.round(wait));
}
