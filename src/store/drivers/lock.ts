import { createHash } from "node:crypto";
import { readdirSync, readlinkSync, rmSync, statSync, unlinkSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import lockfile from "proper-lockfile";

// PGlite blocks the event loop for seconds as it starts, and its holder cannot refresh the lock meanwhile.
const STALE_MS = 15_000;
const REFRESH_MS = 1000;

export class DataDirLockedError extends Error {
  override readonly name = "DataDirLockedError";

  constructor(readonly dataDir: string) {
    super(`Another Relic process is using ${dataDir}. Stop it, or set DATABASE_URL to run several on PostgreSQL.`);
  }
}

/** PGlite takes no lock of its own, and two processes on one directory lose data without a word. */
export async function lockDataDir(dataDir: string): Promise<() => Promise<void>> {
  const lock = join(dataDir, "store.lock");
  const prefix = `store.owner.${processSpace()}.`;
  const owners = () => readdirSync(dataDir).filter((name) => name.startsWith("store.owner."));

  for (const owner of owners()) {
    const isDead = owner.startsWith(prefix) && !isRunning(Number(owner.slice(prefix.length)));
    // Of two processes that restart together, only the one that removes the owner's file breaks the lock.
    if (isDead && tryUnlink(join(dataDir, owner))) rmSync(lock, { recursive: true, force: true });
  }

  const release = await acquire(dataDir, lock);
  const ownFile = join(dataDir, `${prefix}${process.pid}`);
  for (const owner of owners()) tryUnlink(join(dataDir, owner));
  writeFileSync(ownFile, "");
  return async () => {
    tryUnlink(ownFile);
    await release();
  };
}

/** Watches a held lock until it is refreshed, which shows a live holder, or goes stale. */
async function acquire(dataDir: string, lock: string): Promise<() => Promise<void>> {
  let firstSeen: number | undefined;
  const deadline = Date.now() + 2 * STALE_MS;
  for (;;) {
    try {
      return await lockfile.lock(dataDir, { lockfilePath: lock, stale: STALE_MS, update: REFRESH_MS });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ELOCKED") throw error;
    }
    const refreshedAt = statSync(lock, { throwIfNoEntry: false })?.mtimeMs;
    firstSeen ??= refreshedAt;
    const isRefreshed = refreshedAt !== undefined && refreshedAt !== firstSeen;
    if (isRefreshed || Date.now() > deadline) throw new DataDirLockedError(dataDir);
    await setTimeout(100);
  }
}

/** Names where a process id has meaning: containers that share a volume may share a host name too. */
function processSpace(): string {
  let namespace = "";
  try {
    namespace = readlinkSync("/proc/self/ns/pid");
  } catch {
    // Only Linux has them.
  }
  return createHash("sha256").update(`${hostname()} ${namespace}`).digest("hex").slice(0, 12);
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

function tryUnlink(path: string): boolean {
  try {
    unlinkSync(path);
    return true;
  } catch {
    return false;
  }
}
