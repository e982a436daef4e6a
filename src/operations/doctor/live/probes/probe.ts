import type { GitHubApp } from "../../../../platform/github/app.js";
import { hasStatus } from "../../../../platform/github/errors.js";
import type { LocalGate } from "../local-gate.js";
import type { Scratch } from "../scratch.js";
import type { Target } from "../target.js";

/** What each probe of a run is given. */
export interface Trial extends Target {
  app: GitHubApp;
  scratch: Scratch;
  gate: LocalGate;
  /** How many of these deliveries the server's store has. Null if no server is running on it. */
  receivedByServer(guids: string[]): Promise<number | null>;
}

/** Its text goes in the report as it is, so it must hold nothing that GitHub gave but numbers. */
export interface Outcome {
  state: "ok" | "wrong" | "untested";
  says: string;
}

export const ok = (says = ""): Outcome => ({ state: "ok", says });
export const wrong = (says: string): Outcome => ({ state: "wrong", says });
export const untested = (says: string): Outcome => ({ state: "untested", says });

/** One thing that Relic assumes of GitHub. */
export interface Probe {
  id: string;
  /** The assumption, as a sentence. */
  claim: string;
  /** What Relic gets wrong if it is false. */
  risk: string;
  /** An earlier probe without whose pass this one would prove nothing. */
  after?: string;
  run(trial: Trial): Promise<Outcome>;
}

/** Makes a step that several probes share run once in a trial. If it fails, it fails for them all. */
export function perTrial<T>(step: (trial: Trial) => Promise<T>): typeof step {
  const results = new WeakMap<Trial, Promise<T>>();
  return (trial) => {
    const result = results.get(trial) ?? step(trial);
    results.set(trial, result);
    return result;
  };
}

/** GitHub refused a request that Relic relies on. That fails a probe, where any other error leaves it unfinished. */
export class Refused extends Error {}

/** For `catch`, around a request that Relic makes too. */
export function refusedIfInvalid(error: unknown): never {
  throw hasStatus(error, 403, 422) ? new Refused("GitHub refused it.", { cause: error }) : error;
}
