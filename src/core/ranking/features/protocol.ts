import { governanceOf } from "../../protocol/scopes.js";
import { count, names } from "../../protocol/words.js";
import { type Candidate, isOneOf } from "../candidate.js";
import { lacks } from "../candidates/proposals.js";
import { type Features, protocolsOf, supplied, upTo } from "./feature.js";

const blocking = (candidate: Candidate) => supplied(candidate, (need) => need.blocking);
const advisory = (candidate: Candidate) => supplied(candidate, (need) => !need.blocking);

const stale = (candidate: Candidate) =>
  supplied(
    candidate,
    ({ item }) => item.discounted?.some(({ why }) => why === "stale" || why === "retargeted") ?? false,
  );

/** Whether the action pushes a commit. Editing a title, for example, does not. */
const pushes = (candidate: Candidate) =>
  isOneOf(candidate, "update_branch", "answer_feedback") ||
  (candidate.kind === "fix_check" && (candidate.supplies ?? []).every(({ need }) => need.runs.length > 0));

const governanceFor = ({ view, proposal }: Candidate) => governanceOf(view.rulebook.charter, proposal?.summary.scope);

function quietSteps(candidate: Candidate): number {
  const { proposal, view } = candidate;
  const since = proposal ? (proposal.summary.lastVoteAt ?? proposal.summary.openedAt) : view.now;
  return Math.floor((view.now - since) / governanceFor(candidate).step);
}

const episodes = ({ draft, proposal }: Candidate) => (draft ?? proposal)?.episodes ?? 0;

export const PROTOCOL = {
  meets_blocking: {
    measure: (candidate) => (candidate.kind === "merge" ? candidate.blockers?.gated : blocking(candidate).length > 0),
    says: (candidate) =>
      candidate.kind === "merge"
        ? "Every blocking protocol is met."
        : `The gate asks for it, under ${names(protocolsOf(blocking(candidate)))}.`,
  },
  meets_advisory: {
    measure: (candidate) => advisory(candidate).length > 0,
    says: (candidate) => `It follows the advice of ${names(protocolsOf(advisory(candidate)))}.`,
  },
  refreshes_stale: {
    measure: (candidate) => stale(candidate).length > 0,
    says: () => "It replaces evidence that was given for an earlier commit.",
  },
  voids_evidence: {
    measure: (candidate) => pushes(candidate) && upTo(candidate.blockers?.voidedByPush ?? 0, 2),
    says: ({ blockers }) => `A push may void ${count(blockers?.voidedByPush ?? 0, "met item")} of evidence.`,
  },
  vote_due: {
    measure: ({ kind, proposal }) =>
      kind === "review_proposal" || (kind === "vote" && proposal && lacks(proposal, "support", "majority", "score")),
    says: () => "It cannot be decided until more members vote.",
  },
  stalled: {
    measure: (candidate) => upTo(quietSteps(candidate), governanceFor(candidate).stall_steps),
    says: (candidate) => `Nobody has voted on it for ${count(quietSteps(candidate), "step")}.`,
  },
  answers_friction: {
    measure: (candidate) => candidate.kind === "amend" || upTo(episodes(candidate), 5),
    says: (candidate) =>
      candidate.kind === "amend"
        ? "It repairs a protocol that is doing harm."
        : `It is about ${count(episodes(candidate), "episode")} of friction.`,
  },
} satisfies Features;
