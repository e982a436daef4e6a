import type { Logger } from "pino";
import type { ReadFailure } from "../core/gate/snapshot.js";
import type { Account, Accounts } from "./accounts.js";
import type { GitHubApp } from "./github/app.js";
import type { Lane } from "./github/budget.js";
import type { Installation } from "./github/installation.js";
import { markAccountChanged } from "./store/accounts.js";
import type { Clock } from "./store/clock.js";
import type { Database } from "./store/database.js";
import { appendToLedger, type NewEntry } from "./store/ledger.js";
import type { Queue } from "./store/queue.js";

/** The dependencies that all of a process's jobs share. */
export interface Runtime {
  database: Database;
  queue: Queue;
  clock: Clock;
  log: Logger;
  app: GitHubApp;
  accounts: Accounts;
  /** The name of the repository that holds each account's charter. */
  homeRepo: string;
  /** Where GitHub's pages are, such as `https://github.com`. */
  webUrl: string;
  /** Where people reach the dashboard, if that is known. */
  publicUrl?: string | undefined;
}

/** What a job about one account is given. `account` is as it stood when the job began. */
export interface Scope extends Runtime {
  account: Account;
  github: Installation;
  /** Collects the parts of a read that GitHub refused. See `collectingFailures`. */
  readFailures?: ReadFailure[];
  /** An emergency was called on what is being read, so a comparison that fails must not end the read. */
  inEmergency?: boolean;
}

/** Undefined for an account that Relic cannot act on: unknown, suspended or uninstalled. */
export async function scopeFor(runtime: Runtime, accountId: number, lane: Lane): Promise<Scope | undefined> {
  const { accounts, database } = runtime;
  let account = await accounts.get(database, accountId);
  if (account && accounts.rolledBack.has(accountId)) {
    await markAccountChanged(database.prisma, accountId, { compared: false });
    accounts.rolledBack.delete(accountId);
    account = await accounts.get(database, accountId);
  }
  return account?.status === "active"
    ? { ...runtime, account, github: runtime.app.installation(account.installationId, lane).onAccount(account.id) }
    : undefined;
}

/** The columns that tie a stored row to its repository. */
export const placeOf = ({ account }: Scope, repositoryId: number) => ({ accountId: account.id, repositoryId });

/** Adds an entry about a repository to the ledger, in a transaction of its own. */
export const addToLedger = ({ database, account }: Scope, repositoryId: number, entry: NewEntry) =>
  database.transaction((tx) => appendToLedger(tx, account.id, { ...entry, repositoryId }));
