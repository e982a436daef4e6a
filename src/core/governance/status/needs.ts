import { describeDuration, describeTime } from "../../protocol/duration.js";
import { count, names } from "../../protocol/words.js";
import type { Need } from "../adoption.js";
import { holdersOfAny } from "../attachable.js";
import { shortRevision } from "../proposal.js";
import { formatScore } from "../score.js";
import type { Stall } from "../stall.js";
import { voterLogins } from "../votes.js";
import type { ProposalReview } from "./review.js";

const HOW_TO_RAISE_SCORE = {
  adopt:
    "Cite pull requests that it would have held, or narrow its trigger. A rule that is required whatever its score belongs in the charter.",
  amend: "Cite pull requests whose verdict it changes, or narrow it so that it holds fewer that passed before.",
  retire: "It takes more supporters, or fewer opposers.",
};

export function describeTopUp(stall: Pick<Stall, "topUpAt" | "lacking"> | undefined): string[] {
  if (!stall || stall.topUpAt === null) return [];
  return [
    `If nobody votes before ${describeTime(stall.topUpAt)}, Relic tops it up with ${count(stall.lacking, "approval")} and adopts it.`,
  ];
}

/** Describes one need, and who can meet it. */
export function describeNeed(need: Need, review: ProposalReview): string {
  const { votes, thresholds, score } = review;
  switch (need.kind) {
    case "support":
      return `**${count(need.lacking, "more supporter")}.** Any member can comment \`/relic support\`.`;
    case "majority":
      return `**More support than opposition.** It has ${votes.supporters.length} for and ${votes.opposers.length} against.`;
    case "approvals":
      return describeApprovals(need.lacking, review);
    case "changes":
      return `**An answer to ${names(voterLogins(votes.changeRequests))}**, who requested changes. That holds until they approve or comment \`/relic withdraw\`, or the block changes.`;
    case "silenced":
      return `**A new vote from ${names(votes.silenced.map(({ login }) => login))}.** Someone deleted a comment of theirs before Relic saw it, and it may have been an objection. Any vote will do, or a change to the block.`;
    case "score": {
      const places = formatScore(score.value) === formatScore(thresholds.min_score) ? 4 : 2;
      return `**A score of ${formatScore(thresholds.min_score, places)}** (\`governance.min_score\`). It has ${formatScore(score.value, places)}. ${HOW_TO_RAISE_SCORE[review.proposal.propose]}`;
    }
    case "time":
      return `**The rest of its review**, which lasts ${count(thresholds.review_steps, "step")} of ${describeDuration(thresholds.step)}.`;
  }
}

function describeApprovals(
  lacking: number,
  { electorate, validation, votes, thresholds, revision }: ProposalReview,
): string {
  const { approverRoles: roles, governance, scope } = electorate;
  const { approvers, independent } = governance;
  const { repository } = validation.location;
  const asked = `**${count(lacking, votes.approvals.length > 0 ? "more approval" : "approval")}** from the role ${names(roles, "or")}, with \`/relic approve ${shortRevision(revision)}\`.`;
  const holders = holdersOfAny(validation.roleHolders, roles, repository);
  if (!holders) return asked;

  const eligible = holders.filter((actor) => !electorate.relatedProposer(actor));
  const available = electorate.oncePerPrincipal(eligible).length;
  if (available < thresholds.approvers) {
    const short = `${asked} There are too few independent approvers: ${available}, where`;
    if (thresholds.approvers > approvers) {
      return `${short} the protocol's own \`amendment.approvers\` asks for ${thresholds.approvers}. Relic never lowers that. Add to the role.`;
    }
    const lone = independent ? " For a lone maintainer, there is also `governance.independent: false`." : "";
    return `${short} the ${scope ? "scope" : "charter"}'s \`governance.approvers\` asks for ${thresholds.approvers}. Relic never lowers that. Add to the role, or change that setting or \`governance.approver_role\`.${lone}`;
  }
  const given = new Set(votes.approvals.map(({ by }) => electorate.members.principal(by)));
  const waiting = eligible.filter((actor) => !given.has(electorate.members.principal(actor))).map(({ login }) => login);
  return repository.private && waiting.length > 0 ? `${asked} Ask ${names(waiting.sort(), "or")}.` : asked;
}
