import { checksFor } from "../../core/gate/branches.js";
import { needsIn } from "../../core/gate/needs.js";
import { type ChainedGroup, chainOf } from "../../core/gate/queue.js";
import { groupReportOf, LEFT_THE_QUEUE } from "../../core/gate/report/queue.js";
import { RECHECKING, type Report } from "../../core/gate/report/report.js";
import { nextDeadline } from "../../core/gate/workflows.js";
import type { Repo } from "../../platform/accounts.js";
import { Lagging } from "../../platform/github/errors.js";
import { jobFor } from "../../platform/jobs.js";
import { placeOf, type Scope } from "../../platform/scope.js";
import { readGates } from "../../platform/store/gates.js";
import { type GroupRow, markGroupDequeued, markGroupsQueued, readGroups } from "../../platform/store/merge-groups.js";
import { CheckPublisher } from "../../reconciler/check-publisher.js";
import { type Confirm, type Gate, type GateReading, type Retraction, reconcile } from "../../reconciler/reconcile.js";
import { reportFor } from "../../reconciler/report.js";
import { lagInChecks } from "../../sources/checks/source.js";
import { runEvent } from "../../sources/events.js";
import { aboutCommit, type Facts, LAG_MS, learnedSince, loadFacts } from "../../sources/facts.js";
import { type CheckedGroup, groupOf, hasLanded } from "../../sources/merge-groups/groups.js";
import { readQueue, withChecks } from "../../sources/merge-groups/read.js";
import { caughtUpOnFreezes } from "../freeze/catch-up.js";
import { queueSubject } from "./invalidate.js";
import { QueuedPulls } from "./members.js";
import { recentGroups } from "./webhooks.js";

export const reconcileQueue = (scope: Scope, repository: Repo, branch: string, attempt: number) =>
  reconcile(scope, repository, new QueueGate(scope, repository, branch), attempt);

interface GroupReading extends GateReading, ChainedGroup<CheckedGroup> {
  /** How many facts there were about the group's commit before its checks were read. */
  factCount: number;
}

type GroupJudgement = GroupReading & { reports: { check: string; report: Report }[] };

/** A branch's merge queue is one subject, since each group holds the changes of those ahead of it. */
class QueueGate implements Gate<GroupReading, GroupJudgement> {
  private readonly pulls: QueuedPulls;
  private readonly publishers = new Map<string, CheckPublisher>();
  /** The heads of the groups that this job has yet to judge. */
  private readonly pending = new Set<string>();
  /** For each check, the first entry whose group fails it, where that alone makes the queue eject the entry. */
  private readonly ejectedEntry = new Map<string, number>();
  private queue: Awaited<ReturnType<typeof readQueue>> | undefined;
  private lagging = false;

  constructor(
    private readonly scope: Scope,
    private readonly repository: Repo,
    private readonly branch: string,
  ) {
    this.pulls = new QueuedPulls(scope, repository);
  }

  /** The passes of groups that contain a pull request whose own check has lost its pass, or that a freeze holds. */
  async passesInDoubt(): Promise<Retraction[]> {
    const { scope, repository, branch } = this;
    const rows = await this.storedGroups();
    const gates = await Promise.all(
      rows.map(({ pullHead }) => readGates(scope.database.direct, repository.id, pullHead)),
    );
    const frozen = await Promise.all(rows.map((row) => this.pulls.isFrozen(row)));
    const retractions: Retraction[] = [];
    for (const check of checksFor(scope.account.rulebook, repository, branch)) {
      const doubted = new Set(
        rows.filter(
          (_, at) => frozen[at] || gates[at]?.some(({ name, state }) => name === check && state !== "success"),
        ),
      );
      for (const { head } of doubted) for (const row of rows) if (row.parent === head) doubted.add(row);
      // The last goes first, since its pass alone can merge them all.
      for (const { head } of [...doubted].reverse())
        retractions.push({ publisher: await this.publisherOf(head), check, report: RECHECKING });
    }
    return retractions;
  }

  async *read(): AsyncIterable<GroupReading> {
    const { scope, repository, branch, pulls } = this;
    for (const { head } of await this.storedGroups()) this.pending.add(head);
    const { active, destroyed } = await recentGroups(scope, repository, branch);
    this.queue = await readQueue(scope.github, repository, branch);
    const { tip, entries } = this.queue;
    const place = { ...placeOf(scope, repository.id), base: branch, now: scope.clock.now() };
    // The groups are stored before their checks are read, so that a check that ends after the read queues this job
    // again.
    const rows = await markGroupsQueued(scope.database.prisma, place, entries);
    for (const { head } of rows) this.pending.add(head);
    const unmoved = rows.filter((row, index) => row.pullHead === entries[index]?.pullHead);
    const factCounts = new Map<string, number>();
    for (const { head } of unmoved) factCounts.set(head, (await this.factsOn(head)).length);
    const { chain, detached } = chainOf(tip, await withChecks(scope, repository, unmoved));
    this.lagging =
      detached.length > 0 ||
      unmoved.length < rows.length ||
      active.some((head) => head !== tip && !this.lists(head)) ||
      destroyed.some((head) => this.lists(head));

    for (const link of chain) {
      const { head, number, checks } = link.entry;
      const recent = learnedSince(await this.factsOn(head), scope.clock.now() - LAG_MS);
      const lag = lagInChecks(checks, runEvent.in(recent, aboutCommit(head)));
      if (!lag && (await this.wouldDecide(link))) await pulls.refresh(link.members);
      const factCount = factCounts.get(head) ?? 0;
      yield { ...link, rules: pulls.rules, lag: lag && `${lag} on the merge group of #${number}`, factCount };
    }
  }

