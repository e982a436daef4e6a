import { pathsOf } from "../../core/gate/snapshot.js";
import { MAX_PATHS, type NewEpisode } from "../../core/learning/episode.js";
import { isFixTitle, QUICK_FIX_WINDOW_MS, rewrittenBy } from "../../core/learning/quick-fixes.js";
import { revertedBy } from "../../core/learning/reverts.js";
import { isUpdatePull } from "../../core/learning/updaters.js";
import type { Repo } from "../../platform/accounts.js";
import { listCommitFiles } from "../../platform/github/diffs.js";
import type { Scope } from "../../platform/scope.js";
import { addEpisodes } from "../../platform/store/episodes.js";
import { pullAsItStood } from "../pull-request/history.js";
import { changedLinesOf } from "./changed-lines.js";
import { type Merged, mergedBefore } from "./merged.js";
import { readLanded } from "./read-merge.js";

const MAX_REVERTED = 10;
const MAX_CANDIDATES = 10;

/** A change that may undo others: a merged pull request, or a commit that was pushed straight to the branch. */
interface FollowUp {
  number: number | undefined;
  commit: string;
  title: string;
  at: number;
  paths: string[];
  text: string;
}

const headline = (message: string) => message.split("\n", 1)[0] ?? "";

export async function revertsBy(scope: Scope, repository: Repo, followUp: FollowUp): Promise<NewEpisode[]> {
  const named = revertedBy(followUp.text, `${repository.owner}/${repository.name}`);
  const causes = new Map<string, { number: number | undefined; commit: string | undefined; title: string }>();
  for (const sha of named.commits.slice(0, MAX_REVERTED)) {
    const found = await readLanded(scope.github, repository, sha);
    const number = found?.pull?.number;
    // A pull request may undo one of its own commits before it merges.
    if (!found || (number !== undefined && number === followUp.number)) continue;
    const title = found.pull?.title ?? headline(found.message);
    causes.set(number ? `#${number}` : found.sha, { number, commit: found.sha, title });
  }
  for (const number of named.pulls.filter((each) => !causes.has(`#${each}`)).slice(0, MAX_REVERTED)) {
    const past = number === followUp.number ? null : await pullAsItStood(scope, repository, { number }, []);
    if (past?.mergedAt) causes.set(`#${number}`, { number, commit: past.snapshot.head, title: past.snapshot.title });
  }
  return [...causes].map(([key, { number, commit, title }]) => ({
    ...{ kind: "revert", key, at: followUp.at, facts: { title, sequel: followUp.title } },
    pulls: [number, followUp.number].filter((each) => each !== undefined),
    causes: number === undefined ? [] : [number],
    commits: [commit, followUp.commit].filter((each) => each !== undefined),
    paths: followUp.paths.slice(0, MAX_PATHS),
  }));
}

/** Records a revert that was pushed directly. One that came through a pull request is found by `analyzeMerge`. */
export async function analyzeRevert(scope: Scope, repository: Repo, sha: string): Promise<void> {
  const found = await readLanded(scope.github, repository, sha);
  if (!found || found.pull) return;
  const paths = pathsOf((await listCommitFiles(scope.github, repository, sha)).items);
  const { message: text, at } = found;
  const followUp = { number: undefined, commit: sha, title: headline(text), at, paths, text };
  const place = { accountId: scope.account.id, repositoryId: repository.id };
  await addEpisodes(scope.database, place, await revertsBy(scope, repository, followUp));
}

export async function findQuickFix(scope: Scope, repository: Repo, fix: Merged): Promise<NewEpisode[]> {
  const { number, title, files } = fix.snapshot;
  if (!isFixTitle(title) || isUpdatePull(fix.snapshot)) return [];
  const touched = new Set(pathsOf(files.items));
  const candidates = (await mergedBefore(scope, repository, fix, { from: fix.at - QUICK_FIX_WINDOW_MS, limit: 200 }))
    .filter(({ snapshot }) => !isUpdatePull(snapshot) && snapshot.files.items.some(({ path }) => touched.has(path)))
    .slice(0, MAX_CANDIDATES);
  if (candidates.length === 0) return [];
  const withPatches = [];
  for (const each of candidates)
    withPatches.push({ ...each, patches: await changedLinesOf(scope, repository, each.snapshot) });
  const found = rewrittenBy(
    { at: fix.at, patches: await changedLinesOf(scope, repository, fix.snapshot) },
    withPatches,
  );
  if (!found) return [];
  const { cause, paths, lines } = found;
  return [
    {
      ...{ kind: "quick_fix", key: `#${number}`, at: fix.at, paths },
      pulls: [cause.snapshot.number, number],
      causes: [cause.snapshot.number],
      commits: [cause.commit, fix.commit],
      facts: { title: cause.snapshot.title, sequel: title, lines },
    },
  ];
}
