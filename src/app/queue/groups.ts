import type { ReadFailure } from "../../gate/snapshot.js";
import { workflowsAt } from "../../gate/workflows.js";
import type { Checks } from "../../github/pulls/checks.js";
import type { GroupRow } from "../../store/merge-groups.js";
import type { Repo } from "../accounts.js";
import { compareOnce } from "../gate/diff.js";
import type { Scope } from "../scope.js";

export type CheckedGroup = GroupRow & { checks: Checks; readFailures: ReadFailure[] };

/** A group's commit as evidence. Its age counts from when the queue built it. */
export function groupOf({ head, seenAt, checks, readFailures }: CheckedGroup, now: number) {
  // A commit's message can skip the workflows of a push or a pull request, and not those of a merge group.
  const workflows = workflowsAt(now, { ...checks.workflowsBefore(), skipped: false }, checks.firstSuite?.at ?? seenAt);
  return { head, runs: checks.runs, workflows, ...(readFailures.length > 0 && { readFailures }) };
}

/** Whether a branch with this tip holds a group's commit. */
export async function hasLanded(scope: Scope, repository: Repo, head: string, tip: string | null | undefined) {
  if (!tip) return false;
  return head === tip || (await compareOnce(scope, repository, head, tip))?.mergeBase === head;
}
