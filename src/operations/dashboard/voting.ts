import { setTimeout } from "node:timers/promises";
import type { Verb } from "../../core/governance/commands.js";
import type { Summary } from "../../core/governance/summary.js";
import { isAtLeast } from "../../core/protocol/holders.js";
import { code } from "../../core/protocol/markdown.js";
import { approverRolesOf, governanceOf } from "../../core/protocol/scopes.js";
import { names } from "../../core/protocol/words.js";
import type { Repo } from "../../platform/accounts.js";
import { readProposals, type StoredProposal } from "../../platform/store/proposals.js";
import { isMemberIn, repositoryNamed, type Viewer } from "../member/viewer.js";
import type { IssueAct } from "../member/votes.js";

const POLL_MS = 100;
const MAX_POLLS = 30;

/** What a viewer is offered on a proposal's page. `note` is Markdown, and says why they are not offered more. */
export interface VoteChoices {
  verbs: Verb[];
  acts: IssueAct[];
  note: string;
}

/** Uses cached roles, which is enough to choose the buttons. The vote itself is checked against GitHub when it is cast. */
export function voteChoicesFor(
  viewer: Viewer,
  repository: Repo,
  state: string,
  summary: Summary,
): VoteChoices | undefined {
  const { actor, scope } = viewer;
  if (state === "adopted" || state === "rejected") return undefined;
  if (!isMemberIn(viewer, repository)) {
    const note = `Only members of ${code(repository.name)} vote: its writers and the holders of a role. Ask an owner to add you.`;
    return { verbs: [], acts: [], note };
  }
  const members = viewer.members(repository.id);
  const isViewer = ({ id }: { id: number }) => id === actor.id;
  const mayClose = isViewer(summary.opener) || isAtLeast(viewer.permissions.get(repository.id) ?? "none", "write");
  if (state === "withdrawn") {
    const note = "Reopening it keeps the votes and restarts the clock.";
    return { verbs: [], acts: mayClose ? ["reopen"] : [], note };
  }

  const { charter } = scope.account.rulebook;
  const [roles, { independent }] = [approverRolesOf(charter, summary.scope), governanceOf(charter, summary.scope)];
  const mayHold = (role: string) => members.holds(actor, role) !== "no";
  const isApprover = roles.some(mayHold);
  const isProposer =
    independent && summary.proposers.some((each) => members.principal(each) === members.principal(actor));
  const offered: Record<Verb, boolean> = {
    support: true,
    oppose: true,
    approve: isApprover && !isProposer,
    "request-changes": isApprover,
    reject: summary.onlyCharterRejects ? mayHold(charter.governance.approver_role) : isApprover,
    withdraw: [summary.supporters, summary.opposers, summary.approvers, summary.changeRequesters].flat().some(isViewer),
  };
  const limit = isApprover
    ? isProposer && "You or your agent proposed it, so you cannot approve it."
    : `Approving takes the role ${names(roles, "or")}.`;
  return {
    verbs: (Object.keys(offered) as Verb[]).filter((verb) => offered[verb]),
    acts: mayClose ? ["recheck", "close"] : ["recheck"],
    note: ["A vote is a comment in your name.", limit].filter(Boolean).join(" "),
  };
}

/** Whether the stored proposal shows what the viewer did. */
export function showsAction({ actor }: Viewer, { state, summary }: StoredProposal, did: Verb | IssueAct): boolean {
  const isAmong = (...lists: ("supporters" | "opposers" | "approvers" | "changeRequesters")[]) =>
    lists.some((list) => summary?.[list].some(({ id }) => id === actor.id));
  return {
    support: isAmong("supporters"),
    oppose: isAmong("opposers"),
    approve: isAmong("approvers"),
    "request-changes": isAmong("changeRequesters"),
    reject: state === "rejected" && isAmong("changeRequesters"),
    withdraw: !isAmong("supporters", "opposers", "approvers", "changeRequesters"),
    close: state === "withdrawn",
    reopen: state !== "withdrawn",
    recheck: true,
  }[did];
}

/** Waits up to three seconds for the webhook and its job, so that the next page usually shows what the viewer did. */
export async function waitUntilShown(viewer: Viewer, repo: string, number: number, did: Verb | IssueAct) {
  const { id } = repositoryNamed(viewer, repo);
  for (let polls = 0; polls < MAX_POLLS; polls++) {
    const stored = (await readProposals(viewer.scope.database.prisma, id, [number])).get(number);
    if (!stored || showsAction(viewer, stored, did)) return;
    await setTimeout(POLL_MS);
  }
}
