import { associationOf } from "../payloads/accounts.js";
import { iso, nodeId } from "../payloads/links.js";
import { reviewJson } from "../payloads/pulls.js";
import { countLines, lineDiff, statusOf } from "../storage/diffs.js";
import { can, sees } from "../world/access.js";
import { changesOfPull, commitsOfPull } from "../world/commits.js";
import type { Pull, Review } from "../world/model.js";
import { issuesClosedBy } from "../world/threads.js";
import type { World } from "../world/world.js";
import { rollup } from "./checks.js";
import { connection, type Fields, type Paging } from "./fields.js";
import { NO_REACTIONS, threadFields } from "./issues.js";
import { mergingFields } from "./merging.js";
import { commitNode, refAt } from "./objects.js";

export function pullState(pull: Pull): string {
  return pull.merge ? "MERGED" : pull.state.toUpperCase();
}

/** Null for a diff that is too large for GitHub to compute (anthropics/claude-code-action#1587). */
function diffOf(world: World, pull: Pull) {
  const changes = changesOfPull(world, pull);
  return changes.length > world.faults.maxDiffFiles ? null : changes;
}

export const pullFields: Fields<Pull> = {
  ...threadFields,
  ...mergingFields,
  state: pullState,
  isDraft: (pull) => pull.draft,
  isCrossRepository: (pull) => pull.headRepo !== pull.repo,
  merged: (pull) => pull.merge !== undefined,
  mergedAt: (pull) => iso(pull.merge?.at),
  mergedBy: (pull) => pull.merge?.by ?? null,
  mergeCommit: ({ repo, merge }) => (merge ? commitNode(repo, merge.commit) : null),
  baseRefName: (pull) => pull.base,
  baseRefOid: (pull) => pull.baseCommit.sha,
  baseRef: (pull, _, scope) => refAt(scope, pull.repo, pull.base),
  headRepository: (pull) => pull.headRepo,
  headRepositoryOwner: (pull) => pull.headRepo.owner,
  maintainerCanModify: (pull) => pull.headRepo !== pull.repo,
  headRefName: (pull) => pull.branch,
  headRefOid: (pull) => pull.head.sha,
  additions: (pull, _, { world }) => countLines(world.store, diffOf(world, pull) ?? [], "additions"),
  deletions: (pull, _, { world }) => countLines(world.store, diffOf(world, pull) ?? [], "deletions"),
  changedFiles: (pull, _, { world }) => diffOf(world, pull)?.length ?? 0,
  statusCheckRollup(pull, _, scope) {
    scope.withChecks.add(pull);
    return rollup(scope, commitNode(pull.repo, pull.head));
  },

  stack: ({ stack }) => (stack ? { number: stack.number, baseRefName: stack.base, size: stack.pulls.length } : null),
  reviewThreads: (pull, paging: Paging) =>
    connection(
      pull.reviewThreads.map((thread) => ({
        id: nodeId(thread),
        path: thread.path,
        isResolved: thread.resolved,
        comments: (paging: Paging) =>
          connection([{ author: thread.review.author, createdAt: iso(thread.review.createdAt) }], paging),
      })),
      paging,
    ),
  reviewRequests: (pull, paging: Paging) =>
    connection(
      pull.requested.map((requestedReviewer) => ({ requestedReviewer })),
      paging,
    ),
  closingIssuesReferences: (pull, paging: Paging, { world, caller }) =>
    connection(
      issuesClosedBy(world, pull).filter(({ repo }) => sees(caller, repo)),
      paging,
    ),

  /** GitHub lists only the oldest commits of a long pull request, so the last entry may not be the head. */
  commits(pull, paging: Paging, { world }) {
    const commits = commitsOfPull(pull);
    const listed = commits
      .slice(0, world.faults.maxPullCommits)
      .map((commit) => ({ commit: commitNode(pull.repo, commit) }));
    return { ...connection(listed, paging), totalCount: commits.length };
  },

  files(pull, paging: Paging, { world }) {
    const changes = diffOf(world, pull);
    if (!changes) return null;
    const listed = changes.slice(0, world.faults.maxPullFiles).map((change) => ({
      path: change.path,
      changeType: statusOf(change).toUpperCase().replace("REMOVED", "DELETED"),
      additions: () => lineDiff(world.store, change).additions,
      deletions: () => lineDiff(world.store, change).deletions,
    }));
    return { ...connection(listed, paging), totalCount: changes.length };
  },

  /** Each reviewer's last review, unless they have been asked for another since. */
  latestReviews(pull, paging: Paging) {
    const latest = new Map(pull.reviews.map((review) => [review.author, review]));
    for (const account of [pull.author, ...pull.requested]) latest.delete(account);
    return connection([...latest.values()], paging);
  },

  reviews(pull, args: Paging & { states?: string[] | null }) {
    const { states } = args;
    const reviews = pull.reviews.filter(({ state }) => states?.includes(state) ?? true);
    return connection(reviews, args);
  },
};

export const reviewFields: Fields<Review> = {
  id: (review) => nodeId(review),
  fullDatabaseId: (review) => String(review.id),
  url: (review, _, { world }) => reviewJson(world, review).html_url,
  author: (review) => review.author,
  authorAssociation: ({ pull, author }) => associationOf(pull.repo, author),
  authorCanPushToRepository: ({ pull, author }) => author.kind === "User" && can(pull.repo, author, "write"),
  reactionGroups: () => NO_REACTIONS,
  state: (review) => review.state,
  body: (review) => review.body,
  createdAt: (review) => iso(review.createdAt),
  lastEditedAt: (review) => iso(review.editedAt),
  submittedAt: (review) => iso(review.createdAt),
  commit: ({ pull, commit }) => commitNode(pull.repo, commit),
};
