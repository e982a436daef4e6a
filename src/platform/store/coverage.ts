import { z } from "zod";
import { readAccounts } from "./accounts.js";
import type { Db } from "./database.js";
import { readMemos, saveMemos } from "./memos.js";

const COVERAGE = "coverage:";
const WATCH = "watch:";

/** Something that bears on what Relic could see, of one repository or, with no `repository`, of the account. */
const eventSchema = z.object({
  /**
   * `active`, `suspended` and `uninstalled` are the account's new status, and `present` and `absent` a repository's.
   * With `upgraded`, the store of an earlier release began to keep these. The others last from `from` until `at`.
   */
  kind: z.enum([
    ...(["installed", "upgraded", "active", "suspended", "uninstalled", "present", "absent"] as const),
    ...(["restored", "outage", "unlisted"] as const),
  ]),
  at: z.number(),
  from: z.number().optional(),
  repository: z.number().optional(),
});
export type CoverageEvent = z.infer<typeof eventSchema>;

export function addCoverageEvents(db: Db, accountId: number, events: readonly CoverageEvent[]): Promise<void> {
  const keyOf = ({ kind, at, from = at, repository = 0 }: CoverageEvent) => `${from}:${repository}:${kind}`;
  return saveMemos(db, accountId, COVERAGE, new Map(events.map((event) => [keyOf(event), event])));
}

export async function addToEveryCoverage(db: Db, event: CoverageEvent): Promise<void> {
  for (const { id } of await readAccounts(db)) await addCoverageEvents(db, id, [event]);
}

/** Oldest first. */
export async function readCoverageEvents(db: Db, accountId: number): Promise<CoverageEvent[]> {
  return [...(await readMemos(db, accountId, COVERAGE, eventSchema)).values()].sort((a, b) => a.at - b.at);
}

/** How far a repository's pushes are accounted for. */
const watchSchema = z.object({
  /** Nothing from before this is looked for. */
  since: z.number(),
  /** Every push up to this time is known. */
  at: z.number(),
  /** The default branch and its tip at that time, once a sweep has seen them. */
  branch: z.string().optional(),
  tip: z.string().optional(),
});
export type Watch = z.infer<typeof watchSchema>;

export async function readWatches(db: Db, accountId: number, ids: readonly number[]): Promise<Map<number, Watch>> {
  const rows = await db.memo.findMany({ where: { accountId, key: { in: ids.map((id) => `${WATCH}${id}`) } } });
  return new Map(rows.map(({ key, data }) => [Number(key.slice(WATCH.length)), watchSchema.parse(JSON.parse(data))]));
}

export const saveWatches = (db: Db, accountId: number, watches: Iterable<readonly [number, Watch]>) =>
  saveMemos(db, accountId, WATCH, watches);
