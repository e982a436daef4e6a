import { type Protocol, protocolFormat } from "../gate/formats.js";
import { confinementOf, type InForce } from "../gate/rulebook.js";
import { inScope } from "../gate/scopes.js";
import type { Fault } from "../protocol/charter.js";
import { suggest } from "../protocol/fields.js";
import { code } from "../protocol/markdown.js";
import { type Coverage, isLocal, type ProposalLocation, soleRepositoryOf } from "./coverage.js";
import { fitsInComment, type ParsedAmendment, type ParsedProposal, type Proposal, TOO_LONG } from "./proposal.js";

type Resolved = { proposal: Proposal } | { fault: Fault };

/** The protocols in force that a proposal in this repository may amend or retire. */
function changeableProtocols(location: ProposalLocation): InForce[] {
  return location.rulebook.protocols.filter(
    ({ origin }) => !isLocal(location) || confinementOf(origin) === location.repository.id,
  );
}

/** Matches a block to the rules in force, and limits its protocol to its scope. */
export function resolveProposal(written: ParsedProposal, location: ProposalLocation): Resolved {
  const resolved = resolveId(written, location);
  if ("fault" in resolved) return resolved;
  const { proposal } = resolved;
  return { proposal: { ...proposal, protocol: inScope(proposal.protocol, location.rulebook.charter.scopes) } };
}

/** Finds the protocol in force that a block amends or retires, or checks that an adoption's id is free. */
function resolveId(written: ParsedProposal, location: ProposalLocation): Resolved {
  const { id } = written.protocol;
  const refuse = (message: string) => ({ fault: { path: ["protocol", "id"], message } });
  const isNamed = ({ protocol }: InForce) => protocol.id === id;
  const isInForce = location.rulebook.protocols.some(isNamed);
  if (written.propose === "adopt") {
    if (!isInForce) return { proposal: written };
    return refuse(`${code(id)} is already in force. Choose another id, or write \`propose: amend\` to change it.`);
  }

  const changeable = changeableProtocols(location);
  const before = changeable.find(isNamed);
  if (before && written.propose === "retire") return { proposal: { ...written, protocol: before.protocol, before } };
  if (before && written.propose === "amend") return amendmentOf(written, before, location);
  if (isInForce) {
    return refuse(
      `${code(id)} is not this repository's own, and a proposal that is opened here can ${written.propose} only what was adopted here. Open it in the home repository, beside the charter.`,
    );
  }
  const ids = changeable.map(({ protocol }) => protocol.id);
  const advice = [
    ...(ids.length > 0 ? [suggest(id, ids)] : []),
    written.propose === "amend" ? "For a new protocol, write `propose: adopt`." : "If it is gone, drop the proposal.",
  ];
  return refuse(`${code(id)} is not in force. ${advice.join(" ")}`);
}

/** An amendment without `repos` covers the same repositories as before, even if they have been renamed. */
function amendmentOf(written: ParsedAmendment, before: InForce, location: ProposalLocation): Resolved {
  const proposal = { ...written, before };
  if (written.protocol.repos || isLocal(location)) return { proposal };
  // Inherited by id, because the repository's name may be private, or may later pass to another repository.
  const confinedTo = confinementOf(before.origin);
  if (confinedTo !== undefined) return { proposal: { ...proposal, inherited: { confinedTo } } };
  if (!before.protocol.repos) return { proposal };

  const protocol = withRepos(written.protocol, before.protocol.repos);
  if (!fitsInComment(protocol)) return { fault: { path: ["protocol"], message: TOO_LONG } };
  const { reposSince = before.since } = coverageOf(before);
  return { proposal: { ...proposal, protocol, inherited: { reposSince } } };
}

function withRepos({ source }: Protocol, repos: readonly string[] | undefined): Protocol {
  const { repos: _, ...rest }: Record<string, unknown> = { ...Object(source) };
  return protocolFormat.parse(repos ? { ...rest, repos } : rest);
}

export function coverageOf({ origin }: InForce): Coverage {
  return origin.by === "vote" ? { confinedTo: confinementOf(origin), reposSince: origin.reposSince } : {};
}

/** Whether an amendment is identical to the version in force. A new title or threshold counts as a change. */
export function changesNothing({ protocol, before, inherited }: Proposal, location: ProposalLocation): boolean {
  if (!before) return false;
  const confinedTo = soleRepositoryOf({ inherited }, location);
  if (confinedTo !== confinementOf(before.origin)) return false;
  const textOf = (each: Protocol) => (confinedTo === undefined ? each : withRepos(each, undefined)).textHash;
  return textOf(protocol) === textOf(before.protocol);
}
