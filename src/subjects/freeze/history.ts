import { z } from "zod";
import { type Freeze, type FreezeHistory, freezeSchema, type Thaw } from "../../core/freezes/replay.js";
import type { Actor } from "../../core/gate/snapshot.js";
import type { Account } from "../../platform/accounts.js";
import type { Db } from "../../platform/store/database.js";
import { appendToLedger, readLedger } from "../../platform/store/ledger.js";

// The ledger is the record of freezes and thaws. Those in force are a replay of it.

const freezeData = freezeSchema.pick({ reason: true, until: true, everywhere: true, comment: true });
const thawData = z.object({ everywhere: z.boolean(), comment: z.number().nullable() });

export async function readFreezeHistory(db: Db, accountId: number): Promise<FreezeHistory> {
  const freezes = await readLedger(db, accountId, { kind: "freeze" });
  const thaws = await readLedger(db, accountId, { kind: "thaw" });
  return {
    freezes: freezes.map(({ repositoryId, subject, actor: by, at, data }) =>
      freezeSchema.parse({ repositoryId, issue: Number(subject.split("#").at(-1)), by, at, ...freezeData.parse(data) }),
    ),
    thaws: thaws.map(({ repositoryId = 0, at, data }) => ({ repositoryId, at, ...thawData.parse(data) })),
  };
}

const subjectOf = ({ repositories }: Account, { repositoryId, issue }: Pick<Freeze, "repositoryId" | "issue">) =>
  `${repositories.get(repositoryId)?.name}#${issue}`;

export async function recordFreeze(tx: Db, account: Account, freeze: Freeze): Promise<void> {
  const { repositoryId, comment, by: actor, at } = freeze;
  const entry = { repositoryId, actor, at, subject: subjectOf(account, freeze), data: freezeData.parse(freeze) };
  await appendToLedger(tx, account.id, { ...entry, kind: "freeze", key: `freeze:${comment}` });
}

/** `cause` makes the entry's key unique. */
export async function recordThaw(
  tx: Db,
  account: Account,
  thaw: Thaw & { issue: number; by: Actor | null },
  cause: string | number,
): Promise<void> {
  const { repositoryId, by: actor, at } = thaw;
  const entry = { repositoryId, actor, at, subject: subjectOf(account, thaw), data: thawData.parse(thaw) };
  await appendToLedger(tx, account.id, { ...entry, kind: "thaw", key: `thaw:${cause}` });
}
