import type { DeploymentView } from "../api/deployments.js";
import { requestEventJson } from "../payloads/deployments.js";
import { emit } from "../webhooks/events.js";
import type { Account, Repo, Run, Suite } from "./model.js";
import { createRun, updateRun } from "./suites.js";
import { missing, type World } from "./world.js";

const TIMEOUT_MS = 30 * 86_400_000;

export interface Environment {
  id: number;
  name: string;
  /** The id of the App's protection rule. */
  rule: number | undefined;
  /** It also has a required reviewer, who never answers. */
  reviewed: boolean;
}

export interface Deployment {
  kind: "Deployment";
  id: number;
  environment: Environment;
  creator: Account;
  createdAt: number;
  /** The App has been asked, and has not decided. */
  asked: boolean;
  reports: number;
  rejected: boolean;
}

export interface WorkflowRun {
  id: number;
  suite: Suite;
  branch: string | null;
  actor: Account;
  triggeringActor: Account;
  attempt: number;
  environment: Environment;
  /** The deploying jobs of its last attempt. */
  jobs: Run[];
  reviews: DeploymentView["reviews"];
}

export function environmentNamed(world: World, repo: Repo, name: string): Environment {
  const environment = repo.environments.get(name.toLowerCase()) ?? {
    id: world.nextId(),
    name,
    rule: undefined,
    reviewed: false,
  };
  repo.environments.set(name.toLowerCase(), environment);
  return environment;
}

export const waitingJobs = ({ jobs }: WorkflowRun) => jobs.filter(({ status }) => status === "waiting");

/** Time passes unseen here, so what has waited too long fails when it is next looked at. */
export function workflowRunsOf(world: World, repo: Repo): WorkflowRun[] {
  const runs = [...repo.workflowRuns.values()];
  for (const job of runs.flatMap(waitingJobs))
    if (world.now() - job.startedAt >= TIMEOUT_MS) updateRun(world, job, { conclusion: "failure" });
  return runs;
}

export function workflowRunIn(world: World, repo: Repo, id: number): WorkflowRun {
  return workflowRunsOf(world, repo).find((run) => run.id === id) ?? missing(`workflow run ${id}`);
}

export function startJobs(world: World, run: WorkflowRun, names: readonly string[]): void {
  const { environment, suite, triggeringActor: creator } = run;
  const asked = environment.rule !== undefined;
  run.jobs = names.map((name) => {
    const deployment: Deployment = {
      kind: "Deployment",
      id: world.nextId(),
      environment,
      creator,
      createdAt: world.now(),
      asked,
      reports: 0,
      rejected: false,
    };
    const job = createRun(world, suite, { name, deployment });
    job.status = asked || environment.reviewed ? "waiting" : "in_progress";
    if (asked)
      emit(world, "deployment_protection_rule", suite.repo, creator, () => requestEventJson(world, run, deployment));
    return job;
  });
}