  /** Stored snapshots are enough to keep a group waiting. A pass merges and a failure ejects, so each needs a fresh read. */
  private async wouldDecide(link: ChainedGroup<CheckedGroup>): Promise<boolean> {
    const publisher = await this.publisherOf(link.entry.head);
    publisher.recordShown(link.entry.checks.own);
    return (await this.reportsOn(link)).some(
      ({ check, report }) => report.state !== "in_progress" && !publisher.has(check, report),
    );
  }

  async judge(reading: GroupReading): Promise<GroupJudgement> {
    return { ...reading, reports: await this.reportsOn(reading) };
  }

  private async reportsOn({ entry, members }: ChainedGroup<CheckedGroup>) {
    const { scope, repository, branch, ejectedEntry } = this;
    const verdicts = await this.pulls.verdictsOn(members, entry);
    return checksFor(scope.account.rulebook, repository, branch).map((check) => ({
      check,
      report: reportFor(scope, repository, check, entry.head, verdicts, (...all) =>
        groupReportOf(...all, ejectedEntry.get(check)),
      ),
    }));
  }

  async hasChanged({ entry, members, factCount }: GroupJudgement): Promise<boolean> {
    if (this.scope.account.rulebook.charter.mode === "observe") return false;
    if (await caughtUpOnFreezes(this.scope, this.repository)) return true;
    return (await this.factsOn(entry.head)).length > factCount || (await this.pulls.haveChanged(members));
  }

  async publish({ entry, reports }: GroupJudgement, confirm: Confirm): Promise<void> {
    const { scope, repository, branch } = this;
    const publisher = await this.publisherOf(entry.head);
    for (const { check, report } of reports) {
      await publisher.publish(check, report, confirm);
      if (this.queue?.allGreen && report.state === "failure") this.ejectedEntry.set(check, entry.number);
    }
    const { checks } = needsIn(scope.account.rulebook, repository);
    const deadline = nextDeadline(groupOf(entry, entry.readAt).workflows, checks);
    if (deadline) await scope.queue.schedule(jobFor(queueSubject(scope, repository.id, branch)), deadline);
    this.pending.delete(entry.head);
  }

  /** The groups that are left were not judged: they have left the queue, or no longer lead back to the branch's tip. */
  async finish(): Promise<void> {
    const { scope, repository } = this;
    const enforcing = scope.account.rulebook.charter.mode === "enforce";
    for (const head of [...this.pending]) {
      const publisher = await this.publisherOf(head);
      if (enforcing && publisher.passing().length > 0 && !(await hasLanded(scope, repository, head, this.queue?.tip)))
        await publisher.retractAll(this.lists(head) ? RECHECKING : LEFT_THE_QUEUE);
      if (!this.lists(head)) await markGroupDequeued(scope.database.prisma, repository.id, head);
      this.pending.delete(head);
    }
    if (this.lagging) throw new Lagging("GitHub does not show the merge queue's newest groups yet.");
  }

  /**
   * A group that a webhook reported as destroyed may have merged, so it keeps its pass until a read shows whether it
   * did.
   */
  async unjudged(): Promise<CheckPublisher[]> {
    const { destroyed } = await recentGroups(this.scope, this.repository, this.branch);
    return Promise.all(
      [...this.pending].filter((head) => !destroyed.includes(head)).map((head) => this.publisherOf(head)),
    );
  }

  async showFailure(report: Report): Promise<void> {
    // If the queue itself could not be read, its newest groups are known only from webhooks.
    const { active } = await recentGroups(this.scope, this.repository, this.branch);
    const unlisted = await Promise.all((this.queue ? [] : active).map((head) => this.publisherOf(head)));
    for (const publisher of new Set([...(await this.unjudged()), ...unlisted]))
      if (publisher.passing().length === 0) await publisher.showFailure([this.branch], report);
  }

  private lists(head: string): boolean {
    return this.queue?.entries.some((entry) => entry.head === head) === true;
  }

  private storedGroups(): Promise<GroupRow[]> {
    return readGroups(this.scope.database.prisma, this.repository.id, { base: this.branch, queued: true });
  }

  private factsOn(head: string): Promise<Facts> {
    return loadFacts(this.scope, this.repository, aboutCommit(head));
  }

  private async publisherOf(head: string): Promise<CheckPublisher> {
    const { scope, repository } = this;
    const known = this.publishers.get(head);
    if (known) return known;
    const gates = await readGates(scope.database.direct, repository.id, head);
    const publisher = new CheckPublisher(scope, repository, head, gates, await this.factsOn(head));
    this.publishers.set(head, publisher);
    return publisher;
  }
}
