import { pushEvidenceOf } from "../../core/audit/push.js";
import { Members } from "../../core/gate/members.js";
import { MINUTE, SECOND } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { listArrivals } from "../../platform/github/activity.js";
import { commitsBetween, mergedPullsOf } from "../../platform/github/ancestry.js";
import { jobFor } from "../../platform/jobs.js";
import { readAccountBefore } from "../../platform/past-rules.js";
import { addToLedger, type Scope } from "../../platform/scope.js";
import { readEntry } from "../../platform/store/ledger.js";
import { type MergeEntry, readMergeAs } from "../../platform/store/merge-entries.js";
import { aboutCommit, loadFacts } from "../../sources/facts.js";
import { rosterIn } from "../../sources/stored.js";
import { recordMerge, recordMergeAt } from "../pull-request/merge.js";
import { type Arrival, arrivalsIn, isSameUpdate, rulesOn } from "./facts.js";

export const pushJob = ({ account }: Scope, repository: Repo, branch: string, sha: string) =>
  jobFor({ kind: "push", account: account.id, repository: repository.id, sha, branch }, "bulk");

/** A merge queue lands several pull requests in one update, and Relic may know of none of them. */
async function recordBatch(scope: Scope, repository: Repo, { branch, before, after }: Arrival): Promise<void> {
  const { github, database, account } = scope;
  const { items } = await commitsBetween(github, repository, before ?? after, after, () => {});
  const commits = items.map(({ sha }) => sha);
  for (const [sha, pulls] of await mergedPullsOf(github, repository, commits)) {
    for (const pull of pulls.filter(({ base, mergeCommit }) => base === branch && mergeCommit === sha)) {
      if (!(await readEntry(database.prisma, account.id, `merge:${repository.id}:${pull.number}`)))
        await recordMerge(scope, repository, pull);
    }
  }
}

async function isListedAsMerge({ github }: Scope, repository: Repo, arrival: Arrival): Promise<boolean> {
  const { items } = await listArrivals(github, repository, arrival.branch, ({ at }) => at < arrival.at - MINUTE);
  return items.some((each) => each.merged && isSameUpdate(each, arrival));
}

/** GitHub marks a pull request as merged when a push contains its head, whatever else the push holds. */
function accountsFor({ group, parent, commits = 0 }: MergeEntry, arrival: Arrival): boolean {
  if (group !== undefined || parent === undefined || parent === arrival.before) return true;
  return arrival.commits !== undefined && arrival.commits <= commits;
}

/** `first` is false where the branch has been at this commit before, as after a force push back to an earlier merge. */
async function recordArrival(scope: Scope, repository: Repo, arrival: Arrival, first: boolean): Promise<void> {
  const { branch, before, after: commit, by, at, forced } = arrival;
  const db = scope.database.prisma;
  const key = `push:${repository.id}:${branch}:${commit}:${before}:${at}`;
  if (await readEntry(db, scope.account.id, key)) return;
  // GitHub's times are whole seconds. In the home repository, this very push may have changed the rules.
  const isHome = repository.id === scope.account.rulebook.homeRepositoryId;
  const { rulebook } = await readAccountBefore(db, scope.account, isHome ? at : at + SECOND);
  const rules = arrival.rules ?? rulesOn(rulebook, repository, branch);
  if (!rules) return;

  const readMerge = () => readMergeAs(db, scope.account.id, { repositoryId: repository.id, branch, commit, at });
  let merge = await readMerge();
  if (!merge && first && repository.present) {
    await recordMergeAt(scope, repository, { branch, sha: commit });
    merge = await readMerge();
  }
  const ownMerge = first && !forced ? merge : undefined;
  const fits = ownMerge !== undefined && accountsFor(ownMerge, arrival);
  const isMerge =
    arrival.merged ?? (ownMerge && !fits && repository.present && (await isListedAsMerge(scope, repository, arrival)));
  if (isMerge && repository.present && merge?.parent !== before) await recordBatch(scope, repository, arrival);
  if (fits || (merge && isMerge)) return;

  const members = new Members(rulebook.charter, rulebook.pins, rosterIn(null));
  // Without GitHub's answer, it may have been a merge.
  const unconfirmed = !repository.present || isMerge === true;
  await addToLedger(scope, repository.id, {
    ...{ key, at, actor: by, subject: `${repository.name}@${commit}` },
    kind: rules.guarded && rules.mode === "enforce" && !unconfirmed ? "bypass" : "push",
    data: {
      ...{ how: "push", base: branch, before, commit, forced, ...rules },
      ...(unconfirmed && { unconfirmed }),
      ...((merge || !first) && { besidesMerge: true }),
      evidence: pushEvidenceOf(arrival, members, rulebook.pins),
    },
  });
}

/** Puts each update of a governed branch to this commit on the ledger. It waits a minute, in case that was a merge. */
export async function recordPush(scope: Scope, repository: Repo, { branch, sha }: { branch: string; sha: string }) {
  const arrivals = arrivalsIn(await loadFacts(scope, repository, aboutCommit(sha)), branch, sha);
  for (const [index, arrival] of arrivals.entries()) {
    const dueAt = arrival.at + MINUTE;
    if (scope.clock.now() < dueAt) return scope.queue.schedule(pushJob(scope, repository, branch, sha), dueAt);
    await recordArrival(scope, repository, arrival, index === 0);
  }
}
