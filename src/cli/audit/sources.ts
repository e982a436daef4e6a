import { randomUUID } from "node:crypto";
import { createReadStream } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { refusalIn, unreachable } from "../../operations/api/client.js";
import { API_ROOT } from "../../operations/api/operations.js";
import { AUDIT_PATH, type AuditRequest, LEDGER_HEADER } from "../../operations/audit/shapes.js";
import { SettingsError } from "../../platform/settings.js";
import { findRepository, findServer } from "../member/session.js";

export type Deliver = (pieces: AsyncIterable<Uint8Array>) => Promise<void>;

/** Resolves to whether the ledger is intact. */
type Source = (account: string | undefined, request: AuditRequest, deliver: Deliver) => Promise<{ ok: boolean }>;

async function* whole(body: AsyncIterable<Uint8Array>) {
  try {
    yield* body;
  } catch {
    throw new Error("The download broke off, so the audit is incomplete. Run this again.");
  }
}

export const fromServer: Source = async (named, request, deliver) => {
  const server = findServer();
  if ("missing" in server) throw new Error(server.missing.join("\n"));
  const account = named ?? (await findRepository())?.account;
  if (!account) throw new Error("No account: give --account LOGIN, or run this in a clone of one of its repositories.");
  const given = Object.entries(request).flatMap<[string, string]>(([key, value]) =>
    value === undefined ? [] : [[key, `${value}`]],
  );
  const path = AUDIT_PATH.replace("{account}", encodeURIComponent(account));
  const response = await fetch(`${server.url.replace(/\/+$/, "")}${API_ROOT}${path}?${new URLSearchParams(given)}`, {
    headers: { authorization: `Bearer ${server.token}` },
  }).catch(() => Promise.reject(unreachable(server.url)));
  const ledger = response.headers.get(LEDGER_HEADER);
  if (!response.ok || !response.body || !ledger)
    throw refusalIn(server.url, response, await response.json().catch(() => undefined));
  await deliver(whole(response.body));
  return { ok: ledger === "verified" };
};

export const fromStore: Source = async (account, request, deliver) => {
  const [{ loadSettings }, { operate }] = await Promise.all([
    import("../environment.js"),
    import("../operator/operate.js"),
  ]);
  const { databaseUrl, dataDir } = loadSettings();
  // A server that holds the embedded store writes the file, and the data directory is the one place that both can reach.
  const path = resolve(databaseUrl ? tmpdir() : dataDir, `audit-${randomUUID()}.part`);
  try {
    const result = await operate("audit", { ...request, account, path }).catch((error) => {
      if (!(error instanceof SettingsError)) throw error;
      throw new Error(`To ask a server, set RELIC_URL and GH_TOKEN. To read a store:\n${error.message}`);
    });
    await deliver(createReadStream(path));
    return result;
  } finally {
    await rm(path, { force: true });
  }
};
