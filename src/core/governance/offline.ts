import { type Charter, type Protocol, protocolFormat } from "../gate/formats.js";
import { inScope } from "../gate/scopes.js";
import { faultsUnderCharter, prefixPaths } from "../protocol/charter.js";
import { findTruncatedTexts } from "../protocol/truncated-text.js";
import { type Problem, parseYaml } from "../protocol/yaml.js";
import { contradictionFaults } from "./novelty.js";
import { type ParsedProposal, parseProposal } from "./proposal.js";
import { citationFaults } from "./validation.js";

// Validation that needs no request to GitHub, and does not depend on where the proposal is opened.

export interface CheckedText {
  problems: Problem[];
  /** Absent for a retirement, and where the text cannot be read. */
  protocol?: Protocol;
  /** Absent if the text is a bare protocol, not a proposal. */
  written?: ParsedProposal;
}

/** Without a charter, the protocol's roles are not checked. */
export function checkProposalText(text: string, charter: Charter | undefined): CheckedText {
  const parsed = parseProposal(text);
  if (!parsed.ok) return { problems: parsed.problems };
  const written = parsed.value;
  if (written.propose === "retire") return { problems: [], written };
  const protocol = inScope(written.protocol, charter?.scopes ?? new Map());
  const faults = [
    ...(written.propose === "adopt" ? citationFaults(written.grounds) : []),
    ...prefixPaths(charter ? faultsUnderCharter(charter, protocol) : [], "protocol"),
    ...contradictionFaults(protocol),
  ];
  return { problems: faults.map(({ path, message }) => ({ line: parsed.lineOf(path), message })), protocol, written };
}

export function checkProtocolText(text: string, charter: Charter | undefined): CheckedText {
  const parsed = parseYaml(text, protocolFormat);
  if (!parsed.ok) return { problems: parsed.problems };
  const protocol = inScope(parsed.value, charter?.scopes ?? new Map());
  const faults = [
    ...(charter ? faultsUnderCharter(charter, protocol) : []),
    ...contradictionFaults(protocol).map((each) => ({ ...each, path: each.path.slice(1) })),
  ];
  const problems = faults.map(({ path, message }) => ({ line: parsed.lineOf(path), message }));
  return { problems: [...findTruncatedTexts(text), ...problems], protocol };
}
