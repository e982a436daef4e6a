import { type Gaps, gapsIn, type Listed } from "../../gate/gaps.js";
import { isGoverned } from "../../gate/rulebook.js";
import { UNREAD } from "../../gate/snapshot.js";
import { listBranchesWithProtection } from "../../github/protection.js";
import { presentRepositories } from "../accounts.js";
import type { Scope } from "../scope.js";

const NO_LIMITS = { repositories: Number.POSITIVE_INFINITY, branches: Number.POSITIVE_INFINITY };

/** Sets the rules against the branches of each governed repository. `unlisted` counts those that `most` cut short. */
export async function findGaps({ account, github }: Scope, most = NO_LIMITS): Promise<Gaps & { unlisted: number }> {
  const governed = presentRepositories(account).filter((repository) => isGoverned(account.rulebook, repository));
  const listed: Listed[] = [];
  for (const [index, repository] of governed.entries()) {
    const asked = index < most.repositories;
    const branches = asked ? await listBranchesWithProtection(github, repository, most.branches) : UNREAD;
    listed.push({ repository, branches });
  }
  const unlisted = listed.filter(({ branches }) => !branches.complete).length;
  return { ...gapsIn(account.rulebook, listed), unlisted };
}
