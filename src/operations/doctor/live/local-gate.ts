import { type GovernedBranches, governedBranches, refConditions } from "../../../core/gate/branches.js";
import { type GateState, RECHECKING } from "../../../core/gate/report/report.js";
import type { Verdict } from "../../../core/gate/verdict.js";
import type { Repo } from "../../../platform/accounts.js";
import { hasStatus } from "../../../platform/github/errors.js";
import {
  putRuleset,
  type Ruleset,
  readRuleset,
  rulesetFor,
  withoutExtraApproval,
} from "../../../platform/github/rulesets.js";
import { placeOf, type Runtime, type Scope, scopeFor } from "../../../platform/scope.js";
import { addAct, markAccountChanged, saveInstallation, saveRepositories } from "../../../platform/store/accounts.js";
import { readGates } from "../../../platform/store/gates.js";
import { markPullsOpen } from "../../../platform/store/pulls.js";
import { CheckPublisher } from "../../../reconciler/check-publisher.js";
import { EMPTY_CHARTER_STATE } from "../../../subjects/charter/apply.js";
import { reconcileHead } from "../../../subjects/pull-request/gate.js";
import { recordMerge } from "../../../subjects/pull-request/merge.js";
import { bypassActors } from "../../../subjects/ruleset/job.js";
import { writeRuleset } from "../../../subjects/ruleset/write.js";
import { LABEL, RULESET } from "./leftovers.js";
import type { ScratchPull } from "./scratch.js";
import type { Target } from "./target.js";

/** Nobody may approve their own pull request, so a label decides. The other items make Relic read what most rules need. */
const protocolFor = (base: string) => ({
  id: "live-test",
  title: `The pull request has the label ${LABEL}`,
  trigger: { base: [base], paths: ["*.txt"] },
  evidence: [{ label: LABEL }, { no_objection: "writer" }, { threads: "resolved" }],
});

/** Relic's own gate, on a store of its own that has one repository and one protocol. No webhook or worker drives it. */
export class LocalGate {
  private rulesetId: number | undefined;

  static async open(runtime: Runtime, target: Target, base: string): Promise<LocalGate> {
    const { prisma } = runtime.database;
    const { account, repository } = target;
    await saveInstallation(prisma, { ...account, status: "active" });
    await saveRepositories(prisma, account.id, [{ ...repository, formerNames: [], present: true }]);
    await addAct(prisma, account.id, {
      ...{ protocolId: "live-test", version: 1, at: 0, protocol: JSON.stringify(protocolFor(base)), hash: null },
      origin: { by: "charter", repositoryId: 0, commit: "" },
    });
    await markAccountChanged(prisma, account.id, { charterState: EMPTY_CHARTER_STATE, compared: true });
    const scope = await scopeFor(runtime, account.id, "live");
    const stored = scope?.account.repositories.get(repository.id);
    const branches =
      scope && stored && governedBranches(scope.account.rulebook, stored).find(({ pattern }) => pattern === base);
    if (!branches) throw new Error("The protocol is not in force.");
    return new LocalGate(target, scope, stored, branches, base);
  }

  private constructor(
    private readonly target: Target,
    private readonly scope: Scope,
    private readonly repository: Repo,
    private readonly branches: GovernedBranches,
    private readonly base: string,
  ) {}

  get check(): string {
    return this.branches.check;
  }

  /** Writes the ruleset as a server would. Without `ownersBypass`, it binds everyone. Gives what was asked for. */
  async writeRuleset({ ownersBypass }: { ownersBypass: boolean }): Promise<{ id: number; wanted: Ruleset }> {
    const { scope, repository, branches, rulesetId } = this;
    const { github, rulesetWriter } = this.target;
    const bypass = ownersBypass ? await bypassActors(scope) : new Map();
    const refs = refConditions(branches, repository);
    const wanted = { ...rulesetFor(branches, refs, github.appId, [...bypass.values()]), name: RULESET };
    const byApp = async () => {
      const existing = rulesetId === undefined ? undefined : await readRuleset(github, repository, rulesetId);
      return (await writeRuleset(scope, repository, wanted, bypass, existing)).id;
    };
    const byPerson = () =>
      putRuleset(rulesetWriter, repository, wanted, rulesetId).catch((error) => {
        if (!hasStatus(error, 422)) throw error;
        return putRuleset(rulesetWriter, repository, withoutExtraApproval(wanted), rulesetId);
      });
    this.rulesetId = await (rulesetWriter === github ? byApp() : byPerson());
    return { id: this.rulesetId, wanted };
  }

  /** Reads, judges and publishes, until the check has this state or the time is up. Gives the state that it has. */
  judge({ number, head, branch }: ScratchPull, wanted: GateState): Promise<string | undefined> {
    const { scope, repository, base } = this;
    const hint = { ...placeOf(scope, repository.id), number, head, base, branch, autoMerge: false };
    const judge = async () => {
      await markPullsOpen(scope.database.prisma, [hint]);
      await reconcileHead(scope, repository, head, 1);
      return (await this.written(head)).find(({ name }) => name === this.check)?.state;
    };
    return this.target.pace.until(judge, (state) => state === wanted);
  }

  /** Takes a pass back, as a server does when it cannot read GitHub. */
  async retract({ head }: ScratchPull): Promise<void> {
    await new CheckPublisher(this.scope, this.repository, head, await this.written(head), []).retractAll(RECHECKING);
  }

  recordMerge(pull: ScratchPull): Promise<Verdict | undefined> {
    return this.target.pace.until(() => recordMerge(this.scope, this.repository, pull), Boolean);
  }

  private written(head: string) {
    return readGates(this.scope.database.direct, this.repository.id, head);
  }
}
