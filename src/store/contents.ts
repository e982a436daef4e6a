import type { z } from "zod";
import type { Db } from "./database.js";
import type { PullPlace } from "./pulls.js";

/** What commits determine is fetched once. `key` must name all that the answer depends on. */
export async function fetchOnce<T>(
  db: Db,
  { accountId, repositoryId, now }: PullPlace & { now: number },
  key: string,
  schema: z.ZodType<T>,
  fetch: () => Promise<T>,
): Promise<T> {
  const [row] = await db.$queryRaw<{ data: string }[]>`
    SELECT data FROM "Content" WHERE "repositoryId" = ${repositoryId} AND key = ${key}`;
  // What another release stored in another shape is simply fetched again.
  const kept = row && schema.safeParse(JSON.parse(row.data));
  if (kept?.success) return kept.data;
  const value = await fetch();
  await db.$executeRaw`
    INSERT INTO "Content" ("accountId", "repositoryId", key, data, at)
    VALUES (${accountId}, ${repositoryId}, ${key}, ${JSON.stringify(value)}, to_timestamp(${now / 1000}::float8))
    ON CONFLICT ("repositoryId", key) DO UPDATE SET data = excluded.data`;
  return value;
}
