import { freezesOn } from "../../core/gate/freeze.js";
import { judge } from "../../core/gate/judge.js";
import { needsIn } from "../../core/gate/needs.js";
import type { Verdict } from "../../core/gate/verdict.js";
import type { Repo } from "../../platform/accounts.js";
import { Lagging } from "../../platform/github/errors.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import type { GroupRow } from "../../platform/store/merge-groups.js";
import type { RuleChanges } from "../../sources/charter/changes.js";
import { rulesDigest } from "../../sources/charter/digest.js";
import { charterInGroup } from "../../sources/charter/files.js";
import { aboutCommit, aboutPull, loadFacts } from "../../sources/facts.js";
import { type CheckedGroup, groupOf } from "../../sources/merge-groups/groups.js";
import { loadPull, rosterIn, type StoredSnapshot } from "../../sources/stored.js";
import { reportsInGroup } from "../../sources/tests/group.js";
import { evaluatePull } from "../pull-request/evaluate.js";
import { headSubject } from "../pull-request/jobs.js";
import { isFrozen } from "../pull-request/prediction.js";

/**
 * The pull requests in one queue, for one job. It uses their stored snapshots until `refresh` reads them from GitHub.
 */
export class QueuedPulls {
  /** What the last fresh read showed of the rules. */
  rules: RuleChanges | undefined;
  private readonly snapshots = new Map<number, StoredSnapshot>();
  /** For each that was read afresh, how many facts there were about it just before. */
  private readonly factCounts = new Map<number, number>();

  constructor(
    private readonly scope: Scope,
    private readonly repository: Repo,
  ) {}

  async verdictsOn(members: readonly GroupRow[], entry: CheckedGroup): Promise<Verdict[]> {
    const { scope, repository } = this;
    const { topics } = needsIn(scope.account.rulebook, repository);
    const verdicts: Verdict[] = [];
    for (const member of members) {
      const stored = this.snapshots.get(member.number) ?? (await this.load(member));
      const charter = await charterInGroup(scope, repository, stored.snapshot, member.head);
      const reports = await reportsInGroup(scope, repository, { pull: stored.snapshot, group: entry, topics });
      const group = { ...groupOf(entry, entry.readAt), ...reports };
      verdicts.push(
        judge(scope.account.rulebook, repository, { ...stored.snapshot, ...charter, group }, rosterIn(stored)),
      );
    }
    return verdicts;
  }

  /** It costs no request. */
  async isFrozen({ number }: GroupRow): Promise<boolean> {
    const { scope, repository } = this;
    if (freezesOn(scope.account.rulebook, repository).length === 0) return false;
    const stored = (await loadPull(scope, repository, number))?.stored;
    return !stored || isFrozen(scope, repository, stored);
  }

  async refresh(members: readonly GroupRow[]): Promise<void> {
    for (const member of members) if (!this.factCounts.has(member.number)) await this.read(member);
  }

  /** Whether a webhook about any of these pull requests has arrived since it was read. */
  async haveChanged(members: readonly GroupRow[]): Promise<boolean> {
    for (const member of members) {
      const before = this.factCounts.get(member.number);
      if (before !== undefined && (await this.countFacts(member)) > before) return true;
    }
    return false;
  }

  private async countFacts({ number, pullHead }: GroupRow): Promise<number> {
    return (await loadFacts(this.scope, this.repository, aboutPull(number), aboutCommit(pullHead))).length;
  }

  private async load(member: GroupRow): Promise<StoredSnapshot> {
    const stored = (await loadPull(this.scope, this.repository, member.number))?.stored;
    const current = stored?.rules === rulesDigest(this.scope.account, this.repository);
    if (!current || stored.snapshot.head !== member.pullHead || stored.snapshot.base !== member.base)
      return this.read(member);
    this.snapshots.set(member.number, stored);
    return stored;
  }

  private async read(member: GroupRow): Promise<StoredSnapshot> {
    const { scope, repository } = this;
    const { number, pullHead: head, base } = member;
    const factCount = await this.countFacts(member);
    const known = (await loadPull(scope, repository, number)) ?? {
      ...{ number, head, base, branch: "", state: "open", autoMerge: false, people: "[]" },
      ...{ fingerprint: null, snapshot: null, verdict: null, stored: null },
    };
    const { reading, evaluation } = await evaluatePull(scope, repository, known, head);
    if (evaluation?.stored.snapshot.base !== base)
      throw new Lagging(`#${number} is no longer what the merge queue lists.`);
    // A webhook was missed. The pull request's own job corrects its check, and then the groups that were judged before.
    if (JSON.stringify(evaluation.verdict) !== known.verdict)
      await scope.queue.enqueue([jobFor(headSubject(scope, repository.id, head), "retraction")]);
    this.snapshots.set(number, evaluation.stored);
    this.factCounts.set(number, factCount);
    this.rules = reading.rules;
    return evaluation.stored;
  }
}
