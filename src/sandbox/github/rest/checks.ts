import { z } from "zod";
import { Refusal } from "../api/values.js";
import { createRun, type RunFields, updateRun } from "../changes/runs.js";
import { userJson } from "../payloads/accounts.js";
import { runJson } from "../payloads/checks.js";
import { iso, nodeId, repoApi } from "../payloads/links.js";
import { JOB_STEP, workflowJson } from "../payloads/workflows.js";
import { NOT_ACCESSIBLE, requireAccess } from "../world/access.js";
import { commitAt } from "../world/commits.js";
import type { Repo, Run, Status } from "../world/model.js";
import { latestRuns, runIn, stateOf, suiteFor, suitesOf } from "../world/suites.js";
import { missing, type World } from "../world/world.js";
import type { Call, Routes } from "./call.js";

const MAX_OUTPUT = 65_535;

const time = z.iso.datetime({ offset: true }).transform((text) => Math.floor(Date.parse(text) / 1000) * 1000);

const annotation = z
  .object({
    path: z.string().min(1),
    start_line: z.int().min(1),
    end_line: z.int(),
    annotation_level: z.enum(["notice", "warning", "failure"]),
    message: z.string().min(1).max(MAX_OUTPUT),
    title: z.string().max(255).optional(),
  })
  .refine((each) => each.end_line >= each.start_line, "end_line must not be before start_line");

const update = z.object({
  name: z.string().min(1).optional(),
  details_url: z.url().optional(),
  external_id: z.string().optional(),
  status: z.enum(["queued", "in_progress", "completed"]).optional(),
  conclusion: z
    .enum(["success", "failure", "neutral", "skipped", "cancelled", "timed_out", "action_required"])
    .optional(),
  started_at: time.optional(),
  completed_at: time.optional(),
  output: z
    .object({
      title: z.string(),
      summary: z
        .string()
        .refine((text) => Buffer.byteLength(text) <= MAX_OUTPUT, `exceeds a maximum bytesize of ${MAX_OUTPUT}`),
      text: z.string().max(MAX_OUTPUT).optional(),
      annotations: z.array(annotation).max(50).optional(),
    })
    .optional(),
  actions: z
    .array(z.object({ label: z.string().max(20), description: z.string().max(40), identifier: z.string().max(20) }))
    .max(3)
    .optional(),
});

const creation = update.extend({ name: z.string().min(1), head_sha: z.string() });

const newStatus = z.object({
  state: z.enum(["error", "failure", "pending", "success"]),
  context: z.string().min(1).default("default"),
  description: z.string().max(140).nullish(),
  target_url: z.url().nullish(),
});

