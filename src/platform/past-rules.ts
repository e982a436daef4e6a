import { z } from "zod";
import { type Account, rulebookOf } from "./accounts.js";
import { parseStored, readEntriesOfKinds } from "./store/audit.js";
import type { Db } from "./store/database.js";
import { hasEntrySince } from "./store/ledger.js";

const charterEntry = z.object({
  inForce: z.literal(true),
  text: z.string(),
  packs: z.array(z.tuple([z.string(), z.string()])).optional(),
  /** Not in the entries of release 0.1.0. */
  pins: z.array(z.tuple([z.string(), z.number()])).optional(),
});

export type PastCharter = z.infer<typeof charterEntry> & { at: number };

/** Each charter that took effect, oldest first. */
export async function readCharters(db: Db, accountId: number): Promise<PastCharter[]> {
  return (await readEntriesOfKinds(db, accountId, ["charter"])).flatMap(({ at, data }) => {
    const charter = parseStored(charterEntry, data);
    return charter ? [{ ...charter, at }] : [];
  });
}

/** The account with the rules that it had just before a time. If they have not changed since, the same object. */
export function accountBefore(
  account: Account,
  charters: readonly PastCharter[],
  time: number,
  pushedBefore = time,
): Account {
  const { charterState } = account;
  const acts = account.acts.filter(({ at, origin }) => at < (origin.by === "charter" ? pushedBefore : time));
  const charter = charters.findLast(({ at }) => at < pushedBefore);
  if (!charterState || (acts.length === account.acts.length && charter === charters.at(-1))) return account;
  const then = {
    ...charterState,
    charter: charter ? { text: charter.text, commit: "", packs: charter.packs } : null,
    pins: charter?.pins ?? charterState.pins,
    reposSince: Math.min(charterState.reposSince, charter?.at ?? 0),
  };
  try {
    return { ...account, acts, rulebook: rulebookOf({ ...account, charterState: then }, acts, account.repositories) };
  } catch {
    // A charter that this release cannot read must not keep a merge off the ledger.
    return account;
  }
}

/** The same, from the store. It reads the charters only if one has taken effect since. */
export async function readAccountBefore(db: Db, account: Account, time: number): Promise<Account> {
  const changed = account.acts.some(({ at }) => at >= time) || (await hasEntrySince(db, account.id, "charter", time));
  return changed ? accountBefore(account, await readCharters(db, account.id), time) : account;
}

/** The same, except that a protocol whose amendment Relic had yet to read still has the version that the gate applied. */
export async function readAccountKnownBefore(db: Db, account: Account, time: number): Promise<Account> {
  const unread = account.acts.find(
    ({ at, origin, protocol, version }) =>
      protocol && version > 1 && at < time && origin.by === "charter" && (origin.readAt ?? 0) >= time,
  );
  if (!unread) return readAccountBefore(db, account, time);
  return accountBefore(account, await readCharters(db, account.id), time, unread.at);
}
