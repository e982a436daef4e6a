import { z } from "zod";
import { type Protocol, protocolFormat } from "../gate/formats.js";
import { delegate, mapping, oneOf } from "../protocol/fields.js";
import { hashOf } from "../protocol/hash.js";
import { code } from "../protocol/markdown.js";
import { type Parsed, parseYaml } from "../protocol/yaml.js";
import { type Block, type Found, findBlock } from "./block.js";
import { type Citation, groundsFormat } from "./grounds.js";

/** The adopted protocol has to fit into one comment twice: once to read, and once to recover from. */
const MOST_PROTOCOL_BYTES = 16 * 1024;
const HALF_A_CHARACTER = /\p{Surrogate}/u;

export const INTENTS = ["adopt", "amend", "retire"] as const;

export interface Proposal {
  propose: "adopt";
  grounds: Citation[];
  protocol: Protocol;
}

const FORMATS: Partial<Record<string, z.ZodType<Proposal>>> = {
  adopt: mapping({
    propose: oneOf(["adopt"]),
    grounds: groundsFormat,
    protocol: protocolFormat.refine(
      ({ source }) => Buffer.byteLength(JSON.stringify(source)) <= MOST_PROTOCOL_BYTES,
      "A proposed protocol has a limit of 16 KB. Split it, or add it to the charter.",
    ),
  }),
};

const intent = z.looseObject({ propose: oneOf(INTENTS) });

const proposalFormat = z.unknown().transform((written, context): Proposal => {
  const refuse = (message: string, ...path: string[]) => {
    context.addIssue({ code: "custom", path, message });
    return z.NEVER;
  };
  if (!isWhole(written)) return refuse("An escape here gives half of a character. Write the character itself.");
  const asked = intent.safeParse(written);
  if (!asked.success) return refuse("Write `propose: adopt`.", "propose");
  const format = FORMATS[asked.data.propose];
  if (format) return delegate(format, written, context);
  const unsupported = `This version of Relic does not support ${code(asked.data.propose)} by vote.`;
  return refuse(`${unsupported} Change the charter instead, in a pull request.`, "propose");
});

function isWhole(value: unknown): boolean {
  if (typeof value === "string") return !HALF_A_CHARACTER.test(value);
  return typeof value !== "object" || value === null || Object.entries(value).flat().every(isWhole);
}

/** Reads an issue's body, or a proposal's YAML alone. Lines count from the top of the whole text. */
export function parseProposal(text: string): Parsed<Proposal> {
  return parseFound(findBlock(text) ?? { yaml: text, linesBefore: 0 });
}

function parseFound(found: Found): Parsed<Proposal> {
  if ("problem" in found) return { ok: false, problems: [found.problem] };
  const parsed = parseYaml(found.yaml, proposalFormat);
  if (parsed.ok) return { ...parsed, lineOf: (path) => parsed.lineOf(path) + found.linesBefore };
  return { ok: false, problems: parsed.problems.map((each) => ({ ...each, line: each.line + found.linesBefore })) };
}

/** The hash of what an issue's block says, whatever its layout and the prose around it. Null with no block. */
export function revisionOf(body: string): string | null {
  const found = findBlock(body);
  if (!found) return null;
  return hashOf("problem" in found ? { unreadable: JSON.stringify(body) } : contentOf(found));
}

function contentOf({ yaml }: Block): unknown {
  const parsed = parseYaml(yaml, z.unknown().refine(isWhole));
  return parsed.ok ? { parsed: parsed.value } : { unreadable: JSON.stringify(yaml) };
}

/** Long enough that nobody can craft a second block to catch an approval that names the first. */
export const shortRevision = (revision: string) => revision.slice(0, 20);
