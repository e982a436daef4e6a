import type { Db, RawDb } from "./database.js";
import { Prisma } from "./generated/client.js";

/** `ungoverned` is open, with a base branch that gets no check. */
type PullState = "open" | "ungoverned" | "closed" | "merged";

/** A pull request's last known head and base. It tells a job what to read, and no verdict depends on it. */
export interface PullHint {
  number: number;
  head: string;
  base: string;
  branch: string;
  autoMerge: boolean;
}

export interface PullRow extends PullHint {
  state: string;
  fingerprint: string | null;
  snapshot: string | null;
  verdict: string | null;
  people: string;
}

export interface PullPlace {
  accountId: number;
  repositoryId: number;
}

export type PlacedPullHint = PullHint & PullPlace & { fingerprint?: string };

/** Marks pull requests as open, so that a job reads them and finds their real state. */
export async function markPullsOpen(db: Db, hints: readonly PlacedPullHint[]): Promise<void> {
  if (hints.length > 0) await db.$executeRaw(upsertHints(hints));
}

/** Of the hints that meet a condition, stores each pull request's last. Prisma has no upsert of many rows. */
export function upsertHints(hints: readonly (PlacedPullHint & { delivery?: string })[], condition = Prisma.sql`true`) {
  const rows = JSON.stringify(hints.map((hint, nth) => ({ ...hint, nth })));
  return Prisma.sql`
    INSERT INTO "Pull" AS pull ("accountId", "repositoryId", number, head, base, branch, state, "autoMerge", fingerprint)
    SELECT DISTINCT ON ("repositoryId", number)
      "accountId", "repositoryId", number, head, base, branch, 'open', "autoMerge", fingerprint
    FROM json_to_recordset(${rows}::text::json) AS seen("accountId" bigint, "repositoryId" bigint, number int,
      head text, base text, branch text, "autoMerge" boolean, fingerprint text, nth int, delivery text)
    WHERE ${condition} ORDER BY "repositoryId", number, nth DESC
    ON CONFLICT ("repositoryId", number) DO UPDATE SET "accountId" = excluded."accountId", head = excluded.head,
      base = excluded.base, branch = excluded.branch, state = 'open', "autoMerge" = excluded."autoMerge",
      fingerprint = excluded.fingerprint
    WHERE pull.state <> 'merged'`;
}

/** Raw SQL, as every verdict passes here. */
export function pullsAtHead(db: RawDb, repositoryId: number, head: string): Promise<PullRow[]> {
  return db.$queryRaw<PullRow[]>`
    SELECT number, head, base, branch, state, "autoMerge", fingerprint, snapshot, verdict, people FROM "Pull"
    WHERE "repositoryId" = ${repositoryId} AND head = ${head} AND state IN ('open', 'merged') ORDER BY number`;
}

export function readPulls(
  db: Db,
  repositoryId: number,
  numbers: readonly number[],
): Promise<(PullRow & { mergedAt: Date | null })[]> {
  return db.pull.findMany({ where: { repositoryId, number: { in: [...numbers] } } });
}

export interface OpenPull extends Omit<PullRow, "snapshot" | "verdict" | "state"> {
  repositoryId: number;
  /** Relic's check on its head is, or may be, a pass. */
  passing: boolean;
}

/**
 * `person`, `issue` and `commits` narrow them to those whose last snapshot names that id, or one of those commits.
 * `verb` narrows them to those with such a command. Prisma has no regular expressions.
 */
