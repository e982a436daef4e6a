import { setTimeout } from "node:timers/promises";
import type { Logger } from "pino";
import type { Exported } from "../core/gate/packs/export.js";
import { SignIn } from "../operations/dashboard/sign-in.js";
import { examineAccounts } from "../operations/doctor/accounts.js";
import type { Diagnosis } from "../operations/doctor/diagnosis.js";
import { answerDoctor, examineServer } from "../operations/doctor/server.js";
import { Viewers } from "../operations/member/viewer.js";
import { operateRulesets, type RulesetLine, type RulesetRequest } from "../operations/operator/operator.js";
import { type ExportRequest, exportAccount } from "../operations/operator/pack-export.js";
import { type Recovery, type RecoveryRequest, recover } from "../operations/operator/recover.js";
import { type Verification, type VerifyRequest, verifyLedgers } from "../operations/operator/verify.js";
import { Accounts, presentRepositories } from "../platform/accounts.js";
import type { Credentials } from "../platform/credentials.js";
import { GitHubApp } from "../platform/github/app.js";
import { addressesOf } from "../platform/github/hosts.js";
import { jobFor } from "../platform/jobs.js";
import { Metrics } from "../platform/metrics.js";
import { type Runtime, scopeFor } from "../platform/scope.js";
import { readAccounts } from "../platform/store/accounts.js";
import { backUp } from "../platform/store/backup/backup.js";
import { restore } from "../platform/store/backup/restore.js";
import type { Contents } from "../platform/store/backup/tables.js";
import { bucketsIn } from "../platform/store/buckets.js";
import type { Clock } from "../platform/store/clock.js";
import { addToEveryCoverage } from "../platform/store/coverage.js";
import type { Database } from "../platform/store/database.js";
import { openQueue } from "../platform/store/queue.js";
import { loadClaim } from "../sources/claims/stored.js";
import { OverlapSearch } from "../sources/overlaps/search.js";
import { loadPull } from "../sources/stored.js";
import { compareAfterDowntime } from "../subjects/recovery/compare.js";
import { runJob } from "./jobs.js";
import { Intake, type Webhook, type WebhookResponse } from "./webhooks/intake.js";

// A query to a database that drops packets hangs, and a health check still needs an answer.
const PING_TIMEOUT_MS = 3000;

export interface RelicOptions {
  credentials: Credentials;
  /** The REST API's root. By default, github.com's. */
  apiUrl?: string | undefined;
  homeRepo?: string | undefined;
  database: Database;
  clock: Clock;
  log: Logger;
  /** False for a single operator command, which must run no jobs and fire no timers. */
  workers?: boolean;
}

export interface Relic {
  readonly runtime: Runtime;
  readonly viewers: Viewers;
  readonly signIn: SignIn;
  receive(webhook: Webhook): Promise<WebhookResponse>;
  /** Whether a delivery could be stored now. That does not depend on GitHub. */
  ready(): Promise<boolean>;
  /** Resolves when no job is running or due. */
  idle(): Promise<void>;
  protocolsInForce(account: string): Promise<string[]>;
  /** The login that holds an issue. */
  holderOf(account: string, repo: string, issue: number): Promise<string | undefined>;
  /** The numbers of the pull requests that one overlaps, as `relic overlaps` finds them. */
  overlapsOf(account: string, repository: string, number: number): Promise<number[]>;
  rulesets(request: RulesetRequest): Promise<RulesetLine[]>;
  doctor(): Promise<Diagnosis[]>;
  exportPack(request: ExportRequest): Promise<Exported>;
  metrics(): Promise<{ contentType: string; text: string }>;
  backUp(path: string): Promise<Contents>;
  restore(path: string): Promise<Contents>;
  recover(request: RecoveryRequest): Promise<Recovery[]>;
  verifyLedgers(request: VerifyRequest): Promise<Verification[]>;
  /** Unless `graceful`, running jobs' requests to GitHub fail at once. Resolves when no job runs. The database stays open. */
  stop(options: { graceful: boolean }): Promise<void>;
}

