import { z } from "zod";
import type { Topic } from "../../protocol/clause.js";
import { parseNested } from "../../protocol/fields.js";
import { code } from "../../protocol/markdown.js";
import { compilePattern, pattern } from "../../protocol/pattern.js";
import type { Snapshot } from "../snapshot.js";
import { defineCondition, no, unknown, yes } from "./condition.js";

/** Stored hashes of these two keys were made from the pattern without the spaces at its ends. */
const textPattern = z
  .string()
  .transform((written, context) => ({ source: parseNested(pattern, written, context), trimmed: written.trim() }));

const textCondition = (key: Topic, noun: string, textOf: (pull: Snapshot) => string | undefined) =>
  defineCondition({
    key,
    summary: `The ${noun} contains a match for this RE2 pattern.`,
    schema: textPattern,
    hashed: ({ trimmed }) => trimmed,
    unhashed: ({ source, trimmed }) => (source === trimmed ? undefined : source),
    topics: [key],
    describe: ({ source }) => `its ${noun} matches ${code(source)}`,
    opposite: ({ source }) => `its ${noun} does not match ${code(source)}`,
    requires: ({ source }) => `a ${noun} that matches ${code(source)}`,
    forbids: ({ source }) => `a ${noun} that does not match ${code(source)}`,
    remedy: `Edit the ${noun}`,
    undo: `Edit the ${noun}`,
    onlyOnGitHub: true,
    compile: ({ source }) => {
      const matches = compilePattern(source);
      return ({ pull }) => {
        const text = textOf(pull);
        if (text === undefined) return unknown(`its ${noun} was not read`, { next: "Recheck" });
        return matches(text) ? yes("", { says: "It matches." }) : no("", { says: "It does not match." });
      };
    },
  });

export const title = textCondition("title", "title", (pull) => pull.title);
// GitHub's editor ends lines with CRLF, which would keep `$` from matching.
export const body = textCondition("body", "description", (pull) => pull.body?.replace(/\r\n?/g, "\n"));
