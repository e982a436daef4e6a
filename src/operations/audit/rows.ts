import { setImmediate } from "node:timers/promises";
import { auditEvidenceSchema } from "../../core/audit/evidence.js";
import type { Rulebook } from "../../core/gate/rulebook.js";
import type { Results } from "../../core/gate/verdict.js";
import { SECOND } from "../../core/protocol/duration.js";
import type { Account } from "../../platform/accounts.js";
import { readCharters } from "../../platform/past-rules.js";
import {
  type AuditEntry,
  type EntryFilter,
  endOfBatch,
  type Position,
  readChanges,
} from "../../platform/store/audit.js";
import type { Db } from "../../platform/store/database.js";
import { readEntry } from "../../platform/store/ledger.js";
import { readMergeAs } from "../../platform/store/merge-entries.js";
import { iso } from "../member/paging.js";
import { evidenceFromSnapshot, rulebooksOf } from "./earlier-releases.js";
import { actorIn, type Change, changeIn, subjectOf } from "./entry.js";
import { exceptionsOf } from "./exceptions.js";
import { type ReviewFinder, reviewFinder } from "./reviews.js";
import type { AuditRow } from "./shapes.js";

const BATCH = 500;
const LAST_DAY = Date.UTC(9999, 0);
const NO_EVIDENCE = auditEvidenceSchema.parse({ contributors: [] });

export interface RowQuery extends Partial<EntryFilter> {
  /** Only the rows that have an exception. */
  exceptions?: boolean;
  after?: Position | undefined;
}

interface Reading {
  db: Db;
  account: Account;
  findReview: ReviewFinder;
  rulebookBefore(time: number): Rulebook;
}

const kindOf = ({ kind }: AuditEntry, { how }: Change): AuditRow["kind"] =>
  kind === "merge" ? kind : kind === "deployment" || how === "deployment" ? "deployment" : "push";

/** The entry of a bypass names only the unmet protocols. The rest is in that of the deployment's hold. */
async function withHold({ db, account }: Reading, { key }: AuditEntry, change: Change): Promise<Change> {
  const held = await readEntry(db, account.id, key.replace(/:bypass$/, ":held"));
  return { ...(held && changeIn({ data: JSON.stringify(held.data) })), ...change, decision: "bypassed" };
}

async function evidenceOf(reading: Reading, entry: AuditEntry, change: Change, kind: AuditRow["kind"]) {
  const { evidence, verdict } = change;
  const { number } = subjectOf(entry);
  if (evidence) return { evidence, unknown: evidence.incomplete.map((list) => `GitHub did not list all its ${list}.`) };
  if (kind === "merge" && verdict && number !== null) {
    const repository = reading.account.repositories.get(entry.repositoryId);
    const merge = { repository, number, at: entry.at, verdict: verdict as Results };
    return evidenceFromSnapshot(reading.db, merge, reading.rulebookBefore(entry.at + SECOND));
  }
  const why = change.decision === "unjudged" ? "It ran before Relic had judged it" : "An earlier release recorded it";
  return { unknown: [`${why}, so its contributors, approvals and checks are not known.`] };
}

/** The same text can be adopted twice, so the time decides among the versions with its hash. */
function versionOf({ acts }: Account, { id, hash }: { id: string; hash: string }, at: number): number | null {
  const versions = acts.filter((act) => act.protocolId === id && act.hash === hash);
  return (versions.findLast((act) => act.at < at + SECOND) ?? versions[0])?.version ?? null;
}

function deploymentOf({ environment = "", run = 0, attempt = 1, decision }: Change): AuditRow["deployment"] {
  return {
    environment,
    run,
    attempt,
    outcome: decision === "approved" || decision === "rejected" ? decision : "bypassed",
  };
}

/** Undefined for a push that GitHub only later showed to be a merge, since the merge has a row. */
async function rowOf(reading: Reading, entry: AuditEntry): Promise<AuditRow | undefined> {
  const { db, account } = reading;
  const { at, repositoryId } = entry;
  const stored = changeIn(entry);
  const kind = kindOf(entry, stored ?? {});
  const change = stored?.how === "deployment" ? await withHold(reading, entry, stored) : (stored ?? {});
  const { base: branch = null, commit = null, forced = false } = change;
  const mayBeMerge = kind === "push" && branch && commit && !forced && !change.besidesMerge;
  if (mayBeMerge && (await readMergeAs(db, account.id, { repositoryId, branch, commit, at }))) return undefined;

  const found = stored ? await evidenceOf(reading, entry, change, kind) : { unknown: ["Its entry cannot be read."] };
  const { evidence = NO_EVIDENCE } = found;
  const { name, number } = subjectOf(entry);
  const repo = account.repositories.get(repositoryId)?.name ?? name;
  const row: AuditRow = {
    ...{ kind, at: iso(at), repo, ...(name !== repo && { formerName: name }), branch, pull: number },
    ...{ title: evidence.title ?? null, commit, head: change.head ?? null },
    by: actorIn(entry) ?? evidence.contributors.find(() => kind === "deployment")?.login ?? null,
    ...{ forced, queued: change.group !== undefined, deployment: kind === "deployment" ? deploymentOf(change) : null },
    mode: change.mode ?? "enforce",
    contributors: evidence.contributors,
    protocols: (change.verdict?.protocols ?? []).map(({ id, title, hash, consequence, state }) => ({
      ...{ id, title, version: versionOf(account, { id, hash }, at), hash, consequence, state },
    })),
    approvals: evidence.approvals.map((each) => ({ ...each, at: iso(each.at), counted: each.countedFor.length > 0 })),
    ...{ checks: evidence.checks, tests: evidence.tests, exceptions: [] },
    unknown: [
      ...found.unknown,
      ...(change.unconfirmed ? ["GitHub did not tell whether a pull request brought this commit."] : []),
    ],
    ledger: entry.seq,
  };
  row.exceptions = exceptionsOf({ ...change, evidence }, row);
  for (const exception of row.exceptions) exception.review = await reading.findReview(repositoryId, row, exception);
  return row;
}

/** An account's audit, oldest first. It reads a batch at a time, as the rows are taken, and checks nobody's rights. */
export async function* auditRows(db: Db, account: Account, query: RowQuery = {}): AsyncGenerator<AuditRow> {
  const { repositoryIds = "all", from = 0, until = LAST_DAY, upTo = 2 ** 31 - 1, exceptions = false, after } = query;
  const rulebookBefore = rulebooksOf(account, await readCharters(db, account.id));
  const reading = { db, account, rulebookBefore, findReview: reviewFinder(db, account.id, upTo) };
  for (let start = Math.max(from, after?.at ?? from); start < until; ) {
    const end = await endOfBatch(db, account.id, start, BATCH);
    if (end === undefined) return;
    const batch = { repositoryIds, from: start, until: Math.min(end, until), upTo };
    const entries = await readChanges(db, account.id, batch, { after, exceptional: exceptions });
    for (const entry of entries) {
      const row = await rowOf(reading, entry);
      if (row && (!exceptions || row.exceptions.length > 0)) yield row;
    }
    start = end;
    // The embedded store answers without a turn of the event loop, so webhooks would wait for the whole audit.
    await setImmediate();
  }
}
