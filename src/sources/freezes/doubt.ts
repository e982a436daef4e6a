import { z } from "zod";
import { type Account, presentRepositories, type Repo } from "../../platform/accounts.js";
import type { Db } from "../../platform/store/database.js";
import { readMemo, removeMemo, saveMemos } from "../../platform/store/memos.js";

const PREFIX = "freezes-doubted:";

/** The store may lack a freeze, so each repository's comments are searched before the next pass there. */
export async function doubtFreezes(tx: Db, account: Account): Promise<void> {
  if (!account.charterState?.freezes) return;
  const memos = presentRepositories(account).map(({ id }) => [id, true] as const);
  await saveMemos(tx, account.id, PREFIX, memos);
}

export const isDoubted = async (db: Db, account: Account, { id }: Repo) =>
  (await readMemo(db, account.id, PREFIX + id, z.boolean())) === true;

export const endDoubt = (db: Db, account: Account, { id }: Repo) => removeMemo(db, account.id, PREFIX + id);
