import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { z } from "zod";
import { names } from "../../core/protocol/words.js";
import type { Runtime } from "../../platform/scope.js";
import { readAccounts } from "../../platform/store/accounts.js";
import { accessToAll, auditFile, scopeOf } from "../audit/audit.js";
import { auditRequestSchema } from "../audit/shapes.js";

export const storedAuditRequest = auditRequestSchema.extend({ account: z.string().optional(), path: z.string() });
export type StoredAuditRequest = z.infer<typeof storedAuditRequest>;

/** Writes the audit of an account in the store to a new file. The App need not be installed there any more. */
export async function writeAudit({ database, accounts, clock }: Runtime, request: StoredAuditRequest) {
  const all = await readAccounts(database.prisma);
  const wanted = request.account?.toLowerCase();
  const chosen = all.filter(({ login }) => wanted === undefined || login.toLowerCase() === wanted);
  const found = wanted === undefined && chosen.length > 1 ? undefined : chosen.at(-1);
  const account = found && (await accounts.get(database, found.id));
  if (!account) {
    const logins = names(all.map(({ login }) => login));
    throw new Error(
      all.length === 0 ? "The store has no account." : `The store has ${logins}. Name one with --account.`,
    );
  }
  const scope = scopeOf(accessToAll(account), request, clock.now());
  const { pieces, ledger } = await auditFile(database.prisma, scope, request.format, clock.now());
  await pipeline(pieces, createWriteStream(request.path, { flags: "wx", mode: 0o600 }));
  return { ok: ledger.ok };
}
