import { pino } from "pino";
import { series } from "../../../core/protocol/words.js";
import { Accounts } from "../../../platform/accounts.js";
import type { Credentials } from "../../../platform/credentials.js";
import { clientWith, GitHubApp } from "../../../platform/github/app.js";
import { UNMETERED } from "../../../platform/github/budget.js";
import type { Client } from "../../../platform/github/client.js";
import { addressesOf } from "../../../platform/github/hosts.js";
import type { Clock } from "../../../platform/store/clock.js";
import type { Database } from "../../../platform/store/database.js";
import { openQueue } from "../../../platform/store/queue.js";
import { inspect } from "./inspect.js";
import { removeLeftovers } from "./leftovers.js";
import { LocalGate } from "./local-gate.js";
import { Pace, type Timing } from "./pace.js";
import { PROBES } from "./probes/index.js";
import { type Outcome, type Probe, Refused, type Trial } from "./probes/probe.js";
import { redact } from "./redact.js";
import { Scratch } from "./scratch.js";
import { type Target, Unfit } from "./target.js";

export interface LiveOptions extends Pick<Trial, "receivedByServer">, Pick<Timing, "wait"> {
  repository: { owner: string; repo: string };
  credentials: Credentials;
  token: string;
  apiUrl: string;
  homeRepo: string;
  clock: Clock;
  /** An empty store for this run alone. The run closes it. */
  openStore(): Promise<Database>;
  /** Ends the run early. It still cleans up. */
  interrupt: AbortSignal;
  onProgress(step: string): void;
}

interface Finding {
  check: string;
  /** `unknown` was tried and did not finish. `untested` was not tried. */
  state: Outcome["state"] | "unknown";
  claim: string;
  says: string | null;
  /** Set where it is wrong: what Relic gets wrong as a result. */
  risk: string | null;
}

/** Nothing in it says whose App, token or repository it was. */
export interface LiveReport {
  /** 0 if all that was tried passed, 1 if something is wrong, and otherwise 2 if something did not finish. */
  exitCode: number;
  github: string;
  checks: Finding[];
  /** What should have been removed and was not. */
  left: string | null;
  requests: number;
  writes: number;
  seconds: number;
}

type Explain = (error: unknown) => string;

/** Tests Relic against GitHub in a scratch repository. Throws `Unfit` if it cannot start. */
export async function runLive(options: LiveOptions): Promise<LiveReport> {
  const { credentials, token, apiUrl, homeRepo, clock, wait, interrupt, onProgress } = options;
  const now = () => clock.now();
  const startedAt = now();
  const pace = new Pace({ now, wait }, interrupt);
  const { schedule } = pace;
  const log = pino({ level: "silent" });
  const app = await GitHubApp.connect({ credentials, apiUrl, buckets: UNMETERED, now, log, schedule });
  const person = clientWith(token, apiUrl, schedule);
  const names = [...Object.values(options.repository), new URL(apiUrl).hostname];
  const explain: Explain = (error) => `${redact((error instanceof Error && error.cause) || error, names)}.`;
  const undo: (() => unknown)[] = [() => app.disconnect()];
  try {
    onProgress("Looking at the repository");
    const target = await pace.retry(() => inspect({ app, person, pace, homeRepo }, options.repository));
    names.push(target.user.login, target.repository.owner, target.repository.name);
    const github = await pace.retry(() => describeGitHub(person, apiUrl));

    const database = await options.openStore();
    undo.push(() => database.close());
    const queue = await openQueue({ database, clock, log });
    undo.push(() => queue.stop({ graceful: false }));
    // With no home repository, no charter is read.
    const runtime = {
      database,
      queue,
      clock,
      log,
      app,
      accounts: new Accounts(),
      homeRepo: "",
      ...addressesOf(apiUrl),
    };
    const scratch = new Scratch(target);
    const gate = await LocalGate.open(runtime, target, scratch.base);
    const trial = { ...target, app, scratch, gate, receivedByServer: options.receivedByServer };

    let checks: Finding[];
    let left: string | null;
    try {
      checks = await runProbes(trial, options, explain);
    } finally {
      pace.ignoreInterrupt();
      onProgress("Cleaning up");
      left = await cleanUp(target, explain);
    }
    const has = (state: Finding["state"]) => checks.some((each) => each.state === state);
    const exitCode = has("wrong") ? 1 : has("unknown") || left ? 2 : 0;
    return { exitCode, github, checks, left, ...pace.sent, seconds: Math.round((now() - startedAt) / 1000) };
  } catch (error) {
    if (error instanceof Unfit) throw error;
    if (interrupt.aborted) throw new Unfit("Interrupted before anything was written.");
    throw new Unfit(`The test could not start: ${explain(error)} Run \`relic doctor\`, and then this again.`);
  } finally {
    for (const step of undo.reverse()) await step();
  }
}

async function describeGitHub(person: Client, apiUrl: string): Promise<string> {
  if (apiUrl === addressesOf().apiUrl) return "github.com";
  if (!apiUrl.endsWith("/api/v3")) return "GitHub Enterprise Cloud with data residency";
  const meta = await person.rest("GET /meta", {});
  const version = "installed_version" in meta && /^\d+\.\d+\.\d+/.exec(String(meta.installed_version))?.[0];
  return `GitHub Enterprise Server ${version || "of an unknown version"}`;
}

async function runProbes(trial: Trial, { interrupt, onProgress }: LiveOptions, explain: Explain): Promise<Finding[]> {
  const findings: Finding[] = [];
  const unfinished = (error: unknown) => ({
    state: "unknown" as const,
    says: interrupt.aborted ? "The run was interrupted." : error instanceof Unfit ? error.message : explain(error),
  });
  const attempt = async ({ after, run }: Probe): Promise<Outcome | ReturnType<typeof unfinished>> => {
    if (after && findings.find(({ check }) => check === after)?.state !== "ok")
      return { state: "untested", says: `It needs \`${after}\` to pass.` };
    return run(trial).catch((error) =>
      error instanceof Refused ? { state: "wrong", says: explain(error) } : unfinished(error),
    );
  };

  onProgress("Setting up");
  try {
    const { left } = await removeLeftovers(trial);
    if (left.length > 0) throw new Unfit("An earlier run left something that GitHub does not let this one remove.");
    await trial.scratch.setUp();
  } catch (error) {
    findings.push({
      check: "set-up",
      claim: "The run can make its branch and its label.",
      ...unfinished(error),
      risk: null,
    });
  }
  const isSetUp = findings.length === 0;
  for (const [index, probe] of PROBES.entries()) {
    const { id: check, claim, risk } = probe;
    const goesOn = isSetUp && !findings.some(({ state }) => state === "unknown" && interrupt.aborted);
    if (goesOn) onProgress(`Probe ${index + 1} of ${PROBES.length}: ${check}`);
    const { state, says } = goesOn
      ? await attempt(probe)
      : ({ state: "untested", says: "The run ended early." } as const);
    findings.push({ check, state, claim, says: says || null, risk: state === "wrong" ? risk : null });
  }
  return findings;
}

/** Null if nothing is left that could be removed. */
async function cleanUp(target: Target, explain: Explain): Promise<string | null> {
  const again = "Run this again, or delete the repository.";
  try {
    const { left, refusal } = await removeLeftovers(target);
    if (left.length === 0) return null;
    return `It could not remove ${series(left)}${refusal ? `: ${explain(refusal)}` : "."} ${again}`;
  } catch (error) {
    return `It could not clean up: ${explain(error)} ${again}`;
  }
}
