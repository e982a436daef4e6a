import { toolsOfCommit } from "../gate/agents.js";
import { DEFAULT_CHARTER } from "../gate/formats.js";
import { addedAndDeleted, ignoredLines } from "../gate/lines/files.js";
import { type LineAnswer, matchingLines } from "../gate/lines/question.js";
import { searchLines } from "../gate/lines/search.js";
import { Members } from "../gate/members.js";
import { completeList, type Snapshot, UNREAD_PARTS } from "../gate/snapshot.js";
import { buildPullSubject, type PullSubject } from "../gate/subject.js";
import { compileGlobs } from "../protocol/glob.js";
import { LOCK_FILES, LOST_ASSERTIONS } from "./candidates.js";
import type { Landed } from "./commits.js";
import { normalizeLine, type Patch } from "./quick-fixes.js";

/** What a commit did to a file. A new file has no `oldPath`, and a deleted one no `newPath`. */
export interface FileDiff {
  path: string;
  oldPath: string | undefined;
  newPath: string | undefined;
  /** The changed lines, each with its sign. */
  rows: string[];
}

const REPOSITORY = { id: 0, name: "", formerNames: [], private: true, defaultBranch: "HEAD" };
const MEMBERS = new Members(DEFAULT_CHARTER, new Map(), { teams: new Map(), permissions: new Map() });

const isLockFile = compileGlobs(LOCK_FILES);
const linesIn = (files: readonly FileDiff[]) =>
  files.reduce((sum, { rows }) => sum + rows.filter((row) => /^[+-]/.test(row)).length, 0);

export function patchOf({ path, oldPath, rows }: FileDiff): Patch {
  const marked = (sign: string) => rows.flatMap((row) => (row[0] === sign ? (normalizeLine(row.slice(1)) ?? []) : []));
  return { path, previousPath: oldPath, added: marked("+"), removed: marked("-") };
}

/** The answers to what the candidate protocols ask about files and lines. */
function dataOf(files: readonly FileDiff[]): Snapshot["data"] {
  const lacking = (side: "oldPath" | "newPath") => files.flatMap((file) => (file[side] === undefined ? file.path : []));
  const ignored = linesIn(files.filter(({ path }) => isLockFile(path)));
  // Only the counts are used, so no line needs its number.
  const changes = files.map(({ oldPath, newPath, rows }) => ({ oldPath, newPath, patch: rows.join("\n") }));
  const lost = searchLines(changes, [LOST_ASSERTIONS]).map((answer): LineAnswer => ({ ...answer, lines: [] }));
  return {
    ...addedAndDeleted.supplied({ added: lacking("oldPath"), deleted: lacking("newPath") }).data,
    ...ignoredLines.supplied([[LOCK_FILES, { ignored, counted: linesIn(files) - ignored }]]).data,
    ...matchingLines.supplied(lost.map((answer) => [LOST_ASSERTIONS, answer])).data,
  };
}

/** A change in a clone as a pull request to replay protocols on. A clone shows no review or comment, so it has none. */
export function subjectOf({ commit, title, author, commits }: Landed, files: readonly FileDiff[]): PullSubject {
  const opener = { id: 1, login: author };
  const changed = files.map(({ path, oldPath = path, newPath, rows }) => ({
    path,
    ...(oldPath !== path && { previousPath: oldPath }),
    edited: newPath !== undefined && rows.length > 0,
  }));
  const pull: Snapshot = {
    ...UNREAD_PARTS,
    ...{ number: 0, title, base: REPOSITORY.defaultBranch, head: commit.sha, opener },
    ...{ lines: linesIn(files), files: completeList(changed), data: dataOf(files) },
    ...{ authors: completeList([opener]), pushers: completeList(), assignees: completeList() },
    ...{ reviews: completeList(), commands: completeList() },
    marks: [...new Set(commits.flatMap(({ email, message }) => toolsOfCommit(email, message)))],
  };
  return buildPullSubject(pull, REPOSITORY, MEMBERS);
}
