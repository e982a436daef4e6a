import type { Repo } from "../platform/accounts.js";
import { releaseBacklog } from "../platform/backlog.js";
import type { Lane } from "../platform/github/budget.js";
import { hasStatus } from "../platform/github/errors.js";
import { type JobSubject, type Priority, parseJobKey } from "../platform/jobs.js";
import { type Runtime, type Scope, scopeFor } from "../platform/scope.js";
import type { RunningJob } from "../platform/store/queue.js";
import { awaitRules, RulesChanged, resumeAfterRules } from "../reconciler/current-rules.js";
import { askForRedelivery, findFailedDeliveries, pruneStore, runRound } from "../reconciler/rounds.js";
import { findClaimsOfPerson } from "../subjects/claims/discover.js";
import { syncClaim } from "../subjects/claims/job.js";
import { compareOpenings } from "../subjects/claims/openings.js";
import { afterChecksChanged, findDeployments } from "../subjects/deployment/discover.js";
import { syncEnvironments } from "../subjects/deployment/environments.js";
import { reconcileRun } from "../subjects/deployment/gate.js";
import { syncFollowUp } from "../subjects/emergency/job.js";
import { compareOverdue } from "../subjects/emergency/overdue.js";
import { afterFreezeChanged, endLapsedFreezes, syncFreezes } from "../subjects/freeze/job.js";
import { rereadInstallation, syncInstallation } from "../subjects/installation/job.js";
import { analyzeFailure, analyzeMerge } from "../subjects/learning/analyze.js";
import { runCheckup } from "../subjects/learning/checkup.js";
import { analyzeRevert } from "../subjects/learning/follow-ups.js";
import { readHistory } from "../subjects/learning/history.js";
import { reconcileQueue } from "../subjects/merge-queue/gate.js";
import { invalidateQueues } from "../subjects/merge-queue/invalidate.js";
import { screenRequests } from "../subjects/outsiders/job.js";
import { findProposals } from "../subjects/proposal/discover.js";
import { syncProposal } from "../subjects/proposal/job.js";
import { recountAfterMerge } from "../subjects/proposal/watch.js";
import { afterCheckReported, compareBaseResults } from "../subjects/pull-request/base-results.js";
import { syncComment } from "../subjects/pull-request/comment.js";
import { reconcileHead } from "../subjects/pull-request/gate.js";
import {
  afterBaseMoved,
  afterBaseTested,
  afterFailedAttempt,
  afterIssueChanged,
  afterMemberChanged,
  afterRulesChanged,
} from "../subjects/pull-request/invalidate.js";
import { guardForkHead, recheckKnownPull, recheckPull } from "../subjects/pull-request/jobs.js";
import { compareOverlaps } from "../subjects/pull-request/overlaps.js";
import { predictHead } from "../subjects/pull-request/prediction.js";
import { catchUp } from "../subjects/push/catch-up.js";
import { recordPush } from "../subjects/push/record.js";
import { syncRules, waitForRules } from "../subjects/recovery/compare.js";
import { syncRulesets } from "../subjects/ruleset/job.js";
import { sweepAccount } from "../subjects/sweep.js";

const LANES: Record<Priority, Lane> = {
  urgent: "retraction",
  retraction: "retraction",
  live: "live",
  guard: "bulk",
  bulk: "bulk",
};

type RepositorySubjects = { [Each in Extract<JobSubject, { repository: number }> as Each["kind"]]: Each };
type Kind = keyof RepositorySubjects;
type Handler<About> = (scope: Scope, repository: Repo, subject: About, job: RunningJob) => Promise<unknown>;

