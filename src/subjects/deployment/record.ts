import { z } from "zod";
import { distinctActors } from "../../core/gate/snapshot.js";
import type { Repo } from "../../platform/accounts.js";
import { placeOf, type Scope } from "../../platform/scope.js";
import { type DeploymentRow, readDeployments, saveDeployment } from "../../platform/store/deployments.js";
import type { RequestedDeployment, WorkflowRun } from "./workflow-run.js";

/** A decision, with all that is to be written once GitHub has it. */
const answer = z.object({
  deployments: z.array(z.number()),
  decision: z.enum(["approved", "rejected"]),
  body: z.string(),
  /** The ledger's. An earlier release left it null where no protocol applied. */
  data: z.unknown(),
});
export type DeploymentAnswer = z.infer<typeof answer>;

const recordSchema = z.object({
  /** The environment as GitHub spells it, and the run's page. */
  name: z.string(),
  url: z.string(),
  starters: z.array(z.object({ id: z.number(), login: z.string() })),
  /** GitHub's ids of the deployments, of those that need no answer any more, and of their jobs' check runs. */
  deployments: z.array(z.number()),
  answered: z.array(z.number()).default([]),
  jobs: z.array(z.number()).default([]),
  issue: z.number().optional(),
  /** Whether that issue was locked when it was last read. */
  locked: z.boolean().optional(),
  /** The hash of the issue's body as Relic last wrote it. */
  digest: z.string().optional(),
  /** The progress of the status report that links to the issue. */
  report: z.enum(["sending", "sent"]).optional(),
  /** The protocols that hold it. */
  unmet: z.array(z.string()).default([]),
  /** Stored before it is sent, so that a crash cannot hide an approval. */
  sending: answer.optional(),
  /** The last answer that GitHub took. */
  sent: answer.pick({ decision: true, data: true }).optional(),
});

/** What Relic stores about the deployments of one attempt of a run to one environment. */
export type DeploymentRecord = Omit<DeploymentRow, "record"> & z.infer<typeof recordSchema>;

export const recordOf = ({ record, ...row }: DeploymentRow): DeploymentRecord => ({
  ...row,
  ...recordSchema.parse(JSON.parse(record)),
});

export function saveRecord(scope: Scope, repository: Repo, record: DeploymentRecord): Promise<void> {
  const { run, attempt, environment, sha, state, at, ...rest } = record;
  const row = { run, attempt, environment, sha, state, at, record: JSON.stringify(rest) };
  return saveDeployment(scope.database.prisma, placeOf(scope, repository.id), row);
}

export function jobsOf({ deployments }: DeploymentRecord, run: WorkflowRun | null) {
  return run?.jobs.filter(({ deployment }) => deployment && deployments.includes(deployment.id)) ?? [];
}

/** When all of its jobs had succeeded, if they have. */
export function succeededAt(record: DeploymentRecord, run: WorkflowRun | null): number | undefined {
  const jobs = jobsOf(record, run);
  const succeeded = jobs.length > 0 && jobs.every(({ conclusion }) => conclusion === "SUCCESS");
  return succeeded ? Math.max(...jobs.map(({ completedAt }) => completedAt ?? record.at)) : undefined;
}

export async function loadRecords({ database }: Scope, repository: Repo, run: number): Promise<DeploymentRecord[]> {
  return (await readDeployments(database.prisma, repository.id, { run })).map(recordOf);
}

/** The record of these deployments to one environment: `known` brought up to date, or a new one. */
export function recordFor(
  run: WorkflowRun,
  first: RequestedDeployment,
  all: readonly RequestedDeployment[],
  known: DeploymentRecord | undefined,
): DeploymentRecord {
  const { sha, at, environment: name } = first;
  const record: DeploymentRecord = known ?? {
    ...{ run: run.id, attempt: run.attempt, environment: name.toLowerCase(), sha, at, name, url: run.url },
    ...{ state: "waiting", starters: [], deployments: [], answered: [], jobs: [], unmet: [] },
  };
  record.starters = distinctActors([...record.starters, ...all.map(({ creator }) => creator), ...run.starters]);
  record.deployments = [...new Set([...record.deployments, ...all.map(({ id }) => id)])];
  record.jobs = jobsOf(record, run).map(({ id }) => id);
  return record;
}
