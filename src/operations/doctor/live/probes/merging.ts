import { isMet } from "../../../../core/gate/verdict.js";
import { fallbackTo } from "../../../../platform/github/errors.js";
import { repoParams } from "../../../../platform/github/installation.js";
import type { ScratchPull } from "../scratch.js";
import { type Outcome, ok, type Probe, refusedIfInvalid, type Trial, untested, wrong } from "./probe.js";
import { requireCheck } from "./rulesets.js";

/** Only a real attempt shows that a merge is refused. The wait gives GitHub time to take in the last change. */
async function expectRefusal({ scratch }: Trial, pull: ScratchPull): Promise<Outcome> {
  await scratch.showsBlocked(pull, true);
  return (await scratch.tryMerging(pull)) ? wrong("GitHub merged it.") : ok();
}

/** Puts the label on or takes it off, and has Relic judge. `fault` is set if the verdict is not the one that follows. */
async function judged(trial: Trial, labelled: boolean): Promise<{ pull: ScratchPull; fault?: Outcome }> {
  const { scratch, gate } = trial;
  await requireCheck(trial);
  const pull = await scratch.pull();
  await scratch.setLabel(pull, labelled);
  const wanted = labelled ? "success" : "action_required";
  const state = await gate.judge(pull, wanted).catch(refusedIfInvalid);
  return state === wanted ? { pull } : { pull, fault: wrong(`Relic's check is ${state ?? "missing"}, not ${wanted}.`) };
}

/** As `judged`, and GitHub shows that the pull request can merge. */
async function passed(trial: Trial): ReturnType<typeof judged> {
  const { pull, fault } = await judged(trial, true);
  if (fault || (await trial.scratch.showsBlocked(pull, false))) return { pull, fault };
  return { pull, fault: wrong("Relic passed it, and GitHub does not show that it can merge.") };
}

async function expectHold(trial: Trial): Promise<Outcome> {
  const { pull, fault } = await judged(trial, false);
  return fault ?? expectRefusal(trial, pull);
}

export const sourceIsEnforced: Probe = {
  id: "source",
  claim: "A person's commit status does not stand in for the App's check.",
  risk: "Any writer could pass their own pull request.",
  async run(trial) {
    const { person, repository, scratch, gate } = trial;
    await requireCheck(trial);
    const pull = await scratch.pull();
    const status = { ...repoParams(repository), sha: pull.head, context: gate.check, state: "success" } as const;
    if (!(await person.rest("POST /repos/{owner}/{repo}/statuses/{sha}", status).catch(fallbackTo(null, 403))))
      return untested("The token lacks write access to Commit statuses.");
    const outcome = await expectRefusal(trial, pull);
    if (outcome.state === "ok") await scratch.push(pull);
    return outcome;
  },
};

export const holdBlocks: Probe = {
  id: "hold",
  claim: "Relic holds a pull request that lacks its evidence, and GitHub refuses the merge.",
  risk: "Held pull requests could merge.",
  run: expectHold,
};

export const passUnblocks: Probe = {
  id: "pass",
  claim: "Relic passes it once the evidence is there, and the pass replaces the hold.",
  risk: "A pull request that was held once would stay blocked until its next push.",
  after: "hold",
  run: async (trial) => (await passed(trial)).fault ?? ok(),
};

export const holdAfterPassBlocks: Probe = {
  id: "hold-again",
  claim: "A new hold after a pass blocks the merge.",
  risk: "A pull request could merge after its approval was taken back.",
  after: "pass",
  run: expectHold,
};

export const runningAfterPassBlocks: Probe = {
  id: "running",
  claim: "A new running check after a pass blocks the merge.",
  risk: "A pull request could merge on a pass that Relic has put in doubt.",
  after: "pass",
  async run(trial) {
    const { pull, fault } = await passed(trial);
    if (fault) return fault;
    await trial.gate.retract(pull).catch(refusedIfInvalid);
    return expectRefusal(trial, pull);
  },
};

export const passMerges: Probe = {
  id: "merge",
  claim: "A running check can end as a pass, the pull request then merges, and Relic records it as passed.",
  risk: "Pull requests that meet every protocol could not merge, or would be recorded as bypasses.",
  after: "pass",
  async run(trial) {
    const { scratch, gate, pace } = trial;
    const { pull, fault } = await judged(trial, true);
    if (fault) return fault;
    await scratch.showsBlocked(pull, false);
    if (!(await pace.until(() => scratch.tryMerging(pull), Boolean))) return wrong("A rule refused the merge.");
    const verdict = await gate.recordMerge(pull).catch(refusedIfInvalid);
    return verdict && verdict.protocols.length > 0 && isMet(verdict)
      ? ok()
      : wrong("Relic did not record it as passed.");
  },
};
