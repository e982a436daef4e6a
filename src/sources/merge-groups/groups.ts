import type { Failure, Listing, ReadFailure } from "../../core/gate/snapshot.js";
import { workflowsAt } from "../../core/gate/workflows.js";
import type { Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import type { GroupRow } from "../../platform/store/merge-groups.js";
import { failuresUntil } from "../checks/failures.js";
import type { Checks } from "../checks/read.js";
import { compareOnce } from "../diff/diff.js";

export type CheckedGroup<Row = GroupRow> = Row & {
  readAt: number;
  checks: Checks;
  failures: Listing<Failure> | undefined;
  readFailures: ReadFailure[];
};

/** A group's commit as evidence. Its age counts from when the queue built it. */
export function groupOf(
  { head, seenAt, checks, failures, readFailures }: CheckedGroup<Pick<GroupRow, "head" | "seenAt">>,
  now: number,
) {
  // A commit's message can skip the workflows of a push or a pull request, and not those of a merge group.
  const workflows = workflowsAt(now, { ...checks.workflowsBefore(), skipped: false }, checks.firstSuite?.at ?? seenAt);
  return {
    head,
    runs: checks.runs,
    workflows,
    ...failuresUntil(failures, now),
    ...(readFailures.length > 0 && { readFailures }),
  };
}

/** Whether a branch with this tip holds a group's commit. */
export async function hasLanded(scope: Scope, repository: Repo, head: string, tip: string | null | undefined) {
  if (!tip) return false;
  return head === tip || (await compareOnce(scope, repository, head, tip))?.mergeBase === head;
}
