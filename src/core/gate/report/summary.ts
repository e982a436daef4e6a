import { CHARTER_PROTOCOL } from "../../protocol/binding.js";
import { firstLines } from "../../protocol/first-lines.js";
import { code, escapeText } from "../../protocol/markdown.js";
import { count, names, sentence, series } from "../../protocol/words.js";
import { emergencyIn } from "../emergency/pass.js";
import { isFreeze } from "../freeze.js";
import { type ItemVerdict, isMet, type ProtocolVerdict, type Results, type VerdictState } from "../verdict.js";
import { MAX_BYTES } from "./json.js";
import { describePlaces } from "./places.js";
import { afterWaiver } from "./rewording.js";

/** What a report says besides the verdicts. All of it is Markdown that Relic wrote. */
export interface ReportContext {
  observing: boolean;
  /** Where each protocol was adopted, as a link, by id. */
  origins: ReadonlyMap<string, string>;
  /** Each protocol's `why`, by id, where this repository's readers may see it. */
  whys: ReadonlyMap<string, string>;
  /** Why no ruleset requires this check, if none does. */
  unrequired: string | undefined;
  /** Explains the commit if it is not these pull requests' head, as in a merge queue. */
  preface?: string;
  /** The last line: how to propose a change. */
  footer: string;
}

const LABELS = {
  met: ["✅", "Met"],
  missing: ["⏳", "Missing"],
  contrary: ["❌", "Failed"],
  waived: ["🕊️", "Waived"],
  emergency: ["🚨", "Unmet"],
  advised: ["💡", "Advised"],
};
const MAX_DISCOUNTED = 10;

/** A deployment's results have no number, and never share a summary. */
type Numbered = Results & { number?: number };

/** What is unmet in a waived or advisory protocol holds nothing, so it must not look as if the check waits for it. */
function labelOf(part: { state: VerdictState }, { state, consequence, waiver }: ProtocolVerdict): string[] {
  if (waiver?.emergency && part.state !== "met") return LABELS.emergency;
  if (isMet(part)) return LABELS[part.state];
  if (state === "waived") return LABELS.waived;
  return consequence === "advise" ? LABELS.advised : LABELS[part.state];
}

function itemLines(item: ItemVerdict, protocol: ProtocolVerdict, depth = 0): string[] {
  const indent = "  ".repeat(depth);
  const [mark, word] = labelOf(item, protocol);
  // A group has a line of its own only where its parts look met and it is not, as when one person fills two roles.
  const partsLookMet = item.kind === "any_of" ? item.items?.some(isMet) : item.items?.every(isMet);
  const discounted = (item.discounted ?? []).map(({ says }) => says);
  const remarks = [
    ...(partsLookMet && !isMet(item) ? [item.says] : []),
    ...firstLines(discounted, MAX_DISCOUNTED, "such case"),
  ];
  return [
    `${indent}- ${mark} **${word}:** ${item.asks}.${item.items ? "" : ` ${item.says}`}`,
    ...remarks.map((remark) => `${indent}  - ${remark}`),
    ...(item.items ?? []).flatMap((inner) => itemLines(inner, protocol, depth + 1)),
  ];
}

function protocolSection(protocol: ProtocolVerdict, { origins, whys }: ReportContext): string {
  const origin =
    protocol.id === CHARTER_PROTOCOL || isFreeze(protocol)
      ? "is built in"
      : `was adopted ${origins.get(protocol.id) ?? "elsewhere"}`;
  const applies = protocol.presumed ? "Relic assumes that it applies" : "it applies";
  const about = [
    `${code(protocol.id)} ${origin}.`,
    protocol.because.length > 0
      ? sentence(`${applies} because ${series(protocol.because)}`)
      : "It applies to every pull request.",
    protocol.consequence === "advise" ? "It is advice, and does not block." : "",
    isMet(protocol) || protocol.responsible === "author"
      ? ""
      : `The role ${code(protocol.responsible)} is responsible.`,
  ];
  const heading = `### ${labelOf(protocol, protocol)[0]} ${escapeText(protocol.title)}`;
  const details = (protocol.details ?? []).map((detail) => `> - ${detail}`).join("\n");
  const items = protocol.evidence.flatMap((item) => itemLines(item, protocol)).join("\n");
  const notes = (protocol.notes ?? []).join(" ");
  const parts = [
    heading,
    whys.get(protocol.id),
    about.filter(Boolean).join(" "),
    details,
    items,
    describePlaces(protocol),
    notes,
  ];
  return parts.filter(Boolean).join("\n\n");
}

const rank = (protocol: ProtocolVerdict) => (isMet(protocol) ? 2 : protocol.consequence === "block" ? 0 : 1);

/** The protocols that a report shows: first those that hold the gate, then advice, then those that are met. */
export const shownInOrder = (protocols: readonly ProtocolVerdict[]) =>
  protocols.filter(({ consequence }) => consequence !== "shadow").sort((a, b) => rank(a) - rank(b));

function emergencyNote(verdict: Results): string {
  const emergency = emergencyIn(verdict);
  if (!emergency) return "";
  const { by, passed, reason } = emergency;
  return `> 🚨 **Emergency.** ${code(by.login)} passed this commit without ${names(passed, "or", 30)}, and it must be reviewed after it merges. The reason: ${escapeText(reason)}\n\n`;
}

function pullSections(verdict: Numbered, named: boolean, surroundings: ReportContext): string[] {
  const sections = shownInOrder(verdict.protocols).map((protocol) =>
    protocolSection(afterWaiver(protocol), surroundings),
  );
  const [first = "No protocol applies to this pull request.", ...rest] = sections;
  return [`${named ? `## #${verdict.number}\n\n` : ""}${emergencyNote(verdict)}${first}`, ...rest];
}

/**
 * The check's summary. What holds the gate comes first, so anything cut to fit GitHub's limit is what matters least.
 */
export function summaryOf(verdicts: readonly Numbered[], surroundings: ReportContext): string {
  const shared = verdicts.length > 1;
  const numbers = series(verdicts.map(({ number }) => `#${number}`));
  const notes = [
    surroundings.observing ? "Relic is in `observe` mode: it shows every verdict and holds nothing." : "",
    surroundings.preface ??
      (shared
        ? `${numbers} share this commit, and so this check. It passes when all of them do; close any that is not wanted.`
        : ""),
    surroundings.unrequired ?? "",
  ].filter(Boolean);
  const sections = verdicts
    .toSorted((a, b) => Number(isMet(a)) - Number(isMet(b)))
    .flatMap((verdict) => pullSections(verdict, shared, surroundings));

  const paragraphs: string[] = notes.map((note) => `> ${note}`);
  let room = MAX_BYTES - 250 - Buffer.byteLength([...paragraphs, surroundings.footer].join("\n\n"));
  let leftOut = 0;
  for (const section of sections) {
    const size = Buffer.byteLength(section) + 2;
    if (size > room) leftOut += 1;
    else {
      paragraphs.push(section);
      room -= size;
    }
  }
  if (leftOut > 0)
    paragraphs.push(
      `${count(leftOut, "more protocol")} did not fit here. For a pull request, \`relic status\` lists them all.`,
    );
  return [...paragraphs, surroundings.footer].join("\n\n");
}
