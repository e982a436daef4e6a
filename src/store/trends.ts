import type { Db } from "./database.js";

/** Periods of `width` milliseconds, counted from `from`. */
export interface Periods {
  from: number;
  width: number;
}

/** The merges that a protocol applied to in each period, and the median time for which it alone held those that it did. */
export function usesByPeriod(
  db: Db,
  accountId: number,
  protocolId: string,
  repositoryIds: readonly number[],
  { from, width }: Periods,
) {
  return db.$queryRaw<{ period: number; uses: number; taxMs: number }[]>`
    SELECT floor(("mergedAt" - ${from}::float8) / ${width}::float8)::int AS period, count(*)::int AS uses,
      coalesce(percentile_cont(0.5) WITHIN GROUP (ORDER BY "aloneMs") FILTER (WHERE "aloneMs" > 0), 0) AS "taxMs"
    FROM "Use" WHERE "accountId" = ${accountId} AND "protocolId" = ${protocolId} AND "mergedAt" >= ${from}::float8
      AND "repositoryId" = ANY(${repositoryIds}::bigint[])
    GROUP BY 1`;
}
