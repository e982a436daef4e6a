import type { z } from "zod";
import type { Db } from "./database.js";
import { Prisma } from "./generated/client.js";

export interface AuditEntry {
  seq: number;
  at: number;
  kind: string;
  key: string;
  repositoryId: number;
  subject: string;
  /** These two are JSON. */
  actor: string;
  data: string;
}

/** Entries are ordered by their time, and then by `seq`. */
export type Position = Pick<AuditEntry, "at" | "seq">;

export interface EntryFilter {
  repositoryIds: readonly number[] | "all";
  /** `from` is included, and `until` is not. */
  from: number;
  until: number;
  /** The last `seq` to consider. */
  upTo: number;
}

const COLUMNS = Prisma.sql`seq, round(date_part('epoch', at) * 1000) AS at, kind, key, "repositoryId"::float8, subject, actor, data`;
const time = (ms: number) => Prisma.sql`${new Date(ms).toISOString()}::text::timestamptz`;

// `data` is canonical JSON, where a quote in someone's words is escaped. PostgreSQL's JSON types refuse some of it.
const has = (text: string) => Prisma.sql`strpos(data, ${text}) > 0`;

/** A bypass by a merge has a `merge` entry too, and a deployment that was held gets another entry if it goes on. */
const IS_CHANGE = Prisma.sql`(kind IN ('merge', 'push') OR kind = 'bypass' AND NOT ${has('"how":"merge"')}
  OR kind = 'deployment' AND NOT ${has('"decision":"held"')})`;

const SIGNS = ['"state":"missing"', '"state":"contrary"', '"state":"waived"', '"decision":"unjudged"'];
const MAY_BE_EXCEPTION = Prisma.sql`(kind IN ('bypass', 'push') OR ${Prisma.join(SIGNS.map(has), " OR ")})`;

/**
 * When the next so many entries from a time have ended. Undefined if there is none. With a plain `LIMIT`, and no
 * statistics on the table, PostgreSQL would sort all the later entries for each batch.
 */
export async function endOfBatch(db: Db, accountId: number, from: number, size: number): Promise<number | undefined> {
  const [row] = await db.$queryRaw<{ last: number | null }[]>`
    SELECT round(date_part('epoch', max(at)) * 1000) AS last FROM (
      SELECT at FROM "LedgerEntry" WHERE "accountId" = ${accountId}::bigint AND at >= ${time(from)}
      ORDER BY at LIMIT (SELECT ${size}::int)) batch`;
  return typeof row?.last === "number" ? row.last + 1 : undefined;
}

/** The entries that stand for a merge, a push or a deployment, oldest first. `exceptional` may leave some that are not. */
export function readChanges(
  db: Db,
  accountId: number,
  { repositoryIds, from, until, upTo }: EntryFilter,
  { after, exceptional }: { after: Position | undefined; exceptional: boolean },
): Promise<AuditEntry[]> {
  const conditions = [
    Prisma.sql`seq <= ${upTo}::int`,
    after !== undefined && Prisma.sql`(at, seq) > (${time(after.at)}, ${after.seq}::int)`,
    repositoryIds !== "all" && Prisma.sql`"repositoryId" = ANY(${repositoryIds}::bigint[])`,
    IS_CHANGE,
    exceptional && MAY_BE_EXCEPTION,
  ].filter((condition) => condition !== false);
  // `OFFSET 0` keeps the other conditions from drawing the planner to another index.
  return db.$queryRaw<AuditEntry[]>`
    SELECT ${COLUMNS} FROM (
      SELECT * FROM "LedgerEntry"
      WHERE "accountId" = ${accountId}::bigint AND at >= ${time(from)} AND at < ${time(until)} OFFSET 0) entry
    WHERE ${Prisma.join(conditions, " AND ")} ORDER BY entry.at, seq`;
}

/** Every entry of some rare kinds, oldest first. `about` is one pull request, under any name of its repository. */
export function readEntriesOfKinds(
  db: Db,
  accountId: number,
  kinds: readonly string[],
  about?: { repositoryId: number; number: number },
): Promise<AuditEntry[]> {
  const pull = about
    ? Prisma.sql`"repositoryId" = ${about.repositoryId}::bigint AND subject LIKE ${`%#${about.number}`}`
    : Prisma.sql`true`;
  return db.$queryRaw<AuditEntry[]>`
    SELECT ${COLUMNS} FROM "LedgerEntry" entry
    WHERE "accountId" = ${accountId}::bigint AND kind IN (${Prisma.join(kinds)}) AND ${pull} ORDER BY entry.at, seq`;
}

/** The deployments that may have had a protocol with `gated_history` waived, oldest first. */
export function readWaivedHistories(db: Db, accountId: number, upTo: number): Promise<AuditEntry[]> {
  return db.$queryRaw<AuditEntry[]>`
    SELECT ${COLUMNS} FROM "LedgerEntry" WHERE "accountId" = ${accountId}::bigint AND kind = 'deployment'
      AND seq <= ${upTo}::int AND ${has('"state":"waived"')} AND ${has('"kind":"gated_history"')} ORDER BY seq`;
}

/** When the ledger began, and when `relic recover` ran, with the last change that was recorded before each time. */
export async function readEntryTimes(db: Db, accountId: number) {
  const latest = async (where: Prisma.LedgerEntryWhereInput) =>
    (await db.ledgerEntry.findFirst({ where: { accountId, ...where }, orderBy: { seq: "desc" } }))?.at.getTime();
  const recoveries = [];
  for (const { seq, at } of await readEntriesOfKinds(db, accountId, ["recovery"]))
    recoveries.push({
      at,
      from: await latest({ seq: { lt: seq }, kind: { in: ["merge", "push", "bypass", "deployment"] } }),
    });
  return { firstEntryAt: await latest({ seq: 1 }), recoveries };
}

/** Undefined for a text that was altered past reading. The audit's opening says that the ledger is broken. */
export function parseStored<T>(schema: z.ZodType<T>, json: string): T | undefined {
  try {
    return schema.parse(JSON.parse(json));
  } catch {
    return undefined;
  }
}
