import { MINUTE, SECOND } from "../../core/protocol/duration.js";
import { type Account, presentRepositories } from "../../platform/accounts.js";
import { hasStatus, Throttled } from "../../platform/github/errors.js";
import { isRelicRulesetName, listRulesets } from "../../platform/github/rulesets.js";
import { type JobSubject, jobFor, jobKeyOf } from "../../platform/jobs.js";
import type { Runtime, Scope } from "../../platform/scope.js";
import { markAccountChanged, markAccountsUncompared } from "../../platform/store/accounts.js";
import { addToEveryCoverage } from "../../platform/store/coverage.js";
import { timerOf } from "../../platform/store/timers.js";
import { REDELIVERY_MS, ROUND_MS } from "../../reconciler/rounds.js";
import { homeOf } from "../../sources/charter/changes.js";
import { doubtFreezes } from "../../sources/freezes/doubt.js";
import { EMPTY_CHARTER_STATE } from "../charter/apply.js";
import { changeRules, reloadAccount } from "../charter/change-rules.js";
import { syncCharter } from "../charter/job.js";
import { type AdoptionCopy, isMissingFromStore, issueNameOf } from "./adoption-copies.js";
import { charterHistory, issuesLabelledAdopted, missingCopies } from "./search.js";

/** This is shown in every repository, so it must not name one, which could be private. */
const BEHIND =
  "GitHub shows rules that Relic's store does not have, so Relic cannot tell what this pull request needs. " +
  "Whoever runs Relic has to run `relic restore` with a backup, or `relic recover`. This is then judged again.";

/** The jobs that still run while the store is behind, to hold the gates. Any other would act on incomplete rules. */
const WHILE_BEHIND: readonly JobSubject["kind"][] = [
  ...(["head", "started", "queue", "pull", "base", "linked", "member"] as const),
  ...(["rules", "sweep", "backlog", "rulesets"] as const),
];
const MAX_DOWNTIME_MS = 5 * MINUTE;
const RULESETS_SAMPLED = 10;

/** After a long downtime the store may be an old backup that was restored, so it is compared with GitHub again. */
export async function compareAfterDowntime({ database, clock }: Runtime): Promise<void> {
  const roundDueAt = await timerOf(database.prisma, jobKeyOf({ kind: "round" }));
  if (roundDueAt === undefined || clock.now() - roundDueAt <= MAX_DOWNTIME_MS) return;
  await markAccountsUncompared(database.prisma);
  const outage = { kind: "outage", from: roundDueAt - ROUND_MS, at: clock.now() - REDELIVERY_MS } as const;
  if (outage.from < outage.at) await addToEveryCoverage(database.prisma, outage);
}

/** Throws, and so puts the job off, while the store may lack rules that the job depends on. */
export async function waitForRules({ account, queue, clock }: Scope, kind: JobSubject["kind"]): Promise<void> {
  if (account.behind) {
    if (!WHILE_BEHIND.includes(kind)) throw new Throttled("The store must be recovered.", clock.now() + 5 * MINUTE);
  } else if (!account.compared) {
    await queue.enqueue([jobFor({ kind: "charter", account: account.id })]);
    throw new Throttled("The store is being compared with GitHub.", clock.now() + SECOND);
  }
}

/** Holds every gate of the account, if `isBehind` is still true under the account's lock. */
async function holdGates(scope: Scope, evidence: string, isBehind: (account: Account) => boolean): Promise<boolean> {
  const held = await changeRules(scope, async (change) => {
    const { tx, account } = change;
    if (account.behind || !isBehind(account)) return false;
    await markAccountChanged(tx, account.id, { behind: BEHIND, compared: true });
    // With the default charter every pull request has a gate, on which the hold can be shown.
    change.charterState = account.charterState ?? EMPTY_CHARTER_STATE;
    change.changed = true;
    return true;
  });
  if (held) {
    const message = "The store is behind GitHub, so the gates are held. Run `relic restore` or `relic recover`";
    scope.log.error({ account: scope.account.login, evidence }, message);
  }
  return held;
}

export function holdGatesFor(scope: Scope, copy: AdoptionCopy): Promise<boolean> {
  return holdGates(scope, issueNameOf(copy), (account) => isMissingFromStore(account, copy));
}

/** Evidence that Relic has governed this account before, although the store knows nothing of it. */
async function findEarlierUse(scope: Scope): Promise<string | undefined> {
  const home = homeOf(scope);
  const [run] = home ? (await charterHistory(scope, home, null)).runs : [];
  if (run) return `a check on the charter at ${run.commit}`;
  for (const repository of home ? [home] : presentRepositories(scope.account).slice(0, RULESETS_SAMPLED)) {
    const rulesets = await listRulesets(scope.github, repository).catch((error) => {
      if (hasStatus(error, 403, 404)) return [];
      throw error;
    });
    if (rulesets.some(({ name }) => isRelicRulesetName(name))) return `a ruleset in ${repository.name}`;
  }
  return undefined;
}

/** Checks that GitHub records no adoption that the store lacks, and then syncs the charter. */
export async function syncRules(initial: Scope): Promise<void> {
  const { behind, compared, charterState, id } = initial.account;
  if (behind) return;
  if (compared) return syncCharter(initial);

  // Every gate of the account waits for this.
  const live = { ...initial, github: initial.github.inLane("live") };
  const earlierUse = charterState ? undefined : await findEarlierUse(live);
  if (earlierUse) await holdGates(initial, earlierUse, (account) => !account.compared && !account.charterState);
  else {
    for await (const copy of missingCopies(live, await issuesLabelledAdopted(live))) {
      if (await holdGatesFor(initial, copy)) break;
    }
  }

  const scope = await reloadAccount(live);
  if (scope.account.behind) return;
  // A known account is marked as compared only once its charter is current. A new one is marked first: otherwise, after
  // a crash, Relic would take its own first check for evidence of a lost store.
  if (charterState) await syncCharter(scope);
  await changeRules(scope, async (change) => {
    await markAccountChanged(change.tx, id, { compared: true });
    await doubtFreezes(change.tx, change.account);
    change.changed = charterState !== null;
  });
  if (!charterState) await syncCharter(await reloadAccount(scope));
}