export const checkRoutes: Routes = {
  "POST /repos/{owner}/{repo}/check-runs": {
    creates: "check run",
    answer(call) {
      const { world } = call;
      const repo = writableRepo(call);
      const body = call.body(creation);
      const fields = { ...fieldsOf(body), name: body.name };
      const commit = commitAt(repo, body.head_sha);
      if (
        !world.faults.annotationsTakeAnyPath &&
        fields.annotations?.some(({ path }) => !world.store.entryAt(commit.tree, path))
      )
        throw new Refusal(422, "Validation Failed", [{ resource: "CheckRun", code: "invalid", field: "annotations" }]);
      const run = createRun(world, suiteFor(world, repo, commit, appOf(call)), fields);
      return { status: 201, body: runJson(world, run) };
    },
  },
  "GET /repos/{owner}/{repo}/check-runs/{check_run_id}": (call) => ({
    body: runJson(call.world, runIn(call.world, call.repo("checks"), Number(call.param("check_run_id")))),
  }),
  "PATCH /repos/{owner}/{repo}/check-runs/{check_run_id}"(call) {
    const { world } = call;
    const run = runIn(world, writableRepo(call), Number(call.param("check_run_id")));
    if (run.suite.app !== appOf(call)) throw new Refusal(403, NOT_ACCESSIBLE);
    const { status, conclusion, ...rest } = fieldsOf(call.body(update));
    updateRun(world, run, world.faults.updatesFinishRuns ? { status, conclusion, ...rest } : rest);
    return { body: runJson(world, run) };
  },
  "GET /repos/{owner}/{repo}/actions/runs/{run_id}/jobs"(call) {
    const repo = call.repo("actions");
    const suite = call.world.nodes.get(Number(call.param("run_id")));
    if (suite?.kind !== "CheckSuite" || suite.repo !== repo || !suite.workflow) return missing("workflow run");
    const all = suite.runs.filter(({ attempt }) => attempt !== undefined);
    const jobs = call.query("filter") === "all" ? all : all.filter(({ attempt }) => attempt === all.at(-1)?.attempt);
    return call.countedList("jobs", jobs, jobJson);
  },
  /** A repository's workflows all have its id. */
  "GET /repos/{owner}/{repo}/actions/workflows/{workflow_id}"(call) {
    const repo = call.repo("actions");
    const suite = [...repo.suites.values()].flat().findLast(({ workflow }) => workflow);
    if (!suite || call.param("workflow_id") !== String(repo.id)) missing("workflow");
    return { body: workflowJson(call.world, suite) };
  },
  "GET /repos/{owner}/{repo}/actions/jobs/{job_id}"(call) {
    const run = runIn(call.world, call.repo("actions"), Number(call.param("job_id")));
    return run.suite.workflow ? { body: jobJson(call.world, run) } : missing("job");
  },
  "POST /repos/{owner}/{repo}/actions/jobs/{job_id}/rerun"(call) {
    const { world } = call;
    const repo = call.repo("actions", "write");
    requireAccess(repo, world.account(call.by), "write");
    const { suite, name } = runIn(world, repo, Number(call.param("job_id")));
    if (!suite.workflow) missing("job");
    if (stateOf(suite).status !== "completed")
      throw new Refusal(403, "The workflow run containing this job is already running");
    createRun(world, suite, { name });
    return { status: 201, body: {} };
  },
  "GET /repos/{owner}/{repo}/commits/{ref}/check-runs"(call) {
    const repo = call.repo("checks");
    const [name, status, app] = [call.query("check_name"), call.query("status"), call.query("app_id")];
    const runs = suitesOf(repo, commitAt(repo, call.param("ref")).sha)
      .filter((suite) => !app || suite.app.id === Number(app))
      .flatMap((suite) => (call.query("filter") === "all" ? suite.runs : latestRuns(suite)))
      .filter((run) => (!name || run.name === name) && (!status || run.status === status))
      .sort((a, b) => b.id - a.id);
    return call.countedList("check_runs", runs, runJson);
  },
  "GET /repos/{owner}/{repo}/commits/{ref}/statuses"(call) {
    const { world } = call;
    const repo = call.repo("statuses");
    const { sha } = commitAt(repo, call.param("ref"));
    return call.list(repo.statuses.get(sha)?.toReversed() ?? [], (status) => statusJson(world, repo, sha, status));
  },
  "POST /repos/{owner}/{repo}/statuses/{sha}": {
    creates: "content",
    answer(call) {
      const repo = call.repo("statuses", "write");
      const { sha } = commitAt(repo, call.param("sha"));
      const { target_url: targetUrl, ...fields } = call.body(newStatus);
      const posted = call.actions.postStatus({ by: call.by, repo: repo.id, sha, targetUrl, ...fields });
      return { status: 201, body: statusJson(call.world, repo, sha, posted) };
    },
  },
};

function statusJson(world: World, repo: Repo, sha: string, status: Status) {
  return {
    ...{ id: status.id, node_id: nodeId(status), url: `${repoApi(world, repo)}/statuses/${sha}` },
    ...{ context: status.context, state: status.state, creator: userJson(world, status.creator) },
    ...{ avatar_url: null, description: status.description ?? null, target_url: status.targetUrl ?? null },
    ...{ created_at: iso(status.createdAt), updated_at: iso(status.createdAt) },
  };
}

const appOf = ({ world, by }: Call) => world.account(by).app ?? missing("app");

function writableRepo(call: Call): Repo {
  const repo = call.repo("checks", "write");
  if (call.caller.kind !== "installation") throw new Refusal(403, "You must authenticate via a GitHub App.");
  return repo;
}

function fieldsOf(body: z.infer<typeof update>): RunFields {
  if (!body.conclusion && (body.status === "completed" || body.completed_at)) {
    throw new Refusal(422, 'Invalid request.\n\n"conclusion" wasn\'t supplied.');
  }
  const fields: RunFields = {
    name: body.name,
    status: body.status,
    conclusion: body.conclusion,
    startedAt: body.started_at,
    completedAt: body.completed_at,
    externalId: body.external_id,
    detailsUrl: body.details_url,
    title: body.output?.title,
    summary: body.output?.summary,
    text: body.output?.text,
    annotations: body.output?.annotations,
  };
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
}

function jobJson(world: World, run: Run) {
  const { id, node_id, name, head_sha, html_url, url, status, conclusion, started_at, completed_at } = runJson(
    world,
    run,
  );
  const api = repoApi(world, run.repo);
  return {
    ...{ id, node_id, name, head_sha, html_url, status, started_at, completed_at },
    conclusion: conclusion === "stale" ? "cancelled" : conclusion,
    url: `${api}/actions/jobs/${id}`,
    check_run_url: url,
    run_id: run.suite.id,
    run_url: `${api}/actions/runs/${run.suite.id}`,
    run_attempt: run.attempt,
    created_at: iso(run.startedAt),
    workflow_name: run.suite.workflow?.path ?? null,
    head_branch: run.suite.push?.branch ?? null,
    steps: run.log === undefined ? [] : [{ number: 1, name: JOB_STEP, status, conclusion, started_at, completed_at }],
    ...{ labels: [], runner_id: null, runner_name: null, runner_group_id: null, runner_group_name: null },
  };
}
