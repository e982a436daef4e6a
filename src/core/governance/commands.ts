import { z } from "zod";
import { suggest } from "../protocol/fields.js";
import { code, truncate } from "../protocol/markdown.js";
import { withPlainNewlines } from "../protocol/yaml.js";
import { type CommandLine, candidatesIn, findCommandLines } from "./command-lines.js";

export const VERBS = ["support", "oppose", "approve", "request-changes", "reject", "withdraw"] as const;
export type Verb = (typeof VERBS)[number];

const OBJECTIONS: readonly Verb[] = ["oppose", "request-changes", "reject"];

export const commandSchema = z.union([
  z.object({
    verb: z.enum(VERBS),
    reason: z.string().optional(),
    revision: z.string().optional(),
    /** Hexadecimal words, such as `added`. They name a revision only if one of the proposal's starts with them. */
    hints: z.array(z.string()).optional(),
  }),
  /** Why something that looks like a vote is not one, in Markdown. */
  z.object({ fault: z.string() }),
]);
export type Command = z.infer<typeof commandSchema>;

const MAX_COMMANDS = 20;
const MAX_FAULTS = 5;

/** False for a comment that surely has no command. */
export const mayHaveCommand = (body: string) => /\/relic/i.test(body);

/** A comment's votes, in order. */
export const commandsIn = (body: string): Command[] => votesAmong(findCommandLines(body));

export function votesAmong(lines: readonly CommandLine[] | null): Command[] {
  const commands = lines?.flatMap(parseCommand);
  if (!commands) return [{ fault: "the comment is too complex to parse. Post the command on its own" }];
  // Votes and faults are limited separately, so that many faulty lines cannot push out a valid vote.
  const votes = commands.filter((command) => "verb" in command).slice(-MAX_COMMANDS);
  return [...votes, ...commands.filter((command) => "fault" in command).slice(-MAX_FAULTS)];
}

/** A comment's commands, followed by a few misplaced ones, which are not run but get a reply. */
export function commandLinesToAnswer(body: string): CommandLine[] {
  const lines = findCommandLines(body) ?? [];
  const plain = lines.filter(({ place }) => place === "plain").slice(-MAX_COMMANDS);
  return [...plain, ...lines.filter(({ place }) => place !== "plain").slice(-MAX_FAULTS)];
}

export const isRecheck = ({ rest, place }: CommandLine) =>
  place !== "misplaced" && normalize(wordsOf(rest)[0] ?? "") === "recheck";

/**
 * The verbs that appear to follow `/relic` in a comment. It skips Markdown parsing and may find too many, so use it
 * only to decide whether to read or reply to a comment, never to count a vote.
 */
export function apparentVerbs<Word extends string>(body: string, verbs: readonly Word[]): Word[] {
  if (!mayHaveCommand(body)) return [];
  const given = candidatesIn(withPlainNewlines(body)).map(({ rest }) => wordsOf(rest)[0]?.toLowerCase());
  return verbs.filter((verb) => given.some((word) => word?.includes(verb)));
}

export const apparentVotesIn = (body: string): Command[] => apparentVerbs(body, VERBS).map((verb) => ({ verb }));

const wordsOf = (text: string) =>
  truncate(text.replace(/^request[\s_]+changes\b/i, "request-changes"), 400).split(/\s+/);
const normalize = (word: string) => word.toLowerCase().replace(/[.,:;!`*_]+$/, "");
const verbOf = (word: string) => VERBS.find((known) => known === normalize(word));

function misplacedFault(word = ""): Command[] {
  const verb = verbOf(word);
  return verb ? [{ fault: `${code(`/relic ${verb}`)} has to start a line of its own, as plain text` }] : [];
}

function parseCommand({ rest, place }: CommandLine): Command[] {
  const [word = "", ...words] = wordsOf(rest);
  if (place === "misplaced") return misplacedFault(word);
  if (["recheck", "freeze", "thaw"].includes(normalize(word))) return [];
  const verb = verbOf(word);
  if (!verb) return [{ fault: `${code(`/relic ${word}`)} is not a vote. ${suggest(normalize(word), VERBS)}` }];
  // Objections count even here: an unintended one does less harm than a dropped one.
  if (place === "adjoining" && !OBJECTIONS.includes(verb)) {
    const shown = `${code(`/relic ${verb}`)} is shown as part of the quote or the HTML tag above it`;
    return [{ fault: `${shown}. Post it again, on its own or after a blank line` }];
  }
  const named = verb === "approve" || verb === "support" ? revisionIn(verb, words) : {};
  // An approval's reason follows the revision that it names.
  const namedAt = words.findIndex((each) => named.revision && each.toLowerCase().includes(named.revision));
  const given = verb === "approve" ? words.slice(namedAt + 1) : words;
  const reason = given.length > 0 && { reason: given.join(" ") };
  const second = words.findIndex((each) => each.toLowerCase() === "/relic");
  return [{ verb, ...reason, ...named }, ...(second < 0 ? [] : misplacedFault(words[second + 1]))];
}

const isHex = (word: string) => /^[0-9a-f]+$/.test(word);
const isHash = (word: string) => isHex(word) && (word.length >= 7 || /^(?=.*\d)(?=.*[a-f]).{4,}$/.test(word));

/** Finds the revision that a vote names. Stricter for `support`, whose reason may cite a commit or a number. */
function revisionIn(verb: "approve" | "support", written: readonly string[]): { revision?: string; hints?: string[] } {
  const words = written.map((each) => each.toLowerCase().replace(/^[`("'*_[<@]+|[`)"'*_\]>.,:;!…]+$/g, ""));
  const revision = words.find((word, index) => {
    if (isHex(word) && /^rev(ision)?$/.test(words[index - 1] ?? "")) return true;
    if (verb === "support") return words.length === 1 && isHash(word);
    return isHash(word) || (index === 0 && (/^\w*\d\w*$/.test(word) || (words.length === 1 && isHex(word))));
  });
  if (revision !== undefined) return { revision };
  const hints = words.flatMap((word) => word.split(/[^a-z0-9]+/)).filter((part) => part.length >= 3 && isHex(part));
  return hints.length > 0 ? { hints } : {};
}
