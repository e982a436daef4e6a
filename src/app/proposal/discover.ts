import { changedIssues } from "../../github/issues/changed.js";
import { findBlock } from "../../governance/block.js";
import { readProposals, readSearchTime, saveSearchTime } from "../../store/proposals.js";
import type { Repo } from "../accounts.js";
import { LAG_MS } from "../gate/facts.js";
import type { Scope } from "../scope.js";
import { jobFor } from "../subjects.js";
import { fingerprintOf } from "./docket.js";

/** Queues the proposals that differ from what Relic last saw of them. The first search reads every open issue. */
export async function findProposals(scope: Scope, repository: Repo): Promise<void> {
  const { prisma } = scope.database;
  const startedAt = scope.clock.now();
  const searchedAt = await readSearchTime(prisma, repository.id);
  const about = { kind: "issue", account: scope.account.id, repository: repository.id } as const;

  // The margin allows for a read that lags, and for a clock that is not GitHub's.
  for await (const issues of changedIssues(scope.github, repository, searchedAt && searchedAt - LAG_MS)) {
    if (issues.length === 0) continue;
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
