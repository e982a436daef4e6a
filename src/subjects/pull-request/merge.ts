import { auditEvidenceOf } from "../../core/audit/evidence.js";
import { checksFor } from "../../core/gate/branches.js";
import { judge, pullSubjectOf } from "../../core/gate/judge.js";
import { needsIn, peopleForTeams, peopleNeeded, teamsNeeded } from "../../core/gate/needs.js";
import type { InForce } from "../../core/gate/rulebook.js";
import type { Snapshot } from "../../core/gate/snapshot.js";
import { isMet, unmetBlockers, type Verdict } from "../../core/gate/verdict.js";
import { verdictRecordOf } from "../../core/learning/verdict-history.js";
import { DAY, SECOND } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { Lagging } from "../../platform/github/errors.js";
import { pullMergedAs } from "../../platform/github/merges.js";
import { jobFor } from "../../platform/jobs.js";
import { readAccountKnownBefore } from "../../platform/past-rules.js";
import { placeOf, type Scope } from "../../platform/scope.js";
import { appendToLedger } from "../../platform/store/ledger.js";
import { addToVerdictHistory } from "../../platform/store/verdict-history.js";
import { recordWaivers, waivedPull } from "../../reconciler/waivers.js";
import { aboutPull, LAG_MS, loadFacts, storeFacts } from "../../sources/facts.js";
import { asMerged } from "../../sources/merge-groups/merged.js";
import type { PullRead } from "../../sources/pull/read.js";
import { collectingFailures, failuresIn } from "../../sources/read-failures.js";
import { historyTopics, snapshotOf } from "../../sources/snapshot.js";
import { startFollowUp } from "../emergency/start.js";
import { freezesAtMerge } from "../freeze/at-merge.js";
import { rosterAtMerge, stateBeforeMerge, withEmergency, withHolds } from "./before-merge.js";
import { readPull, saveMerged } from "./history.js";
import { afterMerge } from "./invalidate.js";

const askedFrom = ({ origin, since, protocol }: InForce) =>
  Math.max(origin.by === "charter" ? (origin.readAt ?? since) : since, protocol.within?.since ?? 0);

/** What tells the merge's own push from one that brought more. If the head itself landed, nothing more can have. */
function landingOf({ mergeCommit, headRefOid, commitCount }: PullRead) {
  if (!mergeCommit || mergeCommit.oid === headRefOid) return {};
  const [parent, second] = mergeCommit.parents;
  return { parent, commits: commitCount + (second ? 1 : 0) };
}

/** When a read of this merge first failed in part, which is now unless one has before. */
async function firstFailedAt(scope: Scope, repository: Repo, number: number): Promise<number> {
  const fact = { subject: aboutPull(number), key: "unread:merge", data: null, keepMs: DAY };
  await storeFacts(scope, repository, [fact]);
  const facts = await loadFacts(scope, repository, fact.subject);
  return facts.find(({ key }) => key === fact.key)?.at ?? 0;
}

/**
 * Judges a pull request as it was at its merge, and puts that on the ledger. If its gate was closed, adds a bypass too.
 */
