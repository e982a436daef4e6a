import { aboutProposal } from "../acts/proposals.js";
import { END } from "../model/case.js";
import type { Proposal } from "../model/history.js";
import { adoptableBetween, standing } from "../model/proposal.js";
import type { Enacted } from "../records.js";
import { type Inspection, inspectComments, reporter } from "./inspection.js";

/** `reads` are the times at which Relic read its thread. */
export function inspectProposal(inspection: Inspection, proposal: Proposal, acts: Enacted[], reads: number[]): void {
  const { github, chronicle, account, ledger, counts } = inspection;
  const story = () => chronicle.tell(account, [aboutProposal(proposal)]);
  const report = reporter(inspection, `${proposal.repo}#${proposal.number}`, story);
  const issue = github.issue(proposal);
  counts.proposals++;

  if (inspectComments(github, report, proposal) === 0) report("wrong", "it has no status comment");
  const entries = ledger.filter(({ kind, subject }) => kind === "adoption" && subject === proposal.protocol.id).length;
  if (Math.max(acts.length, entries) > 1) report("doubled", `it has ${acts.length} acts and ${entries} ledger entries`);
  else if (acts.length !== entries) report("wrong", `it has ${acts.length} acts and ${entries} ledger entries`);

  const [act] = acts;
  const { state, adoptableAt } = standing(account, proposal, END);
  const wanted = `relic:${act || adoptableAt !== undefined ? "adopted" : state}`;
  if (issue.labels.join() !== wanted) report("wrong", `its labels are [${issue.labels}], and should be ${wanted}`);
  else if (!act && adoptableAt !== undefined) report("wrong", "it is labelled as adopted, with no act");
  if (!act) return;

  counts.adoptions++;
  const readAt = reads.findLast((at) => at <= act.at + 1) ?? act.at;
  const titles = adoptableBetween(account, proposal, readAt, act.at + 1);
  if (!titles.some((title) => act.protocol.includes(`"${title}"`))) {
    const when = new Date(act.at).toISOString();
    report("wrong", `${act.protocol} was adopted at ${when}, when the votes allowed [${[...new Set(titles)]}]`);
  }
  if (issue.state === "open" && proposal.turns.every(({ did }) => did !== "reopen")) {
    report("wrong", "it was adopted and left open");
  }
}
