import { freezeRoleIn } from "../../core/gate/freeze.js";
import { type BulkJob, RANK } from "../../platform/backlog.js";
import type { Scope } from "../../platform/scope.js";
import type { Db } from "../../platform/store/database.js";
import type { SweptRepository } from "../../sources/fingerprints.js";
import { searchedUpTo } from "../../sources/freezes/search.js";
import { frozenSubject } from "./state.js";

/** The repositories that may have a comment which was not searched, and the freezes whose timers were dropped. */
export async function freezesToSweep(scope: Scope, db: Db, found: ReadonlyMap<number, SweptRepository>) {
  const { id: account, rulebook, repositories } = scope.account;
  const searched = await searchedUpTo(db, scope.account);
  if (!searched) return [];
  const overdue = (rulebook.freezes ?? []).filter(({ until }) => until !== null && until <= scope.clock.now());
  const work = overdue.map((freeze): BulkJob => ({ subject: frozenSubject(scope, freeze), rank: RANK.ruleset }));
  for (const [id, { issuesUpdatedAt, pullsUpdatedAt }] of found) {
    const repository = repositories.get(id);
    const takesCommands = id === rulebook.homeRepositoryId || (repository && freezeRoleIn(rulebook, repository));
    if (takesCommands && [issuesUpdatedAt, pullsUpdatedAt].some((at) => at && Date.parse(at) >= searched(id)))
      work.push({ subject: { kind: "freezes", account, repository: id }, rank: RANK.ruleset });
  }
  return work;
}
