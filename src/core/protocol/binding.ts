import { z } from "zod";
import { type Clause, combineNeeds, type Vocabulary } from "./clause.js";
import { DAY, describeDuration, duration } from "./duration.js";
import {
  flag,
  flagOr,
  identifier,
  integer,
  listOf,
  mapping,
  oneOf,
  parseNested,
  refineWith,
  section,
  text,
} from "./fields.js";
import { compileGlobs, describeGlobs, repositoryGlobs } from "./glob.js";
import { hashOf } from "./hash.js";
import { code } from "./markdown.js";
import type { Matcher } from "./pattern.js";
import { approverFault, CODEOWNER, roleReference } from "./roles.js";
import { sentence, series } from "./words.js";

export const CHARTER_PROTOCOL = "charter";

export type Consequence = "block" | "advise" | "shadow";

export const THRESHOLD_KEYS = ["approvers", "supporters", "review_steps"] as const;

/** The votes and time that a protocol demands for its own amendment or retirement. */
export type AmendmentThresholds = Partial<Record<(typeof THRESHOLD_KEYS)[number], number>>;

/** Where a scope's protocols apply. The store adds when that last changed, and when its `repos` did. */
export interface Bounds {
  repos?: string[] | undefined;
  paths?: string[] | undefined;
  since?: number | undefined;
  reposSince?: number | undefined;
}

/** A protocol, validated and compiled. */
export interface Binding<Trigger extends Clause = Clause, Evidence extends Clause = Clause>
  extends Pick<Clause, "topics" | "roles" | "checks"> {
  id: string;
  title: string;
  why: string | undefined;
  repos: string[] | undefined;
  coversName: Matcher;
  scope?: string | undefined;
  /** The bounds of that scope, once `inScope` has looked them up. */
  within?: Bounds & { coversName: Matcher };
  /** Deployment environments, in lower case. A protocol that has them judges deployments, never pull requests. */
  environments: string[] | undefined;
  trigger: Trigger[];
  unless: Trigger[][];
  responsible: string;
  evidence: Evidence[];
  consequence: Consequence;
  requestReview: boolean | "all";
  /** How long a reviewer may be silent before another is asked. */
  reassign?: number | undefined;
  /** The role that may waive it. */
  waiver: string | undefined;
  /** Whether an emergency passes it. */
  emergency: boolean;
  amendment: AmendmentThresholds;
  /** How long it may go unused before Relic proposes to retire it. Null means never. */
  idleAfter: number | null;
  /** The protocol as it was written. Compiling this again gives the same binding. */
  source: unknown;
  /** A hash of its behaviour: equal for two protocols that differ only in their names and prose. */
  hash: string;
  /** A hash of all its content, including names and prose but not YAML layout. */
  textHash: string;
}

export const protocolId = identifier.refine(
  (id) => id !== CHARTER_PROTOCOL,
  "`charter` is the built-in protocol. Choose another id.",
);

const NEVER = "never";
export const DEFAULT_IDLE_MS = 90 * DAY;
const isNever = (value: unknown) => typeof value === "string" && value.trim().toLowerCase() === NEVER;
const idle = z
  .string()
  .transform((written, context) => (isNever(written) ? null : parseNested(duration, written, context)))
  .prefault(`${DEFAULT_IDLE_MS / DAY}d`)
  .describe("How long it may apply to nothing before Relic proposes to retire it, or `never`.");

const clauseHashes = (clauses: readonly Clause[]) => clauses.map(({ kind, value }) => hashOf([kind, value])).sort();

