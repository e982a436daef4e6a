import { isRequired, readRuleset, sameRuleset } from "../../../../platform/github/rulesets.js";
import { ok, type Probe, perTrial, refusedIfInvalid, untested, wrong } from "./probe.js";

/** Has the ruleset bind everyone, owners too, so that a refused merge does not depend on whose the token is. */
export const requireCheck = perTrial(({ gate }) => gate.writeRuleset({ ownersBypass: false }));

export const rulesetReadsBack: Probe = {
  id: "ruleset",
  claim: "The App can write and change a ruleset, and it reads back as written.",
  risk: "Relic would rewrite its rulesets again and again, or leave a branch unguarded.",
  async run(trial) {
    const { github, rulesetWriter, repository, gate, pace } = trial;
    if (rulesetWriter !== github) return untested("The App lacks Administration, so the token wrote the ruleset.");
    for (const write of [() => gate.writeRuleset({ ownersBypass: true }), () => requireCheck(trial)]) {
      const { id, wanted } = await write().catch(refusedIfInvalid);
      const read = await pace.until(
        () => readRuleset(github, repository, id),
        (found) => sameRuleset(wanted, found),
      );
      if (sameRuleset(wanted, read)) continue;
      const part = sameRuleset({ ...wanted, rules: undefined }, read) ? "rules" : "branches or bypass list";
      return wrong(`It came back with other ${part}.`);
    }
    return ok();
  },
};

export const checkIsListed: Probe = {
  id: "required",
  claim: "A branch's rules list the check, with the App as its source.",
  risk: "Relic would say that nothing requires its check where something does.",
  async run(trial) {
    const { github, repository, scratch, gate, pace } = trial;
    await requireCheck(trial);
    const listed = await pace.until(() => isRequired(github, repository, scratch.base, gate.check), Boolean);
    return listed ? ok() : wrong("They do not.");
  },
};
