import type { AmendmentThresholds } from "../protocol/binding.js";
import type { Governance } from "../protocol/governance.js";
import { meetsMinimum, type Score } from "./score.js";
import { type Thread, votingSince } from "./thread.js";
import type { Tally } from "./votes.js";

export const STATES = ["invalid", "review", "adopted", "rejected", "withdrawn"] as const;
export type ProposalState = (typeof STATES)[number];

export const stateLabel = (state: ProposalState) => `relic:${state}`;
/** Shows that GitHub refused a comment because the issue is locked. */
export const LOCKED_LABEL = "relic:locked";
export const isStateLabel = (label: string) => STATES.some((state) => stateLabel(state) === label.toLowerCase());

export type Thresholds = Pick<Governance, "supporters" | "approvers" | "review_steps" | "step" | "min_score">;

/** The charter's thresholds, raised by those of the version in force. A proposal's own apply only to later ones. */
export function thresholdsOf(governance: Governance, raised: AmendmentThresholds = {}): Thresholds {
  const higher = (key: keyof AmendmentThresholds) => Math.max(governance[key], raised[key] ?? 0);
  const { step, min_score } = governance;
  return {
    supporters: higher("supporters"),
    approvers: higher("approvers"),
    review_steps: higher("review_steps"),
    step,
    min_score,
  };
}

export const NEEDS = ["support", "majority", "approvals", "changes", "silenced", "score", "time"] as const;
type Countable = "support" | "majority" | "approvals";

/** One thing that stands between a valid proposal and its adoption. */
export type Need = { kind: Countable; lacking: number } | { kind: Exclude<(typeof NEEDS)[number], Countable> };

/** A time during which a revision was invalid. Its review starts when that ends. */
export interface InvalidPeriod {
  /** Identifies the revision, by its `votingSince`. Null for an outsider's issue, whose block is not read. */
  since: number | null;
  endedAt: number | null;
}

/** The period to store after validating the proposal. A period of an earlier revision is dropped. */
export function nextInvalidPeriod(
  earlier: InvalidPeriod | null,
  thread: Thread,
  valid: boolean,
  now: number,
): InvalidPeriod | null {
  const since = votingSince(thread);
  if (!valid) return { since, endedAt: null };
  return earlier && (earlier.since ?? since) === since ? { since, endedAt: earlier.endedAt ?? now } : null;
}

/** Uses GitHub's timestamps where it can, so that a late webhook or a restart does not shift the review. */
export function inReviewSince(thread: Thread, invalidPeriod: InvalidPeriod | null): number {
  return Math.max(votingSince(thread), thread.reopenedAt ?? 0, invalidPeriod?.endedAt ?? 0);
}

export function earliestAdoption(thread: Thread, invalidPeriod: InvalidPeriod | null, thresholds: Thresholds): number {
  return inReviewSince(thread, invalidPeriod) + thresholds.review_steps * thresholds.step;
}

/** A valid proposal is adopted when this is empty. */
export function needsOf(votes: Tally, score: Score, thresholds: Thresholds, earliest: number, now: number): Need[] {
  const shortfalls = [
    { kind: "support", lacking: thresholds.supporters - votes.supporters.length },
    { kind: "majority", lacking: votes.opposers.length > 0 ? votes.opposers.length + 1 - votes.supporters.length : 0 },
    { kind: "approvals", lacking: thresholds.approvers - votes.approvals.length },
  ] as const;
  const conditions = [
    { kind: "changes", unmet: votes.changeRequests.length > 0 },
    { kind: "silenced", unmet: votes.silenced.length > 0 },
    { kind: "score", unmet: !meetsMinimum(score, thresholds.min_score) },
    { kind: "time", unmet: now < earliest },
  ] as const;
  return [
    ...shortfalls.filter(({ lacking }) => lacking > 0),
    ...conditions.filter(({ unmet }) => unmet).map(({ kind }) => ({ kind })),
  ];
}