export async function openPulls(
  db: Db,
  repositoryIds: readonly number[],
  {
    person,
    issue,
    commits,
    verb,
  }: { person?: number; issue?: number; commits?: readonly string[]; verb?: string } = {},
): Promise<OpenPull[]> {
  const mention = person ? `%{"id":${person},"login"%` : issue ? `%{"issueId":${issue},%` : null;
  const pattern = verb ? `"verb":"${verb}"` : (commits?.join("|") ?? null);
  const rows = await db.$queryRaw<OpenPull[]>`
    SELECT "repositoryId", number, head, base, branch, "autoMerge", fingerprint, people, EXISTS (
      SELECT FROM "Gate" gate
      WHERE gate."repositoryId" = pull."repositoryId" AND gate.head = pull.head AND gate.state = 'success') AS passing
    FROM "Pull" pull WHERE "repositoryId" = ANY(${repositoryIds}::bigint[]) AND state = 'open'
      AND (${mention}::text IS NULL OR snapshot IS NULL OR snapshot LIKE ${mention}::text)
      AND (${pattern}::text IS NULL OR snapshot ~ ${pattern}::text)`;
  return rows.map((row) => ({ ...row, repositoryId: Number(row.repositoryId) }));
}

export interface PullUpdate extends PullHint {
  state: PullState;
  snapshot?: string;
  verdict?: string;
  people?: string;
  mergedAt?: number;
  mergeCommit?: string | null;
}

/**
 * Stores what a read found, and has the next sweep confirm it. A row that a webhook has moved to another head
 * since `expectedHead` was read is left alone, unless the pull request is merged. Prisma's upsert has no such condition.
 */
export async function savePull(db: Db, place: PullPlace, reading: PullUpdate, expectedHead: string): Promise<void> {
  const { number, head, base, branch, state, autoMerge, snapshot = null, verdict = null, people = "[]" } = reading;
  await db.$executeRaw`
    INSERT INTO "Pull" AS pull ("accountId", "repositoryId", number, head, base, branch, state, "autoMerge", snapshot,
      verdict, people, "mergedAt", "mergeCommit")
    VALUES (${place.accountId}, ${place.repositoryId}, ${number}, ${head}, ${base}, ${branch}, ${state}, ${autoMerge},
      ${snapshot}, ${verdict}, ${people}, to_timestamp(${reading.mergedAt ?? null}::float8 / 1000), ${reading.mergeCommit ?? null})
    ON CONFLICT ("repositoryId", number) DO UPDATE SET head = excluded.head, base = excluded.base,
      branch = excluded.branch, state = excluded.state, "autoMerge" = excluded."autoMerge", fingerprint = NULL,
      snapshot = coalesce(excluded.snapshot, pull.snapshot), verdict = coalesce(excluded.verdict, pull.verdict),
      people = excluded.people, "mergedAt" = excluded."mergedAt", "mergeCommit" = excluded."mergeCommit"
    WHERE excluded.state = 'merged' OR (pull.head = ${expectedHead} AND pull.state <> 'merged')`;
}

/** Has the next sweep read every open pull request of these repositories. */
export async function clearFingerprints(db: Db, repositoryIds: readonly number[]): Promise<void> {
  await db.pull.updateMany({
    where: { repositoryId: { in: [...repositoryIds] }, state: "open" },
    data: { fingerprint: null },
  });
}

/** How many of an account's open pull requests await each person's review, by id. Prisma cannot group by part of a text. */
export async function reviewLoads(db: Db, accountId: number): Promise<Map<number, number>> {
  const rows = await db.$queryRaw<{ id: string; load: bigint }[]>`
    SELECT id, count(*) AS load
    FROM "Pull", unnest(string_to_array(substring(snapshot FROM '"requested":[[]([0-9,]+)[]]'), ',')) AS id
    WHERE "accountId" = ${accountId} AND state = 'open' GROUP BY id`;
  return new Map(rows.map(({ id, load }) => [Number(id), Number(load)]));
}

/** The snapshots of an account's open pull requests, and then of its latest merges. */
export async function recentSnapshots(db: Db, accountId: number, limit: number) {
  const rows = await db.pull.findMany({
    where: { accountId, state: { in: ["open", "merged"] }, snapshot: { not: null } },
    orderBy: [{ mergedAt: { sort: "desc", nulls: "first" } }, { number: "desc" }],
    select: { repositoryId: true, snapshot: true },
    take: limit,
  });
  return rows.flatMap(({ repositoryId, snapshot }) =>
    snapshot ? [{ repositoryId: Number(repositoryId), snapshot }] : [],
  );
}
