import { SECOND } from "../../core/protocol/duration.js";
import { activityPages } from "../../platform/github/activity.js";
import type { Scope } from "../../platform/scope.js";
import { pushFact } from "../../sources/commits/pushes.js";
import { aboutBranch, aboutCommit, storeFacts } from "../../sources/facts.js";
import type { Overview } from "./repository.js";

const MAX_PAGES = 25;
/** How far apart GitHub's two records of one merge may be. */
const SAME_TIME_MS = 10 * SECOND;

export type WasQueued = (mergeCommit: string, mergedAt: number) => boolean;

/**
 * Stores the repository's latest pushes as their webhooks would have. That saves each pull request a request for its
 * own branch's. What it read also tells which merges came from a queue.
 */
export async function storePushes(scope: Scope, { repository, pulls }: Overview): Promise<WasQueued> {
  const oldest = Math.min(...pulls.map(({ mergedAt = Number.POSITIVE_INFINITY }) => mergedAt));
  const updates = [];
  let untraced = pulls.filter(({ fork }) => !fork);
  let pages = 0;
  for await (const page of activityPages(scope.github, repository)) {
    updates.push(...page.updates);
    const before = untraced.length;
    const creations = page.updates.filter(({ push }) => push.before === null);
    untraced = untraced.filter(
      (pull) => !creations.some(({ branch, push }) => branch === pull.branch && push.at <= pull.createdAt),
    );
    const stillPays = before - untraced.length > 1 || page.updates.every(({ push }) => push.at >= oldest);
    if (++pages >= MAX_PAGES || untraced.length <= 1 || !stillPays) break;
  }
  // A part of a branch's history could pass for the whole, if the branch was deleted and restored.
  const partial = new Set(untraced.map(({ branch }) => branch));
  const facts = updates.flatMap(({ branch, push }) => [
    pushFact.about(aboutCommit(push.after), push),
    ...(partial.has(branch) ? [] : [pushFact.about(aboutBranch(branch), push)]),
  ]);
  await storeFacts(scope, repository, facts);
  const queued = updates.filter(({ type }) => type === "merge_queue_merge");
  const direct = new Set(updates.filter(({ type }) => type === "pr_merge").map(({ push }) => push.after));
  // A queue lands a batch in one push, which names only the last merge.
  return (commit, at) => !direct.has(commit) && queued.some(({ push }) => Math.abs(push.at - at) <= SAME_TIME_MS);
}
