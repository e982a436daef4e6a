import type { Conclusion, JoblessEnding } from "../api/values.js";
import { runJson, suiteEventJson } from "../payloads/checks.js";
import type { Commit } from "../storage/objects.js";
import { emit } from "../webhooks/events.js";
import { covers, grants } from "./access.js";
import type { Activity, App, Repo, Run, Status, Suite } from "./model.js";
import { advanceQueues } from "./queue.js";
import { missing, type World } from "./world.js";

const MAX_RUNS_OF_A_NAME = 1000;
const WORST_FIRST: Conclusion[] = [
  "action_required",
  "cancelled",
  "timed_out",
  "failure",
  "stale",
  "success",
  "neutral",
  "skipped",
];

export const SATISFYING: readonly (Conclusion | null)[] = ["success", "neutral", "skipped"];

export type RunFields = Partial<Omit<Run, "kind" | "id" | "repo" | "suite">>;

export function suitesOf(repo: Repo, sha: string): Suite[] {
  return repo.suites.get(sha) ?? [];
}

/** Oldest first. */
export function runsOf(repo: Repo, sha: string): Run[] {
  return suitesOf(repo, sha)
    .flatMap((suite) => suite.runs)
    .sort((a, b) => a.id - b.id);
}

export function latestRuns(suite: Suite): Run[] {
  const newest = new Map(suite.runs.map((run) => [run.name, run]));
  const isTwin = ({ name, attempt }: Run) => attempt !== undefined && attempt === newest.get(name)?.attempt;
  return suite.runs.filter((run) => newest.get(run.name) === run || isTwin(run));
}

export function latestStatuses(repo: Repo, sha: string): Status[] {
  return [...new Map(repo.statuses.get(sha)?.map((status) => [status.context.toLowerCase(), status])).values()];
}

export function stateOf(suite: Suite): { status: Run["status"]; conclusion: Conclusion | JoblessEnding | null } {
  const runs = latestRuns(suite);
  if (suite.withoutJobs && runs.length === 0) return { status: "completed", conclusion: suite.withoutJobs };
  if (runs.every((run) => run.status === "queued")) return { status: "queued", conclusion: null };
  if (runs.some((run) => run.status !== "completed")) return { status: "in_progress", conclusion: null };
  const worst = WORST_FIRST.find((conclusion) => runs.some((run) => run.conclusion === conclusion));
  return { status: "completed", conclusion: worst ?? null };
}

export function suiteFor(world: World, repo: Repo, commit: Commit, app: App, workflow?: Suite["workflow"]): Suite {
  const known = suitesOf(repo, commit.sha).findLast(
    (suite) =>
      suite.app === app && suite.workflow?.path === workflow?.path && suite.workflow?.event === workflow?.event,
  );
  return known ?? newSuite(world, repo, commit, app, workflow);
}

export function newSuite(world: World, repo: Repo, commit: Commit, app: App, workflow?: Suite["workflow"]): Suite {
  const suite = world.register<Suite>({
    kind: "CheckSuite",
    id: world.nextId(),
    repo,
    commit,
    app,
    workflow,
    push: repo.activity.find((activity) => activity.after === commit.sha),
    runs: [],
    createdAt: world.now(),
    updatedAt: world.now(),
  });
  repo.suites.set(commit.sha, [...suitesOf(repo, commit.sha), suite]);
  return suite;
}

/** A push gives each app that can write checks an empty suite, which stays queued until it makes a run. */
export function requestSuite(world: World, repo: Repo, commit: Commit, push: Activity): void {
  const { installation } = repo.owner;
  if (!installation || !covers(installation, repo) || !grants(installation.permissions, "checks", "write")) return;
  if (suitesOf(repo, commit.sha).some((suite) => suite.app === world.app)) return;
  const suite = suiteFor(world, repo, commit, world.app);
  emit(world, "check_suite", repo, push.actor, () => ({
    action: "requested",
    check_suite: suiteEventJson(world, suite),
  }));
}

/** The attempt that a new job of this name belongs to. A name that is repeated starts the next one. */
function attemptOfJob({ workflow, runs }: Suite, name: string): number | undefined {
  if (!workflow) return undefined;
  const current = runs.findLast(({ attempt }) => attempt !== undefined)?.attempt ?? 1;
  return runs.some((run) => run.name === name && run.attempt === current) ? current + 1 : current;
}

export function createRun(world: World, suite: Suite, fields: RunFields & { name: string }): Run {
  const run = world.register<Run>({
    kind: "CheckRun",
    id: world.nextId(),
    repo: suite.repo,
    suite,
    status: "queued",
    attempt: attemptOfJob(suite, fields.name),
    conclusion: null,
    startedAt: world.now(),
    completedAt: null,
    externalId: "",
    detailsUrl: null,
    title: null,
    summary: null,
    text: null,
    ...fields,
  });
  const namesakes = suite.runs.filter(({ name }) => name === run.name);
  const dropped = namesakes.length >= MAX_RUNS_OF_A_NAME ? namesakes[0] : undefined;
  if (dropped) world.nodes.delete(dropped.id);
  suite.runs = [...suite.runs.filter((other) => other !== dropped), run];
  suite.updatedAt = world.now();
  if (run.conclusion) markCompleted(world, run);
  announceRun(world, run, "created");
  if (run.conclusion) announceCompletion(world, run);
  return run;
}

export function updateRun(world: World, run: Run, { status, conclusion, ...rest }: RunFields): void {
  Object.assign(run, rest);
  run.suite.updatedAt = world.now();
  // A completed run cannot reopen: the call succeeds and the old result stays.
  if (run.conclusion && (!conclusion || !world.faults.conclusionsCanChange)) return;
  if (!conclusion) {
    run.status = status ?? run.status;
    return;
  }
  run.conclusion = conclusion;
  run.completedAt = rest.completedAt ?? null;
  markCompleted(world, run);
  announceCompletion(world, run);
}

export function runIn(world: World, repo: Repo, id: number): Run {
  const run = world.nodes.get(id);
  return run?.kind === "CheckRun" && run.repo === repo ? run : missing(`check run ${id}`);
}

export function announceRun(world: World, run: Run, action: string, sender = run.suite.app.bot): void {
  emit(world, "check_run", run.repo, sender, () => ({ action, check_run: runJson(world, run) }));
}

function markCompleted(world: World, run: Run): void {
  run.status = "completed";
  run.completedAt ??= world.now();
}

function announceCompletion(world: World, run: Run): void {
  const { suite } = run;
  announceRun(world, run, "completed");
  advanceQueues(world, run.repo);
  if (stateOf(suite).status === "completed") announceSuiteCompletion(world, suite);
}

export function announceSuiteCompletion(world: World, suite: Suite): void {
  emit(world, "check_suite", suite.repo, suite.app.bot, () => ({
    action: "completed",
    check_suite: suiteEventJson(world, suite),
  }));
}
