import { z } from "zod";
import { type Evidence, leavesOf } from "../gate/evidence/evidence.js";
import { STATUS_APP } from "../gate/evidence/runs.js";
import type { Protocol } from "../gate/formats.js";
import type { Kind } from "./episode.js";

interface RemedyContext {
  /** The role to ask for reviews. */
  reviewer: string;
  /** The check that the episodes name, if they name one. */
  check: { name: string; app: string } | undefined;
}

/** A protocol that would stop a kind of friction. */
export interface Remedy {
  kind: Kind;
  /** The prefix of the drafted protocol's id. */
  name: string;
  title: string;
  trigger?: { interface_changed: true };
  /** Undefined if the remedy needs a check's name and none is known. */
  evidence(context: RemedyContext): object[] | undefined;
  /** Whether an existing item of evidence already does this. Without `check`, any check will do. */
  isDoneBy(item: Evidence, check?: string): boolean;
}

export const TESTS = ["**/*.{test,spec}.*", "**/*_{test,spec}.*", "**/test_*", "**/{test,tests,Tests,__tests__}/**"];

const optionsOf = ({ value }: Evidence) =>
  z.object({ fresh: z.string(), watch: z.array(z.string()).optional() }).safeParse(value).data;

const isReview = ({ kind }: Evidence) => kind === "review";
const isCheck = ({ kind, checks }: Evidence, name?: string) =>
  kind === "check" && (name === undefined || checks.some(({ named }) => named(name)));
const isFresh = (item: Evidence, name?: string) => isCheck(item, name) && optionsOf(item)?.fresh === "base";

const review = ({ reviewer }: RemedyContext) => [{ review: reviewer }];
const run = ({ check }: RemedyContext, options = {}) =>
  check && [{ check: check.name, ...(check.app === STATUS_APP && { app: STATUS_APP }), ...options }];

export const REMEDIES: readonly Remedy[] = [
  { kind: "revert", name: "review", title: "An independent review", evidence: review, isDoneBy: isReview },
  { kind: "unreviewed", name: "review", title: "An independent review", evidence: review, isDoneBy: isReview },
  { kind: "reported", name: "review", title: "An independent review", evidence: review, isDoneBy: isReview },
  {
    kind: "stale_approval",
    name: "head-review",
    title: "A review of the last commit",
    evidence: review,
    isDoneBy: (item) => isReview(item) && !["any", "always"].includes(String(optionsOf(item)?.fresh)),
  },
  {
    kind: "quick_fix",
    name: "tests-or-review",
    title: "A changed test, or an independent review",
    evidence: (context) => [{ any_of: [{ changed: TESTS }, ...review(context)] }],
    isDoneBy: (item) => isReview(item) || item.kind === "changed",
  },
  { kind: "red_merge", name: "green", title: "A passing check", evidence: run, isDoneBy: isCheck },
  {
    kind: "broken_base",
    name: "fresh",
    title: "A passing check against today's base",
    evidence: (context) => run(context, { fresh: "base" }),
    isDoneBy: isFresh,
  },
  // A collision has two sides, and `interface_changed` holds only the one that changes the declaration.
  {
    kind: "interface_collision",
    name: "interface-review",
    title: "A review and a fresh run for a changed interface",
    trigger: { interface_changed: true },
    evidence: (context) => [...review(context), ...(run(context, { fresh: "base" }) ?? [])],
    isDoneBy: isReview,
  },
  {
    kind: "interface_collision",
    name: "fresh-interfaces",
    title: "A passing check against today's interfaces",
    evidence: (context) => run(context, { fresh: "base", watch: "interfaces" }),
    isDoneBy: (item) => isFresh(item),
  },
];

export function hasRemedy(protocol: Protocol, remedy: Remedy, check?: string): boolean {
  return leavesOf(protocol.evidence).some((item) => remedy.isDoneBy(item, check));
}

/** The kinds of friction that a protocol is meant to lessen. */
export function kindsAddressedBy(protocol: Protocol): Kind[] {
  const addressed = REMEDIES.filter((remedy) => remedy.kind !== "reported" && hasRemedy(protocol, remedy));
  return [...new Set(addressed.map(({ kind }) => kind))];
}
