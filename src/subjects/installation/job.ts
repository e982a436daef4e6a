import { isDeepStrictEqual } from "node:util";
import { MINUTE } from "../../core/protocol/duration.js";
import type { Lane } from "../../platform/github/budget.js";
import { listRepositories, readInstallation } from "../../platform/github/installations.js";
import { jobFor } from "../../platform/jobs.js";
import type { Runtime, Scope } from "../../platform/scope.js";
import {
  lockAccount,
  markAccountChanged,
  type RepositoryRecord,
  readAccounts,
  readRepositories,
  saveInstallation,
  saveRepositories,
  updateRepository,
} from "../../platform/store/accounts.js";
import { bucketsIn } from "../../platform/store/buckets.js";
import type { Db } from "../../platform/store/database.js";
import { addFormerLogin } from "../../platform/store/former-logins.js";
import { readCursor } from "../../platform/store/inbox.js";
import { clearFingerprints } from "../../platform/store/pulls.js";
import { recordCoverage } from "./coverage.js";

/** Set by `relic rulesets remove` for a whole account, so that a repository added later gets none either. */
export const rulesetsRemovedKey = (accountId: number) => `rulesets-removed:${accountId}`;

type Listed = Awaited<ReturnType<typeof listRepositories>>[number];

const idsOf = (repositories: readonly { id: number }[]) => repositories.map(({ id }) => id);

function changedRepositories(known: readonly RepositoryRecord[], listed: readonly Listed[], now: number) {
  const byId = new Map(known.map((each) => [each.id, each]));
  const changed = listed.flatMap((found) => {
    const before = byId.get(found.id);
    byId.delete(found.id);
    if (before && isDeepStrictEqual({ ...before, ...found }, before)) return [];
    const renamed = before && before.name !== found.name ? [{ name: before.name, until: now }] : [];
    return [{ ...found, formerNames: [...(before?.formerNames ?? []), ...renamed] }];
  });
  return [
    ...changed,
    ...[...byId.values()].filter(({ present }) => present).map((each) => ({ ...each, present: false })),
  ];
}

async function syncRepositories(
  tx: Db,
  accountId: number,
  known: readonly RepositoryRecord[],
  listed: readonly Listed[],
  now: number,
): Promise<boolean> {
  const changed = changedRepositories(known, listed, now);
  if (changed.length === 0) return false;
  await saveRepositories(tx, accountId, changed);
  await clearFingerprints(tx, idsOf(changed));
  if ((await readCursor(tx, rulesetsRemovedKey(accountId))) === "true") {
    for (const { id } of changed.filter((each) => !known.some((old) => old.id === each.id)))
      await updateRepository(tx, id, { rulesetsRemoved: true });
  }
  await markAccountChanged(tx, accountId);
  return true;
}

/** Queues a read of the installation. It is rate-limited, because each starts a sweep that may be refused again. */
export async function rereadInstallation({ database, queue, clock, account }: Scope): Promise<void> {
  const { installationId: installation } = account;
  const rate = { intervalMs: 10 * MINUTE, burst: 2 };
  if ((await bucketsIn(database).take(`${installation}:refusals`, rate, 1, clock.now())) === null)
    await queue.enqueue([jobFor({ kind: "installation", installation }, "bulk")]);
}

/** Reads an installation and its repositories. Its webhooks can come in any order, so only GitHub's answer counts. */
export async function syncInstallation(runtime: Runtime, installationId: number, lane: Lane): Promise<void> {
  const { database, app, queue } = runtime;
  const installation = await readInstallation(app.client, installationId);
  if (!installation?.account) {
    for (const before of await readAccounts(database.prisma, { installationId })) {
      const { id, login, personal, status } = before;
      if (status === "uninstalled") continue;
      const after = { id, login, personal, installationId, status: "uninstalled" } as const;
      await database.transaction(async (tx) => {
        await saveInstallation(tx, after);
        await recordCoverage(tx, { before, after }, runtime.clock.now());
      });
    }
    return;
  }

  const github = app.installation(installationId, lane);
  const active = !installation.suspended;
  const permissionsChanged = active && !isDeepStrictEqual(await github.permissions(), installation.permissions);
  // A token keeps the permissions that it was issued with.
  if (permissionsChanged) await github.permissions({ afresh: true });
  const listed = active ? await listRepositories(github) : undefined;
  const found = { ...installation.account, installationId, status: active ? "active" : "suspended" } as const;

  await database.transaction(async (tx) => {
    await lockAccount(tx, found.id);
    const [before] = await readAccounts(tx, { id: found.id });
    const moved = !before || !isDeepStrictEqual({ ...before, ...found }, before);
    if (moved) await saveInstallation(tx, found);
    if (before && before.login !== found.login) await addFormerLogin(tx, found.id, before.login, runtime.clock.now());
    const known = await readRepositories(tx, found.id);
    await recordCoverage(tx, { before, after: found, known, listed }, runtime.clock.now());
    if (!listed) return;
    const changed = await syncRepositories(tx, found.id, known, listed, runtime.clock.now());
    // Jobs are dropped while an account is suspended or uninstalled, so everything is read again on its return.
    if (moved || permissionsChanged) {
      await clearFingerprints(tx, idsOf(listed));
      for (const { id, rulesets } of await readRepositories(tx, found.id)) {
        if (rulesets) await updateRepository(tx, id, { rulesets: { ...rulesets, digest: "" }, issuesSeen: null });
      }
    }
    const account = found.id;
    const priority = lane === "bulk" ? "bulk" : "live";
    const next =
      moved || changed ? jobFor({ kind: "rules", account }) : jobFor({ kind: "sweep", account, from: 0 }, "bulk");
    await queue.enqueue([jobFor({ kind: "charter", account }, priority), next], tx);
  });
}
