import type { ReadFailure } from "../../gate/snapshot.js";
import type { Checks } from "../../github/pulls/checks.js";
import type { GroupRow } from "../../store/merge-groups.js";
import type { Repo } from "../accounts.js";
import { compareOnce } from "../gate/diff.js";
import { SETTLING_MS } from "../gate/extras.js";
import type { Scope } from "../scope.js";

export type CheckedGroup = GroupRow & { checks: Checks; readFailures: ReadFailure[] };

/** A group's commit as evidence. `if_absent` counts its five minutes from when the queue built it. */
export function groupOf({ head, seenAt, checks, readFailures }: CheckedGroup, now: number) {
  const settlesAt = (checks.firstSuite?.at ?? seenAt) + SETTLING_MS;
  // A commit's message can skip the workflows of a push or a pull request, and not those of a merge group.
  const workflows = { settlesAt, settled: now >= settlesAt, ...checks.workflows, skipped: false };
  return { head, runs: checks.runs, workflows, ...(readFailures.length > 0 && { readFailures }) };
}

/** Whether a branch with this tip holds a group's commit. */
export async function hasLanded(scope: Scope, repository: Repo, head: string, tip: string | null | undefined) {
  if (!tip) return false;
  return head === tip || (await compareOnce(scope, repository, head, tip))?.mergeBase === head;
}
