import type { Charter } from "../../core/gate/formats.js";
import { inScope } from "../../core/gate/scopes.js";
import type { ParsedProposal } from "../../core/governance/proposal.js";
import { describeProtocol, diffSentences } from "../../core/governance/status/changes.js";
import { describeGlobs } from "../../core/protocol/glob.js";
import { code } from "../../core/protocol/markdown.js";

/**
 * What a proposal would do, as Markdown lines. A vote may have changed any protocol since the charter was written, so
 * an id that the charter has or lacks gets a note and not an error.
 */
export function describeProposalEffect(written: ParsedProposal, charter: Charter | undefined): string[] {
  const id = code(written.protocol.id);
  const before = charter?.protocols.find((protocol) => protocol.id === written.protocol.id);
  if (written.propose === "adopt") {
    return before ? [`The charter has ${id}. Unless a vote has retired it, write \`propose: amend\`.`] : [];
  }
  const act = `It ${written.propose}s ${id}`;
  if (!charter) return [`${act}, which has to be in force.`];
  if (!before) return [`${act}, which is not in the charter, so a vote has to have adopted it.`];
  const open = `${act}, so open it in the home repository.`;
  if (written.propose === "retire") return [open];

  const protocol = inScope(written.protocol, charter.scopes);
  const kept = !protocol.repos && before.repos ? describeGlobs(before.repos) : undefined;
  const { dropped, added } = diffSentences(describeProtocol(before), describeProtocol(protocol, kept));
  if (dropped.length + added.length === 0) return [`${open} It reads as the charter's text does.`];
  return [
    `${open} Against the charter's text:`,
    ...dropped.map((sentence) => `Before: ${sentence}`),
    ...added.map((sentence) => `After: ${sentence}`),
  ];
}
