import { basename, dirname, join, resolve } from "node:path";
import { realPath } from "./saved.js";

/** Stands in a word for a part that only running a script could tell. */
export const UNKNOWN = "\uFFFC";
export const isKnown = (word: string) => !word.includes(UNKNOWN);

/** A change to one file. `path` is absolute. */
export interface Edit {
  kind: "edit";
  path: string;
  /** A `move` takes the file away, and a `write` makes it if it is not there. */
  how: "write" | "change" | "delete" | "move";
  /** All of its new text, where that is known. */
  text?: string | undefined;
  replacements?: { old: string; new: string }[];
  /** Whole lines that it gets. */
  lines?: string[] | undefined;
}

export const removes = ({ how }: Edit) => how === "delete" || how === "move";

/** Writing to a link changes the file that it points to, and removing it does not. */
export const fileOf = (edit: Edit) =>
  removes(edit) ? join(realPath(dirname(edit.path)), basename(edit.path)) : realPath(edit.path);

export interface Push {
  kind: "push";
  folder: string;
  remote: string | undefined;
  refspecs: string[];
  /** It pushes every branch, or only tags. */
  all: boolean;
  tags: boolean;
  /** Those of `git -c`, as `key=value`. */
  settings: string[];
  /** The branch that the same script has checked out by then. */
  branch: string | undefined;
}

/** What a call would do that Relic may refuse. */
export type Action =
  | { kind: "admin-merge" }
  | { kind: "no-verify"; command: string; flag: string }
  | { kind: "command"; verb: string }
  | { kind: "comment"; body: string }
  | { kind: "rerun"; folder: string }
  | Push
  | Edit;

export const PERSONAL_VERBS = ["attest", "waive", "emergency", "reviewed"];

const PERSONAL_COMMAND = new RegExp(`/relic\\s+(${PERSONAL_VERBS.join("|")})`, "i");

/** The texts that may have a command which only a person gives. */
export const commentsAmong = (texts: readonly string[]): Action[] =>
  texts.filter((body) => PERSONAL_COMMAND.test(body)).map((body) => ({ kind: "comment", body }));

/** The edits in a patch for `apply_patch`, whose format is OpenAI's own. */
export function editsInPatch(patch: string, folder: string): Edit[] {
  const edits: Edit[] = [];
  for (const line of patch.split(/\r?\n/)) {
    const [, verb, name = ""] = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)/.exec(line) ?? [];
    const last = edits.at(-1);
    if (verb === "Move to" && last) last.how = "move";
    const how = verb === "Add File" ? "write" : verb === "Delete File" ? "delete" : "change";
    if (verb) edits.push({ kind: "edit", path: resolve(folder, name.trim()), how, lines: [] });
    else if (line.startsWith("+")) last?.lines?.push(line.slice(1));
  }
  return edits;
}
