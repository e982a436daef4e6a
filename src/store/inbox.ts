import type { Db } from "./database.js";

export interface Arrival {
  guid: string;
  accountId: number | null;
  event: string;
  at: number;
}

/** Resolves to the guids that were not in the inbox before. */
export async function addToInbox(db: Db, arrivals: readonly Arrival[]): Promise<Set<string>> {
  const rows = await db.$queryRaw<{ guid: string }[]>`
    INSERT INTO "Delivery" (guid, "accountId", event, "receivedAt")
    SELECT guid, "accountId", event, to_timestamp(at / 1000)
    FROM json_to_recordset(${JSON.stringify(arrivals)}::json) AS arrival(guid text, "accountId" bigint, event text, at float8)
    ORDER BY guid ON CONFLICT DO NOTHING RETURNING guid`;
  return new Set(rows.map(({ guid }) => guid));
}

export async function inInbox(db: Db, guids: readonly string[]): Promise<Set<string>> {
  const rows = await db.delivery.findMany({ where: { guid: { in: [...guids] } }, select: { guid: true } });
  return new Set(rows.map(({ guid }) => guid));
}

export async function receivedAt(db: Db, guid: string): Promise<number | undefined> {
  return (await db.delivery.findUnique({ where: { guid } }))?.receivedAt.getTime();
}

export async function readCursor(db: Db, key: string): Promise<string | undefined> {
  return (await db.cursor.findUnique({ where: { key } }))?.value;
}

export async function saveCursor(db: Db, key: string, value: string): Promise<void> {
  await db.cursor.upsert({ where: { key }, create: { key, value }, update: { value } });
}
