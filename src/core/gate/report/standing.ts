import { series } from "../../protocol/words.js";
import { emergencyIn } from "../emergency/pass.js";
import { unmetBlockers, type Verdict } from "../verdict.js";
import { PASSED, type Report } from "./report.js";

export type Standing = "ready" | "held" | "failing" | "checking" | "draft" | "conflicting" | "merged" | "closed";

/** Facts about a pull request that affect its merge and that Relic's check does not cover. */
export interface MergeFacts {
  state: "open" | "merged" | "closed";
  draft: boolean;
  conflicts: boolean;
}

/** Why GitHub would refuse a merge, whatever Relic's check says. */
export function githubRefusal({ draft, conflicts }: Omit<MergeFacts, "state">) {
  if (draft) return { standing: "draft", why: "It is a draft.", allowedBy: "Marking it ready for review." } as const;
  if (conflicts)
    return {
      standing: "conflicting",
      why: "It conflicts with its base.",
      allowedBy: "Resolving the conflicts.",
    } as const;
  return undefined;
}

const STANDING_BY_GATE = {
  success: "ready",
  action_required: "held",
  failure: "failing",
  in_progress: "checking",
} as const;

/** A pull request's state and its next step, as plain text, for the pages, the API, the command line and MCP. */
export function standingOf(
  pull: MergeFacts,
  check: Pick<Report, "state" | "title">,
  verdict: Verdict | undefined,
): { standing: Standing; next: string } {
  if (pull.state === "closed") return { standing: "closed", next: "Closed without merging" };
  if (pull.state === "merged") {
    const unmet = verdict ? unmetBlockers(verdict).map(({ id }) => id) : [];
    const which = `the ${unmet.length > 1 ? "protocols" : "protocol"} ${series(unmet)}`;
    const emergency = verdict && emergencyIn(verdict);
    const merged = emergency ? `Merged in an emergency, called by ${emergency.by.login}` : "Merged";
    return { standing: "merged", next: unmet.length > 0 ? `Merged without meeting ${which}` : merged };
  }
  const refusal = githubRefusal(pull);
  if (refusal) {
    const gate = check.state === "success" ? "Relic does not hold it" : check.title;
    return { standing: refusal.standing, next: `${refusal.why.slice(0, -1)}, so GitHub will not merge it. ${gate}` };
  }
  const passed = check.title.startsWith(PASSED);
  return {
    standing: STANDING_BY_GATE[check.state],
    next: passed ? `Ready to merge:${check.title.slice(PASSED.length)}` : check.title,
  };
}
