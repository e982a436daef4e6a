import { nextAgeAt } from "../../core/gate/conditions/age.js";
import { nextExpiry } from "../../core/gate/evidence/tests-data.js";
import { protocolsWithFreeze } from "../../core/gate/freeze.js";
import { nextReassignment, reviewNeedsOf } from "../../core/gate/review-requests.js";
import { isMet } from "../../core/gate/verdict.js";
import { nextDeadline } from "../../core/gate/workflows.js";
import { combineNeeds } from "../../core/protocol/clause.js";
import { MINUTE, SECOND } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { answerCommands } from "../../reconciler/replies.js";
import { ROUND_MS } from "../../reconciler/rounds.js";
import { commentsOn } from "../../sources/comments/source.js";
import { mayWorkLater, ranOutOfTime } from "../../sources/read-failures.js";
import { findClaimsOf } from "../claims/discover.js";
import { confirmOverdue } from "../emergency/overdue.js";
import { queueComment } from "./comment.js";
import type { Evaluation, HeadReading } from "./evaluate.js";
import { headSubject, priorityOfPass } from "./jobs.js";
import { askForReviews } from "./review-requests.js";

const FIRST_RETRY_MS = 5 * SECOND;

/** The work after the check is written: the comment, timers, replies to commands, and requests for reviews. */
export async function followUp(
  scope: Scope,
  repository: Repo,
  sha: string,
  reading: HeadReading,
  evaluations: readonly Evaluation[],
) {
  const { merged, departed, facts, known } = reading;
  const { rulebook } = scope.account;
  for (const { verdict } of evaluations) await queueComment(scope, repository, verdict.number, facts, verdict);
  for (const pull of [...merged, ...departed].filter(({ headRefOid }) => headRefOid === sha))
    await queueComment(scope, repository, pull.number, facts);
  await findClaimsOf(scope, repository, [...evaluations.map(({ read }) => read.pull), ...merged, ...departed]);

  const protocols = protocolsWithFreeze(rulebook, repository);
  const head = headSubject(scope, repository.id, sha);
  for (const { read, subject, verdict } of evaluations) {
    const { number } = verdict;
    const stored = known.find((pull) => pull.number === number)?.stored;
    const last = stored?.snapshot.head === sha ? stored : undefined;
    if (mayWorkLater(subject.pull) && !verdict.protocols.every(isMet)) {
      // No webhook tells that a comparison works again. Each wait is as long as the failure has lasted, up to a round.
      const lasted = last && mayWorkLater(last.snapshot) ? scope.clock.now() - last.readAt : 0;
      const wait = Math.min(Math.max(lasted, FIRST_RETRY_MS), ROUND_MS);
      await scope.queue.schedule(jobFor(head, wait < MINUTE ? "live" : "bulk"), scope.clock.now() + wait);
    }
    // Only once, since a change that is too large would take that time again and again.
    if (ranOutOfTime(subject.pull, read.topics) && !(last && ranOutOfTime(last.snapshot, read.topics)))
      await scope.queue.schedule(jobFor(head, "bulk"), scope.clock.now() + MINUTE);
    const applying = protocols.filter(({ id }) => verdict.protocols.some((each) => each.id === id));
    const deadline = nextDeadline(subject.pull.workflows, combineNeeds(applying).checks);
    if (deadline) await scope.queue.schedule(jobFor(head), deadline);
    // Coming of age can hold a pull request too, even by a protocol that does not apply to it yet.
    const dueAt = nextAgeAt(subject.pull, read.topics);
    if (dueAt)
      await scope.queue.schedule(jobFor(head, isMet(verdict) ? priorityOfPass([read.pull.hint]) : "live"), dueAt);
    const expiry = nextExpiry(subject.pull, combineNeeds(applying).topics, scope.clock.now());
    if (expiry) await scope.queue.schedule(jobFor(head), expiry);
    await confirmOverdue(scope, repository, subject.pull);
    const comments = (await commentsOn(read))?.items ?? [];
    await answerCommands(scope, repository, { number, comments, facts }, { subject, applying });
    const needs = rulebook.charter.mode === "enforce" ? reviewNeedsOf(verdict, protocols) : [];
    // Taken first, so that a silence which ends while Relic is asking still gets its timer.
    const now = scope.clock.now();
    const justAsked = await askForReviews(scope, repository, subject, needs);
    const reassignAt = nextReassignment(subject.pull, needs, now, justAsked);
    if (reassignAt) await scope.queue.schedule(jobFor(head), reassignAt);
  }
}
