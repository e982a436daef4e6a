import { emergencyData } from "../../core/gate/emergency/overdue.js";
import { emergencyIn } from "../../core/gate/emergency/pass.js";
import { distinctActors, type Snapshot } from "../../core/gate/snapshot.js";
import type { PullSubject } from "../../core/gate/subject.js";
import type { Verdict } from "../../core/gate/verdict.js";
import { type BulkJob, RANK } from "../../platform/backlog.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import type { Db } from "../../platform/store/database.js";
import { loadFollowUps, saveFollowUp } from "../../sources/emergencies/follow-ups.js";
import { overdueJob } from "./overdue.js";

export const followUpSubject = ({ account }: Scope, repository: number, number: number) =>
  ({ kind: "emergency", account: account.id, repository, number }) as const;

interface Merge {
  subject: PullSubject;
  verdict: Verdict;
  at: number;
  /** The last snapshot of it while it was open. */
  before: Snapshot | undefined;
}

/** If a merge rests on an emergency, stores its follow-up. `tx` is the one transaction that puts it on the ledger. */
export async function startFollowUp(scope: Scope, tx: Db, { subject, verdict, at, before }: Merge): Promise<void> {
  const { pull, repository, contributors } = subject;
  const emergency = emergencyIn(verdict);
  const terms = ((before && emergencyData.in(before)) ?? emergencyData.in(pull))?.terms;
  if (!emergency || !terms || scope.account.rulebook.charter.mode !== "enforce") return;
  const { by, reason, passed } = emergency;
  const followUp = {
    ...{ repository: repository.id, pull: pull.number, title: pull.title, head: pull.head, by, reason, passed },
    contributors: distinctActors([...contributors.items, ...(pull.tools ?? [])]),
    ...{ mergedAt: at, dueAt: at + terms.within, role: terms.review },
  };
  await saveFollowUp(scope, followUp, tx);
  await scope.queue.enqueue([jobFor(followUpSubject(scope, repository.id, pull.number)), overdueJob(scope)], tx);
}

/** Each sweep reads every follow-up of the repositories that it covers. */
export async function followUpsToSweep(scope: Scope, tx: Db, swept: ReadonlyMap<number, unknown>): Promise<BulkJob[]> {
  // A repository that was archived or came back changes what is overdue.
  if (scope.account.rulebook.charter.emergency) await scope.queue.enqueue([overdueJob(scope)], tx);
  return (await loadFollowUps(scope, tx))
    .filter(({ repository }) => swept.has(repository))
    .map(({ repository, pull }) => ({ subject: followUpSubject(scope, repository, pull), rank: RANK.proposals }));
}
