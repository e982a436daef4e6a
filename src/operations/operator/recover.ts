import { z } from "zod";
import { protocolFormat } from "../../core/gate/formats.js";
import type { AdoptionRecord } from "../../core/governance/adoption-record.js";
import { presentRepositories } from "../../platform/accounts.js";
import { hasCharterAt } from "../../platform/github/charter.js";
import { possiblyAdopted } from "../../platform/github/issues/adopted.js";
import { eventsOf } from "../../platform/github/issues/events.js";
import type { Runtime, Scope } from "../../platform/scope.js";
import { markAccountChanged } from "../../platform/store/accounts.js";
import { appendToLedger } from "../../platform/store/ledger.js";
import { EMPTY_PROPOSAL, readProposals, type StoredProposal, saveProposal } from "../../platform/store/proposals.js";
import { homeOf } from "../../sources/charter/changes.js";
import { doubtFreezes } from "../../sources/freezes/doubt.js";
import { markSeen, restoreCharter } from "../../subjects/charter/apply.js";
import { changeRules, type RuleChange, recordAct, reloadAccount } from "../../subjects/charter/change-rules.js";
import { syncCharter } from "../../subjects/charter/job.js";
import { recoverFollowUps } from "../../subjects/emergency/recover.js";
import { type AdoptionCopy, isMissingFromStore, issueNameOf } from "../../subjects/recovery/adoption-copies.js";
import { holdGatesFor } from "../../subjects/recovery/compare.js";
import {
  charterHistory,
  issuesLabelledAdopted,
  missingCopies,
  type RepositoryIssues,
  readAdoptionCopy,
} from "../../subjects/recovery/search.js";
import { currentScope, installedAccounts, retryWhenThrottled } from "./operator.js";

/** `acceptLoss` opens the gates even though some rule could not be recovered. */
export const recoveryRequest = z.object({ account: z.string(), acceptLoss: z.boolean() }).partial();
export type RecoveryRequest = z.infer<typeof recoveryRequest>;

export interface Recovery {
  account: string;
  /** `current` means that the store lacked nothing. */
  outcome: "current" | "recovered" | "held";
  /** The voted adoptions, amendments and retirements that were restored, oldest first. */
  replayed: { id: string; version: number; issue: string }[];
  inForce: string[];
  losses: string[];
}

/**
 * The issues that may hold an adoption. Unlike the check at start-up, this searches unlabelled issues too, since a
 * label can be removed.
 */
async function allLeads(scope: Scope): Promise<RepositoryIssues[]> {
  const leads = await retryWhenThrottled(scope, () => issuesLabelledAdopted(scope));
  const login = await scope.app.readLogin();
  for (const lead of leads) {
    let after: string | null = null;
    do {
      const page = await retryWhenThrottled(scope, () => possiblyAdopted(scope.github, lead.repository, login, after));
      lead.numbers = [...new Set([...lead.numbers, ...page.nodes])];
      after = page.next;
    } while (after !== null);
  }
  return leads;
}

async function markAdopted(
  { tx, account }: RuleChange,
  { repository, issue }: AdoptionCopy,
  more: Partial<StoredProposal>,
) {
  const { number } = issue;
  const stored = (await readProposals(tx, repository.id, [number])).get(number) ?? EMPTY_PROPOSAL;
  const key = { accountId: account.id, repositoryId: repository.id, number };
  await saveProposal(tx, key, { ...stored, ...more, state: "adopted" });
}

/** Undefined for a record that this release cannot compile. Null for a retirement. */
const protocolOf = ({ source }: AdoptionRecord) => (source === null ? null : protocolFormat.safeParse(source).data);

function replayVote(scope: Scope, copy: AdoptionCopy, record: AdoptionRecord): Promise<void> {
  const { issue, comment, closedByApp } = copy;
  const { id, version, origin, at, ledger } = record;
  return changeRules(scope, async (change) => {
    if (!isMissingFromStore(change.account, copy)) return;
    change.now = at;
    const data = { recovered: { ledger } };
    await recordAct(change, { id, version, protocol: protocolOf(record) ?? null, origin, actor: issue.author, data });
    const closings = eventsOf(issue, "ClosedEvent").length - (closedByApp ? 1 : 0);
    const shown = comment && { statusCommentId: comment.id, ending: { comment: comment.body, closings } };
    await markAdopted(change, copy, { protocolId: id, ...shown });
  });
}

/**
 * Restores votes and charters in the order that they happened, because the later one wins. Returns true if the charter
 * could not be restored.
 */
