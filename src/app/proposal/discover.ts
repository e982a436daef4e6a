import { changedIssues } from "../../github/issues/changed.js";
import { findBlock } from "../../governance/block.js";
import { DAY } from "../../protocol/duration.js";
import { readProposals, readSearchTime, saveSearchTime } from "../../store/proposals.js";
import type { Repo } from "../accounts.js";
import { LAG_MS } from "../gate/facts.js";
import { keepIssues } from "../next/cards.js";
import type { Scope } from "../scope.js";
import { jobFor } from "../subjects.js";
import { fingerprintOf } from "./docket.js";

/** Webhooks that come before an account has been read start no job, so the first search also looks a day back. */
async function* candidates({ github, clock }: Scope, repository: Repo, searchedAt: number | null) {
  if (searchedAt === null) yield* changedIssues(github, repository, null);
  // The margin allows for a read that lags, and for a clock that is not GitHub's.
  yield* changedIssues(github, repository, searchedAt === null ? clock.now() - DAY : searchedAt - LAG_MS);
}

/** Queues the proposals that differ from what Relic last saw of them. The first search reads every open issue. */
export async function findProposals(scope: Scope, repository: Repo): Promise<void> {
  const { prisma } = scope.database;
  const startedAt = scope.clock.now();
  const searchedAt = await readSearchTime(prisma, repository.id);
  const about = { kind: "issue", account: scope.account.id, repository: repository.id } as const;

  for await (const issues of candidates(scope, repository, searchedAt)) {
    if (issues.length === 0) continue;
    await keepIssues(scope, repository, issues);
    const stored = await readProposals(
      prisma,
      repository.id,
      issues.map(({ number }) => number),
    );
    const changed = issues.filter((issue) => {
      const known = stored.get(issue.number);
      return known ? known.fingerprint !== fingerprintOf(issue) : findBlock(issue.body) !== undefined;
    });
    await scope.queue.enqueue(changed.map(({ number }) => jobFor({ ...about, number })));
  }
  await saveSearchTime(prisma, scope.account.id, repository.id, startedAt);
}
