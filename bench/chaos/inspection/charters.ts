import { z } from "zod";
import { ownRulesets } from "../acts/scene.js";
import { CHECK_NAMES } from "../model/verdict.js";
import { expectOneEntry, type Inspection, reporter } from "./inspection.js";

const requiredChecks = z.object({ required_status_checks: z.array(z.object({ context: z.string() })) });

/** `inForce` is the commit of the charter that Relic's store holds. */
export function inspectCharters(inspection: Inspection, inForce: string | null | undefined): void {
  const { chronicle, account, ledger, counts } = inspection;
  const report = reporter(inspection, account.home, () => chronicle.tell(account, []));
  const wanted = account.charters.findLast(({ charter }) => charter);
  if (inForce !== wanted?.sha)
    report("wrong", `the charter in force is at ${inForce}, and should be at ${wanted?.sha}`);
  for (const { sha, seq } of account.charters) {
    const entries = ledger.filter(({ kind, subject }) => kind === "charter" && subject.endsWith(`@${sha}`));
    expectOneEntry(report, entries, `the charter pushed at ${seq}`);
  }
  for (const { charter, words, during } of account.charters.slice(1)) {
    counts[charter ? "charterChanges" : "chartersRefused"]++;
    if (charter && !words.some(({ event, acknowledged }) => event === "push" && acknowledged))
      counts.chartersUnannounced++;
    if (during) counts[during === "read" ? "chartersInRead" : "chartersInOutage"]++;
  }
}

export function inspectRulesets(inspection: Inspection): void {
  const { github, chronicle, account } = inspection;
  const report = reporter(inspection, account.repo, () => chronicle.tell(account, []));
  const required = ownRulesets(github, account)
    .flatMap(({ rules }) => rules)
    .flatMap(({ parameters }) => requiredChecks.safeParse(parameters).data?.required_status_checks ?? []);
  for (const check of Object.values(CHECK_NAMES).filter(Boolean)) {
    const { length } = required.filter(({ context }) => context === check);
    if (length !== 1) report(length === 0 ? "wrong" : "doubled", `${length} rulesets require "${check}"`);
  }
}