export async function startRelic(options: RelicOptions): Promise<Relic> {
  const { credentials, apiUrl, database, clock, log, homeRepo = ".github", workers = true } = options;
  const app = await GitHubApp.connect({
    credentials,
    apiUrl,
    buckets: bucketsIn(database),
    now: () => clock.now(),
    log,
  });
  const queue = await openQueue({ database, clock, log });
  const { webUrl } = addressesOf(apiUrl);
  const { publicUrl } = credentials;
  const runtime: Runtime = { publicUrl, database, queue, clock, log, app, accounts: new Accounts(), homeRepo, webUrl };
  const intake = new Intake(runtime);
  const metrics = new Metrics(runtime);
  const running = new Set<Promise<void>>();
  let stopAnswering: (() => void) | undefined;
  try {
    await compareAfterDowntime(runtime);
    if (workers) await queue.enqueue([jobFor({ kind: "round" })]);
    if (workers) stopAnswering = await answerDoctor(database);
  } catch (error) {
    // Its timers would keep the process alive.
    await queue.stop({ graceful: false });
    throw error;
  }
  if (workers) {
    queue.work((job, assertHeld) => {
      const run = metrics.measureJob(job, () => runJob(runtime, job, assertHeld));
      running.add(run);
      return run.finally(() => running.delete(run));
    });
  }

  async function accountNamed(login: string) {
    const found = (await readAccounts(database.prisma)).findLast(
      (each) => each.login.toLowerCase() === login.toLowerCase(),
    );
    return found && runtime.accounts.get(database, found.id);
  }
  return {
    runtime,
    viewers: new Viewers(runtime),
    signIn: new SignIn(runtime, credentials, apiUrl),
    async receive(webhook) {
      const receipt = await intake.receive(webhook);
      metrics.countDelivery(receipt.status);
      // Anyone can send the headers, so they are cut to the length of real ones.
      const fields = { delivery: webhook.id?.slice(0, 64), event: webhook.event?.slice(0, 64), status: receipt.status };
      log[receipt.status === 202 ? "debug" : "warn"](fields, receipt.message);
      return receipt;
    },
    ready: () => succeedsInTime(database.tryWriting()),
    idle: () => intake.cards.flush().then(() => queue.idle()),
    async protocolsInForce(login) {
      return (await accountNamed(login))?.rulebook.protocols.map(({ protocol }) => protocol.id).sort() ?? [];
    },
    async holderOf(login, repo, issue) {
      const account = await accountNamed(login);
      const repository = account && presentRepositories(account).find(({ name }) => name === repo);
      return repository && (await loadClaim(database.prisma, account.id, repository.id, issue))?.claim?.holder.login;
    },
    async overlapsOf(login, name, number) {
      const account = await accountNamed(login);
      const scope = account && (await scopeFor(runtime, account.id, "live"));
      const repository = scope && presentRepositories(scope.account).find((each) => each.name === name);
      const pull = scope && repository && (await loadPull(scope, repository, number));
      const found = pull ? await new OverlapSearch(scope, repository).of(pull) : undefined;
      return found?.overlaps.map((each) => each.number) ?? [];
    },
    rulesets: (request) => operateRulesets(runtime, request),
    doctor: async () => [await examineServer(database), ...(await examineAccounts(runtime))],
    exportPack: (request) => exportAccount(runtime, request),
    metrics: async () => metrics.scrape(await succeedsInTime(database.ping())),
    backUp: (path) => backUp(database, path, clock.now()),
    async restore(path) {
      const contents = await restore(database, path);
      await addToEveryCoverage(database.prisma, {
        kind: "restored",
        from: Date.parse(contents.madeAt),
        at: clock.now(),
      });
      await queue.enqueue([jobFor({ kind: "round" })]);
      return contents;
    },
    recover: (request) => recover(runtime, request),
    verifyLedgers: (request) => verifyLedgers(runtime, request),
    async stop({ graceful }) {
      stopAnswering?.();
      if (!graceful) app.disconnect();
      await queue.stop({ graceful });
      await Promise.allSettled(running);
      await intake.cards.flush();
      app.disconnect();
    },
  };
}

function succeedsInTime(probe: Promise<void>): Promise<boolean> {
  return Promise.race([probe.then(() => true), setTimeout(PING_TIMEOUT_MS, false, { ref: false })]).catch(() => false);
}
