import { predict } from "../../core/gate/events.js";
import { mayChangeWorkflows } from "../../core/gate/evidence/own-checks.js";
import { freezesOn, isFreeze } from "../../core/gate/freeze.js";
import { judge } from "../../core/gate/judge.js";
import { needsIn } from "../../core/gate/needs.js";
import { unmetBlockers, type Verdict } from "../../core/gate/verdict.js";
import type { Repo } from "../../platform/accounts.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { readGates } from "../../platform/store/gates.js";
import { pullsAtHead } from "../../platform/store/pulls.js";
import { eventsAbout } from "../../sources/events.js";
import type { Facts } from "../../sources/facts.js";
import { factsAbout, type KnownPull, knownPull, rosterIn, type StoredSnapshot } from "../../sources/stored.js";
import { headSubject, priorityOfPass } from "./jobs.js";

/** The verdict on a stored snapshot, as the webhooks since its read would change it. */
export function predictedVerdict(scope: Scope, repository: Repo, stored: StoredSnapshot, facts: Facts): Verdict {
  const snapshot = predict(stored.snapshot, eventsAbout(facts, stored.snapshot, stored.readAt));
  return judge(scope.account.rulebook, repository, snapshot, rosterIn(stored));
}

/** Whether a freeze holds it. A stored snapshot can tell that even if it was read under other rules. */
export function isFrozen({ account }: Scope, repository: Repo, stored: StoredSnapshot): boolean {
  if (freezesOn(account.rulebook, repository).length === 0) return false;
  return unmetBlockers(judge(account.rulebook, repository, stored.snapshot, rosterIn(stored))).some(isFreeze);
}

/** Whether its stored snapshot is of the head and the base that it has now. */
export function isUpToDate(pull: KnownPull): pull is KnownPull & { stored: StoredSnapshot } {
  return pull.stored?.snapshot.head === pull.head && pull.stored.snapshot.base === pull.base;
}

/**
 * Queues a head only if the webhooks since its last read can change its verdict, as a check that starts seldom does.
 * A head that is being read just now needs no more, since its job looks at the webhooks again before it writes a pass.
 */
export async function predictHead(scope: Scope, repository: Repo, head: string): Promise<void> {
  const rows = await pullsAtHead(scope.database.direct, repository.id, head);
  const pulls = rows.filter(({ state }) => state === "open").map(knownPull);
  if (pulls.length === 0) return;
  const facts = await factsAbout(scope, repository, head, pulls);
  const gates = await readGates(scope.database.direct, repository.id, head);
  const passing = gates.some(({ state }) => state === "success");
  const { checks } = needsIn(scope.account.rulebook, repository);
  const affected = pulls.filter((pull) => {
    if (!isUpToDate(pull)) return passing;
    // A job that is reading just now may find the checks finished, and then miss the approval that they need.
    const reviewed = eventsAbout(facts, pull, pull.stored.readAt).review.length > 0;
    if (reviewed && checks.length > 0 && mayChangeWorkflows(pull.stored.snapshot)) return true;
    const predicted = predictedVerdict(scope, repository, pull.stored, facts);
    return JSON.stringify(predicted) !== pull.verdict || (passing && predicted.state !== "met");
  });
  if (affected.length > 0)
    await scope.queue.enqueue([
      jobFor(headSubject(scope, repository.id, head), passing ? priorityOfPass(affected) : "live"),
    ]);
}