const IN_REPOSITORY: { [K in Kind]: Handler<RepositorySubjects[K]> } = {
  head: (scope, repository, { sha }, { attempt }) =>
    reconcileHead(scope, repository, sha, attempt).finally(() => invalidateQueues(scope, repository, sha)),
  started: (scope, repository, { sha }) =>
    predictHead(scope, repository, sha).then(() => invalidateQueues(scope, repository, sha, { started: true })),
  attempt: (scope, repository, { sha }) => afterFailedAttempt(scope, repository, sha),
  queue: (scope, repository, { branch }, { attempt }) => reconcileQueue(scope, repository, branch, attempt),
  pull: (scope, repository, { number }, { priority }) => recheckPull(scope, repository, number, priority),
  reviewed: (scope, repository, { number }) => recheckKnownPull(scope, repository, number),
  fork: (scope, repository, { sha }) => guardForkHead(scope, repository, sha),
  outsiders: screenRequests,
  comment: (scope, repository, { number }) => syncComment(scope, repository, number),
  study: (scope, repository, subject) => recountAfterMerge(scope).then(() => analyzeMerge(scope, repository, subject)),
  failure: (scope, repository, { sha }) => analyzeFailure(scope, repository, sha),
  revert: (scope, repository, { sha }) => analyzeRevert(scope, repository, sha),
  base: (scope, repository, { branch }) => afterBaseMoved(scope, repository, branch),
  reported: (scope, repository, { sha }) => afterCheckReported(scope, repository, sha),
  results: (scope, repository, { branch }) => compareBaseResults(scope, repository, branch),
  tested: (scope, repository, { sha }) => afterBaseTested(scope, repository, sha),
  overlaps: (scope, repository, { number }) => compareOverlaps(scope, repository, number),
  push: recordPush,
  arrivals: catchUp,
  rulesets: (scope, repository) => syncRulesets(scope, repository),
  issue: (scope, repository, { number }) => syncProposal(scope, repository, number),
  deployment: (scope, repository, { run }, { attempt }) => reconcileRun(scope, repository, run, attempt),
  claim: (scope, repository, { number }) => syncClaim(scope, repository, number),
  emergency: (scope, repository, { number }) => syncFollowUp(scope, repository, number),
  openings: compareOpenings,
  freezes: syncFreezes,
  deployments: findDeployments,
  deploying: (scope, repository, { sha }) => afterChecksChanged(scope, repository, sha),
  environments: syncEnvironments,
  proposals: (scope, repository) => findProposals(scope, repository),
};

function runInRepository<K extends Kind>(scope: Scope, kind: K, subject: RepositorySubjects[K], job: RunningJob) {
  const repository = scope.account.repositories.get(subject.repository);
  // A push goes on the ledger even if its repository was archived or removed right after it.
  return repository && (repository.present || kind === "push")
    ? IN_REPOSITORY[kind](scope, repository, subject, job)
    : undefined;
}

async function runInAccount(scope: Scope, subject: Extract<JobSubject, { account: number }>, job: RunningJob) {
  if (subject.kind === "charter") return syncRules(scope).then(() => resumeAfterRules(scope));
  // Nothing is judged until the charter has been looked for. The sweep after that finds the work that is dropped here.
  if (!scope.account.charterState) return;
  await waitForRules(scope, subject.kind);
  switch (subject.kind) {
    case "rules":
      return afterRulesChanged(scope);
    case "member":
      return afterMemberChanged(scope, subject.person).then(() => findClaimsOfPerson(scope, subject.person));
    case "linked":
      return afterIssueChanged(scope, subject.issue);
    case "thaw":
      return endLapsedFreezes(scope);
    case "frozen":
      return afterFreezeChanged(scope, subject.place);
    case "sweep":
      return sweepAccount(scope, subject.from);
    case "history":
      return readHistory(scope, job.attempt);
    case "checkup":
      return runCheckup(scope);
    case "overdue":
      return compareOverdue(scope);
    case "backlog":
      return releaseBacklog(scope);
    default:
      return runInRepository(scope, subject.kind, subject, job);
  }
}

export async function runJob(shared: Runtime, job: RunningJob, assertHeld: () => Promise<void>): Promise<void> {
  const runtime = { ...shared, log: shared.log.child({ subject: job.key, delivery: job.delivery }) };
  const subject = parseJobKey(job.key);
  const lane = LANES[job.priority];
  switch (subject.kind) {
    case "round":
      return runRound(runtime);
    case "redeliver":
      return findFailedDeliveries(runtime);
    case "redelivery":
      return askForRedelivery(runtime, subject.delivery);
    case "prune":
      return pruneStore(runtime);
    case "installation":
      return syncInstallation(runtime, subject.installation, lane);
  }
  const scope = await scopeFor(runtime, subject.account, lane);
  if (!scope) return;
  try {
    await runInAccount({ ...scope, github: scope.github.guardedBy(assertHeld) }, subject, job);
  } catch (error) {
    if (error instanceof RulesChanged) await awaitRules(scope, job);
    // The installation may have been suspended, or lost the repository. If so, the next attempt is dropped.
    if (hasStatus(error, 401, 403, 404) && job.attempt === 1) await rereadInstallation(scope);
    throw error;
  }
}
