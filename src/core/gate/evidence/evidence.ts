import type { z } from "zod";
import type { CheckNeed, Clause, RoleNeed, Topic } from "../../protocol/clause.js";
import type { Matcher } from "../../protocol/pattern.js";
import type { Condition, ProtocolContext } from "../conditions/condition.js";
import type { GateCommand } from "../snapshot.js";
import type { GateSubject, Independence, PullSubject } from "../subject.js";
import type { Finding, ItemVerdict } from "../verdict.js";

/** Who may give a command, and under which name. */
export interface CommandRule {
  verb: Exclude<GateCommand["verb"], "reviewed">;
  name: string;
  role: string;
  independent: Independence;
}

export interface Evidence extends Clause {
  /** The items inside an `any_of` or an `all_of`. */
  items: readonly Evidence[];
  /** Set where it is a fact about the pull request, and nothing that someone supplies. */
  condition?: Condition;
  /** The command that meets it, if one does. */
  demand?: CommandRule | undefined;
  /** Which of the base's files can make it stale, if any can. */
  watches?: ((context: ProtocolContext) => Matcher) | undefined;
  judge(subject: GateSubject, context: ProtocolContext): ItemVerdict;
}

/** Every item that is not a group. */
export function leavesOf(items: readonly Evidence[]): Evidence[] {
  return items.flatMap((item) => (item.items.length > 0 ? leavesOf(item.items) : [item]));
}

export interface EvidenceKind {
  key: string;
  /** When it is met, for the manual and for editors. */
  summary: string;
  /** Every key that an item of this kind may have. */
  keys: string[];
  schema: z.ZodType<Evidence>;
}

interface Definition<Schema extends z.ZodObject, Judged> {
  key: string;
  summary: string;
  schema: Schema;
  topics(item: z.output<Schema>): Topic[];
  roles?(item: z.output<Schema>): RoleNeed[];
  checks?(item: z.output<Schema>): CheckNeed[];
  demand?(item: z.output<Schema>): CommandRule;
  watches?(item: z.output<Schema>): Evidence["watches"];
  describe(item: z.output<Schema>): string;
  compile(item: z.output<Schema>): (subject: Judged, context: ProtocolContext) => Finding;
}

/** A kind of evidence that only a pull request can have. */
export function defineEvidence<Schema extends z.ZodObject>(definition: Definition<Schema, PullSubject>): EvidenceKind {
  return defineCommitEvidence({
    ...definition,
    compile: (item) => {
      const judge = definition.compile(item);
      return (subject, context) => (subject.pull ? judge(subject, context) : ONLY_FOR_PULLS);
    },
  });
}

/** A kind of evidence that a deployment can have too. */
export function defineCommitEvidence<Schema extends z.ZodObject>(
  definition: Definition<Schema, GateSubject>,
): EvidenceKind {
  const { key } = definition;
  const schema = definition.schema.transform((item): Evidence => {
    const words = definition.describe(item);
    const judge = definition.compile(item);
    return {
      kind: key,
      value: item,
      words,
      topics: definition.topics(item),
      roles: definition.roles?.(item) ?? [],
      checks: definition.checks?.(item) ?? [],
      items: [],
      demand: definition.demand?.(item),
      watches: definition.watches?.(item),
      judge: (subject, context) => ({ kind: key, asks: words, ...judge(subject, context) }),
    };
  });
  return { key, summary: definition.summary, keys: Object.keys(definition.schema.shape), schema };
}

type Details = Omit<Finding, "state" | "says" | "next">;

export const met = (says: string, details: Details = {}): Finding => ({ state: "met", says, ...details });

export function missing(says: string, next: string, details: Details = {}): Finding {
  return { state: "missing", says, next, ...details };
}

export function contrary(says: string, next: string, details: Details = {}): Finding {
  return { state: "contrary", says, next, ...details };
}

/** Not reached in practice: `incompatibleKeys` rejects such a protocol when it is parsed. */
export const ONLY_FOR_PULLS = missing("Only a pull request can have this.", "Amend the protocol");
