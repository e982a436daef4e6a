import { z } from "zod";
import { Refusal } from "../api/values.js";
import { userJson } from "../payloads/accounts.js";
import { environmentJson, ruleJson, statusOf, workflowRunJson } from "../payloads/deployments.js";
import type { Level } from "../world/access.js";
import { waitingJobs, workflowRunIn, workflowRunsOf } from "../world/deployments.js";
import { updateRun } from "../world/suites.js";
import { missing } from "../world/world.js";
import type { Call, Route } from "./call.js";

const RUNS = "/repos/{owner}/{repo}/actions/runs";
const RULES = "/repos/{owner}/{repo}/environments/{environment_name}/deployment_protection_rules";
const MOST_REPORTS = 10;

const review = z
  .object({
    environment_name: z.string(),
    state: z.enum(["approved", "rejected"]).optional(),
    comment: z.string().max(1024).default(""),
  })
  .refine(({ state, comment }) => state !== undefined || comment !== "", "A comment is required without a state.");

const runIn = (call: Call, permission = "actions", level: Level = "read") =>
  workflowRunIn(call.world, call.repo(permission, level), Number(call.param("run_id")));

const environmentIn = (call: Call, permission: string, level: Level) =>
  call.repo(permission, level).environments.get(call.param("environment_name").toLowerCase()) ?? missing("environment");

export const deploymentRoutes: Route[] = [
  {
    method: "GET",
    path: RUNS,
    answer(call) {
      const status = call.query("status");
      const runs = workflowRunsOf(call.world, call.repo("actions")).filter(
        (run) => !status || statusOf(run) === status,
      );
      const { items, headers } = call.page(runs.reverse());
      return {
        body: { total_count: runs.length, workflow_runs: items.map((run) => workflowRunJson(call.world, run)) },
        headers,
      };
    },
  },
  { method: "GET", path: `${RUNS}/{run_id}`, answer: (call) => ({ body: workflowRunJson(call.world, runIn(call)) }) },
  {
    method: "GET",
    path: `${RUNS}/{run_id}/approvals`,
    answer(call) {
      const { world } = call;
      const { suite, environment, reviews } = runIn(call);
      const about = {
        environments: [environmentJson(world, suite.repo, environment)],
        user: userJson(world, world.app.bot),
      };
      return { body: reviews.map((each) => ({ ...each, ...about })) };
    },
  },
  {
    method: "POST",
    path: `${RUNS}/{run_id}/deployment_protection_rule`,
    answer(call) {
      const run = runIn(call, "deployments", "write");
      const { environment_name: name, state, comment } = call.body(review);
      const isNamed = name.toLowerCase() === run.environment.name.toLowerCase() && call.caller.kind === "installation";
      const pending = waitingJobs(run).flatMap((job) =>
        isNamed && job.deployment?.asked ? [{ job, deployment: job.deployment }] : [],
      );
      if (pending.length === 0)
        throw new Refusal(
          422,
          `No pending custom deployment requests in workflow run \`${run.id}\` to approve or reject`,
        );
      if (!state && pending.some(({ deployment }) => deployment.reports >= MOST_REPORTS))
        throw new Refusal(422, "This deployment takes no more status reports.");
      run.reviews.push({ state: state ?? "pending", comment });
      for (const { job, deployment } of pending) {
        Object.assign(
          deployment,
          state ? { asked: false, rejected: state === "rejected" } : { reports: deployment.reports + 1 },
        );
        if (state === "rejected") updateRun(call.world, job, { conclusion: "failure" });
        if (state === "approved" && !run.environment.reviewed) job.status = "in_progress";
      }
      return { status: 204 };
    },
  },
  {
    method: "GET",
    path: RULES,
    answer(call) {
      const { rule } = environmentIn(call, "actions", "read");
      const rules = rule === undefined ? [] : [ruleJson(call.world, rule)];
      return { body: { total_count: rules.length, custom_deployment_protection_rules: rules } };
    },
  },
  {
    method: "POST",
    path: RULES,
    answer(call) {
      const { world } = call;
      const environment = environmentIn(call, "administration", "write");
      call.body(z.object({ integration_id: z.literal(world.app.id) }));
      if (environment.rule !== undefined) throw new Refusal(422, "The protection rule is already enabled.");
      environment.rule = world.nextId();
      return { status: 201, body: ruleJson(world, environment.rule) };
    },
  },
  {
    method: "DELETE",
    path: `${RULES}/{protection_rule_id}`,
    answer(call) {
      const environment = environmentIn(call, "administration", "write");
      if (environment.rule !== Number(call.param("protection_rule_id"))) missing("protection rule");
      environment.rule = undefined;
      return { status: 204 };
    },
  },
];
