import { z } from "zod";
import { type Charter, type Protocol, parseCharter, protocolFormat } from "../../gate/formats.js";
import { findBlock } from "../../governance/block.js";
import { parseProposal } from "../../governance/proposal.js";
import { faultsUnder } from "../../protocol/charter.js";
import { NOT_UTF8, type Parsed, type Path, type Problem, parseYaml } from "../../protocol/yaml.js";
import { isIssueBody, type Kind, kindOfYaml } from "./kind.js";

const NO_BLOCK =
  "This holds no proposal. Write it in a fenced `yaml` block that has the line `propose: adopt`, outside any quote.";
const NO_KIND =
  "This is not a charter, a protocol or a proposal. Start a charter with `version: 1`, a protocol with `id:`, " +
  "or a proposal with `propose: adopt`.";

export interface Checked {
  kind: Kind | null;
  problems: Problem[];
  protocols: Protocol[];
}

/** `charter` is the one under which a protocol or a proposal would stand. */
export function check(name: string, text: string, charter?: Charter): Checked {
  const inIssue = isIssueBody(name, text);
  const kind = inIssue ? "proposal" : kindOfYaml(name, text);
  if (kind === undefined) {
    const parsed = parseYaml(text, z.unknown());
    return refused(null, parsed.ok ? [{ line: 1, message: NO_KIND }] : parsed.problems);
  }
  if (kind === "charter") {
    const parsed = parseCharter(text);
    return parsed.ok ? { kind, problems: [], protocols: parsed.value.protocols } : refused(kind, parsed.problems);
  }
  if (inIssue && !findBlock(text)) return refused(kind, [missingBlock(name, text)]);

  const parsed = kind === "protocol" ? parseYaml(text, protocolFormat) : proposedProtocol(text);
  if (!parsed.ok) return refused(kind, parsed.problems);
  const faults = charter ? faultsUnder(charter, parsed.value) : [];
  const problems = faults.map(({ path, message }) => ({ line: parsed.lineOf(path), message }));
  return problems.length > 0 ? refused(kind, problems) : { kind, problems, protocols: [parsed.value] };
}

export const refused = (kind: Kind | null, problems: Problem[]): Checked => ({ kind, problems, protocols: [] });

function proposedProtocol(text: string): Parsed<Protocol> {
  const parsed = parseProposal(text);
  if (!parsed.ok) return parsed;
  return { ok: true, value: parsed.value.protocol, lineOf: (path: Path) => parsed.lineOf(["protocol", ...path]) };
}

function missingBlock(name: string, text: string): Problem {
  if (text.includes("\0")) return { line: 1, message: NOT_UTF8 };
  const fence = text.split(/\r\n?|\n/).findIndex((line) => /```|~~~/.test(line));
  const inside = fence < 0 ? undefined : kindOfYaml(name, text);
  if (inside === undefined || inside === "proposal") return { line: Math.max(fence, 0) + 1, message: NO_BLOCK };
  const advice = inside === "protocol" ? " To propose it, put it under `protocol:`, after `propose: adopt`." : "";
  return { line: fence + 1, message: `This is a ${inside} in a Markdown fence. Keep only the YAML.${advice}` };
}
