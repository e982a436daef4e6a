import { type Ruling, rulingSchema, usesOf } from "../learning/course.js";
import type { Tally } from "../learning/health.js";
import type { Database, Db } from "./database.js";
import type { PullPlace } from "./pulls.js";

const PAGE = 500;

const parse = (rulings: string) => rulings.split("\n").map((line) => rulingSchema.parse(JSON.parse(line)));

/** One that says what the last one did is left out. */
export async function addRuling(
  db: Db,
  place: PullPlace,
  pull: { number: number; authorId: number },
  ruling: Ruling,
): Promise<void> {
  const { at, ...rest } = ruling;
  const line = JSON.stringify({ at, ...rest });
  const said = line.slice(line.indexOf(","));
  await db.$executeRaw`
    INSERT INTO "Course" AS course ("accountId", "repositoryId", number, "authorId", rulings, tallied)
    VALUES (${place.accountId}, ${place.repositoryId}, ${pull.number}, ${pull.authorId}, ${line}, false)
    ON CONFLICT ("repositoryId", number) DO UPDATE SET rulings = course.rulings || chr(10) || excluded.rulings, tallied = false
    WHERE right(course.rulings, length(${said}::text)) <> ${said}::text`;
}

/** Oldest first. */
export async function readCourse(db: Db, repositoryId: number, number: number): Promise<Ruling[]> {
  const row = await db.course.findUnique({ where: { repositoryId_number: { repositoryId, number } } });
  return row ? parse(row.rulings) : [];
}

/** Brings the account's uses up to date with its rulings. The gate only appends, so that it never waits on this. */
export async function tallyCourses(database: Database, accountId: number): Promise<void> {
  const tallyPage = async (tx: Db) => {
    const courses = await tx.$queryRaw<{ repositoryId: number; number: number; authorId: number; rulings: string }[]>`
      UPDATE "Course" SET tallied = true WHERE ("repositoryId", number) IN (
        SELECT "repositoryId", number FROM "Course" WHERE "accountId" = ${accountId} AND NOT tallied
        LIMIT ${PAGE} FOR UPDATE SKIP LOCKED)
      RETURNING "repositoryId"::float8, number, "authorId"::float8, rulings`;
    const uses = courses.flatMap(({ rulings, ...pull }) =>
      usesOf(parse(rulings)).map((use) => ({ accountId, ...pull, ...use })),
    );
    if (uses.length === 0) return courses.length;
    await tx.$executeRaw`
      INSERT INTO "Use" SELECT * FROM json_populate_recordset(NULL::"Use", ${JSON.stringify(uses)}::text::json)
      ON CONFLICT ("repositoryId", number, "protocolId", version) DO UPDATE SET "lastAt" = excluded."lastAt",
        open = excluded.open, "mergedAt" = excluded."mergedAt", holds = excluded.holds, followed = excluded.followed,
        waived = excluded.waived, bypassed = excluded.bypassed, mended = excluded.mended, "aloneMs" = excluded."aloneMs",
        "aloneSince" = excluded."aloneSince"`;
    return courses.length;
  };
  while ((await database.transaction(tallyPage)) === PAGE);
}

export interface TallyFilter {
  repositoryIds: readonly number[];
  protocolId?: string | undefined;
  now: number;
  /** A hold that began before this is stuck. */
  stuckBefore: number;
}

/** One for each version of a protocol that has applied to something. */
export function readTallies(db: Db, accountId: number, filter: TallyFilter): Promise<Tally[]> {
  const { repositoryIds, protocolId = null, now, stuckBefore } = filter;
  return db.$queryRaw<Tally[]>`
    WITH uses AS (
      SELECT *, "aloneMs" + coalesce(${now}::float8 - "aloneSince", 0) AS tax FROM "Use"
      WHERE "accountId" = ${accountId} AND "repositoryId" = ANY(${repositoryIds}::bigint[])
        AND (${protocolId}::text IS NULL OR "protocolId" = ${protocolId}::text)
    ), stuck AS (
      SELECT "protocolId", version, min("aloneSince") AS since FROM uses WHERE "aloneSince" < ${stuckBefore}::float8 GROUP BY 1, 2
    )
    SELECT "protocolId", version, count("mergedAt")::int AS uses,
      (count(DISTINCT "authorId") FILTER (WHERE "mergedAt" IS NOT NULL))::int AS authors, max("mergedAt") AS "lastUseAt",
      sum(open::int)::int AS open, max("lastAt") AS "lastAt", sum(holds)::int AS holds, sum(followed)::int AS followed,
      sum(waived::int)::int AS waivers, sum(bypassed::int)::int AS bypasses, sum(mended::int)::int AS mended,
      sum(tax) AS "taxMs", coalesce(percentile_cont(0.5) WITHIN GROUP (ORDER BY tax) FILTER (WHERE tax > 0), 0) AS "medianTaxMs",
      (count(*) FILTER (WHERE "aloneSince" < ${stuckBefore}::float8))::int AS stuck,
      (count(*) FILTER (WHERE "mergedAt" >= stuck.since))::int AS "usesSinceStuck"
    FROM uses LEFT JOIN stuck USING ("protocolId", version) GROUP BY 1, 2 ORDER BY 1, 2`;
}

/** The snapshots of the last few pull requests that a protocol applied to, in the 20 repositories where it did so last. */
export function lastApplied(
  db: Db,
  accountId: number,
  protocolId: string,
  { before, most }: { before: number; most: number },
) {
  return db.$queryRaw<{ repositoryId: number; snapshot: string }[]>`
    SELECT "repositoryId"::float8, snapshot FROM (
      SELECT "repositoryId", number, row_number() OVER (PARTITION BY "repositoryId" ORDER BY number DESC) AS nth,
        max(max("lastAt")) OVER (PARTITION BY "repositoryId") AS latest
      FROM "Use" WHERE "accountId" = ${accountId} AND "protocolId" = ${protocolId}
      GROUP BY 1, 2 HAVING max("lastAt") <= ${before}::float8
    ) applied JOIN "Pull" USING ("repositoryId", number)
    WHERE nth <= ${most} AND snapshot IS NOT NULL ORDER BY latest DESC, "repositoryId" LIMIT ${20 * most}`;
}

/** The pull requests that were ever judged at this commit. */
export async function coursesThrough(db: Db, repositoryId: number, head: string): Promise<{ number: number }[]> {
  return db.$queryRaw`
    SELECT number FROM "Course" WHERE "repositoryId" = ${repositoryId} AND strpos(rulings, ${`"head":"${head}"`}) > 0`;
}
