import { auditEvidenceOf } from "../../core/audit/evidence.js";
import {
  type DeploymentVerdict,
  deploymentSubjectFor,
  judgeDeployment,
  requiresGatedHistory,
} from "../../core/gate/deployment/judge.js";
import type { Report } from "../../core/gate/report/report.js";
import { completeList } from "../../core/gate/snapshot.js";
import { unmetBlockers } from "../../core/gate/verdict.js";
import { nextDeadline } from "../../core/gate/workflows.js";
import { combineNeeds } from "../../core/protocol/clause.js";
import type { Repo } from "../../platform/accounts.js";
import { Lagging } from "../../platform/github/errors.js";
import type { Scope } from "../../platform/scope.js";
import { type Confirm, type Gate, reconcile } from "../../reconciler/reconcile.js";
import { answerCommands } from "../../reconciler/replies.js";
import { recordWaivers } from "../../reconciler/waivers.js";
import { LAG_MS, learnedSince, loadFacts } from "../../sources/facts.js";
import { deploymentJob } from "./discover.js";
import { recordEnd } from "./ended.js";
import { isEnabledOn } from "./environments.js";
import { aboutRun, requestFact } from "./facts.js";
import { reportFailedRun } from "./failed-read.js";
import { type DeploymentReading, readDeployment } from "./read.js";
import { type DeploymentRecord, loadRecords, recordFor } from "./record.js";
import { type RequestedDeployment, readWorkflowRun, type WorkflowRun } from "./workflow-run.js";
import { DeploymentWriter } from "./writer.js";

export const reconcileRun = (scope: Scope, repository: Repo, run: number, attempt: number) =>
  reconcile(scope, repository, new RunGate(scope, repository, run), attempt);

interface WaitingReading extends DeploymentReading {
  writer: DeploymentWriter;
  /** GitHub's ids of the deployments to answer. */
  ids: number[];
  /** Whether the deployment was requested so recently that GitHub's API may not show all of it yet. */
  recent: boolean;
}

type DeploymentJudgement = WaitingReading & { result: DeploymentVerdict };

/** The waiting deployments: those whose job waits, and those that a webhook announced and no job has started. */
function waitingIn(run: WorkflowRun, requested: readonly RequestedDeployment[]): RequestedDeployment[] {
  const shown = run.jobs.flatMap(({ status, deployment }) => (deployment && status === "WAITING" ? [deployment] : []));
  const started = run.jobs
    .filter(({ status }) => ["IN_PROGRESS", "COMPLETED"].includes(status))
    .map(({ deployment }) => deployment?.id);
  const unshown = run.completed ? [] : requested.filter(({ id }) => !started.includes(id));
  return [...new Map([...shown, ...unshown].map((each) => [each.id, each])).values()];
}

/** The deployments that one workflow run waits on. Each environment gets its own answer. */
class RunGate implements Gate<WaitingReading, DeploymentJudgement> {
  /** The deployments that webhooks had asked about when the job began. */
  private requested: RequestedDeployment[] = [];

  constructor(
    private readonly scope: Scope,
    private readonly repository: Repo,
    private readonly id: number,
  ) {}

  // A deployment's approval cannot be retracted.
  passesInDoubt = async () => [];
  unjudged = async () => [];

