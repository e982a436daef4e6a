import { freezeRoleIn } from "../../core/gate/freeze.js";
import { type BulkJob, RANK } from "../../platform/backlog.js";
import type { Scope } from "../../platform/scope.js";
import type { Db } from "../../platform/store/database.js";
import type { SweptRepository } from "../../sources/fingerprints.js";
import { searchedUpTo } from "../../sources/freezes/search.js";

/** The repositories that may have a comment which was not searched, and a freeze whose timer was dropped. */
export async function freezesToSweep(scope: Scope, db: Db, found: ReadonlyMap<number, SweptRepository>) {
  const { id: account, rulebook, repositories } = scope.account;
  const searched = await searchedUpTo(db, scope.account);
  if (!searched) return [];
  const isOverdue = rulebook.freezes?.some(({ until }) => until !== null && until <= scope.clock.now());
  const work: BulkJob[] = isOverdue ? [{ subject: { kind: "thaw", account }, rank: RANK.ruleset }] : [];
  for (const [id, { issuesUpdatedAt, pullsUpdatedAt }] of found) {
    const repository = repositories.get(id);
    const takesCommands = id === rulebook.homeRepositoryId || (repository && freezeRoleIn(rulebook, repository));
    if (takesCommands && [issuesUpdatedAt, pullsUpdatedAt].some((at) => at && Date.parse(at) >= searched(id)))
      work.push({ subject: { kind: "freezes", account, repository: id }, rank: RANK.ruleset });
  }
  return work;
}
