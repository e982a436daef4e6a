import { isDeepStrictEqual } from "node:util";
import type { FollowUp } from "../../core/gate/emergency/follow-up.js";
import { callsOn, emergencyData } from "../../core/gate/emergency/overdue.js";
import type { Snapshot } from "../../core/gate/snapshot.js";
import { presentRepositories, type Repo } from "../../platform/accounts.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { openPulls } from "../../platform/store/pulls.js";
import { unreviewedOrLate } from "../../sources/emergencies/follow-ups.js";
import { overdueAmong } from "../../sources/emergencies/source.js";
import { loadPull } from "../../sources/stored.js";
import { headSubject, priorityOfPass } from "../pull-request/jobs.js";

export const overdueJob = ({ account }: Scope) => jobFor({ kind: "overdue", account: account.id }, "urgent");

function isOutdated(scope: Scope, repository: Repo, pull: Snapshot, followUps: readonly FollowUp[]) {
  const stored = emergencyData.in(pull)?.overdue;
  const current = overdueAmong(scope.account, followUps, { repository, calls: callsOn(pull) });
  return stored !== undefined && !isDeepStrictEqual(stored, current);
}

/** Queues the pull requests whose calls a new follow-up or a review bears on. It makes no request. */
export async function compareOverdue(scope: Scope): Promise<void> {
  const { account, database, queue } = scope;
  const followUps = await unreviewedOrLate(scope);
  const ids = presentRepositories(account).map(({ id }) => id);
  for (const pull of await openPulls(database.prisma, ids, { verb: "emergency" })) {
    const repository = account.repositories.get(pull.repositoryId);
    const snapshot = repository && (await loadPull(scope, repository, pull.number))?.stored?.snapshot;
    if (snapshot && isOutdated(scope, repository, snapshot, followUps))
      await queue.enqueue([jobFor(headSubject(scope, repository.id, pull.head), priorityOfPass([pull]))]);
  }
}

/** A follow-up may have been stored, or reviewed, between the read of a pull request and the storing of its snapshot. */
export async function confirmOverdue(scope: Scope, repository: Repo, pull: Snapshot): Promise<void> {
  if (callsOn(pull).length === 0) return;
  if (isOutdated(scope, repository, pull, await unreviewedOrLate(scope)))
    await scope.queue.enqueue([overdueJob(scope)]);
}
