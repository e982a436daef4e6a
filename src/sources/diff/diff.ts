import { z } from "zod";
import { type Listing, listing, UNREAD } from "../../core/gate/snapshot.js";
import { editsInPatch } from "../../core/overlaps/edits.js";
import { hashOf } from "../../core/protocol/hash.js";
import type { Repo } from "../../platform/accounts.js";
import {
  type Comparison,
  compare,
  comparisonSchema,
  type DiffEntry,
  diffEntrySchema,
  isDeclined,
  listPullFiles,
  MAX_FILES,
  patchOf,
} from "../../platform/github/diffs.js";
import { ComparisonFailed, Lagging } from "../../platform/github/errors.js";
import type { Scope } from "../../platform/scope.js";
import { dialectOf } from "../../platform/syntax/languages.js";
import { cached } from "../cache.js";
import { aboutPull, defineFact } from "../facts.js";
import { locatePull, type PullRead } from "../pull/read.js";
import { noteFailedComparison } from "../read-failures.js";
import type { ReadContext } from "../source.js";

const diffSchema = z.object({
  mergeBase: z.string().nullable(),
  files: listing(diffEntrySchema),
  merges: z.array(z.object({ sha: z.string(), parents: z.array(z.string()) })),
  /** GitHub listed only some of its commits, so it may have more merges. */
  moreCommits: z.boolean().optional(),
});
export type Diff = z.infer<typeof diffSchema>;

/** A merge brought some of a pull request's commits into the base, and so moved its merge base. */
export const absorbedFact = defineFact("absorbed", z.string());
/** The base that a pull request had until a retarget. */
export const retargetFact = defineFact("retarget", z.object({ ref: z.string(), sha: z.string(), at: z.number() }));

/** Null where GitHub declines to make the diff. It does so for a moment after a push too, so this is never final. */
export async function orDeclined<T>(scope: Scope, request: Promise<T>): Promise<T | null> {
  try {
    return await request;
  } catch (error) {
    if (!(isDeclined(error) || (scope.inEmergency && error instanceof ComparisonFailed))) throw error;
    noteFailedComparison(scope, error.status);
    return null;
  }
}

/** Null where the two have nothing in common, one is gone, or the diff is too large for GitHub to make. */
export function tryCompare(scope: Scope, repository: Repo, base: string, head: string): Promise<Comparison | null> {
  return orDeclined(scope, compare(scope.github, repository, base, head));
}

export function compareOnce(scope: Scope, repository: Repo, base: string, head: string) {
  const fetch = () => tryCompare(scope, repository, base, head);
  return cached(scope, repository, `comparison:${base}...${head}`, comparisonSchema.nullable(), fetch);
}

/** The base's tip now or, for a merged pull request, just before the merge. */
export function baseTipOf(pull: PullRead): string {
  return pull.mergeCommit?.parents[0] ?? pull.baseTip ?? pull.baseRefOid;
}

/** The tip of the branch whose rules judge it. */
export const targetTipOf = (pull: PullRead) => (pull.mergeCommit ? undefined : pull.stackTip) ?? baseTipOf(pull);

export const isMerge = ({ parents }: { parents: string[] }) => parents.length > 1;

/** A file that became a link may be listed twice, as removed and as added. */
export const entryKey = ({ path, status }: DiffEntry) => `${status === "removed"}:${path}`;

const wasCompared = ({ mergeBase }: Diff) => mergeBase !== null;

function asDiff(compared: Comparison | null): Diff {
  if (!compared) return { mergeBase: null, files: UNREAD, merges: [] };
  const { mergeBase, files, commits } = compared;
  return { mergeBase, files, merges: commits.items.filter(isMerge), moreCommits: !commits.complete };
}

export const editsOfEntry = (entry: DiffEntry) =>
  editsInPatch(patchOf(entry), { status: entry.status, isSource: Boolean(dialectOf(entry.path)) });

/** The patches are not stored, so their ranges are taken while they are at hand. */
function withEdits(files: Listing<DiffEntry>): Listing<DiffEntry> {
  for (const entry of files.items) entry.edits = editsOfEntry(entry);
  return files;
}

/** A pull request's own diff as it was at an earlier commit. */
export function diffAt({ scope, repository, pull }: ReadContext, sha: string): Promise<Diff> {
  const key = `diff:${sha}:${hashOf(pull.baseRefName)}`;
  const fetch = async () => asDiff(await tryCompare(scope, repository, baseTipOf(pull), sha));
  return cached(scope, repository, key, diffSchema, fetch, wasCompared);
}

/** The files that GitHub lists for a pull request, for a comparison that failed or was cut short. */
export async function listFiles({ scope, repository, pull }: ReadContext): Promise<Listing<DiffEntry>> {
  const { number, headRefOid: head, baseRefName: base } = pull;
  const files = await orDeclined(scope, listPullFiles(scope.github, repository, number));
  if (!files) return UNREAD;
  const after = await locatePull(scope.github, repository, number);
  if (after?.headRefOid !== head || after.baseRefName !== base || after.updatedAt !== pull.updatedAt) {
    throw new Lagging("The pull request changed while its files were being listed.");
  }
  return files;
}

/**
 * A pull request's own diff. It is cached by head and commits, which determine the merge base, so a push to the base
 * costs no request. GitHub may still list commits that were merged into the base, so those merges are in the key too.
 */
export async function diffOf(read: ReadContext): Promise<Diff> {
  const { scope, repository, pull, facts } = read;
  const { number, headRefOid: head, baseRefName: base, changedFiles } = pull;
  const commits = pull.commits.items.map(({ sha }) => sha);
  const absorbed = absorbedFact.in(facts, aboutPull(number)).sort();
  const key = `${head}:${hashOf([base, commits, pull.commitCount, changedFiles, pull.additions, pull.deletions, ...absorbed])}`;
  const fetch = async () => {
    const fresh = asDiff(await tryCompare(scope, repository, baseTipOf(pull), head));
    return { ...fresh, files: withEdits(fresh.files) };
  };
  const diff = await cached(scope, repository, `compared:${key}`, diffSchema, fetch, wasCompared);
  // For a very large pull request, GraphQL gives 0 for `changedFiles` and no error (anthropics/claude-code-action#1587).
  // Its count of lines cannot be trusted then either, so a list that is not empty is never taken as complete.
  const isWhole = ({ length }: DiffEntry[]) => (changedFiles === 0 ? length === 0 : length >= changedFiles);
  if (diff.files.complete && isWhole(diff.files.items)) return diff;

  const list = async () => withEdits(await listFiles(read));
  const isFinal = ({ items }: Listing<DiffEntry>) => items.length >= Math.min(changedFiles || 1, MAX_FILES);
  const files = await cached(scope, repository, `listed:${key}`, listing(diffEntrySchema), list, isFinal);
  const items = [...new Map([...diff.files.items, ...files.items].map((file) => [entryKey(file), file])).values()];
  return { ...diff, files: { items, complete: files.complete && changedFiles > 0 && isWhole(items) } };
}
