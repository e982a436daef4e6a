import { governedBranches } from "../../core/gate/branches.js";
import { SECOND } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { type BulkJob, RANK } from "../../platform/backlog.js";
import { listArrivals } from "../../platform/github/activity.js";
import type { Scope } from "../../platform/scope.js";
import { addCoverageEvents, readWatches, saveWatches, type Watch } from "../../platform/store/coverage.js";
import type { Db } from "../../platform/store/database.js";
import { aboutCommit, LAG_MS, loadFacts, storeFacts } from "../../sources/facts.js";
import type { SweptRepository } from "../../sources/fingerprints.js";
import { type Arrival, arrivalsIn, factOf, rulesOn } from "./facts.js";
import { pushJob } from "./record.js";

const hasOtherBranches = ({ account }: Scope, repository: Repo) =>
  governedBranches(account.rulebook, repository).length > 1;

/** The repositories whose governed branches have moved since they were last accounted for. It costs no request. */
export async function pushesToSweep(
  scope: Scope,
  tx: Db,
  found: ReadonlyMap<number, SweptRepository>,
  now: number,
): Promise<BulkJob[]> {
  const { account } = scope;
  const watches = await readWatches(tx, account.id, [...found.keys()]);
  const started = new Map<number, Watch>();
  const work: BulkJob[] = [];
  for (const [id, { defaultTip: tip, pushedAt }] of found) {
    const [repository, watch] = [account.repositories.get(id), watches.get(id)];
    if (!repository) continue;
    const branch = repository.defaultBranch;
    const pushed = pushedAt > (watch?.at ?? now);
    const moved = watch?.tip === undefined ? pushed : watch.tip !== tip;
    const isGoverned = rulesOn(account.rulebook, repository, branch) !== undefined;
    const isDue =
      isGoverned && (watch?.branch ?? branch) === branch && (moved || (pushed && hasOtherBranches(scope, repository)));
    if (watch && tip && isDue)
      work.push({ subject: { kind: "arrivals", account: account.id, repository: id, sha: tip }, rank: RANK.proposals });
    else if (!watch || watch.tip !== tip || watch.branch !== branch)
      started.set(id, { since: now, at: now, branch, tip });
  }
  await saveWatches(tx, account.id, started);
  if ([...started.keys()].some((id) => !watches.has(id)))
    await addCoverageEvents(tx, account.id, [{ kind: "upgraded", from: 0, at: now }]);
  return work;
}

/** The updates that took the default branch from the watched tip to this one. Undefined if a webhook was missed. */
async function heardUpdates(scope: Scope, repository: Repo, watch: Watch, tip: string) {
  const chain: Arrival[] = [];
  for (let sha: string | null = tip; sha !== watch.tip; ) {
    if (sha === null) return undefined;
    const facts = await loadFacts(scope, repository, aboutCommit(sha));
    const arrival: Arrival | undefined = arrivalsIn(facts, repository.defaultBranch, sha).findLast(
      ({ after, at }) => at >= watch.at - LAG_MS && !chain.some((each) => each.after === after && each.at === at),
    );
    if (!arrival) return undefined;
    chain.push(arrival);
    sha = arrival.before;
  }
  return chain;
}

/** The updates of the governed branches since the watch, from the activity API. */
async function listedUpdates(scope: Scope, repository: Repo, watch: Watch, tip: string) {
  const { defaultBranch } = repository;
  const from = Math.max(watch.at - LAG_MS, watch.since - SECOND + 1);
  const only = hasOtherBranches(scope, repository) ? undefined : defaultBranch;
  const { items, complete } = await listArrivals(scope.github, repository, only, ({ at }) => at < from);
  const seen = items.findIndex(
    ({ branch, after, at }) => branch === defaultBranch && after === watch.tip && at <= watch.at,
  );
  const updates = items.filter(
    ({ branch, before, at }, index) =>
      before !== null &&
      at >= from &&
      (branch === defaultBranch ? seen < 0 || index < seen : rulesOn(scope.account.rulebook, repository, branch)),
  );
  const showsTip = tip === watch.tip || items.some(({ after }) => after === tip);
  return { updates, showsTip, unlistedUntil: complete ? undefined : items.at(-1)?.at };
}

/** Queues each update of the governed branches since the last sweep. GitHub is asked only if one may have been missed. */
export async function catchUp(scope: Scope, repository: Repo, { sha: tip }: { sha: string }): Promise<void> {
  const { database, account, clock, queue } = scope;
  const watch = (await readWatches(database.prisma, account.id, [repository.id])).get(repository.id);
  if (!watch) return;
  const now = clock.now();
  const heard = hasOtherBranches(scope, repository) ? undefined : await heardUpdates(scope, repository, watch, tip);
  const listed = heard ? undefined : await listedUpdates(scope, repository, watch, tip);
  const updates = heard ?? listed?.updates ?? [];
  // This job may run long after its sweep, and what was pushed since is then the next one's to look for.
  const reached = heard ? Math.max(watch.at, ...heard.map(({ at }) => at)) : now;
  await database.transaction(async (tx) => {
    await storeFacts(scope, repository, listed?.updates.map(factOf) ?? [], tx);
    await queue.enqueue(
      updates.toReversed().map(({ branch, after }) => pushJob(scope, repository, branch, after)),
      tx,
    );
    // The activity API can lag, so the next sweep asks again.
    if (listed?.showsTip === false && listed.unlistedUntil === undefined) return;
    if (listed?.unlistedUntil !== undefined) {
      const gap = { kind: "unlisted", from: watch.at, at: listed.unlistedUntil, repository: repository.id } as const;
      await addCoverageEvents(tx, account.id, [gap]);
    }
    await saveWatches(tx, account.id, [
      [repository.id, { ...watch, at: reached, branch: repository.defaultBranch, tip }],
    ]);
  });
}
