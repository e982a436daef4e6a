import type { z } from "zod";
import type { CheckNeed, Clause, RoleNeed, Topic } from "../../protocol/clause.js";
import type { Matcher } from "../../protocol/pattern.js";
import type { Case } from "../case.js";
import type { Finding, ItemVerdict } from "../verdict.js";

/** What an item may know of the protocol that it stands in. */
export interface Setting {
  /** The trigger's `paths`, or everything. */
  admits: Matcher;
}

export interface Evidence extends Clause {
  /** Its alternatives or its parts, for a group. */
  items: readonly Evidence[];
  judge(subject: Case, setting: Setting): ItemVerdict;
}

export interface EvidenceKind {
  key: string;
  /** Every key that an item of this kind may have. */
  keys: string[];
  schema: z.ZodType<Evidence>;
}

export function defineEvidence<Schema extends z.ZodObject>(definition: {
  key: string;
  schema: Schema;
  topics(item: z.output<Schema>): Topic[];
  roles?(item: z.output<Schema>): RoleNeed[];
  checks?(item: z.output<Schema>): CheckNeed[];
  describe(item: z.output<Schema>): string;
  compile(item: z.output<Schema>): (subject: Case, setting: Setting) => Finding;
}): EvidenceKind {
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
      judge: (subject, setting) => ({ kind: key, asks: words, ...judge(subject, setting) }),
    };
  });
  return { key, keys: Object.keys(definition.schema.shape), schema };
}

type Details = Omit<Finding, "state" | "says" | "next">;

export const met = (says: string, details: Details = {}): Finding => ({ state: "met", says, ...details });

export function missing(says: string, next: string, details: Details = {}): Finding {
  return { state: "missing", says, next, ...details };
}

export function contrary(says: string, next: string, details: Details = {}): Finding {
  return { state: "contrary", says, next, ...details };
}
