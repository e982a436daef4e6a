import { iso } from "../payloads/links.js";
import type { Repo } from "../world/model.js";
import { entriesOf, queueRuleOn } from "../world/queue.js";
import { connection, need, type Paging, readPull, type Scope } from "./fields.js";
import { commitNode } from "./objects.js";

export function mergeQueueOf(scope: Scope, repo: Repo, branch: string) {
  need(scope, repo, "merge_queues");
  const rule = queueRuleOn(scope.world, repo, branch);
  if (!rule) return null;
  const entries = entriesOf(repo, branch).map(({ pull, by, at, group }, index) => ({
    position: index + 1,
    enqueuedAt: iso(at),
    enqueuer: by,
    pullRequest: () => readPull(scope, pull),
    baseCommit: group ? commitNode(repo, group.parent) : null,
    headCommit: group ? commitNode(repo, group.commit) : null,
  }));
  return {
    configuration: { mergeMethod: rule.merge_method, mergingStrategy: rule.grouping_strategy },
    entries: (paging: Paging) => connection(entries, paging),
  };
}
