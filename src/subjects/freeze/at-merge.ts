import { FREEZE_VERBS } from "../../core/freezes/commands.js";
import { freezesAt } from "../../core/freezes/replay.js";
import { freezeRoleIn, freezesOn } from "../../core/gate/freeze.js";
import { placedIn, type Repo } from "../../platform/accounts.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { homeOf } from "../../sources/charter/changes.js";
import { findMissedCommands } from "../../sources/freezes/search.js";
import { readFreezeHistory } from "./history.js";
import { ruleOnCommands } from "./rulings.js";

/**
 * The freezes that were surely on at a merge, and whether one may have been. The ledger is never corrected, so the
 * commands whose webhooks are late or lost are looked for first.
 */
export async function freezesAtMerge(scope: Scope, repository: Repo, at: number) {
  const { id, rulebook, repositories } = scope.account;
  if (!freezeRoleIn(rulebook, repository)) return { freezes: [], mayBeFrozen: false };
  for (const place of [repository, homeOf(scope)].filter((each) => each !== undefined)) {
    await findMissedCommands(scope, place);
    if (await ruleOnCommands(scope, place, FREEZE_VERBS))
      await scope.queue.enqueue([jobFor({ kind: "freezes", account: id, repository: place.id })]);
  }
  const history = await readFreezeHistory(scope.database.prisma, id);
  const on = (ties: boolean) => placedIn(repositories, freezesAt(history, at, { ties }));
  return { freezes: on(false), mayBeFrozen: freezesOn({ ...rulebook, freezes: on(true) }, repository).length > 0 };
}
