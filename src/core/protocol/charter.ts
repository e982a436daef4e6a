import { z } from "zod";
import { auditorsRole } from "./auditors.js";
import { type Binding, THRESHOLD_KEYS } from "./binding.js";
import { duration } from "./duration.js";
import { type EmergencyTerms, emergencySchema } from "./emergency.js";
import { identifier, listOf, login, mapping, oneOf, section } from "./fields.js";
import { freezeRole } from "./freeze.js";
import { repositoryGlobs } from "./glob.js";
import { type Governance, governance } from "./governance.js";
import { bypasser, holder, isLogin, isTeam } from "./holders.js";
import { type Inheritance, inherit } from "./inherit.js";
import { code } from "./markdown.js";
import { BUILT_IN_ROLES, roleFault } from "./roles.js";
import { governanceOf, type RuleScope, scopeFaults, scopeFormat } from "./scopes.js";
import type { Path } from "./yaml.js";

export const CHARTER_PATH = ".github/relic.yml";
/** The charter may have either name, but not both at once. */
export const CHARTER_PATHS: readonly string[] = [CHARTER_PATH, ".github/relic.yaml"];
export const MAX_PROTOCOLS = 500;
export const TOO_MANY_PROTOCOLS = `This is over the limit of ${MAX_PROTOCOLS} protocols. Merge or remove some.`;

/** A mapping with user-chosen keys. It becomes a Map, because a key may be a word like `constructor`. */
export function namedMap<Value extends z.ZodType>(key: z.ZodType<string>, value: Value) {
  return section(z.record(z.string(), value)).transform((entries, context) => {
    const map = new Map<string, z.output<Value>>();
    for (const [written, entry] of Object.entries(entries)) {
      const name = key.safeParse(written);
      if (name.success && !map.has(name.data)) map.set(name.data, entry);
      else {
        const message = name.error?.issues[0]?.message ?? "This is given twice, as letter case is ignored. Keep one.";
        context.addIssue({ code: "custom", path: [written], message });
      }
    }
    return map;
  });
}

const roleName = identifier.refine((name) => !BUILT_IN_ROLES.includes(name), "This role is built in. Rename yours.");

const agent = section(
  mapping({
    operator: login.optional().describe("The person who runs this agent. The two count as one in reviews and votes."),
    on_behalf_of: oneOf(["assignee", "nobody"])
      .optional()
      .describe("Whether the people assigned to its work count as contributors."),
  }),
);

const claims = mapping({
  lease: duration.prefault("4h").describe("How long a claim lasts after `/relic claim`, with no open pull request."),
});

export interface Charter<Protocol extends Binding = Binding> {
  roles: Map<string, string[]>;
  agents: Map<string, z.output<typeof agent>>;
  governance: Governance;
  scopes: Map<string, RuleScope>;
  claims: z.output<typeof claims>;
  emergency?: EmergencyTerms | undefined;
  freeze?: string | undefined;
  auditors?: string | undefined;
  repos: string[];
  mode: "enforce" | "observe";
  rulesets: "managed" | "manual";
  bypass: string[];
  checks: "combined" | "per_protocol";
  inherit: Inheritance[];
  /** The charter's own protocols and, once `readCharter` has read its packs, theirs too. */
  protocols: Protocol[];
  /** The packs that have been read, each with the ids of its protocols. */
  packs: { name: string; text: string; hash: string; ids: string[] }[];
}

export function charterSchema<Protocol extends Binding>(binding: z.ZodType<Protocol>): z.ZodType<Charter<Protocol>> {
  const written = mapping({
    version: z.literal([1, "1", "1.0"], { error: "Write `version: 1`." }).describe("The version of this format."),
    roles: namedMap(roleName, listOf(holder, { least: 0 })).describe(
      "For each role, its teams (child teams included), people and apps, `org:NAME` or `permission:LEVEL`.",
    ),
    agents: namedMap(login, agent).describe("The apps and machine users that act as agents, by login."),
    governance: section(governance).describe("What it takes to adopt a proposal or change the charter."),
    scopes: namedMap(identifier, scopeFormat).describe("The parts of the account whose protocols a team decides on."),
    claims: section(claims).describe("How claims on issues work."),
    emergency: emergencySchema.optional().describe("Who may merge in an emergency, and who reviews it afterwards."),
    freeze: freezeRole,
    auditors: auditorsRole,
    repos: repositoryGlobs.default(["*"]).describe("Globs of the repositories that Relic governs."),
    mode: oneOf(["enforce", "observe"])
      .default("enforce")
      .describe("`observe` shows every verdict, passes every check and removes the rulesets."),
    rulesets: oneOf(["managed", "manual"])
      .default("managed")
      .describe("With `manual`, Relic neither makes nor removes a ruleset."),
    bypass: listOf(bypasser, { least: 0 })
      .default(["owners"])
      .describe("Who may bypass the ruleset: `owners`, `deploy-keys`, teams, people and apps."),
    checks: oneOf(["combined", "per_protocol"])
      .default("combined")
      .describe("With `per_protocol`, each blocking protocol also gets its own required check, `relic/ID`."),
    inherit: inherit.describe("Packs whose protocols are in force without a vote: names, or mappings."),
    protocols: listOf(binding, { least: 0 })
      .refine((protocols) => protocols.length <= MAX_PROTOCOLS, TOO_MANY_PROTOCOLS)
      .default([])
      .describe("Protocols that are in force without a vote."),
  });
  return section(written).transform((keys, context) => {
    const charter = { ...keys, packs: [] };
    for (const { path, message } of consistencyFaults(charter)) {
      context.addIssue({ code: "custom", path: [...path], message });
    }
    return charter;
  });
}

