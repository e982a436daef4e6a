import type { z } from "zod";
import type { Clause, RoleNeed, Topic } from "../../protocol/clause.js";
import type { Matcher } from "../../protocol/pattern.js";
import type { PullSubject } from "../subject.js";
import type { Truth } from "../truth.js";
import type { Finding } from "../verdict.js";

/** What a condition's being true does to the pull request, where it stands. Each `not` turns that round. */
export type Side = "helps" | "holds";

export const otherSide = (side: Side): Side => (side === "helps" ? "holds" : "helps");

/**
 * Whether a condition is true. Where it is evidence, `says` is shown in place of `because`, and `next` tells how to
 * make it the opposite.
 */
export interface ConditionResult
  extends Partial<Pick<Finding, "says" | "next" | "waiting" | "who" | "othersCould" | "places">> {
  holds: Truth;
  /** Completes "It applies because …". If it is empty, the condition's own words are used. */
  because: string;
  details?: string[];
  /** Why something that looks as if it would help does not, as a sentence. */
  ignored?: string;
}

type Extras = Omit<ConditionResult, "holds" | "because">;

export const yes = (because = "", extras?: Extras): ConditionResult => ({ holds: "yes", because, ...extras });
export const no = (because = "", extras?: Extras): ConditionResult => ({ holds: "no", because, ...extras });
export const unknown = (because: string, extras?: Extras): ConditionResult => ({
  holds: "unknown",
  because,
  ...extras,
});

export const FILES_CUT_SHORT = unknown("GitHub does not list all of its changed files", {
  next: "Split the pull request",
});

/** Whether a result helps the pull request. Doubt never does. */
export const helps = ({ holds }: ConditionResult, side: Side) => holds === (side === "helps" ? "yes" : "no");

/** In a clone, whether GitHub may settle a doubt. One with details is about the change itself, and the gate has it too. */
export const isOpenQuestion = ({ holds, details }: ConditionResult) => holds === "unknown" && !details;

/** What a condition or an item of evidence may know of where it is judged. */
export interface ProtocolContext {
  /** The nearest `paths` around it, or else the trigger's, or else everything. */
  matchesPaths: Matcher;
  inEvidence?: boolean;
  /** It is judged in a clone, before there is a pull request. */
  inClone?: boolean;
}

/** A fact about a pull request. It can stand in `trigger`, in `unless`, as evidence, and in a group of conditions. */
export interface Condition extends Clause {
  /** Its key and its options, with their parsed values. */
  keys: Record<string, unknown>;
  /** Its whole value, where `keys` has less of it. */
  unhashed?: unknown;
  /** As `words`, for its being false. */
  opposite: string;
  /** Complete "It requires …", where it must be true and where it must be false. */
  requires: string;
  forbids: string;
  addingMakesIt?: "true" | "false" | undefined;
  /** For `not`, `any_of` and `all_of`: each mapping under it. */
  parts: readonly (readonly Condition[])[];
  test(subject: PullSubject, side: Side, context: ProtocolContext): ConditionResult;
}

export interface ConditionKind {
  key: string;
  /** When it is true, for the manual and for editors. */
  summary: string;
  schema: z.ZodType;
  /** The keys that may stand beside it. */
  options: z.ZodRawShape;
  /** Compiles it from a mapping whose values `schema` and `options` have parsed. */
  from(parsed: Record<string, unknown>): Condition;
}

interface Definition<Value, Shape extends z.ZodRawShape, Options = z.output<z.ZodObject<Shape>>> {
  key: string;
  summary: string;
  schema: z.ZodType<Value>;
  /** What the protocol's hash covers, if not the value itself. */
  hashed?(value: Value): unknown;
  /** The whole value, if `hashed` leaves out some of this one. */
  unhashed?(value: Value): unknown;
  options?: Shape;
  topics: readonly Topic[] | ((value: Value, options: Options) => readonly Topic[]);
  roles?(value: Value, options: Options): RoleNeed[];
  /** Complete "It applies when …", for its being true and for its being false. */
  describe(value: Value, options: Options): string;
  opposite(value: Value, options: Options): string;
  /** Complete "It requires …", where a noun reads better than "that …". */
  requires?(value: Value, options: Options): string;
  forbids?(value: Value, options: Options): string;
  /** What to do, in a few words, where it must be true and is not, and where it must be false and is not. */
  remedy: string;
  undo: string;
  /** Set where adding to the change can only move it one way. `unless` refuses it where that would gain an exemption. */
  addingMakesIt?: "true" | "false";
  /** A clone cannot tell. */
  onlyOnGitHub?: true;
  compile(value: Value, options: Options): Condition["test"];
}

export function defineCondition<Value, Shape extends z.ZodRawShape = Record<never, never>>(
  definition: Definition<Value, Shape>,
): ConditionKind {
  const { key, summary, schema, options: shape = {}, topics, remedy, undo } = definition;
  const from = (parsed: Record<string, unknown>): Condition => {
    const given = Object.entries(parsed).filter(([name, value]) => name in shape && value !== undefined);
    // TypeScript cannot tell that the caller parsed these keys with this definition's schemas.
    const [value, options] = [parsed[key] as Value, Object.fromEntries(given) as z.output<z.ZodObject<Shape>>];
    const keys = { [key]: definition.hashed?.(value) ?? value, ...options };
    const [words, opposite] = [definition.describe(value, options), definition.opposite(value, options)];
    const test = definition.compile(value, options);
    return {
      ...{ kind: key, keys, words, opposite, parts: [], checks: [], addingMakesIt: definition.addingMakesIt },
      value: given.length > 0 ? keys : keys[key],
      unhashed: definition.unhashed?.(value),
      requires: definition.requires?.(value, options) ?? `that ${words}`,
      forbids: definition.forbids?.(value, options) ?? `that ${opposite}`,
      topics: typeof topics === "function" ? topics(value, options) : topics,
      roles: definition.roles?.(value, options) ?? [],
      test(subject, side, context) {
        const result =
          context.inClone && definition.onlyOnGitHub
            ? unknown(`only GitHub can tell whether ${words}`)
            : test(subject, side, context);
        return {
          next: side === "helps" ? remedy : undo,
          ...result,
          because: result.because || (result.holds === "yes" ? words : opposite),
        };
      },
    };
  };
  return { key, summary, schema, options: shape, from };
}
