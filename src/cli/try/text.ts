import { truncate } from "../../core/protocol/markdown.js";
import { names } from "../../core/protocol/words.js";
import type { Trial, TriedPull } from "../../operations/try/result.js";
import { plain, printable } from "../terminal.js";
import { summarize } from "./summary.js";

const EXAMPLES = 2;
const PROTOCOLS_SHOWN = 6;
/** A longer charter would push the rest off the screen. */
const CHARTER_LINES = 60;

const indented = (lines: readonly string[]) => lines.map((line) => line && `  ${line}`);
const section = (heading: string, lines: readonly string[]) => ["", heading, ...indented(lines)];

const short = (markdown: string) => truncate(plain(markdown), 160);

const example = ({ url, title }: TriedPull, says: string) => [
  `${url}  ${printable(truncate(title, 60))}`,
  `  ${short(says)}`,
];

function protocolLines({ protocols }: ReturnType<typeof summarize>): string[] {
  const active = protocols.filter(({ merges, open }) => merges.held + merges.unknown + open.held > 0);
  const idle = protocols.filter((each) => !active.includes(each)).map(({ id }) => id);
  return [
    ...active.flatMap(({ id, title, blocks, merges, open, examples, doubts }, index) => {
      const counts = [
        `${merges.held} ${blocks ? "held" : "advised"}, ${merges.passed} passed`,
        ...(merges.unknown > 0 ? [`, ${merges.unknown} unknown`] : []),
        ...(open.held > 0 ? [`; ${open.held} open`] : []),
      ];
      const shown = examples.slice(0, blocks && index < PROTOCOLS_SHOWN ? EXAMPLES : 0);
      return [
        `${id} (${counts.join("")}): ${printable(title)}`,
        ...indented(shown.flatMap(({ pull, says }) => example(pull, says))),
        ...indented(doubts.map(({ pull, says }) => `Unknown, such as #${pull.number}: ${short(says)}`)),
      ];
    }),
    ...(idle.length > 0 ? [plain(`Nothing was held by ${names(idle, "or")}.`)] : []),
  ];
}

function charterLines(charter: string, keep: string): string[] {
  const lines = charter.trimEnd().split("\n");
  if (lines.length > CHARTER_LINES) return [`Their charter has ${lines.length} lines. --html and --json give it.`];
  return [plain(keep), "", ...indented(lines.map(printable))];
}

/** The report for a terminal. `rules` says what it was judged by. Empty if nothing was read. */
export function textOf(trial: Trial, rules: string): string[] {
  const summary = summarize(trial);
  if (!summary.found) return [];
  const causes = summary.causes
    .slice(0, EXAMPLES)
    .map(({ url, friction }) => `${url}  ${short(friction[0]?.says ?? "")}`);
  return [
    `${trial.repository}, under ${plain(rules)}. ${summary.period}`.trim(),
    "",
    ...summary.headline,
    ...section("What would have been held", protocolLines(summary)),
    ...section("Friction", [...summary.friction.map(plain), ...indented(causes)]),
    ...section("Agents", summary.agents.map(plain)),
    ...section(
      "The protocols that would have paid best",
      trial.charter ? [...summary.best.map(plain), ...charterLines(trial.charter, summary.keep)] : [summary.whyNone],
    ),
    ...section("What this cannot tell", trial.notes.map(plain)),
    "",
    summary.cost,
  ];
}