export interface Fault {
  path: Path;
  message: string;
}

export const prefixPaths = (faults: readonly Fault[], ...prefix: Path): Fault[] =>
  faults.map((fault) => ({ ...fault, path: [...prefix, ...fault.path] }));

/** Finds undefined roles, thresholds below the charter's, and `scopeFaults`. Paths are relative to the protocol. */
export function faultsUnderCharter(charter: Charter, protocol: Binding, defaultBranches?: string[]): Fault[] {
  const least = governanceOf(charter, protocol.scope);
  const roles = [...new Set(protocol.roles.map(({ role }) => role))].flatMap((role) => {
    const message = roleFault(role, charter.roles);
    return message ? [{ path: pathToRole(role, protocol.source) ?? [], message }] : [];
  });
  const lowered = THRESHOLD_KEYS.filter(
    (key) => (protocol.amendment[key] ?? Number.POSITIVE_INFINITY) < least[key],
  ).map((key) => ({
    path: ["amendment", key],
    message: `A protocol may only raise the ${protocol.scope ? "scope" : "charter"}'s numbers. Write ${least[key]} or more.`,
  }));
  return [...roles, ...lowered, ...scopeFaults(charter, protocol, defaultBranches)];
}

export function pathToRole(role: string, source: unknown): Path | undefined {
  if (typeof source === "string") return identifier.safeParse(source).data === role ? [] : undefined;
  if (typeof source !== "object" || source === null) return undefined;
  for (const [key, value] of Object.entries(source)) {
    const rest = ["id", "title", "scope"].includes(key) ? undefined : pathToRole(role, value);
    if (rest) return [Array.isArray(source) ? Number(key) : key, ...rest];
  }
  return undefined;
}

function* consistencyFaults(charter: Charter): Generator<Fault> {
  const approvers = roleFault(charter.governance.approver_role, charter.roles);
  if (approvers) yield { path: ["governance", "approver_role"], message: approvers };
  for (const [name, { governance }] of charter.scopes) {
    const message = governance.approver_role && roleFault(governance.approver_role, charter.roles);
    if (message) yield { path: ["scopes", name, "governance", "approver_role"], message };
  }
  const freezers = charter.freeze && roleFault(charter.freeze, charter.roles);
  if (freezers) yield { path: ["freeze"], message: freezers };

  for (const key of ["by", "review"] as const) {
    const message = charter.emergency && roleFault(charter.emergency[key], charter.roles);
    if (message) yield { path: ["emergency", key], message };
  }

  const auditors = charter.auditors && roleFault(charter.auditors, charter.roles);
  if (auditors) yield { path: ["auditors"], message: auditors };

  for (const [name, { operator }] of charter.agents) {
    if (operator === undefined || !charter.agents.has(operator)) continue;
    const message = `${code(operator)} is an agent too. Name the person who operates both.`;
    yield { path: ["agents", name, "operator"], message };
  }

  yield* duplicateIdFaults(charter.protocols);
  for (const [index, protocol] of charter.protocols.entries()) {
    yield* prefixPaths(faultsUnderCharter(charter, protocol), "protocols", index);
  }
}

export function* duplicateIdFaults(protocols: readonly Binding[]): Generator<Fault> {
  const ids = new Set<string>();
  for (const [index, { id }] of protocols.entries()) {
    if (ids.has(id)) yield { path: ["protocols", index, "id"], message: `${code(id)} is used twice. Rename one.` };
    ids.add(id);
  }
}

/** The charter's roles whose holders are members. That of `auditors` is one only if the charter gives it other work. */
export function memberRoles({ roles, auditors, governance, emergency, freeze, scopes, protocols }: Charter): string[] {
  const named = protocols.flatMap((protocol) => protocol.roles.map(({ role }) => role));
  const approvers = [governance, ...[...scopes.values()].map((scope) => scope.governance)].map(
    (each) => each.approver_role,
  );
  const working = [...approvers, emergency?.by, emergency?.review, freeze, ...named];
  return [...roles.keys()].filter((role) => role !== auditors || working.includes(role));
}

/** `bypass` entries that are not logins. */
const BYPASS_KEYWORDS: readonly string[] = ["owners", "deploy-keys"];

function entriesOf(charter: Charter): string[] {
  const agents = [...charter.agents].flatMap(([name, { operator }]) => (operator ? [name, operator] : [name]));
  const bypass = charter.bypass.filter((entry) => !BYPASS_KEYWORDS.includes(entry));
  return [...new Set([...[...charter.roles.values()].flat(), ...agents, ...bypass])];
}

export function loginsOf(charter: Charter): string[] {
  return entriesOf(charter).filter(isLogin);
}

/** The teams that the charter names, as `org/slug`, and its organization, as `org:NAME`. */
export function teamsOf(charter: Charter): string[] {
  return entriesOf(charter).filter(isTeam);
}
