import { z } from "zod";
import { linesInPatch } from "../../core/gate/lines/changed.js";
import { type Listing, listing } from "../../core/gate/snapshot.js";
import { patchEditsSchema } from "../../core/overlaps/edits.js";
import { hashOf } from "../../core/protocol/hash.js";
import { ComparisonFailed, type GitHubError, hasStatus } from "./errors.js";
import { type Installation, type RepoRef, repoParams } from "./installation.js";
import type { Data } from "./request.js";

export const MAX_COMPARED_FILES = 300;
export const MAX_FILES = 3000;
const PULL_FILES = "GET /repos/{owner}/{repo}/pulls/{pull_number}/files";

export const diffEntrySchema = z.object({
  path: z.string(),
  previousPath: z.string().optional(),
  status: z.string(),
  blob: z.string().nullable(),
  /** A hash of the patch without its hunks' headers. Null where GitHub gives no patch. */
  patch: z.string().nullable(),
  /** A hash of the lines that git quotes from above each hunk. */
  headings: z.string(),
  /** The line of the old file at which each hunk starts, and how many lines it gains. */
  hunks: z.array(z.tuple([z.number(), z.number()])),
  /** Added plus deleted. An entry that an earlier release stored lacks it. */
  lines: z.number().optional(),
  /** Only in a pull request's diff at its head, and not in one that an earlier release stored. */
  edits: patchEditsSchema.optional(),
});
export type DiffEntry = z.infer<typeof diffEntrySchema>;

const HUNK = /(?<=^|\n)@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@([^\n]*)/g;

/** A patch that is not UTF-8 reaches Relic with its odd bytes replaced, so two that differ could look the same. */
function digestOf(patch: string | undefined): string | null {
  return patch && !/[\uFFFD\p{Cs}]/u.test(patch) ? hashOf(patch.replace(HUNK, "@@")) : null;
}

function hunksOf(patch = ""): Pick<DiffEntry, "headings" | "hunks"> {
  const headers = [...patch.matchAll(HUNK)];
  return {
    headings: hashOf(headers.map((header) => header[4])).slice(0, 16),
    hunks: headers.map(([, start, before = 1, after = 1]) => [Number(start), Number(after) - Number(before)]),
  };
}

type ListedFile = Data<typeof PULL_FILES>[number];

/** Entries are stored, and code must not be. So what GitHub gave is kept beside each, for as long as it is in memory. */
const listedAs = new WeakMap<DiffEntry, ListedFile>();

function entryOf(file: ListedFile): DiffEntry {
  const { filename: path, previous_filename: previousPath, status, sha, patch, changes: lines } = file;
  const entry = { path, previousPath, status, blob: sha ?? null, patch: digestOf(patch), ...hunksOf(patch), lines };
  listedAs.set(entry, file);
  return entry;
}

export const isFromStore = (entry: DiffEntry) => !listedAs.has(entry);

function linesSigned(patch: string, sign: string): number {
  let lines = 0;
  for (let at = patch.indexOf(`\n${sign}`); at !== -1; at = patch.indexOf(`\n${sign}`, at + 1)) lines += 1;
  return lines;
}

/** Undefined where GitHub gave no patch or only a part of one, and for an entry that came from the store. */
export function patchOf(entry: DiffEntry): string | undefined {
  const { patch, additions, deletions } = listedAs.get(entry) ?? {};
  return patch && linesSigned(patch, "+") === additions && linesSigned(patch, "-") === deletions ? patch : undefined;
}

export const comparisonSchema = z.object({
  mergeBase: z.string(),
  files: listing(diffEntrySchema),
  commits: listing(z.object({ sha: z.string(), parents: z.array(z.string()) })),
});
export type Comparison = z.infer<typeof comparisonSchema>;

/** What `head` has that `base` lacks. Given two SHAs, the answer can belong to no other commits. */
export async function compare(github: Installation, place: RepoRef, base: string, head: string): Promise<Comparison> {
  const route = "GET /repos/{owner}/{repo}/compare/{basehead}";
  const answer = await github.rest(route, { ...repoParams(place), basehead: `${base}...${head}` }).catch((error) => {
    throw hasStatus(error, 500) ? new ComparisonFailed(error.status, error.message) : error;
  });
  const files = (answer.files ?? []).map(entryOf);
  // `files` is optional, so an empty list is believed only of two equal trees. The last commit listed is the head.
  const tree = (answer.commits.at(-1) ?? answer.merge_base_commit).commit.tree.sha;
  const listed = files.length > 0 || tree === answer.merge_base_commit.commit.tree.sha;
  return {
    mergeBase: answer.merge_base_commit.sha,
    files: { items: files, complete: listed && files.length < MAX_COMPARED_FILES },
    commits: {
      items: answer.commits.map(({ sha, parents }) => ({ sha, parents: parents.map((parent) => parent.sha) })),
      complete: answer.commits.length >= answer.total_commits,
    },
  };
}

/** Whether GitHub declines to make a diff: it does not show a commit, or the diff would take too long. */
export function isDeclined(error: unknown): error is GitHubError {
  return hasStatus(error, 404, 422) || (hasStatus(error, 500) && /taking too long/i.test(error.message));
}

/** For whichever head the pull request has by now, so the caller must check that it has not moved. */
export async function listPullFiles(github: Installation, place: RepoRef, number: number): Promise<Listing<DiffEntry>> {
  const items = (await github.all(PULL_FILES, { ...repoParams(place), pull_number: number })).map(entryOf);
  return { items, complete: items.length < MAX_FILES };
}

export async function listCommitFiles(github: Installation, place: RepoRef, sha: string): Promise<Listing<DiffEntry>> {
  const items: DiffEntry[] = [];
  for await (const { page } of github.pages("GET /repos/{owner}/{repo}/commits/{ref}", {
    ...repoParams(place),
    ref: sha,
  }))
    items.push(...(page.files ?? []).map(entryOf));
  return { items, complete: items.length < MAX_FILES };
}

/** The added and removed lines of the first hundred of these files, which must not have come from the store. */
export function linesOf(files: readonly DiffEntry[]) {
  return files.slice(0, 100).map((file) => {
    const { path, previousPath } = file;
    const { added, removed } = linesInPatch(listedAs.get(file)?.patch ?? "");
    return { path, previousPath, added: added.map(({ text }) => text), removed: removed.map(({ text }) => text) };
  });
}

/** The same, for a pull request. */
export async function readPullLines(github: Installation, place: RepoRef, number: number) {
  const files = await github.rest(PULL_FILES, { ...repoParams(place), pull_number: number, per_page: 100 });
  return linesOf(files.map(entryOf));
}
