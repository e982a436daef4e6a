import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import canonicalize from "canonicalize";
import { lockAccount } from "./accounts.js";
import type { Db } from "./database.js";
import type { LedgerEntry as Row } from "./generated/client.js";

export interface NewEntry {
  /** Names the event, so that a job that runs twice records it once. */
  key: string;
  kind: string;
  at: number;
  actor: { id: number; login: string } | null;
  subject: string;
  repositoryId?: number;
  data: unknown;
}

export interface LedgerHead {
  seq: number;
  hash: string;
}

export type LedgerEntry = NewEntry & LedgerHead & { previous: string };

export type LedgerCheck = { ok: true; entries: number; head: LedgerHead } | { ok: false; seq: number; problem: string };

/** The head of a ledger that has no entries. */
export const EMPTY_LEDGER: LedgerHead = { seq: 0, hash: "0".repeat(64) };
const PAGE = 500;

/** `tx` must be a transaction: the lock that orders an account's entries lasts until it ends. */
export async function appendToLedger(
  tx: Db,
  accountId: number,
  entry: NewEntry,
): Promise<LedgerHead & { appended: boolean }> {
  const key = storable(entry.key);
  await lockAccount(tx, accountId);
  const where = { accountId_key: { accountId, key } };
  const earlier = await tx.ledgerEntry.findUnique({ where, select: { seq: true, hash: true } });
  if (earlier) return { ...earlier, appended: false };

  const head = await ledgerHead(tx, accountId);
  const row = {
    accountId: BigInt(accountId),
    seq: head.seq + 1,
    at: new Date(entry.at),
    kind: entry.kind,
    key,
    repositoryId: entry.repositoryId === undefined ? null : BigInt(entry.repositoryId),
    actor: canonical(entry.actor && { id: entry.actor.id, login: entry.actor.login }),
    subject: storable(entry.subject),
    data: canonical(entry.data),
    previous: head.hash,
  };
  const hash = hashOfEntry(row);
  await tx.ledgerEntry.create({ data: { ...row, hash }, select: { seq: true } });
  return { seq: row.seq, hash, appended: true };
}

export async function ledgerHead(db: Db, accountId: number): Promise<LedgerHead> {
  const head = await db.ledgerEntry.findFirst({
    where: { accountId },
    orderBy: { seq: "desc" },
    select: { seq: true, hash: true },
  });
  return head ?? EMPTY_LEDGER;
}

export async function readEntry(db: Db, accountId: number, key: string): Promise<{ data: unknown } | undefined> {
  const row = await db.ledgerEntry.findUnique({ where: { accountId_key: { accountId, key } }, select: { data: true } });
  return row ? { data: JSON.parse(row.data) } : undefined;
}

export async function hasEntrySince(db: Db, accountId: number, kind: string, since: number): Promise<boolean> {
  const where = { accountId, kind, at: { gte: new Date(since) } };
  return (await db.ledgerEntry.findFirst({ where, select: { seq: true } })) !== null;
}

/** Oldest first. `after` is a `seq`. With no `limit`, all of them. */
export async function readLedger(
  db: Db,
  accountId: number,
  { kind, after = 0, limit }: { kind?: string; after?: number; limit?: number } = {},
): Promise<LedgerEntry[]> {
  const rows = await db.ledgerEntry.findMany({
    where: { accountId, kind, seq: { gt: after } },
    orderBy: { seq: "asc" },
    take: limit,
  });
  return rows.map(entryOf);
}

export async function readLedgerEntry(db: Db, accountId: number, key: string): Promise<LedgerEntry | undefined> {
  const row = await db.ledgerEntry.findUnique({ where: { accountId_key: { accountId, key: storable(key) } } });
  return row ? entryOf(row) : undefined;
}

function entryOf({ accountId: _, repositoryId, ...row }: Row): LedgerEntry {
  return {
    ...row,
    ...(repositoryId !== null && { repositoryId: Number(repositoryId) }),
    at: row.at.getTime(),
    actor: JSON.parse(row.actor),
    data: JSON.parse(row.data),
  };
}

/**
 * Finds the first entry that was altered, removed or moved. A chain cannot show that its end was cut off or rewritten
 * whole, so `anchors` are heads that were recorded elsewhere, such as on adopted proposals.
 */
export async function verifyLedger(db: Db, accountId: number, ...anchors: LedgerHead[]): Promise<LedgerCheck> {
  let head = EMPTY_LEDGER;
  const broken = (seq: number, what: string): LedgerCheck => ({ ok: false, seq, problem: `Entry ${seq} ${what}.` });
  const last = await ledgerHead(db, accountId);
  do {
    // A range, because with `take` and no statistics PostgreSQL would sort all the later entries for each page.
    const seq = { ...(head.seq > 0 && { gt: head.seq }), lte: head.seq + PAGE };
    const rows = await db.ledgerEntry.findMany({ where: { accountId, seq }, orderBy: { seq: "asc" } });
    if (rows.length === 0 && head.seq < last.seq) return broken(head.seq + 1, "is missing");
    for (const row of rows) {
      if (row.seq > head.seq + 1) return broken(head.seq + 1, "is missing");
      if (row.hash !== hashOfEntry(row)) return broken(row.seq, "does not match its hash: it was altered or moved");
      if (row.previous !== head.hash) return broken(row.seq, "does not follow from the entry before it");
      if (anchors.some(({ seq, hash }) => seq === row.seq && hash !== row.hash))
        return broken(row.seq, "is not the one recorded");
      head = { seq: row.seq, hash: row.hash };
    }
    // The embedded store answers without a turn of the event loop, so webhooks would wait for the whole ledger.
    await setImmediate();
  } while (head.seq < last.seq);
  if (anchors.some(({ seq }) => seq > head.seq)) return broken(head.seq + 1, "is missing");
  return { ok: true, entries: head.seq, head };
}

/** Covers the columns as they are stored, so that verifying never depends on how a later release reads them. */
export function hashOfEntry(row: Omit<Row, "hash">): string {
  const { seq, kind, key, actor, subject, data, previous } = row;
  const ids = { account: String(row.accountId), repository: row.repositoryId?.toString() ?? null };
  const fields = { ...ids, seq, at: row.at.getTime(), kind, key, actor, subject, data, previous };
  return createHash("sha256").update(canonical(fields)).digest("hex");
}

/** RFC 8785, which has no form for half of a surrogate pair. */
function canonical(value: unknown): string {
  const json = JSON.stringify(value ?? null).replace(/\\\\|\\ud[89a-f][0-9a-f]{2}/g, (found) =>
    found === "\\\\" ? found : "\ufffd",
  );
  return canonicalize(JSON.parse(json)) ?? "null";
}

/** A text column refuses NUL and would silently replace a broken surrogate pair, after it was hashed. */
function storable(text: string): string {
  return Buffer.from(text).toString().replaceAll("\0", "\ufffd");
}