async function replay(
  scope: Scope,
  votes: readonly { copy: AdoptionCopy; record: AdoptionRecord }[],
): Promise<boolean> {
  const home = homeOf(scope);
  const { charterState } = scope.account;
  const isSameHome = home !== undefined && charterState?.homeRepositoryId === home.id;
  const seen = isSameHome ? charterState.seenCommit : null;
  const { commits, runs } = home
    ? await retryWhenThrottled(scope, () => charterHistory(scope, home, seen))
    : { commits: [], runs: [] };

  // GitHub's times are in whole seconds, so a charter goes before a vote of the same second.
  const steps = [
    ...runs.flatMap(({ commit, at, passed }) =>
      passed && home ? [{ at, seq: 0, apply: (now: Scope) => restoreCharter(now, home, commit, at) }] : [],
    ),
    ...votes.map(({ copy, record }) => ({
      at: record.at,
      seq: record.ledger.seq,
      apply: (now: Scope) => replayVote(now, copy, record),
    })),
  ].sort((a, b) => a.at - b.at || a.seq - b.seq);
  // Relic trusts the first charter that it sees. Marking the home repository as seen keeps a charter that it once
  // refused from coming into force now.
  if (!isSameHome && runs.length > 0) await markSeen(scope, home, null);
  for (const { apply } of steps) await retryWhenThrottled(scope, async () => apply(await reloadAccount(scope)));
  await retryWhenThrottled(scope, async () => syncCharter(await reloadAccount(scope)));

  if ((await reloadAccount(scope)).account.rulebook.chartered) return false;
  if (!home) return true;
  return retryWhenThrottled(scope, () => hasCharterAt(scope.github, home, commits));
}

async function recoverAccount(first: Scope, acceptLoss: boolean): Promise<Recovery> {
  const read: typeof readAdoptionCopy = (...asked) => retryWhenThrottled(first, () => readAdoptionCopy(...asked));
  const copies: AdoptionCopy[] = [];
  for await (const copy of missingCopies(first, await allLeads(first), read)) copies.push(copy);
  for (const copy of copies) await holdGatesFor(first, copy);
  const scope = await reloadAccount(first);
  const report = async (found: Omit<Recovery, "account" | "inForce">): Promise<Recovery> => {
    const { login, rulebook } = (await reloadAccount(scope)).account;
    return { account: login, ...found, inForce: rulebook.protocols.map(({ protocol }) => protocol.id).sort() };
  };
  if (!scope.account.behind) return report({ outcome: "current", replayed: [], losses: [] });

  const votes = copies
    .flatMap((copy) => (copy.record && protocolOf(copy.record) !== undefined ? [{ copy, record: copy.record }] : []))
    .sort((a, b) => a.record.at - b.record.at || a.record.ledger.seq - b.record.ledger.seq);
  const unreadable = copies.filter((copy) => !votes.some((vote) => vote.copy === copy));
  const losses = unreadable.map(
    (copy) =>
      `${issueNameOf(copy)} was adopted, but ${copy.record ? "this release cannot read its protocol" : "its record was edited or deleted"}.`,
  );
  if (await replay(scope, votes)) {
    losses.push(
      homeOf(scope)
        ? "The home repository has had a charter, but none can be put in force. Have an admin push a valid one."
        : `The App is not installed on a repository named ${scope.homeRepo}, so any charter there is out of reach.`,
    );
  }
  const replayed = votes.map(({ copy, record: { id, version } }) => ({ id, version, issue: issueNameOf(copy) }));
  if (losses.length > 0 && !acceptLoss) return report({ outcome: "held", replayed, losses });

  for (const repository of presentRepositories(scope.account))
    await retryWhenThrottled(scope, () => recoverFollowUps(scope, repository));
  await changeRules(scope, async (change) => {
    const { tx, account, now: at } = change;
    await doubtFreezes(tx, account);
    for (const copy of unreadable) await markAdopted(change, copy, {});
    const entry = { key: `recovery:${at}`, kind: "recovery", at, actor: null, subject: account.login };
    await appendToLedger(tx, account.id, { ...entry, data: { replayed, losses } });
    await markAccountChanged(tx, account.id, { behind: null });
    change.changed = true;
  });
  return report({ outcome: "recovered", replayed, losses });
}

/**
 * Restores the rules from the copies on GitHub. The gates stay held until all are restored, so it is safe to run again.
 */
export async function recover(runtime: Runtime, { account, acceptLoss = false }: RecoveryRequest): Promise<Recovery[]> {
  const recoveries: Recovery[] = [];
  for (const id of await installedAccounts(runtime, account)) {
    recoveries.push(await recoverAccount(await currentScope(runtime, id), acceptLoss));
  }
  return recoveries;
}
