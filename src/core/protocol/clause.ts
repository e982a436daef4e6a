import type { z } from "zod";

/**
 * A kind of data that a rule needs. Each has a source in `src/sources`, and only those that a repository's rules name
 * are read there. `defineData` makes those that start with `data:`.
 */
export type Topic =
  | "files"
  | "edits"
  | "contributors"
  | "reviews"
  | "checks"
  | "labels"
  | "title"
  | "branch"
  | "draft"
  | "base"
  | "body"
  | "threads"
  | "issues"
  | "signatures"
  | "commands"
  | "workflows"
  | "failures"
  | "requests"
  | "owners"
  | "diffs"
  | "interfaces"
  | "base-interfaces"
  | `data:${string}`;

export interface RoleNeed {
  role: string;
  /** How many holders it takes to meet the clause. 0 where the role only describes someone. */
  holders: number;
}

export interface CheckNeed {
  /** Empty where the clause names no check, and only waits for the workflows. */
  name: string;
  /** The check may never report, and that is accepted (`if_absent: pass`). */
  optional: boolean;
  /** The item names a workflow, so only a job of that workflow counts. */
  onlyJobs: boolean;
  /** Set where its failures are counted (`attempts`): whether they are check runs or commit statuses. */
  counts?: "runs" | "statuses" | undefined;
  named(name: string): boolean;
  /** Whether a run of this name, from this source, is one that the clause asks for. */
  matches(run: { name: string; app: string; workflow: string | null; event: string | null }): boolean;
}

/** A compiled trigger key or item of evidence, as far as the formats know it. */
export interface Clause {
  kind: string;
  /** Its parsed value, defaults filled in. This is what a binding's hash covers. */
  value: unknown;
  /** Markdown that completes "It applies when …" or "It requires …". */
  words: string;
  topics: readonly Topic[];
  roles: readonly RoleNeed[];
  checks: readonly CheckNeed[];
}

/** The triggers and the evidence that protocols can be written in. Each kind is a file in `gate/`. */
export interface Vocabulary<Trigger extends Clause, Evidence extends Clause> {
  trigger: z.ZodType<Trigger[]>;
  exemption: z.ZodType<Trigger[]>;
  evidence: z.ZodType<Evidence[]>;
  /** The keys that are valid alone, but not together with the rest of the protocol. */
  findProblems(protocol: ProtocolParts<Trigger, Evidence>): KeyProblem[];
  /** For each condition in a clause, in order, what its `value` leaves out, if anything. */
  unhashedIn(clause: Trigger | Evidence): unknown[];
}

export interface ProtocolParts<Trigger, Evidence> {
  trigger: Trigger[];
  unless: Trigger[][];
  evidence: Evidence[];
  responsible: string;
  request_review: boolean | "all";
  waiver?: string | undefined;
}

export interface KeyProblem {
  path: (string | number)[];
  message: string;
}

export type ClauseNeeds = Pick<Clause, "topics" | "roles" | "checks">;

/** What several clauses need between them. */
export function combineNeeds(clauses: readonly ClauseNeeds[]): ClauseNeeds {
  return {
    topics: [...new Set(clauses.flatMap((clause) => clause.topics))],
    roles: clauses.flatMap((clause) => clause.roles),
    checks: clauses.flatMap((clause) => clause.checks),
  };
}
