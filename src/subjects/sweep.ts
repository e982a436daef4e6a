import { teamsOf } from "../core/protocol/charter.js";
import { SECOND } from "../core/protocol/duration.js";
import { type BulkJob, RANK } from "../platform/backlog.js";
import type { Scope } from "../platform/scope.js";
import { readRepositories, updateRepository } from "../platform/store/accounts.js";
import { openProposals } from "../platform/store/proposals.js";
import { sweep } from "../reconciler/sweep.js";
import { claimsToSweep } from "./claims/discover.js";
import { deploymentWork } from "./deployment/discover.js";
import { followUpsToSweep } from "./emergency/start.js";
import { freezesToSweep } from "./freeze/discover.js";
import { scheduleLearning } from "./learning/schedule.js";
import { saveTeams } from "./learning/stored-roles.js";
import { queuesToSweep } from "./merge-queue/invalidate.js";
import { peopleToWatch, proposalsToRecount } from "./proposal/watch.js";
import { basesToSweep } from "./pull-request/base-results.js";
import { pushesToSweep } from "./push/catch-up.js";
import { rulesetsAreDue } from "./ruleset/job.js";

/** Runs the sweep, with what each subject other than pull requests takes from it. */
export async function sweepAccount(scope: Scope, from: number): Promise<void> {
  const { database, account } = scope;
  const proposals = await openProposals(database.prisma, account.id);
  await sweep(scope, from, {
    peopleToWatch: (repositoryId) => peopleToWatch(scope, proposals, repositoryId),
    async workIn(tx, { repositories, found, teams, listedTeams, startedAt }) {
      const work: BulkJob[] = [];
      for (const stored of await readRepositories(tx, account.id, [...found.keys()])) {
        const about = { account: account.id, repository: stored.id };
        const repository = account.repositories.get(stored.id);
        if (repository && rulesetsAreDue(scope, repository, stored.rulesets))
          work.push({ subject: { kind: "rulesets", ...about }, rank: RANK.ruleset });
        const issuesSeen = found.get(stored.id)?.issuesUpdatedAt;
        if (issuesSeen === undefined || issuesSeen === stored.issuesSeen) continue;
        work.push({ subject: { kind: "proposals", ...about }, rank: RANK.proposals });
        // Another change within the same second would leave the time as it is.
        if (Date.parse(issuesSeen) < startedAt - 2 * SECOND) await updateRepository(tx, stored.id, { issuesSeen });
      }
      work.push(...(await proposalsToRecount(scope, tx, proposals, found, from === 0 ? teams : undefined)));
      work.push(...(await queuesToSweep(scope, tx, found)));
      work.push(...(await basesToSweep(scope, tx, repositories)));
      work.push(...(await claimsToSweep(scope, tx, found)));
      work.push(...(await freezesToSweep(scope, tx, found)));
      work.push(...(await followUpsToSweep(scope, tx, found)));
      work.push(...(await pushesToSweep(scope, tx, found, startedAt)));
      work.push(...(await deploymentWork(scope, tx, repositories)));
      if (from === 0) await scheduleLearning(scope, tx, teamsOf(account.rulebook.charter), listedTeams);
      else await saveTeams(tx, account.id, [], listedTeams);
      return work;
    },
  });
}