  async *read(): AsyncIterable<WaitingReading> {
    const { scope, repository, id } = this;
    const facts = await loadFacts(scope, repository, aboutRun(id));
    this.requested = requestFact.in(facts, aboutRun(id));
    const recent = requestFact
      .in(learnedSince(facts, scope.clock.now() - LAG_MS + 1), aboutRun(id))
      .map((each) => each.id);
    const run = await readWorkflowRun(scope.github, repository, id);
    const records = await loadRecords(scope, repository, id);
    const isKnown = (deployment: number) =>
      records.some(({ deployments }) => deployments.includes(deployment)) ||
      run?.jobs.some((job) => job.deployment?.id === deployment);
    if ((!run || run.completed) && !recent.every(isKnown))
      throw new Lagging("GitHub does not show the deployment yet.");

    const done = records.flatMap(({ attempt, deployments, answered }) =>
      attempt === run?.attempt ? answered : deployments,
    );
    const waiting = (run ? waitingIn(run, this.requested) : []).filter((each) => !done.includes(each.id));
    const environments = new Map(waiting.map((each) => [each.environment.toLowerCase(), each]));
    const isWaiting = ({ attempt, environment }: DeploymentRecord) =>
      attempt === run?.attempt && environments.has(environment);
    for (const record of records.filter((each) => !isWaiting(each))) await recordEnd(scope, repository, record, run);
    if (!run) return;

    for (const [environment, first] of environments) {
      const all = waiting.filter((each) => each.environment.toLowerCase() === environment);
      const ids = all.map((each) => each.id);
      const known = records.find((each) => isWaiting(each) && each.environment === environment);
      // The sweep also finds runs that wait only for a reviewer, a timer or another App.
      const asked = known || this.requested.some((each) => ids.includes(each.id));
      if (!asked && !(await isEnabledOn(scope, repository, first.environment))) continue;
      const record = recordFor(run, first, all, known);
      const writer = new DeploymentWriter(scope, repository, record);
      await writer.save({ state: "waiting" });
      // A store that is behind knows too few rules to approve anything.
      if (scope.account.behind) continue;
      await writer.findIssue();
      const reading = await readDeployment(scope, repository, record, run);
      yield { ...reading, writer, ids, recent: ids.some((each) => recent.includes(each)) };
    }
  }

  async judge(reading: WaitingReading): Promise<DeploymentJudgement> {
    return {
      ...reading,
      result: judgeDeployment(reading.applying, reading.deployment, this.repository, reading.members),
    };
  }

  /** An answer names a run and an environment, so it would also go to a deployment that was requested since the read. */
  async hasChanged({ record }: DeploymentJudgement): Promise<boolean> {
    const known = [...record.deployments, ...this.requested.map(({ id }) => id)];
    const about = aboutRun(this.id);
    const requested = requestFact.in(await loadFacts(this.scope, this.repository, about), about);
    return requested.some(
      ({ id, environment }) => environment.toLowerCase() === record.environment && !known.includes(id),
    );
  }

  async publish(judgement: DeploymentJudgement, confirm: Confirm): Promise<void> {
    const { result, writer, ids, recent, deployment: commit, members, applying } = judgement;
    await this.followUp(judgement);
    const held = result.decision === "held" && this.scope.account.rulebook.charter.mode === "enforce";
    const untraced = unmetBlockers(result.verdict).some(({ evidence }) =>
      evidence.some(({ discounted }) => discounted?.some(({ why }) => why === "untraced")),
    );
    await confirm();
    if (held && untraced && recent) throw new Lagging("GitHub does not show how the commit arrived yet.");
    const contributors = completeList(commit.starters);
    const evidence = auditEvidenceOf({ commit, members, contributors }, result.verdict, applying);
    if (await (held ? writer.hold(result, evidence) : writer.answer(result, evidence, ids))) return;
    if (recent) throw new Lagging("GitHub does not take an answer on the deployment yet.");
    await writer.abandon(false);
  }

  /** Replies to the commands that do not count, records the waivers, and sets a timer for a check that may never report. */
  private async followUp({ record, applying, deployment, members, conversation, result }: DeploymentJudgement) {
    const { scope, repository } = this;
    // The protocol that a command names knows who its contributors are.
    const named = deployment.commands.items.at(-1)?.name;
    const protocol = applying.find(({ id }) => id === named) ?? applying.find(requiresGatedHistory) ?? applying[0];
    if (conversation && protocol)
      await answerCommands(scope, repository, conversation, {
        subject: deploymentSubjectFor(protocol, deployment, repository, members),
        applying,
      });
    const waived = {
      key: `run:${record.run}:${record.attempt}:${record.environment}`,
      subject: `${repository.name}@${record.sha}`,
      data: { head: record.sha, environment: record.name },
    };
    await recordWaivers(scope, repository, waived, result.verdict, deployment.commands.items);
    const deadline = result.decision === "held" && nextDeadline(deployment.workflows, combineNeeds(applying).checks);
    if (deadline) await scope.queue.schedule(deploymentJob(scope, repository, record.run), deadline);
  }

  showFailure(report: Report): Promise<void> {
    return reportFailedRun(this.scope, this.repository, this.id, report);
  }
}
