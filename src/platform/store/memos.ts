import type { z } from "zod";
import type { Db } from "./database.js";

/** The memos whose keys start with `prefix`, by the rest of the key. */
export async function readMemos<T>(
  db: Db,
  accountId: number,
  prefix: string,
  schema: z.ZodType<T>,
): Promise<Map<string, T>> {
  const rows = await db.memo.findMany({ where: { accountId, key: { startsWith: prefix } } });
  return new Map(rows.map(({ key, data }) => [key.slice(prefix.length), schema.parse(JSON.parse(data))]));
}

export async function readMemo<T>(
  db: Db,
  accountId: number,
  key: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  const row = await db.memo.findUnique({ where: { accountId_key: { accountId, key } } });
  return row ? schema.parse(JSON.parse(row.data)) : undefined;
}

/** Prisma has no upsert of many rows. */
export async function saveMemos(
  db: Db,
  accountId: number,
  prefix: string,
  memos: Iterable<readonly [string | number, unknown]>,
): Promise<void> {
  const rows = [...new Map(memos)].map(([key, value]) => ({ key: `${prefix}${key}`, data: JSON.stringify(value) }));
  if (rows.length === 0) return;
  await db.$executeRaw`
    INSERT INTO "Memo" AS memo ("accountId", key, data)
    SELECT ${accountId}::bigint, key, data FROM json_to_recordset(${JSON.stringify(rows)}::text::json) AS given(key text, data text)
    ORDER BY key ON CONFLICT ("accountId", key) DO UPDATE SET data = excluded.data WHERE memo.data <> excluded.data`;
}

export async function removeMemo(db: Db, accountId: number, key: string): Promise<void> {
  await db.memo.deleteMany({ where: { accountId, key } });
}
