import { isApp } from "../../gate/members.js";
import type { Actor } from "../../gate/snapshot.js";
import { code } from "../../protocol/markdown.js";
import { count, names, series } from "../../protocol/words.js";
import { holdersOfAny } from "../attachable.js";
import { shortRevision } from "../proposal.js";
import { describeTopUp } from "./needs.js";
import type { ProposalReview } from "./review.js";

const MAX_MENTIONS = 20;

/** The people whose approval would count, and who have not voted. Undefined if GitHub does not list them all. */
function silentApprovers({ electorate, validation, votes }: ProposalReview): Actor[] | undefined {
  const { members, approverRoles } = electorate;
  const given = new Set(votes.approvals.map(({ by }) => members.principal(by)));
  const isEligible = (actor: Actor) => !electorate.relatedProposer(actor) && !given.has(members.principal(actor));
  // To GitHub, `@name[bot]` mentions whoever has the login `name`.
  return holdersOfAny(validation.roleHolders, approverRoles, validation.location.repository)?.filter(
    (actor) => isEligible(actor) && !isApp(actor) && !votes.voterIds.includes(actor.id),
  );
}

/**
 * The only text in which Relic @-mentions people. Undefined if there is nobody to remind. In a public repository it
 * names the role instead, so as not to reveal who holds it.
 */
export function reminderComment(review: ProposalReview): string | undefined {
  const { stall, validation, electorate, proposal, revision } = review;
  const silent = silentApprovers(review);
  if (!stall || silent?.length === 0) return undefined;
  const who =
    silent && validation.location.repository.private
      ? series(silent.map(({ login }) => `@${login}`).sort(), "and", MAX_MENTIONS)
      : `Holders of the role ${names(electorate.approverRoles, "or")}`;
  return [
    `${who}: the proposal to adopt ${code(proposal.protocol.id)} has had no recent votes, and lacks only ${count(stall.lacking, "approval")}.`,
    `Comment \`/relic approve ${shortRevision(revision)}\`, or \`/relic request-changes\` with your reason.`,
    ...describeTopUp(stall),
  ].join(" ");
}
