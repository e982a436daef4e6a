import type { Actor } from "../gate/snapshot.js";
import type { Electorate } from "./electorate.js";
import { revisionAt } from "./revisions.js";
import { type Ballot, inOrder, type Thread, votingSince } from "./thread.js";

export interface Rejection {
  comment: number;
  by: Actor;
  at: number;
  reason: string | undefined;
}

function rejectionsIn(thread: Thread): Rejection[] {
  return inOrder(thread.ballots).flatMap(({ id, by, at, commands }) => {
    if (revisionAt(thread.changes, at) === null || at < (thread.transferredAt ?? 0)) return [];
    return commands.flatMap((command) =>
      "verb" in command && command.verb === "reject" ? [{ comment: id, by, at, reason: command.reason }] : [],
    );
  });
}

/**
 * The rejection that ended it. One ends a proposal as it is posted, so a revision or a withdrawal that Relic happens
 * to hear of first changes nothing. One that was posted on a withdrawn proposal waits for it to be reopened.
 */
export function rejectionOf(thread: Thread, electorate: Electorate, lapsed: readonly number[]): Rejection | undefined {
  const closedAt = thread.open ? undefined : thread.closings.at(-1)?.at;
  return rejectionsIn(thread).find(
    ({ comment, by, at }) => !lapsed.includes(comment) && electorate.may(by, "reject") && at <= (closedAt ?? at),
  );
}

/** Rejections that never counted and have been voided or taken back, which a later role must not revive. */
export function lapsedRejections(thread: Thread, electorate: Electorate): number[] {
  const withdraws = ({ commands }: Ballot) => commands.some((each) => "verb" in each && each.verb === "withdraw");
  const isTakenBack = ({ by, comment }: Rejection) =>
    thread.ballots.some((ballot) => ballot.by.id === by.id && ballot.id > comment && withdraws(ballot));
  return rejectionsIn(thread)
    .filter((each) => !electorate.may(each.by, "reject") && (each.at < votingSince(thread) || isTakenBack(each)))
    .map(({ comment }) => comment);
}
