import { CODEOWNER } from "../../protocol/roles.js";
import { approverRolesOf } from "../../protocol/scopes.js";
import { count, names } from "../../protocol/words.js";
import { type Candidate, isOneOf } from "../candidate.js";
import { folderOf, isOwn } from "../view.js";
import { type Features, isReview, protocolsOf, shareOf, supplied } from "./feature.js";

function responsibleFor(candidate: Candidate) {
  const { view, blockers } = candidate;
  return blockers ? supplied(candidate, ({ protocol }) => view.holds(protocol.responsible, blockers) === "yes") : [];
}

const approverRolesHeld = ({ view: { rulebook, members, actor }, proposal }: Candidate) =>
  approverRolesOf(rulebook.charter, proposal?.summary.scope).filter((role) => members.holds(actor, role) === "yes");
const ownsCode = ({ view, blockers }: Candidate) => blockers !== undefined && view.holds(CODEOWNER, blockers) === "yes";
const isJudging = (candidate: Candidate) => isReview(candidate) || candidate.kind === "attest";

export const ROLE = {
  responsible: {
    measure: (candidate) =>
      isOneOf(candidate, "review_proposal", "amend")
        ? approverRolesHeld(candidate).length > 0
        : responsibleFor(candidate).length > 0,
    says: (candidate) =>
      candidate.blockers
        ? `You hold the role that is responsible for ${names(protocolsOf(responsibleFor(candidate)))}.`
        : `You hold the role ${names(approverRolesHeld(candidate).slice(0, 1))}, which decides on proposals.`,
  },
  asked: {
    measure: (candidate) =>
      isJudging(candidate) && candidate.blockers?.pull.snapshot.requested.includes(candidate.view.actor.id),
    says: () => "Your review was requested.",
  },
  owns: {
    measure: (candidate) =>
      candidate.kind === "revise_proposal" ||
      (!isJudging(candidate) && candidate.blockers && isOwn(candidate.blockers.pull, candidate.view.actor)),
    says: () => "It is yours.",
  },
  knows_paths: {
    measure: (candidate) =>
      isJudging(candidate) &&
      (ownsCode(candidate) ||
        (candidate.view.folders.size > 0 &&
          shareOf(candidate.blockers?.pull.paths, (path) => candidate.view.folders.has(folderOf(path))))),
    says: (candidate) =>
      ownsCode(candidate) ? "You own some of its files." : "You have recently worked in its folders.",
  },
  scarce: {
    measure: ({ eligibleCount }) => eligibleCount !== undefined && 1 / Math.max(1, eligibleCount),
    says: ({ eligibleCount = 1 }) =>
      eligibleCount > 1 ? `Only ${count(eligibleCount - 1, "other")} can do it.` : "Nobody else can do it.",
  },
} satisfies Features;
