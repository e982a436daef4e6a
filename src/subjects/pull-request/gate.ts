import { checksFor, governedBranches } from "../../core/gate/branches.js";
import { NO_OPEN_PULL, RECHECKING, type Report, withLockedNote } from "../../core/gate/report/report.js";
import { isMet } from "../../core/gate/verdict.js";
import type { Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { readGates } from "../../platform/store/gates.js";
import { pullsAtHead } from "../../platform/store/pulls.js";
import { CheckPublisher } from "../../reconciler/check-publisher.js";
import { type Confirm, type Gate, type Retraction, reconcile } from "../../reconciler/reconcile.js";
import { reportFor } from "../../reconciler/report.js";
import { VerdictUnderWay } from "../../reconciler/verdicts-first.js";
import { rulesDigest } from "../../sources/charter/digest.js";
import { eventsAbout } from "../../sources/events.js";
import { aboutCommit, type Facts, factsNotIn } from "../../sources/facts.js";
import { pullAppearanceFact } from "../../sources/people/attribution.js";
import type { PullRead } from "../../sources/pull/read.js";
import { hasMoved } from "../../sources/pull/source.js";
import { factsAbout, type KnownPull, knownPull } from "../../sources/stored.js";
import { caughtUpOnFreezes } from "../freeze/catch-up.js";
import { type Evaluation, evaluate, type HeadReading, readHead } from "./evaluate.js";
import { followUp } from "./follow-up.js";
import { hasNewOverlap, recordEdits, recordUnreadable } from "./overlaps.js";
import { isFrozen, isUpToDate, predictedVerdict } from "./prediction.js";
import { recordHead } from "./record.js";

/** Brings Relic's checks on one commit into line with what GitHub answers now. */
export async function reconcileHead(scope: Scope, repository: Repo, sha: string, attempt: number): Promise<void> {
  const db = scope.database.direct;
  const [rows, gates] = await Promise.all([pullsAtHead(db, repository.id, sha), readGates(db, repository.id, sha)]);
  const pulls = rows.filter(({ state, verdict }) => state === "open" || verdict === null).map(knownPull);
  if (pulls.length === 0 && !gates.some(({ state }) => state === "success")) return;

  const facts = await factsAbout(scope, repository, sha, pulls);
  const mergedInto = rows.filter(({ state }) => state === "merged").map(({ base }) => base);
  const publisher = new CheckPublisher(scope, repository, sha, gates, facts);
  const gate = new HeadGate(scope, repository, publisher, { pulls, facts, mergedInto });
  if (pulls.length > 0) await reconcile(scope, repository, gate, attempt).finally(() => gate.verdict.end());
  // A merge group's commit has a pass too, and was never a pull request's.
  else if (pullAppearanceFact.in(facts, aboutCommit(sha)).length > 0) await gate.retractLeftovers([], [], []);
}

interface HeadJudgement {
  reading: HeadReading;
  evaluations: Evaluation[];
}

/** GitHub ties a check to a commit, so the subject is a head with all the pull requests that are at it. */
class HeadGate implements Gate<HeadReading, HeadJudgement> {
  readonly verdict = new VerdictUnderWay();
  private judged = false;

  constructor(
    private readonly scope: Scope,
    private readonly repository: Repo,
    private readonly publisher: CheckPublisher,
    private readonly known: { pulls: KnownPull[]; facts: Facts; mergedInto: string[] },
  ) {}

  async passesInDoubt(): Promise<Retraction[]> {
    const { scope, repository, publisher, known } = this;
    return publisher.passing().flatMap((check) => {
      const pulls = known.pulls.filter(({ base, state }) => state === "open" && this.checksOn([base]).includes(check));
      if (!pulls.every(isUpToDate)) return { publisher, check, report: RECHECKING };
      const isOutdated = pulls.some(({ stored }) => stored.rules !== rulesDigest(scope.account, repository));
      if (isOutdated && !pulls.some(({ stored }) => isFrozen(scope, repository, stored))) return [];
      const verdicts = pulls.map(({ stored }) => predictedVerdict(scope, repository, stored, known.facts));
      const report = reportFor(scope, repository, check, publisher.head, verdicts);
      return report.state === "success" ? [] : { publisher, check, report };
    });
  }

  async *read() {
    if (this.scope.github.lane === "live") this.verdict.begin();
    yield readHead(this.scope, this.repository, this.publisher.head, this.known.pulls, this.known.facts);
  }

  async judge(reading: HeadReading): Promise<HeadJudgement> {
    const evaluations = await evaluate(reading);
    this.judged = true;
    return { reading, evaluations };
  }

  async hasChanged({ reading, evaluations }: HeadJudgement): Promise<boolean> {
    const { scope, repository, publisher } = this;
    if (scope.account.rulebook.charter.mode === "observe") return false;
    if (await caughtUpOnFreezes(scope, repository)) return true;
    for (const evaluation of evaluations) if (await hasNewOverlap(evaluation)) return true;
    const pulls = evaluations.map(({ read, stored }) => ({ ...read.pull.hint, stored }));
    const late = factsNotIn(await factsAbout(scope, repository, publisher.head, pulls), reading.facts);
    return (
      late.length > 0 &&
      evaluations.some(
        ({ read, stored, verdict }) =>
          hasMoved(read.pull, eventsAbout(late, stored.snapshot)) ||
          (isMet(verdict) && !isMet(predictedVerdict(scope, repository, { ...stored, readAt: 0 }, late))),
      )
    );
  }

  async publish({ reading, evaluations }: HeadJudgement, confirm: Confirm): Promise<void> {
    const { scope, repository, publisher } = this;
    publisher.recordShown(reading.answer.checks?.own ?? []);
    const checks = [...new Set(evaluations.flatMap((each) => each.checks))];
    for (const check of checks) {
      const sharing = evaluations.filter((each) => each.checks.includes(check));
      const verdicts = sharing.map(({ verdict }) => verdict);
      const report = reportFor(scope, repository, check, publisher.head, verdicts);
      const locked = sharing.some(({ read }) => read.pull.locked);
      await publisher.publish(check, locked ? withLockedNote(report) : report, confirm);
    }
    await this.retractLeftovers(checks, reading.merged, reading.departed);
    await this.verdict.endAndWaitForOthers();
    await recordHead(scope, repository, publisher.head, reading, evaluations);
    await recordEdits(scope, repository, reading);
    await followUp(scope, repository, publisher.head, reading, evaluations);
  }

  /**
   * Retracts passes that no open pull request accounts for. A check belongs to the commit, so a later pull request at
   * that commit could merge on one. A merged pull request keeps its pass, unless another at this commit was closed or
   * retargeted from a different base with the same check.
   */
  async retractLeftovers(judged: readonly string[], merged: readonly PullRead[], departed: readonly PullRead[]) {
    const branches = governedBranches(this.scope.account.rulebook, this.repository);
    const governed = branches.flatMap(({ check, parts }) => [check, ...parts]);
    const mergedInto = [...merged.map(({ target }) => target), ...this.known.mergedInto];
    const left = this.checksOn(departed.map(({ target }) => target).filter((base) => !mergedInto.includes(base)));
    const stillValid = [...judged, ...this.checksOn(mergedInto).filter((check) => !left.includes(check))];
    for (const check of governed) if (!stillValid.includes(check)) await this.publisher.retract(check, NO_OPEN_PULL);
  }

  async unjudged() {
    return this.judged ? [] : [this.publisher];
  }

  async showFailure(report: Report): Promise<void> {
    if (this.judged) return;
    const open = this.known.pulls.filter(({ state }) => state === "open");
    await recordUnreadable(this.scope, this.repository, open);
    await this.publisher.showFailure(
      open.map(({ base }) => base),
      report,
    );
  }

  private checksOn(bases: readonly string[]): string[] {
    return bases.flatMap((base) => checksFor(this.scope.account.rulebook, this.repository, base));
  }
}
