import { type AuditEvidence, auditEvidenceOf } from "../../core/audit/evidence.js";
import { pullSubjectOf } from "../../core/gate/judge.js";
import type { Rulebook } from "../../core/gate/rulebook.js";
import type { Results } from "../../core/gate/verdict.js";
import { HOUR } from "../../core/protocol/duration.js";
import type { Account, Repo } from "../../platform/accounts.js";
import { accountBefore, type PastCharter } from "../../platform/past-rules.js";
import { parseStored } from "../../platform/store/audit.js";
import type { Db } from "../../platform/store/database.js";
import { readPulls } from "../../platform/store/pulls.js";
import { rosterIn, storedSnapshotSchema } from "../../sources/stored.js";

/** The rulebook just before a time. Rows come in order of time, so only the last one is kept. */
export function rulebooksOf(account: Account, charters: readonly PastCharter[]): (time: number) => Rulebook {
  const changes = [...account.acts, ...charters].map(({ at }) => at);
  let last: { changes: number; rulebook: Rulebook } | undefined;
  return (time) => {
    const made = changes.filter((at) => at < time).length;
    if (last?.changes !== made) last = { changes: made, rulebook: accountBefore(account, charters, time).rulebook };
    return last.rulebook;
  };
}

const NO_SNAPSHOT =
  "An earlier release recorded it, and its snapshot is gone: its contributors, approvals and checks are not known.";
const FROM_SNAPSHOT =
  "An earlier release recorded it. Its contributors, approvals and checks come from a stored snapshot, which the ledger's hashes do not cover.";
const REREAD = "That snapshot was read more than an hour after the merge.";

/** In release 0.1.0, a merge's entry has its verdict alone, and the rest is in the pull request's stored snapshot. */
export async function evidenceFromSnapshot(
  db: Db,
  merge: { repository: Repo | undefined; number: number; at: number; verdict: Results },
  rulebook: Rulebook,
): Promise<{ evidence?: AuditEvidence; unknown: string[] }> {
  const { repository, number, at, verdict } = merge;
  const [row] = repository ? await readPulls(db, repository.id, [number]) : [];
  const stored = row?.snapshot && parseStored(storedSnapshotSchema, row.snapshot);
  if (!repository || !stored) return { unknown: [NO_SNAPSHOT] };
  const subject = pullSubjectOf(rulebook, repository, stored.snapshot, rosterIn(stored));
  const protocols = rulebook.protocols.map(({ protocol }) => protocol);
  return {
    evidence: auditEvidenceOf(subject, verdict, protocols),
    unknown: [FROM_SNAPSHOT, ...(stored.readAt > at + HOUR ? [REREAD] : [])],
  };
}
