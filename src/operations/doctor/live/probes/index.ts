import { commentIdsRise, editsAreShown, namesMentionNobody, ownCommentsAreKnown } from "./comments.js";
import { activityNamesPusher, deletedPathTakesAnnotation, rebasedCommitsNamePull } from "./commits.js";
import {
  holdAfterPassBlocks,
  holdBlocks,
  passMerges,
  passUnblocks,
  runningAfterPassBlocks,
  sourceIsEnforced,
} from "./merging.js";
import { customRolesHaveBase, ownAccessIsListed, teamAccessIsListed } from "./people.js";
import { type Probe, untested } from "./probe.js";
import { checkIsListed, rulesetReadsBack } from "./rulesets.js";
import { webhooksArrive } from "./webhooks.js";

/** An assumption that no run can test. It is listed so that a report does not seem to cover it. */
const outOfReach = (id: string, claim: string, why: string): Probe => ({
  id,
  claim,
  risk: "",
  run: async () => untested(why),
});

/** In the order in which they run. */
export const PROBES: readonly Probe[] = [
  ...[rulesetReadsBack, checkIsListed, deletedPathTakesAnnotation, activityNamesPusher],
  ...[commentIdsRise, editsAreShown, ownCommentsAreKnown, namesMentionNobody],
  ...[ownAccessIsListed, teamAccessIsListed, customRolesHaveBase],
  ...[sourceIsEnforced, holdBlocks, passUnblocks, holdAfterPassBlocks, runningAfterPassBlocks, passMerges],
  ...[rebasedCommitsNamePull, webhooksArrive],
  outOfReach("approvals", "An approval names the commit that was reviewed.", "It takes a second person."),
  outOfReach("forks", "Webhooks name whoever pushes to a fork's pull request.", "It takes a second account."),
  outOfReach("actions", "A check of Actions names its workflow and its event.", "It takes a workflow run."),
  outOfReach(
    "merge-queue",
    "A merge queue waits for the check on its group.",
    "It takes a queue, which not every plan has.",
  ),
  outOfReach("issue-forms", "An issue form gives its fields as Relic parses them.", "Only a browser can submit one."),
  outOfReach("old-passes", "A pass still counts after seven days.", "It takes a week."),
  outOfReach(
    "write-limits",
    "Check runs do not count against the limit on new content.",
    "It takes exceeding that limit.",
  ),
];
