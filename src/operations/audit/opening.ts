import { z } from "zod";
import type { Account, Repo } from "../../platform/accounts.js";
import { readCharters } from "../../platform/past-rules.js";
import { type AuditEntry, parseStored, readEntriesOfKinds, readEntryTimes } from "../../platform/store/audit.js";
import { readCoverageEvents } from "../../platform/store/coverage.js";
import type { Db } from "../../platform/store/database.js";
import { ledgerHead, verifyLedger } from "../../platform/store/ledger.js";
import { iso } from "../member/paging.js";
import { actorIn, subjectOf } from "./entry.js";
import { GAPS, gapsOf } from "./gaps.js";
import type { Period } from "./period.js";
import type { Freeze, Opening } from "./shapes.js";

/** What one audit is about. */
export interface AuditScope {
  account: Account;
  repositories: readonly Repo[];
  /** All that the reader may audit, whichever they asked for. */
  readable: readonly Repo[];
  /** The reader may see the whole account, and has asked for all of it. */
  whole: boolean;
  period: Period;
  exceptions: boolean;
}

const LIMITS =
  "Relic never sees a repository that was not given to the App, a branch that is not governed, or a deployment to an environment that it does not protect.";

const freezeData = z.object({ everywhere: z.boolean(), reason: z.string().optional(), until: z.number().nullish() });

/** The freezes and thaws of the period, after the freezes that were still on when it began. */
function freezesIn(scope: AuditScope, entries: readonly AuditEntry[]): Freeze[] {
  const { account, repositories, readable, whole, period } = scope;
  const all = entries.flatMap((entry) => {
    const data = parseStored(freezeData, entry.data);
    const visible = whole || (data?.everywhere ? readable : repositories).some(({ id }) => id === entry.repositoryId);
    return data && (visible || data.everywhere) && entry.at < period.until ? [{ entry, visible, ...data }] : [];
  });
  const earlier = all.filter(({ entry }) => entry.at < period.from);
  const stillOn = earlier.filter(({ entry, everywhere, until }, index) => {
    const isThaw = (later: (typeof all)[number]) =>
      later.entry.kind === "thaw" &&
      later.everywhere === everywhere &&
      (everywhere || later.entry.repositoryId === entry.repositoryId);
    return entry.kind === "freeze" && (until ?? period.until) > period.from && !earlier.slice(index).some(isThaw);
  });
  return [...stillOn, ...all.slice(earlier.length)].map(({ entry, visible, everywhere, reason, until }) => {
    const { name, number } = subjectOf(entry);
    const repo = account.repositories.get(entry.repositoryId)?.name ?? name;
    return {
      ...{ kind: entry.kind === "thaw" ? "thaw" : "freeze", at: iso(entry.at), repo: everywhere ? null : repo },
      until: until ? iso(until) : null,
      // These were written in the home repository, which the reader may not be able to open.
      ...(visible
        ? { by: actorIn(entry), issue: `${repo}#${number}`, reason: reason ?? null }
        : { by: null, issue: null, reason: null }),
    };
  });
}

/** What an audit says of itself before its rows. It verifies the whole ledger. */
export async function openingOf(db: Db, scope: AuditScope, now: number): Promise<Opening> {
  const { account, repositories, period, exceptions, whole } = scope;
  const check = await verifyLedger(db, account.id);
  const head = check.ok ? check.head : await ledgerHead(db, account.id);
  const gaps = gapsOf(account, repositories, {
    events: await readCoverageEvents(db, account.id),
    charters: await readCharters(db, account.id),
    ...(await readEntryTimes(db, account.id)),
  }).flatMap(({ kind, repository, ...gap }) => {
    const [from, until] = [Math.max(gap.from, period.from), Math.min(gap.until, period.until, now)];
    return from < until
      ? [{ kind, repo: repository?.name ?? null, from: iso(from), until: iso(until), says: GAPS[kind] }]
      : [];
  });
  return {
    ...{ account: account.login, from: iso(period.from), until: iso(period.until), timeZone: period.timeZone },
    ...{ madeAt: iso(now), exceptionsOnly: exceptions, wholeAccount: whole },
    repositories: repositories.map(({ name }) => name).sort(),
    ledger: { ok: check.ok, head, ...(!check.ok && { brokenAt: check.seq, problem: check.problem }) },
    gaps,
    limits: LIMITS,
    freezes: freezesIn(scope, await readEntriesOfKinds(db, account.id, ["freeze", "thaw"])),
  };
}
