import { type FollowUp, followUpSchema } from "../../core/gate/emergency/follow-up.js";
import type { Scope } from "../../platform/scope.js";
import type { Db } from "../../platform/store/database.js";
import { readMemo, readMemos, removeMemo, saveMemos } from "../../platform/store/memos.js";

// A follow-up is stored from the merge until its issue is closed. After that, the ledger has all of it.
// One that was reviewed late is also kept, since the emergencies that were called meanwhile stay refused.

const PREFIX = "follow-up:";
const LATE = "late-review:";

type Key = Pick<FollowUp, "repository" | "pull">;
type Store = Pick<Scope, "database" | "account">;

const keyOf = ({ repository, pull }: Key) => `${repository}:${pull}`;

export const loadFollowUp = ({ database, account }: Store, key: Key) =>
  readMemo(database.prisma, account.id, PREFIX + keyOf(key), followUpSchema);

export const saveFollowUp = ({ database, account }: Store, followUp: FollowUp, db: Db = database.prisma) =>
  saveMemos(db, account.id, PREFIX, [[keyOf(followUp), followUp]]);

export const saveLateReview = ({ account }: Store, followUp: FollowUp, db: Db) =>
  saveMemos(db, account.id, LATE, [[keyOf(followUp), followUp]]);

export const removeFollowUp = ({ database, account }: Store, key: Key) =>
  removeMemo(database.prisma, account.id, PREFIX + keyOf(key));

/**
 * The earliest due first. Those of an archived or removed repository are left out until it is back, since nobody can
 * review them there.
 */
export async function loadFollowUps({ database, account }: Store, db: Db = database.prisma): Promise<FollowUp[]> {
  const stored = [...(await readMemos(db, account.id, PREFIX, followUpSchema)).values()];
  return stored
    .filter(({ repository }) => account.repositories.get(repository)?.present)
    .sort((a, b) => a.dueAt - b.dueAt);
}

export const unreviewedFollowUps = async (store: Store) => (await loadFollowUps(store)).filter(({ review }) => !review);

/** Those that may have been overdue at some time, the unreviewed first. */
export async function unreviewedOrLate(store: Store): Promise<FollowUp[]> {
  const unreviewed = await unreviewedFollowUps(store);
  return [...unreviewed, ...(await readMemos(store.database.prisma, store.account.id, LATE, followUpSchema)).values()];
}
