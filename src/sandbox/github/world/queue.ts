import { z } from "zod";
import { type MergeMethod, Refusal } from "../api/values.js";
import { shortCommitJson } from "../payloads/commits.js";
import type { Commit } from "../storage/objects.js";
import { emit } from "../webhooks/events.js";
import { moveBranch, moveDown, removeBranch } from "./branches.js";
import { tipOf } from "./commits.js";
import { mergedCommit } from "./merges.js";
import type { Account, Pull, Repo } from "./model.js";
import { requiredStates, rulesetsOn } from "./rules.js";
import { announce, record } from "./threads.js";
import type { World } from "./world.js";

const MINUTE = 60_000;
const METHODS: Record<QueueRule["merge_method"], MergeMethod> = { MERGE: "merge", SQUASH: "squash", REBASE: "rebase" };

export const queueRule = z.object({
  check_response_timeout_minutes: z.int().min(1).max(360),
  grouping_strategy: z.enum(["ALLGREEN", "HEADGREEN"]),
  max_entries_to_build: z.int().min(0).max(100),
  max_entries_to_merge: z.int().min(0).max(100),
  merge_method: z.enum(["MERGE", "SQUASH", "REBASE"]),
  min_entries_to_merge: z.int().min(0).max(100),
  min_entries_to_merge_wait_minutes: z.int().min(0).max(360),
});
type QueueRule = z.infer<typeof queueRule>;

/** A pull request on top of the base and of every entry ahead of it. */
export interface Group {
  ref: string;
  parent: Commit;
  commit: Commit;
  at: number;
}

export interface QueueEntry {
  pull: Pull;
  head: Commit;
  branch: string;
  by: Account;
  at: number;
  group: Group | undefined;
}
export type BuiltEntry = QueueEntry & { group: Group };

export function queueRuleOn(world: World, repo: Repo, branch: string): QueueRule | undefined {
  const rules = rulesetsOn(world, repo, branch).flatMap((ruleset) => ruleset.rules);
  const rule = rules.find(({ type }) => type === "merge_queue");
  return rule && queueRule.parse(rule.parameters);
}

export const entriesOf = (repo: Repo, branch: string) => repo.queue.filter((entry) => entry.branch === branch);
export const entryOf = ({ repo, number }: Pull) => repo.queue.find(({ pull }) => pull.number === number);

const botOf = (world: World) => world.appNamed("github-merge-queue").bot;

function announceGroup(world: World, { pull, branch }: QueueEntry, group: Group, fields: object): void {
  emit(world, "merge_group", pull.repo, botOf(world), () => ({
    ...fields,
    merge_group: {
      head_sha: group.commit.sha,
      head_ref: `refs/heads/${group.ref}`,
      base_sha: group.parent.sha,
      base_ref: `refs/heads/${branch}`,
      head_commit: shortCommitJson(world, group.commit),
    },
  }));
}

function destroyGroup(world: World, entry: QueueEntry, reason: "merged" | "invalidated" | "dequeued"): void {
  const { group } = entry;
  if (!group) return;
  entry.group = undefined;
  announceGroup(world, entry, group, { action: "destroyed", reason });
  removeBranch(world, entry.pull.repo, group.ref, botOf(world));
}

/** Those above it in a stack leave with it. */
export function removeEntry(world: World, entry: QueueEntry, reason: string, by = botOf(world)): void {
  const { pull } = entry;
  const merged = reason === "MERGE";
  pull.repo.queue = pull.repo.queue.filter((other) => other !== entry);
  destroyGroup(world, entry, merged ? "merged" : "dequeued");
  record(world, pull, "RemovedFromMergeQueueEvent", by, { reason });
  announce(world, pull, by, "dequeued", { reason });
  const above = pull.stack?.pulls[pull.stack.pulls.indexOf(pull) + 1];
  const next = above && !merged && entryOf(above);
  if (next) removeEntry(world, next, reason, by);
}

