import { z } from "zod";
import { MINUTE } from "../../core/protocol/duration.js";
import { parseStored } from "./audit.js";
import type { Db } from "./database.js";

/** How far apart GitHub's times of a merge and of its push can be. */
const APART_MS = 10 * MINUTE;

const mergeData = z.object({
  base: z.string(),
  commit: z.string().nullable(),
  parent: z.string().optional(),
  commits: z.number().optional(),
  group: z.string().optional(),
});
export type MergeEntry = z.infer<typeof mergeData>;

interface Update {
  repositoryId: number;
  branch: string;
  commit: string;
  at: number;
}

/** The merge on the ledger that put this commit at the tip of this branch at about this time. */
export async function readMergeAs(db: Db, accountId: number, { repositoryId, branch, commit, at }: Update) {
  const rows = await db.ledgerEntry.findMany({
    where: {
      ...{ accountId, repositoryId, kind: "merge", data: { contains: `"commit":"${commit}"` } },
      at: { gte: new Date(at - APART_MS), lte: new Date(at + APART_MS) },
    },
    select: { data: true },
  });
  const merges = rows.map(({ data }) => parseStored(mergeData, data));
  return merges.find((merge) => merge?.commit === commit && merge.base === branch);
}
