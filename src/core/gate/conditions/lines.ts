import { describeGlobs } from "../../protocol/glob.js";
import { code } from "../../protocol/markdown.js";
import { pattern } from "../../protocol/pattern.js";
import { count } from "../../protocol/words.js";
import { type LineAnswer, type LineQuestion, matchingLines } from "../lines/question.js";
import type { Place } from "../verdict.js";
import { defineCondition, FILES_CUT_SHORT, no, unknown, yes } from "./condition.js";
import { pathsOption } from "./paths.js";

/** A longer pattern explains less than the places of its lines do. */
const LONGEST_QUOTED = 60;

const NOT_SEARCHED = unknown("Relic has not searched all of its changed lines", {
  next: "Split the pull request",
  details: ["A search has ten seconds. Comment `/relic recheck` to try again."],
});

function placesOf(answer: LineAnswer, list: LineQuestion["list"]): Place[] {
  const more = answer[list] - answer.lines.length;
  return answer.lines.map(({ path, line, was }, index) => ({
    ...{ path, line },
    says: `${was === undefined ? "This added line" : `The removed line ${was} of the base`} matches the pattern.`,
    ...(more > 0 && index === answer.lines.length - 1 && { more }),
  }));
}

function lineCondition(kind: {
  key: string;
  summary: string;
  /** The lines that can make it true. The other kind can only make it false, by moving or by outnumbering them. */
  list: LineQuestion["list"];
  /** Completes "no … line". */
  done: string;
  amount(answer: LineAnswer): number;
  remedy: string;
  undo: string;
}) {
  const { key, summary, list, done, amount, remedy, undo } = kind;
  const against = list === "added" ? "removed" : "added";
  const about = (source: string, paths: string[] | undefined) => matchingLines.about({ pattern: source, paths, list });
  const matching = (source: string, paths: string[] | undefined) =>
    `that matches ${code(source)}${paths ? ` in ${describeGlobs(paths)}` : ""}`;
  return defineCondition({
    ...{ key, summary, remedy, undo },
    schema: pattern,
    options: { paths: pathsOption },
    topics: (source, { paths }) => ["files", ...about(source, paths).topics],
    describe: (source, { paths }) => `it ${key} a line ${matching(source, paths)}`,
    opposite: (source, { paths }) => `it ${key} no line ${matching(source, paths)}`,
    requires: (source, { paths }) => `${done === "added" ? "an" : "a"} ${done} line ${matching(source, paths)}`,
    forbids: (source, { paths }) => `no ${done} line ${matching(source, paths)}`,
    addingMakesIt: "true",
    compile: (source, { paths }) => {
      const question = about(source, paths);
      return ({ pull }, side) => {
        const answer = question.in(pull);
        if (!answer) return pull.files.complete ? NOT_SEARCHED : FILES_CUT_SHORT;
        const found = amount(answer);
        const shown = found > 0 && side === "holds" ? { places: placesOf(answer, list) } : {};
        if (!pull.files.complete) return { ...FILES_CUT_SHORT, ...shown };
        const { unread } = answer;
        if (unread?.[found > 0 ? against : list]) {
          const details = ["Relic cannot read its lines."];
          return unknown(`${code(unread.path)} ${unread.why}`, {
            next: `Undo the change to ${unread.path}`,
            details,
            ...shown,
          });
        }
        if (found <= 0) return no("", { says: `It ${key} none.` });
        const [first] = shown.places ?? [];
        const which =
          source.length > LONGEST_QUOTED
            ? "a line that the protocol looks for"
            : `${count(found, "line that matches", "lines that match")} ${code(source)}`;
        return yes(`it ${key} ${which}`, {
          ...shown,
          says: `It ${key} ${count(found, "such line")}.`,
          ...(first && { next: `${undo} at ${first.path}:${first.line}` }),
        });
      };
    },
  });
}

export const adds = lineCondition({
  key: "adds",
  summary: "An added line contains a match of this pattern. A line that only moved does not count.",
  ...{ list: "added", done: "added", amount: ({ added }) => added },
  ...{ remedy: "Add a line that the protocol asks for", undo: "Take out the line" },
});

export const removes = lineCondition({
  key: "removes",
  summary: "A removed line contains a match of this pattern. A line that only moved does not count.",
  ...{ list: "removed", done: "removed", amount: ({ removed }) => removed },
  ...{ remedy: "Remove a line that the protocol names", undo: "Put back the line" },
});

export const loses = lineCondition({
  key: "loses",
  summary: "More lines that contain a match of this pattern are removed than added.",
  ...{ list: "removed", done: "lost", amount: ({ added, removed }) => removed - added },
  ...{ remedy: "Remove a line that the protocol names", undo: "Put back the line" },
});
