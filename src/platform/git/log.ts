import { parsePatch } from "diff";
import type { Commit } from "../../core/learning/commits.js";
import type { FileDiff } from "../../core/learning/landed.js";
import { SECOND } from "../../core/protocol/duration.js";
import { type Clone, GitError } from "./clone.js";

/** The exit code with which git gives up, as at an object that is missing or corrupt. */
const FATAL = 128;
const PLAIN = ["--no-color", "--no-notes", "--encoding=UTF-8"];
/** A merge is compared with the branch that it went into. */
const DIFFS = ["--no-walk=unsorted", "--root", "--diff-merges=first-parent", "--no-ext-diff", "--no-textconv", "-M"];

const COMMITS = ["log", ...PLAIN, "-z", "--format=%H %ct %P%n%an%n%ae%n%B"];

function parseCommits(log: string): Commit[] {
  return log
    .split("\0")
    .slice(0, -1)
    .map((entry) => {
      const [header = "", author = "", email = "", ...message] = entry.split("\n");
      const [sha = "", seconds, ...parents] = header.trim().split(" ");
      return { sha, parents, at: Number(seconds) * SECOND, author, email, message: message.join("\n") };
    });
}

/** The commits that `git log` lists for these arguments. */
export const logOf = async (clone: Clone, ...args: string[]) =>
  parseCommits(await clone.git(...COMMITS, ...args, "--"));

/** The commits that git lists before it ends or gives up. */
async function listCommits(clone: Clone, ...args: string[]): Promise<Commit[]> {
  const log = await clone.git(...COMMITS, ...args, "--").catch((error) => {
    if (error instanceof GitError && error.cause === FATAL) return error.stdout;
    throw error;
  });
  return parseCommits(log);
}

/** Every commit that `HEAD` contains, newest first. Leaves out unreadable commits, and those reachable only through them. */
export async function readCommits(clone: Clone): Promise<{ commits: Commit[]; unreadable: string[] }> {
  const commits = new Map<string, Commit>();
  const unreadable: string[] = [];
  // Git stops at the first commit that it cannot read, so it is started again from each parent that it did not reach.
  const wanted = new Set([(await clone.git("rev-parse", "HEAD")).trim()]);
  for (const sha of wanted) {
    if (commits.has(sha)) continue;
    const walked = await listCommits(clone, sha);
    // A walk reads a commit's parents before it lists the commit.
    const listed = walked.length > 0 ? walked : await listCommits(clone, "--no-walk", sha);
    if (listed.length === 0) unreadable.push(sha);
    for (const commit of listed) {
      commits.set(commit.sha, commit);
      for (const parent of commit.parents) wanted.add(parent);
    }
  }
  return { commits: [...commits.values()], unreadable };
}

const pathIn = (name: string | undefined) => (name === "/dev/null" ? undefined : name?.slice("a/".length));

/** What each of these commits changed, in their order. A file over a megabyte is listed with no lines. */
async function patchesOf(clone: Clone, shas: readonly string[]): Promise<FileDiff[][]> {
  const format = ["--format=%x00", "--patch", "--unified=0", "--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"];
  const log = await clone.git("-c", "core.bigFileThreshold=1m", "log", ...PLAIN, ...DIFFS, ...format, ...shas, "--");
  // No line of a diff starts with NUL, since each starts with a sign or a header word.
  return `\n${log}`
    .split("\n\0")
    .slice(1)
    .map((diff) =>
      parsePatch(diff).flatMap(({ oldFileName, newFileName, hunks }) => {
        const [oldPath, newPath] = [pathIn(oldFileName), pathIn(newFileName)];
        const path = newPath ?? oldPath;
        return path === undefined ? [] : [{ path, oldPath, newPath, rows: hunks.flatMap(({ lines }) => lines) }];
      }),
    );
}

/** The patches of each of these commits, by its SHA. One whose changes cannot be read is left out. */
export async function readPatches(clone: Clone, shas: readonly string[]): Promise<[string, FileDiff[]][]> {
  const read = await patchesOf(clone, shas).catch(() => undefined);
  if (read) return shas.map((sha, index) => [sha, read[index] ?? []]);
  if (shas.length <= 1) return [];
  // A partial clone would otherwise wait on a remote that is out of reach once more for each commit.
  const offline = clone.with({ GIT_NO_LAZY_FETCH: "1" });
  const half = Math.ceil(shas.length / 2);
  return [...(await readPatches(offline, shas.slice(0, half))), ...(await readPatches(offline, shas.slice(half)))];
}
