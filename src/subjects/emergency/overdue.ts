import { isDeepStrictEqual } from "node:util";
import type { FollowUp } from "../../core/gate/emergency/follow-up.js";
import { callersOn, emergencyData } from "../../core/gate/emergency/overdue.js";
import type { Snapshot } from "../../core/gate/snapshot.js";
import { presentRepositories, type Repo } from "../../platform/accounts.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { openPulls } from "../../platform/store/pulls.js";
import { unreviewedFollowUps } from "../../sources/emergencies/follow-ups.js";
import { overdueAmong } from "../../sources/emergencies/source.js";
import { loadPull } from "../../sources/stored.js";
import { headSubject, priorityOfPass } from "../pull-request/jobs.js";

export const overdueJob = ({ account }: Scope) => jobFor({ kind: "overdue", account: account.id }, "urgent");

function isOutdated(scope: Scope, repository: Repo, pull: Snapshot, followUps: readonly FollowUp[], at: number) {
  const stored = emergencyData.in(pull)?.overdue;
  const current = overdueAmong(scope.account, followUps, { repository, callers: callersOn(pull), at });
  return stored !== undefined && !isDeepStrictEqual(stored, current);
}

/**
 * Queues the pull requests whose caller has come to have a review overdue, or no longer has, and sets a timer for the
 * next that is due. It makes no request.
 */
export async function compareOverdue(scope: Scope): Promise<void> {
  const { account, database, queue, clock } = scope;
  const followUps = await unreviewedFollowUps(scope);
  const now = clock.now();
  const ids = presentRepositories(account).map(({ id }) => id);
  for (const pull of await openPulls(database.prisma, ids, { verb: "emergency" })) {
    const repository = account.repositories.get(pull.repositoryId);
    const snapshot = repository && (await loadPull(scope, repository, pull.number))?.stored?.snapshot;
    if (snapshot && isOutdated(scope, repository, snapshot, followUps, now))
      await queue.enqueue([jobFor(headSubject(scope, repository.id, pull.head), priorityOfPass([pull]))]);
  }
  const next = followUps.find(({ dueAt }) => dueAt > now);
  if (next) await queue.schedule(overdueJob(scope), next.dueAt);
}

/** A review may have fallen due, or been given, between the read of a pull request and the storing of its snapshot. */
export async function confirmOverdue(scope: Scope, repository: Repo, pull: Snapshot): Promise<void> {
  if (callersOn(pull).length === 0) return;
  if (isOutdated(scope, repository, pull, await unreviewedFollowUps(scope), scope.clock.now()))
    await scope.queue.enqueue([overdueJob(scope)]);
}
