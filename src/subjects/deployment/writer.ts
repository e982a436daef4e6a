import type { AuditEvidence } from "../../core/audit/evidence.js";
import type { DeploymentVerdict } from "../../core/gate/deployment/judge.js";
import {
  type DeploymentStatus,
  decisionComment,
  issueBody,
  issueTitle,
  runComment,
} from "../../core/gate/deployment/report.js";
import { LOCKED_NOTE } from "../../core/gate/report/report.js";
import { type Results, resultsOf, unmetBlockers } from "../../core/gate/verdict.js";
import { hashOf } from "../../core/protocol/hash.js";
import type { Repo } from "../../platform/accounts.js";
import { findMarkedIssue, openIssue, rewriteIssue } from "../../platform/github/issues/own.js";
import { addToLedger, type Scope } from "../../platform/scope.js";
import { adoptionLinks, whysIn } from "../../reconciler/report.js";
import { issueMarker } from "./facts.js";
import { type DeploymentAnswer, type DeploymentRecord, saveRecord } from "./record.js";
import { readDeploymentReviews, reviewDeployment } from "./workflow-run.js";

/** Writes one deployment's issue, answer and ledger entries. Each write is safe to repeat after a crash. */
export class DeploymentWriter {
  constructor(
    private readonly scope: Scope,
    private readonly repository: Repo,
    private readonly record: DeploymentRecord,
  ) {}

  save(changes: Partial<DeploymentRecord> = {}): Promise<void> {
    return saveRecord(this.scope, this.repository, Object.assign(this.record, changes));
  }

  /** Finds an issue that Relic opened just before a crash, and did not record. */
  async findIssue(): Promise<void> {
    const { scope, repository, record } = this;
    if (record.issue !== undefined || record.unmet.length === 0) return;
    const login = await scope.app.readLogin();
    const found = await findMarkedIssue(scope.github, repository, { login, marker: this.marker, since: record.at });
    if (found) await this.save({ issue: found.number, digest: hashOf(found.body) });
  }

  /** Opens or updates the issue, and links to it from the run. False if GitHub is not waiting for Relic's answer. */
  async hold({ verdict }: DeploymentVerdict, evidence: AuditEvidence): Promise<boolean> {
    const { scope, repository, record } = this;
    await this.save({ unmet: unmetBlockers(verdict).map(({ id }) => id) });
    const body = this.body("held", verdict);
    if (record.issue === undefined) {
      const issue = await openIssue(scope.github, repository, { title: issueTitle(this.heading), body });
      await this.save({ issue, digest: hashOf(body) });
    }
    await this.show(body);
    await this.addToLedger("deployment", "held", this.entryData("held", verdict, evidence));
    if (record.report === "sent") return true;

    // GitHub accepts only ten reports on a deployment, so updates go in the issue and a single report links to it.
    const lead =
      record.issue === undefined
        ? "Held. Turn on this repository's issues, so that it can be attested or waived."
        : `Held: see ${scope.webUrl}/${repository.owner}/${repository.name}/issues/${record.issue}.`;
    const said = record.report === "sending" ? await readDeploymentReviews(scope.github, repository, record.run) : [];
    await this.save({ report: "sending" });
    const posted = said.some(({ comment }) => comment.startsWith(lead));
    if (!posted && !(await this.review({ comment: runComment(lead, verdict) }))) return false;
    await this.save({ report: "sent" });
    return true;
  }

  /** Resolves to whether GitHub took the answer. */
  async answer(result: DeploymentVerdict, evidence: AuditEvidence, deployments: number[]): Promise<boolean> {
    const { verdict } = result;
    const decision = result.decision === "rejected" && !this.observing ? "rejected" : "approved";
    const earlier = this.record.sending;
    const data = this.entryData(decision, verdict, evidence);
    const sending: DeploymentAnswer = { deployments, decision, data, body: this.body(decision, verdict) };
    await this.save({ sending: earlier?.decision === decision ? earlier : sending });
    const taken = await this.review({ state: decision, comment: decisionComment(result, this.observing) });
    // GitHub refuses a second answer, so after a crash a refusal means that the first arrived.
    const sent = taken ? sending : earlier;
    await (sent ? this.conclude(sent) : this.save({ sending: undefined }));
    return sent !== undefined;
  }

  async conclude({ deployments, decision, body, data }: DeploymentAnswer): Promise<void> {
    if (data !== null) await this.addToLedger("deployment", `${decision}:${Math.max(...deployments)}`, data);
    await this.show(body, decision === "approved" ? "completed" : "not_planned");
    this.record.sent = { decision, data };
    await this.close(deployments);
  }

  /**
   * Closes a deployment that stopped waiting without Relic's answer. If it `ran` while held, someone bypassed the gate.
   */
  async abandon(ran: boolean): Promise<void> {
    const { name: environment, sha: commit, run, unmet, deployments } = this.record;
    if (ran && unmet.length > 0)
      await this.addToLedger("bypass", "bypass", { how: "deployment", environment, commit, run, unmet });
    else if (ran)
      await this.addToLedger(
        "deployment",
        `unjudged:${Math.max(...deployments)}`,
        this.entryData("unjudged", resultsOf([])),
      );
    if (unmet.length > 0) await this.show(this.body("ended", undefined), "not_planned");
    await this.close(deployments);
  }

  private close(deployments: readonly number[]): Promise<void> {
    const answered = [...new Set([...this.record.answered, ...deployments])];
    return this.save({ state: "answered", answered, sending: undefined, unmet: [] });
  }

  private get observing(): boolean {
    return this.scope.account.rulebook.charter.mode === "observe";
  }

  private get heading() {
    return { ...this.record, environment: this.record.name };
  }

  private get marker(): string {
    return issueMarker(this.record.run, this.record.attempt, this.record.environment);
  }

  private body(status: DeploymentStatus, verdict: Results | undefined): string {
    const origins = adoptionLinks(this.scope);
    const whys = whysIn(this.scope.account, this.repository);
    const note = status === "held" && this.record.locked ? `\n\n${LOCKED_NOTE}` : "";
    return `${this.marker}\n${issueBody(this.heading, status, verdict, { origins, whys, observing: this.observing })}${note}`;
  }

  private async show(body: string, closedAs?: "completed" | "not_planned"): Promise<void> {
    const { issue, digest } = this.record;
    if (issue === undefined || digest === hashOf(body)) return;
    await rewriteIssue(this.scope.github, this.repository, issue, body, closedAs);
    await this.save({ digest: hashOf(body) });
  }

  private review(review: { comment: string; state?: DeploymentAnswer["decision"] }): Promise<boolean> {
    const { run, name: environment } = this.record;
    return reviewDeployment(this.scope.github, this.repository, { run, environment, ...review });
  }

  private entryData(
    decision: DeploymentVerdict["decision"] | "unjudged",
    { state, protocols }: Results,
    evidence?: AuditEvidence,
  ) {
    const { name: environment, sha: commit, run, attempt, issue = null } = this.record;
    const { mode } = this.scope.account.rulebook.charter;
    return { decision, environment, commit, run, attempt, issue, mode, verdict: { state, protocols }, evidence };
  }

  private async addToLedger(kind: string, event: string, data: unknown): Promise<void> {
    const { scope, repository, record } = this;
    await addToLedger(scope, repository.id, {
      key: `deployment:${repository.id}:${record.run}:${record.attempt}:${record.environment}:${event}`,
      kind,
      at: scope.clock.now(),
      // GitHub does not say who let a deployment past.
      actor: kind === "bypass" ? null : (record.starters[0] ?? null),
      subject: `${repository.name}@${record.sha}`,
      data,
    });
  }
}
