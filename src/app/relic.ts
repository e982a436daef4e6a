import type { Logger } from "pino";
import { type Credentials, GitHubApp } from "../github/app.js";
import { readAccounts } from "../store/accounts.js";
import { bucketsIn } from "../store/buckets.js";
import type { Clock } from "../store/clock.js";
import type { Database } from "../store/database.js";
import { openQueue } from "../store/queue.js";
import { Accounts } from "./accounts.js";
import { runJob } from "./dispatch.js";
import { Intake, type Receipt, type Webhook } from "./intake/intake.js";
import { operateRulesets, type RulesetLine, type RulesetRequest } from "./operator.js";
import type { Runtime } from "./scope.js";
import { jobFor } from "./subjects.js";

export { OperatorError } from "./operator.js";

export interface RelicOptions {
  credentials: Credentials;
  /** The REST API's root. By default, github.com's. */
  apiUrl?: string | undefined;
  homeRepo?: string | undefined;
  database: Database;
  clock: Clock;
  log: Logger;
  /** False starts it for one operator's command: it takes no job and no timer. */
  workers?: boolean;
}

export interface Relic {
  receive(webhook: Webhook): Promise<Receipt>;
  /** Whether a delivery could be stored now. GitHub's being away does not stop that. */
  ready(): Promise<boolean>;
  /** Resolves when no job is running or due. */
  idle(): Promise<void>;
  protocolsInForce(account: string): Promise<string[]>;
  rulesets(request: RulesetRequest): Promise<RulesetLine[]>;
  /** Leaves the database open. */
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
  const webUrl = new URL(apiUrl ?? "https://github.com").origin.replace("//api.", "//");
  const runtime: Runtime = { database, queue, clock, log, app, accounts: new Accounts(), homeRepo, webUrl };
  const intake = new Intake(runtime);
  if (workers) {
    await queue.enqueue([jobFor({ kind: "round" })]);
    queue.work((job) => runJob(runtime, job));
  }

  return {
    receive: (webhook) => intake.receive(webhook),
    ready: () =>
      database.ping().then(
        () => true,
        () => false,
      ),
    idle: () => queue.idle(),
    async protocolsInForce(login) {
      const found = (await readAccounts(database.prisma)).findLast(
        (each) => each.login.toLowerCase() === login.toLowerCase(),
      );
      const account = found && (await runtime.accounts.get(database.prisma, found.id));
      return account?.rulebook.protocols.map(({ protocol }) => protocol.id).sort() ?? [];
    },
    rulesets: (request) => operateRulesets(runtime, request),
    async stop({ graceful }) {
      if (!graceful) app.disconnect();
      await queue.stop({ graceful });
      app.disconnect();
    },
  };
}
