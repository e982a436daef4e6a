import { shownOn } from "../acts/scene.js";
import { storyOfHead } from "../diagnosis.js";
import { atEnd, END } from "../model/case.js";
import { latest } from "../model/history.js";
import { statesAllowed, strictest } from "../model/states.js";
import { CHECK_NAMES, sits, verdict } from "../model/verdict.js";
import { type Inspection, inspectComments, reporter } from "./inspection.js";

export function inspectHeads(inspection: Inspection): void {
  const { github, chronicle, account, counts } = inspection;
  const judged = new Set<string>();
  for (const pull of account.pulls) {
    const { sha } = latest(pull.pushes).commit;
    const story = () => storyOfHead(chronicle, account, sha, atEnd("lax"));
    const report = reporter(inspection, `${account.repo}#${pull.number} at ${sha.slice(0, 7)}`, story);
    inspectComments(github, report, { repo: account.repo, number: pull.number });
    const check = CHECK_NAMES[latest(pull.bases).branch];
    if (!check || judged.has(sha + check)) continue;
    judged.add(sha + check);
    const sharing = account.pulls.filter((one) => sits(one, sha, check, END));
    const shown = shownOn(github, account, sha, check);
    const wrong = (wanted: string) => report("wrong", `"${check}" is ${shown}, and should be ${wanted}`);

    if (sharing.length === 0) {
      // A twin that has since moved on may have earned the pass.
      const abandoned = latest(pull.states).state === "closed" && !pull.hasTwin;
      if (abandoned && shown === "success") wrong("taken back, as it was closed unmerged");
      continue;
    }
    const allowed: string[] = statesAllowed((lean) =>
      strictest(sharing.map((one) => verdict(account, one, atEnd(lean)))),
    );
    counts.verdicts++;
    if (sharing.some(({ fork }) => fork)) counts.forkVerdicts++;
    if (shown === "success") counts.verdictsPassing++;
    if (allowed.length > 1 && allowed.includes("success")) counts.verdictsOpen++;
    if (!allowed.includes(shown)) wrong(allowed.join(" or "));
  }
}
