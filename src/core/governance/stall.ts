import type { Governance } from "../protocol/governance.js";
import type { Need } from "./adoption.js";
import type { Intent } from "./proposal.js";
import type { Tally } from "./votes.js";

/** An adoption that lacks only approvals, from approvers who have not voted. Any new vote moves both times. */
export interface Stall {
  lacking: number;
  remindAt: number;
  /** Null where more approvals are lacking than Relic may supply. */
  topUpAt: number | null;
}

interface VoteProgress {
  propose: Intent;
  votes: Pick<Tally, "approvals" | "opposers" | "lastAt">;
  needs: readonly Need[];
  inReviewSince: number;
  earliest: number;
}

/** Amendments and retirements never stall: they can weaken a rule, so Relic must not supply their approvals. */
export function stallOf(
  { propose, votes, needs, inReviewSince, earliest }: VoteProgress,
  { stall_steps, step, top_up }: Pick<Governance, "stall_steps" | "step" | "top_up">,
): Stall | undefined {
  const [need, another] = needs.filter(({ kind }) => kind !== "time");
  if (propose !== "adopt" || need?.kind !== "approvals" || another) return undefined;
  if (votes.approvals.length === 0 || votes.opposers.length > 0) return undefined;
  const quietSince = Math.max(inReviewSince, votes.lastAt ?? 0);
  const stallMs = stall_steps * step;
  return {
    lacking: need.lacking,
    remindAt: quietSince + Math.ceil(stallMs / 2),
    topUpAt: need.lacking <= top_up ? Math.max(quietSince + stallMs + 1, earliest) : null,
  };
}

/** How many approvals Relic supplies at this moment. */
export function topUpOf(stall: Stall | undefined, now: number): number {
  return stall && stall.topUpAt !== null && now >= stall.topUpAt ? stall.lacking : 0;
}
