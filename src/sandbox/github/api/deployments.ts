import type { RepoRef } from "./values.js";

export interface DeploymentView {
  sha: string;
  environment: string;
  state: "waiting" | "running" | "succeeded" | "failed" | "rejected" | "cancelled";
  /** What the App has said on it, oldest first. A status report is `pending`. */
  reviews: { state: "pending" | "approved" | "rejected"; comment: string }[];
  /** The workflow run's page. */
  url: string;
}

interface Deploying {
  repo: RepoRef;
  run: number;
}

export interface DeploymentActions {
  /** Creates the environment if need be. `gated` ticks or unticks the App as its protection rule. */
  setEnvironment(input: { by: string; repo: RepoRef; environment: string; gated?: boolean; reviewed?: boolean }): void;
  /**
   * Starts a workflow run on a branch or a SHA, and returns its id. Its `needs` jobs pass, and its `jobs` (by default,
   * `deploy`) ask for the environment, which is created if need be.
   */
  deploy(input: {
    by: string;
    repo: RepoRef;
    environment: string;
    ref?: string;
    needs?: string[];
    jobs?: string[];
  }): number;
  /** Runs a finished run's deploying jobs again. */
  redeploy(input: Deploying & { by: string }): void;
  /** Ends the jobs that are running or, with `cancelled`, those that wait too. */
  finishDeployment(input: Deploying & { conclusion: "success" | "failure" | "cancelled" }): void;
  /** An admin starts the waiting jobs, past every rule. */
  forceDeployment(input: Deploying & { by: string }): void;
  deployment(input: Deploying): DeploymentView;
  /** The environments that have the App as a protection rule. */
  gatedEnvironments(repo: RepoRef): string[];
}