export function bindingSchema<Trigger extends Clause, Evidence extends Clause>(
  vocabulary: Vocabulary<Trigger, Evidence>,
) {
  const written = mapping({
    id: protocolId.describe("Its name: up to 64 letters, digits and hyphens."),
    title: text(200).describe("One line, shown in the check."),
    why: text(2000).optional().describe("The reason for it, shown in the check."),
    scope: identifier.optional().describe("One of the charter's `scopes`, which bounds it and decides on it."),
    repos: repositoryGlobs.optional().describe("Globs of the repositories that it covers. By default, all."),
    trigger: section(vocabulary.trigger).describe(
      "It applies when all these hold. By default, to every pull request into the default branch.",
    ),
    unless: listOf(vocabulary.exemption, { least: 0 })
      .default([])
      .describe("Exemptions, each written like a trigger. Any one lifts the protocol."),
    responsible: roleReference.default("author").describe("The role that the check's summary asks to act."),
    evidence: vocabulary.evidence.describe("The items that must all be met."),
    consequence: oneOf(["block", "advise", "shadow"])
      .default("block")
      .describe("`block` holds the merge, `advise` is only shown, and `shadow` is only recorded with each merge."),
    request_review: flagOr("all")
      .default(false)
      .describe("`true` asks just enough reviewers for the missing approvals, and `all` asks everyone eligible."),
    reassign: duration
      .optional()
      .describe("With `request_review`: how long one may be silent before another is asked."),
    waiver: roleReference
      .superRefine(refineWith(approverFault))
      .optional()
      .describe("The role that may waive it for one commit. By default, nobody."),
    emergency: flag.optional().describe("With `false`, it holds even in an emergency."),
    amendment: section(
      mapping({
        approvers: integer(1, 100).optional().describe("In place of `governance.approvers`."),
        supporters: integer(1, 100).optional().describe("In place of `governance.supporters`."),
        review_steps: integer(0, 10_000).optional().describe("In place of `governance.review_steps`."),
      }),
    ).describe("Higher thresholds than the charter's for changing this protocol."),
    retirement: z
      .preprocess((value) => (isNever(value) ? { idle: value } : value), section(mapping({ idle })))
      .meta({ or: NEVER })
      .describe("When Relic proposes to retire it. `never` turns that off."),
  });

  const compile = (protocol: z.output<typeof written>, source: unknown): Binding<Trigger, Evidence> => {
    const { id, title, why, repos, trigger, unless, responsible, evidence, consequence, amendment } = protocol;
    const { waiver, request_review: requestReview } = protocol;
    const needs = combineNeeds([
      ...trigger,
      ...unless.flat(),
      ...evidence,
      {
        topics: waiver ? ["commands", "contributors"] : [],
        roles: waiver ? [{ role: waiver, holders: 1 }] : [],
        checks: [],
      },
      { topics: requestReview ? ["requests"] : [], roles: [], checks: [] },
    ]);
    const owners = needs.roles.some(({ role }) => role === CODEOWNER) ? (["files", "owners"] as const) : [];
    const hash = hashOf({
      scope: protocol.scope,
      repos: repos?.toSorted(),
      trigger: clauseHashes(trigger),
      unless: unless.map(clauseHashes).sort(),
      evidence: clauseHashes(evidence),
      consequence,
      waiver,
      ...(protocol.emergency === false && { emergency: false }),
    });
    // `hash` overlooks a space at either end of some patterns.
    const lists: (Trigger | Evidence)[][] = [trigger, evidence, ...unless];
    const spaced = lists.flatMap((clauses, list) =>
      clauses.flatMap((clause) => {
        const unhashed = vocabulary.unhashedIn(clause);
        return unhashed.some(Boolean) ? [hashOf([list, clause.value, unhashed.map((each) => each ?? null)])] : [];
      }),
    );
    // Adds nothing to `hash`, but keeps the `textHash` of every other protocol as it has been.
    const shown = lists.flat().flatMap(({ words }) => words.match(/.?\[ \].?/g) ?? []);
    return {
      ...protocol,
      ...needs,
      topics: [...new Set([...needs.topics, ...owners])],
      why,
      waiver,
      emergency: protocol.emergency ?? true,
      requestReview,
      idleAfter: protocol.retirement.idle,
      repos,
      coversName: compileGlobs(repos ?? []),
      environments: z.array(z.string()).safeParse(trigger.find(({ kind }) => kind === "deployment")?.value).data,
      roles: [...needs.roles, { role: responsible, holders: 0 }],
      source,
      hash,
      textHash: hashOf({
        hash,
        id,
        title,
        why,
        responsible,
        amendment,
        requestReview,
        reassign: protocol.reassign,
        idle: protocol.retirement.idle,
        patterns: (spaced.length > 0 ? spaced : shown).sort(),
      }),
    };
  };

  const format = z.unknown().transform((source, context) => {
    const protocol = parseNested(written, source, context);
    if (context.issues.length > 0) return z.NEVER;
    if (protocol.reassign !== undefined && !protocol.request_review) {
      const message = "This asks a further reviewer, so it needs `request_review: true`. Add that, or remove this.";
      context.addIssue({ code: "custom", path: ["reassign"], message, continue: false });
    }
    for (const misfit of vocabulary.findProblems(protocol))
      context.addIssue({ code: "custom", ...misfit, continue: false });
    return context.issues.length > 0 ? z.NEVER : compile(protocol, source);
  });
  return { written, format: format.meta({ definition: "protocol" }) };
}

export const CONSEQUENCES: Record<Consequence, string> = {
  block: "Until then, the pull request cannot merge.",
  advise: "It is only advice: it is shown, but does not block the merge.",
  shadow: "It runs in shadow mode: its verdicts are recorded, but not shown or enforced.",
};

/** Rewords an evidence description for a deployment, which has no head commit. Code spans are left alone. */
export const rewordForDeployment = (words: string) =>
  words.replace(/(`+).*?\1|the head commit/g, (found, ticks) => (ticks ? found : "the deployed commit"));

/** Describes a protocol in Markdown sentences. If `place` is given, it is shown instead of the `repos` globs. */
export function describeBinding(binding: Binding, place?: string): string[] {
  const all = (clauses: readonly Clause[]) =>
    series(
      clauses.map((clause) => clause.words),
      "and",
      50,
    );
  const everywhere = binding.scope ? "every repository of its scope" : "every governed repository";
  const where = `in ${place ?? (binding.repos ? describeGlobs(binding.repos) : everywhere)}`;
  const into = binding.trigger.some((clause) => clause.kind === "base") ? "" : " into the default branch";
  const when = binding.trigger.length > 0 ? `, when ${all(binding.trigger)}` : "";
  const deploys = binding.environments !== undefined;
  return [
    sentence(`it applies to ${deploys ? `${all(binding.trigger)} ${where}` : `a pull request${into} ${where}${when}`}`),
    ...(binding.scope
      ? [`It belongs to the scope ${code(binding.scope)}: it applies only there, and that scope's vote can change it.`]
      : []),
    ...binding.unless.map((exemption) => sentence(`it does not apply when ${all(exemption)}`)),
    ...binding.evidence.map(({ words }, index) =>
      sentence(`it ${index > 0 ? "also " : ""}requires ${deploys ? rewordForDeployment(words) : words}`),
    ),
    deploys && binding.consequence === "block"
      ? "Until then, the deployment cannot start."
      : CONSEQUENCES[binding.consequence],
    ...(binding.requestReview
      ? [`Relic asks ${binding.requestReview === "all" ? "all the" : "just enough"} eligible reviewers.`]
      : []),
    ...(binding.reassign
      ? [`When one has been silent for ${describeDuration(binding.reassign)}, it asks another.`]
      : []),
    ...(binding.waiver
      ? [
          `An independent holder of the role ${code(binding.waiver)} may waive it for one ${deploys ? "deployment" : "commit"}.`,
        ]
      : []),
    ...(binding.emergency ? [] : ["An emergency does not pass it."]),
  ];
}
