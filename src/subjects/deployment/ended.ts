import type { Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { type DeploymentRecord, jobsOf, loadRecords, recordFor, succeededAt } from "./record.js";
import { readDeploymentReviews, type WorkflowRun } from "./workflow-run.js";
import { DeploymentWriter } from "./writer.js";

/**
 * An answer names a run and not an attempt. If the run was cancelled and restarted while one was being sent, the new
 * attempt received it. This records it for that attempt.
 */
async function recordStrayAnswer(scope: Scope, repository: Repo, record: DeploymentRecord, run: WorkflowRun) {
  const { sent, environment } = record;
  if (!sent || !jobsOf(record, run).every(({ conclusion }) => conclusion === "CANCELLED")) return;
  const known = await loadRecords(scope, repository, run.id);
  const unjudged = run.jobs.flatMap(({ status, deployment }) => {
    if (status === "WAITING" || deployment?.environment.toLowerCase() !== environment) return [];
    return known.some(({ deployments }) => deployments.includes(deployment.id)) ? [] : [deployment];
  });
  const last = unjudged.at(-1);
  if (!last || known.some((each) => each.attempt === run.attempt && each.environment === environment)) return;
  if (!(await readDeploymentReviews(scope.github, repository, run.id)).some(({ state }) => state === sent.decision))
    return;
  const later = recordFor(run, last, unjudged, undefined);
  const data = sent.data === null ? null : { ...Object(sent.data), attempt: later.attempt };
  const writer = new DeploymentWriter(scope, repository, later);
  await writer.conclude({ ...sent, data, deployments: later.deployments, body: "" });
}

/** Closes a deployment that no longer waits, and notes how it ended: the next history starts at the last that succeeded. */
export async function recordEnd(scope: Scope, repository: Repo, record: DeploymentRecord, run: WorkflowRun | null) {
  const writer = new DeploymentWriter(scope, repository, record);
  const jobs = jobsOf(record, run);
  if (record.state === "waiting") {
    if (jobs.some(({ status }) => ["QUEUED", "PENDING"].includes(status)) && !record.sending) return;
    await writer.findIssue();
    const ran = jobs.some(({ status, conclusion }) => status === "IN_PROGRESS" || conclusion === "SUCCESS");
    const { sending } = record;
    // An answer is stored before it is sent, and the run may have been cancelled in between.
    const cancelled = jobs.length > 0 && jobs.every(({ conclusion }) => conclusion === "CANCELLED");
    const reviews = sending && cancelled && (await readDeploymentReviews(scope.github, repository, record.run));
    const unsent = reviews && !reviews.some(({ state }) => state === sending.decision);
    await (sending && !unsent ? writer.conclude(sending) : writer.abandon(ran));
  }
  if (record.state !== "answered") return;
  if (run && run.attempt > record.attempt) await recordStrayAnswer(scope, repository, record, run);
  const at = succeededAt(record, run);
  if (at !== undefined) await writer.save({ state: "succeeded", at });
  else if (!run || run.completed || run.attempt > record.attempt) await writer.save({ state: "failed" });
}
