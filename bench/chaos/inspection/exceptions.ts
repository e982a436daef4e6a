import { followUpsOf } from "../acts/exceptions.js";
import { freezeIssue } from "../acts/freezes.js";
import { storyOfMerge } from "../diagnosis.js";
import { caseOf, END } from "../model/case.js";
import { emergenciesOn, isOverdue, ON_CALL } from "../model/exceptions.js";
import { freezeCommands } from "../model/freeze.js";
import { latest, type Pull } from "../model/history.js";
import { expectedOfMerge, STATEMENTS } from "../model/merge.js";
import { CHECK_NAMES } from "../model/verdict.js";
import { type Inspection, inspectComments, reporter } from "./inspection.js";

function countExcuses({ account, counts }: Inspection, pull: Pull): void {
  for (const excuse of pull.excuses) {
    const { seq, by, waives } = excuse;
    const counting = emergenciesOn(caseOf(account, pull, { seq, pullSeq: seq, knownSeq: END, lean: "lax" }));
    counts[waives ? "waivers" : counting.includes(excuse) ? "emergencies" : "emergenciesRefused"]++;
    if (!waives && ON_CALL.includes(by) && isOverdue(account, excuse, true)) counts.emergenciesOverdue++;
  }
}

/** Each merge in an emergency has one follow-up, which is closed just if it has been reviewed. */
export function inspectEmergencies(inspection: Inspection): void {
  const { github, chronicle, account, counts } = inspection;
  for (const pull of account.pulls) {
    countExcuses(inspection, pull);
    const story = () => storyOfMerge(chronicle, account, pull);
    const report = reporter(inspection, `${account.repo}#${pull.number}`, story);
    const [issue, ...others] = followUpsOf(github, account, pull);
    if (!issue && pull.excuses.length === 0) continue;
    const gated = latest(pull.states).state === "merged" && CHECK_NAMES[latest(pull.bases).branch];
    const { must, may } = gated ? expectedOfMerge(account, pull) : { must: [] as string[], may: [] as string[] };
    if (!issue) {
      if (must.includes(STATEMENTS.emergency())) report("wrong", "it merged in an emergency, and has no follow-up");
      continue;
    }
    counts.followUps++;
    if (others.length > 0) report("doubled", `it has ${others.length + 1} follow-ups`);
    if (!may.includes(STATEMENTS.emergency())) report("wrong", "it has a follow-up, and did not merge in an emergency");
    inspectComments(github, report, { repo: account.repo, number: issue.number });
    if (issue.state === "open") {
      if (must.includes(STATEMENTS.reviewed())) report("wrong", "its follow-up was reviewed, and is open");
    } else if (may.includes(STATEMENTS.reviewed())) counts.followUpsReviewed++;
    else report("wrong", "its follow-up is closed, and was not reviewed");
  }
}

export function inspectFreezes(inspection: Inspection): void {
  const { github, chronicle, account, ledger, counts } = inspection;
  for (const home of [false, true]) {
    const issue = freezeIssue(account, home);
    const report = reporter(inspection, `${issue.repo}#${issue.number}`, () => chronicle.tell(account, []));
    const { length } = freezeCommands(account, home, END).filter(({ verb }) => verb === "freeze");
    const entries = ledger.filter(
      ({ kind, subject }) => kind === "freeze" && `${issue.repo}#${issue.number}`.endsWith(`/${subject}`),
    );
    counts.freezes += length;
    if (entries.length !== length)
      report(
        entries.length < length ? "lost" : "doubled",
        `its ${length} freezes have ${entries.length} ledger entries`,
      );
    inspectComments(github, report, issue);
  }
}
