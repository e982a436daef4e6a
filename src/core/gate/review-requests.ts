import { hashOf } from "../protocol/hash.js";
import type { Protocol } from "./formats.js";
import { isApp } from "./members.js";
import type { Actor, Snapshot } from "./snapshot.js";
import type { PullSubject } from "./subject.js";
import {
  type ItemVerdict,
  isMet,
  type MissingApprovals,
  type ProtocolVerdict,
  unmetBlockers,
  type Verdict,
} from "./verdict.js";

/** The approvals that one protocol lacks, and whether every holder is to be asked for them. */
export interface ReviewNeed {
  wants: MissingApprovals[];
  everyone: boolean;
  /** How long one may be silent before another is asked. */
  reassign?: number | undefined;
}

function missingApprovalsIn(item: ItemVerdict): MissingApprovals[] {
  if (isMet(item)) return [];
  const inner = (item.items ?? []).map(missingApprovalsIn).filter((wants) => wants.length > 0);
  return [...(item.wants ?? []), ...(item.kind === "any_of" ? (inner[0] ?? []) : inner.flat())];
}

function waitsItsTurn(item: ItemVerdict): boolean {
  if (isMet(item)) return false;
  if (item.kind === "any_of") return (item.items ?? []).every(waitsItsTurn);
  return item.kind === "all_of" ? (item.items ?? []).some(waitsItsTurn) : ["claimed", "max_open"].includes(item.kind);
}

/** Whether `claimed` or `max_open` holds it. It may never merge, so a review of it could be wasted. */
export const isHeldForAnother = (unmet: readonly ProtocolVerdict[]) =>
  unmet.some(({ evidence }) => evidence.some(waitsItsTurn));

export function reviewNeedsOf(verdict: Verdict, protocols: readonly Protocol[]): ReviewNeed[] {
  if (isHeldForAnother(unmetBlockers(verdict))) return [];
  return verdict.protocols.flatMap((each) => {
    const { requestReview: asks, reassign } = protocols.find(({ id }) => id === each.id) ?? {};
    const wants =
      asks && !isMet(each) && each.consequence !== "shadow" ? each.evidence.flatMap(missingApprovalsIn) : [];
    return wants.length > 0 ? [{ wants, everyone: asks === "all", reassign }] : [];
  });
}

/**
 * When each person who still has a request will have been silent too long, by id. GitHub ends a request at any review,
 * and a request that someone removed is left as they wanted it.
 */
const silenceEnds = ({ requestedAt = [] }: Snapshot, { reassign }: ReviewNeed) =>
  reassign === undefined ? [] : requestedAt.map(([id, at]) => ({ id, at: at + reassign }));

/** The ids of those who are no longer expected to review. */
export const silentOn = (pull: Snapshot, need: ReviewNeed, now: number) =>
  silenceEnds(pull, need).flatMap(({ id, at }) => (at <= now ? [id] : []));

/** When another reviewer may next be due. `justAsked` is whether the snapshot lacks a request that was made now. */
export function nextReassignment(pull: Snapshot, needs: readonly ReviewNeed[], now: number, justAsked: boolean) {
  const times = needs.flatMap((need) => [
    ...silenceEnds(pull, need).map(({ at }) => at),
    ...(justAsked && need.reassign ? [now + need.reassign] : []),
  ]);
  return times.filter((at) => at > now).sort((a, b) => a - b)[0];
}

export interface ReviewerPool {
  /** The people who could give these approvals, and whom GitHub lets Relic ask. */
  candidates(want: MissingApprovals): Actor[];
  /** How many reviews are waiting on someone. */
  load(actor: Actor): number;
}

/** One approval can serve several groups of an item's files, or of its commits. */
function canShareApproval(one: MissingApprovals, other: MissingApprovals): boolean {
  if (one.owners && other.owners) return true;
  const [first, second] = [one.independent, other.independent];
  return (
    typeof first === "object" && typeof second === "object" && one.role === other.role && first.commit !== second.commit
  );
}

/** Whom to ask for a review now. Nobody is asked twice, and whoever was asked is expected to review until `reassign`. */
export function chooseReviewers(
  subject: PullSubject,
  needs: readonly ReviewNeed[],
  pool: ReviewerPool,
  now: number,
): Actor[] {
  const { members, pull } = subject;
  const asked = new Set(pull.asked.map(({ id }) => id));
  const chosen: Actor[] = [];
  // Equal loads are broken differently for each pull request, or a burst of them would all go to one person.
  const tieBreaker = (actor: Actor) => hashOf([pull.number, actor.id]);
  const order = (a: Actor, b: Actor) =>
    Number(asked.has(b.id)) - Number(asked.has(a.id)) ||
    pool.load(a) - pool.load(b) ||
    tieBreaker(a).localeCompare(tieBreaker(b));

  for (const need of needs) {
    const { wants, everyone } = need;
    const silent = silentOn(pull, need, now);
    const assignedTo = new Map<string, MissingApprovals>();
    const eligible = (want: MissingApprovals) =>
      pool
        .candidates(want)
        .filter(({ id }) => !silent.includes(id))
        .filter(
          (actor) => !isApp(actor) && actor.id !== pull.opener.id && subject.excludes(actor, want.independent) === "no",
        );
    for (const want of wants.toSorted((a, b) => eligible(a).length - eligible(b).length)) {
      const filled = new Set(want.approved);
      for (const actor of eligible(want).sort(order)) {
        const principal = members.principal(actor);
        const other = assignedTo.get(principal);
        const assigned = other !== undefined && !canShareApproval(want, other);
        if (filled.has(principal) || (!everyone && (assigned || filled.size >= want.approved.length + want.count)))
          continue;
        filled.add(principal);
        assignedTo.set(principal, want);
        if (!asked.has(actor.id)) chosen.push(actor);
        asked.add(actor.id);
      }
    }
  }
  return chosen;
}
