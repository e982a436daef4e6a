import { FREEZE_VERBS, type FreezeCommand } from "../../core/freezes/commands.js";
import { freezeRoleIn } from "../../core/gate/freeze.js";
import type { Repo } from "../../platform/accounts.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { homeOf } from "../../sources/charter/changes.js";
import { endDoubt, isDoubted } from "../../sources/freezes/doubt.js";
import { findMissedCommands } from "../../sources/freezes/search.js";
import { ruleOnCommands } from "./rulings.js";

/** The repositories whose commands can freeze this one. */
export const placesThatFreeze = (scope: Scope, repository: Repo): Repo[] =>
  freezeRoleIn(scope.account.rulebook, repository) ? [repository, homeOf(scope) ?? []].flat() : [];

/** Leaves the replies to a job. False if there was no command to rule on. */
async function ruleNow(scope: Scope, place: Repo, verbs: readonly FreezeCommand["verb"][]): Promise<boolean> {
  const ruled = await ruleOnCommands(scope, place, verbs);
  if (ruled) await scope.queue.enqueue([jobFor({ kind: "freezes", account: scope.account.id, repository: place.id })]);
  return ruled;
}

/** Rules on the commands whose webhooks are late or lost. False if more are to be read. */
export async function catchUpOn(scope: Scope, place: Repo): Promise<boolean> {
  const { complete } = await findMissedCommands(scope, place);
  await ruleNow(scope, place, FREEZE_VERBS);
  return complete;
}

/**
 * Before a pass. If the store may lack a freeze, or has one that awaits its ruling, it catches up and resolves to true,
 * so the pass is judged again.
 */
export async function caughtUpOnFreezes(scope: Scope, repository: Repo): Promise<boolean> {
  const { account, database } = scope;
  let wasBehind = false;
  for (const place of placesThatFreeze(scope, repository)) {
    if (await isDoubted(database.prisma, account, place)) {
      wasBehind = true;
      if (await catchUpOn(scope, place)) await endDoubt(database.prisma, account, place);
    } else if (await ruleNow(scope, place, ["freeze"])) wasBehind = true;
  }
  return wasBehind;
}
