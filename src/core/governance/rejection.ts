import { z } from "zod";
import type { Actor } from "../gate/snapshot.js";
import { SECOND } from "../protocol/duration.js";
import type { Electorate } from "./electorate.js";
import { revisionAt } from "./revisions.js";
import { type Ballot, inOrder, type Thread, votingSince } from "./thread.js";

export interface Rejection {
  comment: number;
  by: Actor;
  at: number;
  reason: string | undefined;
}

/** By comment id, whether a rejection's author was an approver when posting it. Each is decided only once. */
export const entitlementsSchema = z.record(z.string(), z.enum(["yes", "no", "perhaps"]));
export type Entitlements = z.infer<typeof entitlementsSchema>;

/** Roles read this soon after a comment count as the roles at that moment. GitHub's times are in whole seconds. */
const SAME_MOMENT_MS = 2 * SECOND;

function rejectionsIn(thread: Thread): Rejection[] {
  return inOrder(thread.ballots).flatMap(({ id, by, at, commands }) => {
    if (revisionAt(thread.changes, at) === null || at < (thread.transferredAt ?? 0)) return [];
    return commands.flatMap((command) =>
      "verb" in command && command.verb === "reject" ? [{ comment: id, by, at, reason: command.reason }] : [],
    );
  });
}

/**
 * Decides, for each new rejection, whether its author was an approver when posting it. GitHub keeps no history of
 * roles, so a rejection that is seen late is checked against the `approvers` that Relic last stored. For someone who
 * has gained the role since, the answer is "perhaps". While GitHub hides the role, a current rejection stays undecided.
 */
export function entitlementsOf(
  thread: Thread,
  electorate: Electorate,
  last: { entitlements: Entitlements; approvers: readonly number[] | null },
  now: number,
): Entitlements {
  const withdraws = ({ commands }: Ballot) => commands.some((each) => "verb" in each && each.verb === "withdraw");
  const isCurrent = ({ by, comment, at }: Rejection) =>
    at >= votingSince(thread) &&
    !thread.ballots.some((ballot) => ballot.by.id === by.id && ballot.id > comment && withdraws(ballot));

  const entitlements = { ...last.entitlements };
  for (const rejection of rejectionsIn(thread)) {
    const { comment, by, at } = rejection;
    const wasApprover = now - at < SAME_MOMENT_MS ? undefined : last.approvers?.includes(by.id);
    if (wasApprover && !electorate.onlyCharterRejects) entitlements[comment] ??= "yes";
    else if (electorate.may(by, "reject")) entitlements[comment] ??= wasApprover === false ? "perhaps" : "yes";
    else if (electorate.holdsRoleFor(by, "reject") !== "unknown" || !isCurrent(rejection))
      entitlements[comment] ??= "no";
  }
  return entitlements;
}

/**
 * The rejection that ended the proposal. It takes effect when posted, even if Relic first learns of a later revision or
 * withdrawal. One that was posted on a closed issue takes effect when the issue is reopened.
 */
export function rejectionOf(thread: Thread, entitlements: Entitlements): Rejection | undefined {
  const closedAt = thread.open ? undefined : thread.closings.at(-1)?.at;
  return rejectionsIn(thread).find(({ comment, at }) => entitlements[comment] === "yes" && at <= (closedAt ?? at));
}
