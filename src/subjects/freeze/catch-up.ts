import { FREEZE_VERBS } from "../../core/freezes/commands.js";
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

/** Rules on the commands whose webhooks are late or lost, and leaves the replies to a job. False if more are to be read. */
export async function catchUpOn(scope: Scope, place: Repo): Promise<boolean> {
  const { complete } = await findMissedCommands(scope, place);
  if (await ruleOnCommands(scope, place, FREEZE_VERBS))
    await scope.queue.enqueue([jobFor({ kind: "freezes", account: scope.account.id, repository: place.id })]);
  return complete;
}

/** Before a pass. If the store may lack a freeze, it catches up and resolves to true, so the pass is judged again. */
export async function caughtUpOnFreezes(scope: Scope, repository: Repo): Promise<boolean> {
  const { account, database } = scope;
  let doubted = false;
  for (const place of placesThatFreeze(scope, repository)) {
    if (!(await isDoubted(database.prisma, account, place))) continue;
    doubted = true;
    if (await catchUpOn(scope, place)) await endDoubt(database.prisma, account, place);
  }
  return doubted;
}
