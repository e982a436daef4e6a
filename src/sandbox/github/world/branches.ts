import { Refusal } from "../api/values.js";
import { pushJson } from "../payloads/commits.js";
import { contains } from "../storage/history.js";
import { type Commit, NO_COMMIT } from "../storage/objects.js";
import { emit } from "../webhooks/events.js";
import { tipOf } from "./commits.js";
import type { Account, Activity, Pull, Repo } from "./model.js";
import { advanceQueues, type BuiltEntry } from "./queue.js";
import { requestSuite } from "./suites.js";
import { announce, close, issuesClosedBy, openPullsOf, pullsOf, record, touch } from "./threads.js";
import type { World } from "./world.js";

const BAD_BRANCH = /^$|[\s~^:?*[\\]|\.\.|@\{|\/\/|^[-/.]|\/\.|[/.]$|\.lock$/;

interface Move {
  repo: Repo;
  branch: string;
  to: Commit;
  by: Account;
  /** The pull request whose merge this is. */
  merging?: Pull;
  /** The entries that a merge queue lands with this push. */
  batch?: BuiltEntry[];
  movesReviews?: boolean | undefined;
}

/** Every change to a branch goes through here, with all that GitHub does in its wake. */
export function moveBranch(world: World, { repo, branch, to, by, merging, batch, movesReviews }: Move): void {
  if (BAD_BRANCH.test(branch)) throw new Refusal(422, `"${branch}" is not a valid branch name.`);
  const from = repo.branches.get(branch);
  if (from === to) return;
  const forced = from !== undefined && !contains(to, from);
  const plain = !from ? "branch_creation" : forced ? "force_push" : "push";
  const type = batch ? "merge_queue_merge" : merging ? "pr_merge" : plain;
  repo.branches.set(branch, to);
  requestSuite(world, repo, to, recordActivity(world, repo, { type, branch, actor: by }, from, to));

  for (const pull of openPullsFrom(repo, branch)) {
    touch(world, pull);
    const before = pull.head;
    pull.head = to;
    pull.heads = [...pull.heads, to.sha];
    pull.baseCommit = tipOf(pull.repo, pull.base);
    if (movesReviews) for (const review of pull.reviews) if (review.state === "APPROVED") review.commit = to;
    if (forced) record(world, pull, "HeadRefForcePushedEvent", by, {}, { beforeCommit: before, afterCommit: to });
    announce(world, pull, by, "synchronize", { before: before.sha, after: to.sha });
  }

  // GitHub also counts a pull request as merged when its head reaches the base by another road.
  for (const pull of openPullsOf(repo)) {
    const entry = batch?.find((each) => each.pull === pull);
    if (!entry && pull !== merging && (pull.base !== branch || !contains(to, pull.head))) continue;
    touch(world, pull);
    if (pull === merging && from) pull.baseCommit = from;
    if (entry) pull.baseCommit = entry.group.parent;
    pull.merge = { by: entry?.by ?? by, at: world.now(), commit: entry?.group.commit ?? to };
    record(world, pull, "MergedEvent", by, { mergeRefName: branch }, { commit: pull.merge.commit });
    close(world, pull, by);
    for (const issue of issuesClosedBy(world, pull)) if (issue.state === "open") close(world, issue, by);
  }
  advanceQueues(world, repo.parent ?? repo);
}

export function removeBranch(world: World, repo: Repo, branch: string, by: Account): void {
  const from = tipOf(repo, branch);
  if (branch === repo.defaultBranch) throw new Refusal(422, "Cannot delete the default branch");
  repo.branches.delete(branch);
  recordActivity(world, repo, { type: "branch_deletion", branch, actor: by }, from, undefined);

  // A pull request stacked on one that has merged moves down to that one's base.
  const below = pullsOf(repo).findLast((pull) => pull.merge && pull.headRepo === repo && pull.branch === branch);
  const stacked = openPullsOf(repo).filter((pull) => pull.base === branch);
  for (const pull of [...stacked, ...openPullsFrom(repo, branch)]) {
    if (below && pull.base === branch && repo.branches.has(below.base)) moveDown(world, pull, below.base, by);
    else {
      touch(world, pull);
      close(world, pull, by);
    }
  }
}

export function moveDown(world: World, pull: Pull, newBase: string, by: Account): void {
  touch(world, pull);
  record(world, pull, "AutomaticBaseChangeSucceededEvent", by, { oldBase: pull.base, newBase });
  announce(world, pull, by, "edited", { changes: { base: retarget(pull, newBase) } });
}

/** Returns the change as the `edited` webhook gives it. */
export function retarget(pull: Pull, base: string) {
  const change = { ref: { from: pull.base }, sha: { from: pull.baseCommit.sha } };
  pull.baseCommit = tipOf(pull.repo, base);
  pull.base = base;
  return change;
}

function openPullsFrom(repo: Repo, branch: string): Pull[] {
  return openPullsOf(repo.parent ?? repo).filter((pull) => pull.headRepo === repo && pull.branch === branch);
}

function recordActivity(
  world: World,
  repo: Repo,
  fields: Pick<Activity, "type" | "branch" | "actor">,
  from: Commit | undefined,
  to: Commit | undefined,
): Activity {
  const at = world.now();
  const activity = { ...fields, id: world.nextId(), before: from?.sha ?? NO_COMMIT, after: to?.sha ?? NO_COMMIT, at };
  repo.activity.push(activity);
  repo.pushedAt = at;
  emit(world, "push", repo, activity.actor, () => pushJson(world, repo, activity, from, to));
  return activity;
}
