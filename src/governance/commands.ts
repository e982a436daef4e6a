import type { Root } from "mdast";
import { SKIP, visit } from "unist-util-visit";
import { z } from "zod";
import { suggest } from "../protocol/fields.js";
import { clip, code } from "../protocol/markdown.js";
import { readMarkup, withPlainNewlines } from "./markup.js";

export const VERBS = ["support", "oppose", "approve", "request-changes", "reject", "withdraw"] as const;
export type Verb = (typeof VERBS)[number];

export const commandSchema = z.union([
  z.object({ verb: z.enum(VERBS), reason: z.string().optional(), revision: z.string().optional() }),
  /** Markdown that says why a line that starts with `/relic` is no vote. */
  z.object({ fault: z.string() }),
]);
export type Command = z.infer<typeof commandSchema>;

const MOST_COMMANDS = 20;
const COMMAND_LINE = /^( {0,3})\/relic(?![^ \t\n])([^\n]*)/gim;
const OPAQUE_HTML = /<!--|<(?:pre|code|blockquote|script|style|textarea)\b/i;

/** A comment's votes, in order. */
export function commandsIn(body: string): Command[] {
  return (
    commandLinesIn(body)?.flatMap(interpret) ?? [
      { fault: "the comment is too intricate to read. Post the command on its own" },
    ]
  );
}

/**
 * What follows each `/relic` in a comment, or null where it is too intricate to read. One that is quoted, in code or
 * in an HTML comment is not its author's word.
 */
export function commandLinesIn(body: string): string[] | null {
  const text = withPlainNewlines(body);
  // `^` also matches after U+2028 and U+2029, where Markdown starts no line.
  const lines = [...text.matchAll(COMMAND_LINE)].filter(({ index }) => index === 0 || text[index - 1] === "\n");
  const last = lines.at(-1);
  if (!last) return [];

  // Nothing after the last command's paragraph can change how it reads, so a pasted log below it costs nothing.
  const end = text.indexOf("\n\n", last.index);
  const markup = readMarkup(end < 0 ? text : text.slice(0, end), { spans: true });
  if (!markup.ok) return null;
  const opaque = opaqueRanges(markup.root);
  return lines
    .filter(({ index, 1: indent = "" }) => !opaque.some(([from, to]) => from <= index + indent.length && index < to))
    .slice(-MOST_COMMANDS)
    .map(({ 2: rest = "" }) => rest.trim());
}

function opaqueRanges(root: Root): [from: number, to: number][] {
  const ranges: [number, number][] = [];
  visit(root, (node) => {
    const isOpaque = node.type === "html" && OPAQUE_HTML.test(node.value);
    if (!isOpaque && !["blockquote", "code", "inlineCode"].includes(node.type)) return undefined;
    ranges.push([node.position?.start.offset ?? 0, node.position?.end.offset ?? 0]);
    return SKIP;
  });
  return ranges;
}

function interpret(line: string): Command[] {
  const [word = "", ...words] = clip(line, 400).split(/\s+/);
  const written = word.toLowerCase().replace(/[.,:;!]+$/, "");
  if (written === "recheck") return [];
  const verb = VERBS.find((known) => known === written);
  if (!verb) return [{ fault: `${code(`/relic ${word}`)} is not a vote. ${suggest(written, VERBS)}` }];
  if (verb !== "approve") return [words.length > 0 ? { verb, reason: words.join(" ") } : { verb }];
  const named = words
    .map((each) => each.toLowerCase().replace(/^[`("']+|[`)"'.,:;!]+$/g, ""))
    .find((each, index) => /^[0-9a-f]{7,}$/.test(each) || (index === 0 && /^\w*\d\w*$/.test(each)));
  return [named === undefined ? { verb } : { verb, revision: named }];
}
