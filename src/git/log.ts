import { parsePatch } from "diff";
import type { Commit } from "../learning/commits.js";
import { markOf, type Patch } from "../learning/quick-fixes.js";
import { SECOND } from "../protocol/duration.js";
import type { Clone } from "./clone.js";

const PLAIN = ["--no-color", "--no-notes", "--encoding=UTF-8"];
/** A merge is compared with the branch that it went into. */
const DIFFS = [
  ...PLAIN,
  "--no-walk=unsorted",
  "--root",
  "--diff-merges=first-parent",
  "--no-ext-diff",
  "--no-textconv",
  "-M",
];

/** Every commit that `HEAD` contains, newest first. */
export async function readCommits(clone: Clone): Promise<Commit[]> {
  const log = await clone.git("log", ...PLAIN, "-z", "--format=%H %ct %P%n%B", "HEAD", "--");
  return log
    .split("\0")
    .slice(0, -1)
    .map((entry) => {
      const end = entry.indexOf("\n");
      const [sha = "", seconds, ...parents] = entry.slice(0, end).trim().split(" ");
      return { sha, parents, at: Number(seconds) * SECOND, message: entry.slice(end + 1) };
    });
}

const marks = (lines: readonly string[], sign: string) =>
  lines.flatMap((line) => (line.startsWith(sign) ? (markOf(line.slice(1)) ?? []) : []));

const pathIn = (name: string | undefined) => (name === "/dev/null" ? undefined : name?.slice("a/".length));

/** What each of these commits changed, in their order. A file over a megabyte is listed with no lines. */
export async function readPatches(clone: Clone, shas: readonly string[]): Promise<Patch[][]> {
  const format = ["--format=%x00", "--patch", "--unified=0", "--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"];
  const log = await clone.git("-c", "core.bigFileThreshold=1m", "log", ...DIFFS, ...format, ...shas, "--");
  // No line of a diff starts with NUL, since each has a sign or a word of git's first.
  return `\n${log}`
    .split("\n\0")
    .slice(1)
    .map((diff) =>
      parsePatch(diff).flatMap(({ oldFileName, newFileName, hunks }) => {
        const [previousPath, path = previousPath] = [pathIn(oldFileName), pathIn(newFileName)];
        const lines = hunks.flatMap((hunk) => hunk.lines);
        return path === undefined ? [] : [{ path, previousPath, added: marks(lines, "+"), removed: marks(lines, "-") }];
      }),
    );
}
