import { FREEZE_VERBS } from "../../core/freezes/commands.js";
import { freezeRoleIn } from "../../core/gate/freeze.js";
import { presentRepositories, type Repo } from "../../platform/accounts.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { queuedGroups } from "../../platform/store/merge-groups.js";
import { openPulls } from "../../platform/store/pulls.js";
import { findMissedCommands } from "../../sources/freezes/search.js";
import { changeRules } from "../charter/change-rules.js";
import { queueSubject } from "../merge-queue/invalidate.js";
import { invalidate } from "../pull-request/invalidate.js";
import { answerFreezeCommands } from "./replies.js";
import { ruleOnCommands } from "./rulings.js";
import { updateFreezes } from "./state.js";

/** Rules on a repository's new commands, and answers them. */
export async function syncFreezes(scope: Scope, repository: Repo): Promise<void> {
  // A freeze waits for nothing. A thaw waits for the search, which may find a later freeze.
  await ruleOnCommands(scope, repository, ["freeze"]);
  const { seen } = await findMissedCommands(scope, repository);
  await ruleOnCommands(scope, repository, FREEZE_VERBS);
  await answerFreezeCommands(scope, repository, seen);
}

/**
 * A freeze has begun, ended or run out. `place` is a repository's id, or 0 for all. This runs after the change is
 * stored, so it finds every pass that was confirmed before.
 */
export async function afterFreezeChanged(scope: Scope, place: number): Promise<void> {
  const { account, database, queue } = scope;
  const ids = presentRepositories(account)
    .filter((each) => (place === 0 || each.id === place) && freezeRoleIn(account.rulebook, each))
    .map(({ id }) => id);
  const groups = await queuedGroups(database.prisma, ids);
  await queue.enqueue(
    groups.map(({ repositoryId, base }) => jobFor(queueSubject(scope, repositoryId, base), "urgent")),
  );
  await invalidate(scope, await openPulls(database.prisma, ids));
}

export const endLapsedFreezes = (scope: Scope) => changeRules(scope, (change) => updateFreezes(scope, change));
