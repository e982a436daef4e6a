import type { Blockers, Need } from "./blockers.js";
import type { Invocation } from "./commands.js";
import type { OpenDraft, OpenProposal, Work } from "./state.js";
import type { View } from "./view.js";

/** In the order that breaks ties. */
export const KINDS = [
  "merge",
  "re_review",
  "review",
  "attest",
  "review_emergency",
  "answer_feedback",
  "fix_check",
  "update_branch",
  "rerun_check",
  "review_proposal",
  "vote",
  "revise_proposal",
  "amend",
  "propose",
  "take_issue",
] as const;
export type Kind = (typeof KINDS)[number];

/** How much of an unmet item an action meets. One approval is half of an item that asks for two. */
export interface Supply {
  need: Need;
  part: number;
}

/** What an action is about. Texts are made only for the few actions that are shown, so they are functions. */
interface ActionSubject {
  kind: Kind;
  view: View;
  /** Distinguishes two actions of the same kind on the same subject. */
  key?: string;
  work?: Work;
  blockers?: Blockers;
  proposal?: OpenProposal;
  draft?: OpenDraft;
}

export interface Candidate extends ActionSubject {
  supplies?: Supply[];
  /** How many principals could do it, where they can be listed. */
  eligibleCount?: number | undefined;
  /** For a rerun, how often the check has failed on this head. */
  failures?: number;
  /** What to do, as one Markdown sentence or a few. */
  says(): string;
  invocation(): Invocation;
}

/** An action that would be refused, or would not count. */
export interface Disallowed extends ActionSubject {
  refusal(): { why: string; allowedBy: string };
}

export const refusing = (why: string, allowedBy: string) => () => ({ why, allowedBy });

export type Option = Candidate | Disallowed;

export const isDisallowed = (option: Option): option is Disallowed => "refusal" in option;

export const isOneOf = ({ kind }: { kind: Kind }, ...kinds: Kind[]) => kinds.includes(kind);