export async function recordMerge(
  outer: Scope,
  repository: Repo,
  pull: { number: number; head: string },
  { everyRule = false, asItStood = false } = {},
): Promise<Verdict | undefined> {
  const scope = collectingFailures(outer);
  const topics = historyTopics(needsIn(scope.account.rulebook, repository).topics);
  const read = await readPull(scope, repository, pull, topics);
  if (!read) return undefined;
  if (read.pull.mergedAt === null) throw new Lagging("GitHub does not show the merge yet.");
  if (!everyRule && !asItStood) {
    // The rules may have changed since, and those of the time may need other topics.
    const account = await readAccountKnownBefore(scope.database.prisma, scope.account, read.pull.mergedAt + SECOND);
    if (account !== scope.account) return recordMerge({ ...outer, account }, repository, pull, { asItStood: true });
  }
  await afterMerge(scope, repository, read.pull);
  const { account } = scope;
  const { number, headRefOid: head, target: base, mergedBy, mergeCommit } = read.pull;
  const at = read.pull.mergedAt;
  // GitHub's times are whole seconds.
  const protocols = account.rulebook.protocols.filter((each) => everyRule || askedFrom(each) < at + SECOND);
  const { freezes, mayBeFrozen } = await freezesAtMerge(outer, repository, at);
  const rulebook = { ...account.rulebook, protocols, freezes };
  const needs = needsIn(rulebook, repository);
  const own = await snapshotOf(read);
  const before = await stateBeforeMerge(scope, repository, read.pull, at, mayBeFrozen);
  const roster = await rosterAtMerge(scope, repository, before, {
    teams: teamsNeeded(needs, [own], account.login),
    people: peopleNeeded(needs, own),
    inTeams: peopleForTeams(needs, own),
  });
  Object.assign(own, failuresIn(scope));
  // A queue merges a batch at once, and a protocol that came with the batch did not bind it.
  const beforeBatch = { ...rulebook, protocols: protocols.filter((each) => everyRule || askedFrom(each) < at) };
  const decide = (snapshot: Snapshot) => judge(snapshot.group ? beforeBatch : rulebook, repository, snapshot, roster);
  const snapshot = await asMerged(scope, repository, read.pull, own, decide);
  const judged = withEmergency(decide(snapshot), before);
  // A queue goes by the check on its group, and not by the one on the head.
  let verdict = snapshot.group ? judged : withHolds(judged, before);
  // The ledger is never corrected, so a read that partly failed must not make a bypass.
  if (own.readFailures && !isMet(verdict) && before.held.length === 0) {
    if (before.passed) verdict = before.passed;
    else if (scope.clock.now() - (await firstFailedAt(scope, repository, number)) < LAG_MS)
      throw new Lagging("GitHub does not show all of the merged pull request yet.");
  }

  if (checksFor(rulebook, repository, base).length > 0) {
    // A waiver from just before the merge was in no verdict on the open pull request.
    await recordWaivers(scope, repository, waivedPull(repository, number, head), judged, snapshot.commands.items);
    const entry = { at, actor: mergedBy, subject: `${repository.name}#${number}`, repositoryId: repository.id };
    const group = snapshot.group && { group: snapshot.group.head };
    const commits = { base, head, commit: mergeCommit?.oid ?? null, ...group };
    const place = placeOf(scope, repository.id);
    const unmet = rulebook.charter.mode === "enforce" ? unmetBlockers(verdict).map(({ id }) => id) : [];
    const subject = pullSubjectOf(rulebook, repository, snapshot, roster);
    // An approval that came before the merge counts, even if the gate had yet to open for it.
    const evidence = auditEvidenceOf(
      subject,
      before.held.length > 0 ? judged : verdict,
      protocols.map(({ protocol }) => protocol),
    );
    await scope.database.transaction(async (tx) => {
      const key = `${repository.id}:${number}`;
      const data = {
        ...commits,
        ...landingOf(read.pull),
        mode: rulebook.charter.mode,
        verdict,
        evidence,
      };
      const { appended } = await appendToLedger(tx, account.id, { ...entry, key: `merge:${key}`, kind: "merge", data });
      const pull = { number, authorId: snapshot.opener.id };
      if (!appended) return;
      await addToVerdictHistory(tx, place, pull, verdictRecordOf(rulebook, snapshot, verdict, { at, pull: "merged" }));
      await startFollowUp(scope, tx, { subject, verdict, at, before: before.snapshot });
      if (unmet.length === 0) return;
      const bypass = { key: `bypass:${key}`, kind: "bypass", data: { how: "merge", ...commits, unmet } };
      await appendToLedger(tx, account.id, { ...entry, ...bypass });
    });
  }
  await saveMerged(scope, repository, read.pull, { snapshot, topics, roster }, verdict);
  const study = jobFor({ kind: "study", account: account.id, repository: repository.id, number }, "bulk");
  await scope.queue.enqueue([study]);
  return verdict;
}

/** The verdict on the pull request whose merge made this commit, if one did. */
export async function recordMergeAt(
  scope: Scope,
  repository: Repo,
  at: { branch: string; sha: string },
  options?: { everyRule: boolean },
) {
  const found = await pullMergedAs(scope.github, repository, at.branch, at.sha);
  return found && recordMerge(scope, repository, found, options);
}
