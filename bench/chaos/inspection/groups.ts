import { shownOn } from "../acts/scene.js";
import { storyOfGroup } from "../diagnosis.js";
import { atEnd } from "../model/case.js";
import { groupVerdict } from "../model/group.js";
import { ancestry, latest } from "../model/history.js";
import { statesAllowed } from "../model/states.js";
import { expectOneEntry, type Inspection, reporter } from "./inspection.js";

export function inspectGroups(inspection: Inspection): void {
  const { github, chronicle, account, ledger, counts } = inspection;
  const landed = ancestry(latest(account.branches.main).tip);
  const standing = account.groups.filter(({ end }) => !end);
  for (const group of account.groups) {
    const { commit, members, end } = group;
    const story = () => storyOfGroup(chronicle, account, group, atEnd("lax"));
    const report = reporter(inspection, `${account.repo}, the merge group ${commit.sha.slice(0, 7)}`, story);
    const shown = shownOn(github, account, commit.sha);
    const wrong = (wanted: string) => report("wrong", `its check is ${shown}, and should be ${wanted}`);
    counts.groups++;

    if (end?.merged) {
      counts.queueMerges++;
      const merged = `app#${members.at(-1)?.pull.number}`;
      expectOneEntry(
        report,
        ledger.filter(({ kind, subject }) => kind === "merge" && subject === merged),
        "its merge",
      );
    } else if (end) {
      const lives = landed.has(commit) || standing.some((other) => other.commit === commit);
      if (shown === "success" && !lives) wrong("taken back, as it left the queue unmerged");
    } else {
      // Nobody can act on a group, so it fails instead. Behind one that the queue is about to remove, it only waits.
      const ahead = standing.filter((other) => other !== group && ancestry(commit).has(other.commit));
      const waits = account.allGreen && ahead.some((other) => shownOn(github, account, other.commit.sha) === "failure");
      const allowed: string[] = statesAllowed((lean) => groupVerdict(account, group, atEnd(lean))).map((state) =>
        state === "success" || state === "in_progress" ? state : waits ? "in_progress" : "failure",
      );
      if (!allowed.includes(shown)) wrong([...new Set(allowed)].join(" or "));
    }
  }
}
