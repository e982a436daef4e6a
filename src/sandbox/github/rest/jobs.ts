import { runJson } from "../payloads/checks.js";
import { iso, repoApi } from "../payloads/links.js";
import type { Run } from "../world/model.js";
import { missing, type World } from "../world/world.js";
import type { Route } from "./call.js";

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
    ...{ labels: [], runner_id: null, runner_name: null, runner_group_id: null, runner_group_name: null },
  };
}

export const jobRoutes: Route[] = [
  {
    method: "GET",
    path: "/repos/{owner}/{repo}/actions/runs/{run_id}/jobs",
    answer(call) {
      const repo = call.repo("actions");
      const suite = call.world.nodes.get(Number(call.param("run_id")));
      if (suite?.kind !== "CheckSuite" || suite.repo !== repo || !suite.workflow) return missing("workflow run");
      const all = suite.runs.filter(({ attempt }) => attempt !== undefined);
      const jobs = call.query("filter") === "all" ? all : all.filter(({ attempt }) => attempt === all.at(-1)?.attempt);
      const { items, headers } = call.page(jobs);
      return { body: { total_count: jobs.length, jobs: items.map((job) => jobJson(call.world, job)) }, headers };
    },
  },
];
