import type { Consequence } from "../protocol/binding.js";
import type { Actor } from "./snapshot.js";
import type { Independence } from "./subject.js";

export type VerdictState = "met" | "missing" | "contrary" | "waived";

/** One review item needs `count` of these principals, who then cannot count for another item. */
export interface ApproverSlots {
  count: number;
  principals: string[];
}

/** An approval or a run that was offered and does not count. */
export interface Discounted {
  login?: string;
  why: string;
  says: string;
}

/** Approvals that are still lacking. `approved` are the principals who have given theirs. */
export interface MissingApprovals {
  role: string;
  /** For `codeowner` and the role that stands in for it, one line's owners. */
  owners?: string[];
  count: number;
  independent: Independence;
  approved: string[];
  /** A comment that matches this pattern would do as well. */
  comment?: string | undefined;
}

/** A line of the head that holds the pull request. `says` is plain text, and never repeats the line. */
export interface Place {
  path: string;
  line: number;
  says: string;
  /** How many lines like it come after it, and are not listed. */
  more?: number;
}

/** What one item of evidence makes of a snapshot. Its texts are Markdown. */
export interface Finding {
  state: VerdictState;
  says: string;
  /** What to do next, in a few plain words, for the check's title. */
  next?: string;
  /** Nobody has to act: it only waits for checks. */
  waiting?: boolean;
  /** A check has used up its `attempts`, so running it again cannot help. */
  spent?: boolean;
  /** It is unmet only because GitHub does not give some data. */
  doubt?: boolean;
  /** The logins that could supply what is missing. It is set, if only to nobody, where the author cannot. */
  who?: string[];
  /** `who` is not all of them. */
  othersCould?: boolean;
  discounted?: Discounted[];
  /** The logins whose approval or attestation counts, even if more are needed. */
  approvers?: string[];
  /** The alternative sets of approvers that meet it. Absent where it needs no reviewer. */
  ways?: ApproverSlots[][];
  wants?: MissingApprovals[];
  /** The lines because of which it is unmet. */
  places?: Place[];
  items?: ItemVerdict[];
}

export interface ItemVerdict extends Finding {
  kind: string;
  asks: string;
}

export interface ProtocolVerdict {
  id: string;
  title: string;
  hash: string;
  consequence: Consequence;
  responsible: string;
  state: VerdictState;
  /** Why it applies. */
  because: string[];
  /** It is assumed to apply, because GitHub does not give the data that would decide. */
  presumed: boolean;
  /** More on why it applies, such as each changed declaration. */
  details?: string[];
  evidence: ItemVerdict[];
  /** While it is unmet, the lines because of which it applies or is unmet. */
  places?: Place[];
  waiver?: { by: Actor; reason: string; comment: number; emergency?: true };
  /** Sentences about a waiver, given or to be had. */
  notes?: string[];
}

/** What the protocols make of a pull request or a deployment. */
export interface Results {
  /** The worst state among the blocking protocols. */
  state: VerdictState;
  /** The protocols that apply. */
  protocols: ProtocolVerdict[];
}

/** The results for one pull request. */
export interface Verdict extends Results {
  number: number;
}

export const isMet = ({ state }: { state: VerdictState }) => state === "met" || state === "waived";

/** The state of several things that must all be met. */
export function worstOf(parts: readonly { state: VerdictState }[]): VerdictState {
  if (parts.some(({ state }) => state === "contrary")) return "contrary";
  return parts.every(isMet) ? "met" : "missing";
}

export const resultsOf = (protocols: ProtocolVerdict[]): Results => ({
  state: worstOf(protocols.filter(({ consequence }) => consequence === "block")),
  protocols,
});

/** The blocking protocols that are unmet. */
export function unmetBlockers(verdict: Results): ProtocolVerdict[] {
  return verdict.protocols.filter((protocol) => protocol.consequence === "block" && !isMet(protocol));
}

/** The verdict, reduced to one protocol. */
export function verdictForProtocol(verdict: Verdict, id: string): Verdict {
  const protocols = verdict.protocols.filter((protocol) => protocol.id === id);
  return { ...verdict, protocols, state: worstOf(protocols) };
}
