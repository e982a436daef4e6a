import { freezesAt } from "../../core/freezes/replay.js";
import { freezesOn } from "../../core/gate/freeze.js";
import { placedIn, type Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { catchUpOn, placesThatFreeze } from "./catch-up.js";
import { readFreezeHistory } from "./history.js";

/**
 * The freezes that were surely on at a merge, and whether one may have been. The ledger is never corrected, so the
 * commands whose webhooks are late or lost are looked for first.
 */
export async function freezesAtMerge(scope: Scope, repository: Repo, at: number) {
  const { id, rulebook, repositories } = scope.account;
  const places = placesThatFreeze(scope, repository);
  if (places.length === 0) return { freezes: [], mayBeFrozen: false };
  for (const place of places) await catchUpOn(scope, place);
  const history = await readFreezeHistory(scope.database.prisma, id);
  const on = (ties: boolean) => placedIn(repositories, rulebook.homeRepositoryId, freezesAt(history, at, { ties }));
  return { freezes: on(false), mayBeFrozen: freezesOn({ ...rulebook, freezes: on(true) }, repository).length > 0 };
}
