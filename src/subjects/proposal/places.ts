import type { Actor } from "../../core/gate/snapshot.js";
import { type Contender, describeLimit, hasPlace, onlyWaits } from "../../core/governance/open-limit.js";
import type { Defect } from "../../core/governance/status/comment.js";
import { votingSince } from "../../core/governance/thread.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { lockAccount } from "../../platform/store/accounts.js";
import { type OpenProposal, openProposals, type StoredProposal } from "../../platform/store/proposals.js";
import type { Discussion } from "./discussion.js";
import type { ProposalRecord } from "./record.js";

// Keeps each principal within `governance.max_open` proposals in review.

export function placeOf(stored: StoredProposal | undefined): "review" | "waiting" | undefined {
  if (stored?.state === "review") return "review";
  return stored?.state === "invalid" && onlyWaits(stored.summary?.defects ?? []) ? "waiting" : undefined;
}

function contendersAmong({ account }: Scope, proposals: readonly OpenProposal[]): Contender[] {
  return proposals.flatMap((each) => {
    const { repositoryId, number, summary, state } = each;
    if (!summary || summary.byRelic || !placeOf(each) || !account.repositories.get(repositoryId)?.present) return [];
    const { opener, openedAt, scope } = summary;
    return { repositoryId, number, opener, openedAt, scope, inReview: state === "review" };
  });
}

/** Stores a valid proposal as in review, or else says why it has to wait. Relic's own issues never wait. */
export function enterReview(
  record: ProposalRecord,
  { thread, electorate }: Discussion,
  changes: Partial<StoredProposal>,
): Promise<Defect | undefined> {
  const { scope, repository, issue, stored } = record;
  const { opener, byRelic, reopenedAt } = thread;
  const { id, rulebook } = scope.account;
  const place = { repositoryId: repository.id, number: issue.number, scope: electorate.scope };
  const justFound = !stored.summary && reopenedAt === null && votingSince(thread) <= issue.createdAt;
  const one = { ...place, opener, openedAt: issue.createdAt, inReview: stored.state === "review", justFound };
  return scope.database.transaction(async (tx) => {
    // Two jobs must not both take the last place.
    await lockAccount(tx, id);
    if (byRelic || hasPlace(one, contendersAmong(scope, await openProposals(tx, id)), rulebook))
      return void (await record.saveIn(tx, { ...changes, state: "review" }));
    const message = `${describeLimit(opener, rulebook, electorate.scope)} This one enters review when one of those ends, after any older one that waits.`;
    return { test: "Within the limit", line: 1, message };
  });
}

/** Whether a proposal that they opened now could enter review. */
export async function hasFreePlace(scope: Scope, opener: Actor, governing?: string): Promise<boolean> {
  const all = contendersAmong(scope, await openProposals(scope.database.prisma, scope.account.id));
  const one = { repositoryId: 0, number: 0, opener, openedAt: Number.POSITIVE_INFINITY, inReview: false };
  return hasPlace({ ...one, scope: governing }, all, scope.account.rulebook);
}

/** The proposals that wait though a place is free, and those in review that have lost theirs. */
export function misplaced(scope: Scope, proposals: readonly OpenProposal[]): Contender[] {
  const all = contendersAmong(scope, proposals);
  return all.filter((one) => one.inReview !== hasPlace(one, all, scope.account.rulebook));
}

export async function reassignPlaces(scope: Scope): Promise<void> {
  const { id: account } = scope.account;
  const due = misplaced(scope, await openProposals(scope.database.prisma, account));
  const jobs = due.map(({ repositoryId: repository, number }) =>
    jobFor({ kind: "issue", account, repository, number }),
  );
  if (jobs.length > 0) await scope.queue.enqueue(jobs);
}
