import type { Actor } from "../../gate/snapshot.js";
import { isMemberOf } from "../../governance/electorate.js";
import { onlyWaits } from "../../governance/open-limit.js";
import { approverRolesOf, governanceOf } from "../../protocol/scopes.js";
import { names } from "../../protocol/words.js";
import { type Option, refusing } from "../candidate.js";
import * as commands from "../commands.js";
import type { OpenProposal } from "../state.js";
import type { View } from "../view.js";

const MEMBER_VERBS = ["support", "oppose"];
const APPROVER_VERBS = ["approve", "request-changes", "reject"];

export const lacks = ({ summary }: OpenProposal, ...kinds: string[]) =>
  summary.needs.some(({ kind }) => kinds.includes(kind));

function approvalOptions(view: View, proposal: OpenProposal): Option[] {
  const { actor, members, rulebook } = view;
  const { number, summary } = proposal;
  const { independent } = governanceOf(rulebook.charter, summary.scope);
  const roles = approverRolesOf(rulebook.charter, summary.scope);
  const role = names(roles, "or");
  const among = (actors: readonly Actor[], one: Actor) =>
    actors.some((other) => members.principal(other) === members.principal(one));
  const voted = [...summary.approvers, ...summary.changeRequesters];
  if (!lacks(proposal, "approvals") || among(voted, actor)) return [];

  const about = { kind: "review_proposal", view, proposal } as const;
  if (!roles.some((each) => members.holds(actor, each) === "yes")) {
    const why = `Only the role ${role} can approve ${summary.scope ? "it" : "proposals"}.`;
    return [{ ...about, refusal: refusing(why, `Holding the role ${role} would allow it.`) }];
  }
  const isProposer = (one: Actor) => independent && among(summary.proposers, one);
  if (isProposer(actor)) {
    const why = "You, or someone who answers for you, proposed it.";
    return [{ ...about, refusal: refusing(why, `Another holder of ${role} has to do it.`) }];
  }
  const others = roles.flatMap((each) => members.holders(each)).filter((one) => !isProposer(one) && !among(voted, one));
  const isListed = roles.every((each) => !members.isByPermission(each) && members.largeTeamsOf(each).length === 0);
  const eligibleCount = isListed ? new Set(others.map((one) => members.principal(one))).size : undefined;
  const says = () => `Read it and review it, as a holder of the role ${role}. How to vote is up to you.`;
  return [
    { ...about, eligibleCount, says, invocation: () => commands.vote(view, number, APPROVER_VERBS, summary.revision) },
  ];
}

function optionsOn(view: View, proposal: OpenProposal): Option[] {
  const { actor, members } = view;
  const { number, valid, summary } = proposal;
  const options: Option[] = [];
  const requesters = summary.changeRequesters.map(({ login }) => login);
  if (
    summary.proposers.some(({ id }) => id === actor.id) &&
    (valid ? requesters.length > 0 : !onlyWaits(summary.defects))
  ) {
    const says = () =>
      valid
        ? `Revise it: ${names(requesters)} asked for changes.`
        : `Revise it. ${summary.defects.map(({ message }) => message).join(" ")}`;
    options.push({ kind: "revise_proposal", view, proposal, says, invocation: () => commands.revise(view, number) });
  }
  if (!valid) return options;
  const principal = members.principal(actor);
  if (![...summary.supporters, ...summary.opposers].some((one) => members.principal(one) === principal)) {
    const says = () => "Read it and vote on it. How to vote is up to you.";
    const invocation = () => commands.vote(view, number, MEMBER_VERBS, summary.revision);
    options.push({ kind: "vote", view, proposal, says, invocation });
  }
  return [...options, ...approvalOptions(view, proposal)];
}

export function proposalsIn(view: View): Option[] {
  const { repoState, rulebook, members, actor } = view;
  if (!isMemberOf(rulebook.charter, members, actor)) return [];
  return [
    ...repoState.proposals.flatMap((proposal) => optionsOn(view, proposal)),
    ...repoState.drafts.map((draft): Option => {
      const kind = draft.cause === "harm" ? "amend" : "propose";
      const says = () => `${draft.says} Read the draft, and submit it if you agree with it.`;
      return { kind, view, draft, key: draft.id, says, invocation: () => commands.propose(view, draft.id) };
    }),
  ];
}