function build(world: World, repo: Repo, branch: string, rule: QueueRule): BuiltEntry[] {
  let parent = tipOf(repo, branch);
  const built: BuiltEntry[] = [];
  for (const entry of entriesOf(repo, branch)) {
    if (entry.group?.parent !== parent) destroyGroup(world, entry, "invalidated");
    if (built.length >= rule.max_entries_to_build) continue;
    if (!entry.group) {
      const { pull, by } = entry;
      const ref = `gh-readonly-queue/${branch}/pr-${pull.number}-${parent.sha}`;
      try {
        const commit = mergedCommit(world, pull, by, METHODS[rule.merge_method], parent);
        entry.group = { ref, parent, commit, at: world.now() };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        removeEntry(world, entry, "MERGE_CONFLICT");
        return build(world, repo, branch, rule);
      }
      pull.groupCommit = entry.group.commit;
      moveBranch(world, { repo, branch: ref, to: entry.group.commit, by: botOf(world) });
      announceGroup(world, entry, entry.group, { action: "checks_requested" });
    }
    built.push(Object.assign(entry, { group: entry.group }));
    parent = entry.group.commit;
  }
  return built;
}

function outcomeOf(world: World, { pull, branch, group }: BuiltEntry, rule: QueueRule) {
  const states = requiredStates(world, pull.repo, branch, group.commit.sha);
  if (states.includes("failing")) return "CI_FAILURE";
  if (states.every((state) => state === "passing")) return "green";
  return world.now() - group.at >= rule.check_response_timeout_minutes * MINUTE ? "CI_TIMEOUT" : "pending";
}

/** One push takes the branch to the last group's commit, and each pull request's merge commit is its own group's. */
function land(world: World, batch: BuiltEntry[], { pull: last, branch, group }: BuiltEntry): void {
  const by = botOf(world);
  for (const { pull } of batch) if (pull.base !== branch) moveDown(world, pull, branch, by);
  moveBranch(world, { repo: last.repo, branch, to: group.commit, by, batch });
  for (const entry of batch) removeEntry(world, entry, "MERGE");
  for (const { pull } of batch) {
    const above = pull.stack?.pulls.find(({ state }) => state === "open");
    if (above && above.base !== branch) moveDown(world, above, branch, by);
  }
}

/** Whether it changed the queue in a way that calls for another step. */
function step(world: World, repo: Repo, branch: string): boolean {
  const rule = queueRuleOn(world, repo, branch);
  const lapsed = entriesOf(repo, branch).find(({ pull, head }) => !rule || pull.state !== "open" || pull.head !== head);
  if (lapsed) removeEntry(world, lapsed, !rule ? "QUEUE_CLEARED" : lapsed.pull.merge ? "ALREADY_MERGED" : "MANUAL");
  if (lapsed || !rule) return lapsed !== undefined;

  const built = build(world, repo, branch, rule).slice(0, rule.max_entries_to_merge);
  const outcomes = built.map((entry) => outcomeOf(world, entry, rule));
  const lenient = rule.grouping_strategy === "HEADGREEN";
  const size = lenient ? outcomes.lastIndexOf("green") + 1 : [...outcomes, ""].findIndex((each) => each !== "green");
  const [first, last] = [built[0], built[size - 1]];
  if (first && last) {
    const waited = world.now() - first.at >= rule.min_entries_to_merge_wait_minutes * MINUTE;
    if (size < rule.min_entries_to_merge && !waited) return false;
    land(world, built.slice(0, size), last);
    return true;
  }
  const [outcome] = outcomes;
  if (!first || !outcome || outcome === "pending" || (lenient && outcomes.includes("pending"))) return false;
  removeEntry(world, first, outcome);
  return true;
}

const advancing = new WeakSet<Repo>();

/** Builds, merges and ejects. The sandbox has no timers, so a wait that has run out is noticed at the next change. */
export function advanceQueues(world: World, repo: Repo): void {
  if (repo.queue.length === 0 || advancing.has(repo)) return;
  advancing.add(repo);
  try {
    for (const branch of new Set(repo.queue.map((entry) => entry.branch))) while (step(world, repo, branch));
  } finally {
    advancing.delete(repo);
  }
}
