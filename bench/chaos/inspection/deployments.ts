import { z } from "zod";
import { issuesOf, viewOf } from "../acts/deployments.js";
import { storyOfDeployment } from "../diagnosis.js";
import { END } from "../model/case.js";
import { deploymentFindings } from "../model/deployment.js";
import { type Inspection, inspectComments, reporter } from "./inspection.js";

const decided = z.object({ decision: z.string(), run: z.number(), attempt: z.number() });

export function inspectDeployments(inspection: Inspection): void {
  const { github, chronicle, account, ledger, counts } = inspection;
  const approvals = ledger
    .flatMap(({ data }) => (data ? [decided.parse(JSON.parse(data))] : []))
    .filter(({ decision }) => decision === "approved");
  for (const deployment of account.deployments) {
    const { run, attempt, end, approval } = deployment;
    const story = () => storyOfDeployment(chronicle, account, deployment, END);
    const report = reporter(inspection, `${account.repo}, attempt ${attempt} of the deployment ${run}`, story);
    const { state, reviews } = viewOf(github, account, deployment);
    const waits = !end && !approval;
    const held = waits && deploymentFindings(account, deployment, END).some(({ met }) => !met);
    counts.deployments++;
    if (held) counts.deploymentsHeld++;

    if (waits && (!held || state !== "waiting"))
      report("wrong", `it is ${state}, and should be ${held ? "held" : "approved"}`);
    // One notice says that it is held, and another may say that GitHub could not be read.
    const notices = reviews.map(({ comment }) => comment.split("\n")[0]);
    if (new Set(notices).size < notices.length)
      report("doubled", `Relic's notices on its run are ${notices.join(" ")}`);

    const issues = issuesOf(github, account, deployment);
    const open = issues.filter((issue) => issue.state === "open").length;
    if (issues.length > 1) report("doubled", `it has ${issues.length} issues`);
    else if (held && open === 0) report("wrong", "it is held, and has no open issue");
    else if (!waits && open > 0) report("wrong", "it no longer waits, and its issue is open");
    for (const { number } of issues) inspectComments(github, report, { repo: account.repo, number });

    const entries = approvals.filter((entry) => entry.run === run && entry.attempt === attempt).length;
    if (entries > 1) report("doubled", `its approval has ${entries} ledger entries`);
    if (entries === 0 && approval?.marks.length) report("lost", "its approval is not on the ledger");
  }
}
