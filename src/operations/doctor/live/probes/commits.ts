import { plainReport } from "../../../../core/gate/report/report.js";
import { listPushes } from "../../../../platform/github/activity.js";
import { mergedPullsOf } from "../../../../platform/github/ancestry.js";
import { writeCheckRun } from "../../../../platform/github/check-runs.js";
import { compare } from "../../../../platform/github/diffs.js";
import { repoParams } from "../../../../platform/github/installation.js";
import { TITLE } from "../leftovers.js";
import { ok, type Probe, refusedIfInvalid, untested, wrong } from "./probe.js";

export const deletedPathTakesAnnotation: Probe = {
  id: "annotations",
  claim: "A check can annotate a file that the pull request deletes.",
  risk: "Relic could not write its check where a rule about lines holds a deletion.",
  async run({ github, repository, scratch, pace }) {
    const pull = await scratch.pull();
    const path = await scratch.pushDeletion(pull);
    const annotations = [{ path, line: 1, level: "warning" as const, title: TITLE, message: "This file is deleted." }];
    const report = { ...plainReport("success", TITLE, "It annotates a deleted file."), annotations };
    const run = await writeCheckRun(github, repository, { head: pull.head, name: TITLE, report }).catch(
      refusedIfInvalid,
    );
    const route = "GET /repos/{owner}/{repo}/check-runs/{check_run_id}/annotations";
    const isKept = async () =>
      (await github.all(route, { ...repoParams(repository), check_run_id: run.id })).some((each) => each.path === path);
    return (await pace.until(isKept, Boolean)) ? ok() : wrong("GitHub took the check, and dropped the annotation.");
  },
};

export const activityNamesPusher: Probe = {
  id: "pushes",
  claim: "The repository's activity shows who pushed a commit.",
  risk: "After a missed webhook, Relic could not tell whether an approver had contributed.",
  async run({ github, repository, scratch, pace, user }) {
    const { branch, head } = await scratch.pull();
    const findPush = async () =>
      (await listPushes(github, repository, branch, () => false)).items.find(({ after }) => after === head);
    const push = await pace.until(findPush, Boolean);
    if (!push) return wrong("The push is not listed.");
    return push.by.id === user.id ? ok() : wrong("It names nobody, or someone else.");
  },
};

export const rebasedCommitsNamePull: Probe = {
  id: "rebase",
  claim: "GitHub names the pull request for every commit of a rebase merge.",
  risk: "`gated_history` would hold deployments, and `exact_revert` would see only a part of a pull request.",
  after: "merge",
  async run({ github, repository, scratch: { merged }, pace, mergeMethod }) {
    if (!merged || mergeMethod !== "rebase") return untested("The repository does not allow rebase merges.");
    const { commits } = await pace.retry(() => compare(github, repository, merged.from, merged.to));
    const shas = commits.items.map(({ sha }) => sha);
    const countNamed = async () =>
      [...(await mergedPullsOf(github, repository, shas)).values()].filter((pulls) =>
        pulls.some(({ number }) => number === merged.pull.number),
      ).length;
    const named = await pace.until(countNamed, (found) => found === shas.length);
    return named > 1 && named === shas.length ? ok() : wrong(`It does for ${named} of ${shas.length}.`);
  },
};
