import { hashOf } from "../../core/protocol/hash.js";
import type { Client } from "./client.js";
import { fallbackTo, orMissing } from "./errors.js";
import { type Installation, type RepoRef, repoParams } from "./installation.js";
import type { Params } from "./request.js";

export interface BypassActor {
  actor_type: "OrganizationAdmin" | "RepositoryRole" | "Team" | "User" | "Integration" | "DeployKey";
  actor_id: number | null;
  bypass_mode: "always";
}

const PREFIX = "Relic: ";

export const isRelicRulesetName = (name: string) => name.startsWith(`${PREFIX}relic`);

const EXTRA_APPROVAL = "require_extra_approval_for_unattributed_changes";

const ONE = "/repos/{owner}/{repo}/rulesets/{ruleset_id}";

type Rule = NonNullable<Params<`PUT ${typeof ONE}`>["rules"]>[number];

export interface Ruleset {
  name: string;
  target: "branch";
  enforcement: "active" | "disabled";
  bypass_actors: BypassActor[];
  conditions: { ref_name: { include: string[]; exclude: string[] } };
  /** Without them, an update leaves the rules as they are. */
  rules: Rule[] | undefined;
}

export function rulesetFor(
  { check, parts }: { check: string; parts: readonly string[] },
  refs: { include: string[]; exclude: string[] },
  appId: number,
  bypass: BypassActor[],
): Ruleset {
  return {
    name: `${PREFIX}${check}`,
    target: "branch",
    enforcement: "active",
    bypass_actors: bypass,
    conditions: { ref_name: refs },
    rules: [
      {
        type: "required_status_checks",
        parameters: {
          // Without the App's id, any writer could post the result.
          required_status_checks: [check, ...parts].map((context) => ({ context, integration_id: appId })),
          strict_required_status_checks_policy: false,
          do_not_enforce_on_create: true,
        },
      },
      {
        type: "pull_request",
        parameters: {
          required_approving_review_count: 0,
          dismiss_stale_reviews_on_push: false,
          require_code_owner_review: false,
          require_last_push_approval: false,
          required_review_thread_resolution: false,
          // GitHub turns this on unless it is sent, and it then holds pull requests that Relic has passed.
          ...{ [EXTRA_APPROVAL]: false },
        },
      },
      { type: "non_fast_forward" },
    ],
  };
}

const parametersOf = (rule: Rule | undefined): Record<string, unknown> =>
  (rule && "parameters" in rule && rule.parameters) || {};

/** For an Enterprise Server that does not know the parameter. */
export function withoutExtraApproval(ruleset: Ruleset): Ruleset {
  const rules = structuredClone(ruleset.rules);
  for (const rule of rules ?? []) delete parametersOf(rule)[EXTRA_APPROVAL];
  return { ...ruleset, rules };
}

/** Lets any App or person report the required checks. */
export function fromAnySource(ruleset: Ruleset): Ruleset {
  const rules = structuredClone(ruleset.rules);
  for (const check of checksIn(rules)) delete check.integration_id;
  return { ...ruleset, rules };
}

const checksIn = (rules: readonly Rule[] = []) =>
  rules.flatMap((rule) => (rule.type === "required_status_checks" && rule.parameters?.required_status_checks) || []);

export type FoundRuleset = Awaited<ReturnType<typeof readRuleset>>;

/** GitHub ignores the id of an organization's admins. */
const actorKey = ({ actor_type, actor_id, bypass_mode }: FoundRuleset["bypass_actors"][number]) =>
  [actor_type, actor_type === "OrganizationAdmin" ? 0 : actor_id, bypass_mode].join();

export const hasActor = (ruleset: FoundRuleset, actor: BypassActor) =>
  ruleset.bypass_actors.map(actorKey).includes(actorKey(actor));

/** GitHub adds parameters of its own to a rule, and drops those that it does not know. */
export function sameRuleset(wanted: Ruleset, actual: FoundRuleset): boolean {
  const comparable = (ruleset: Ruleset | FoundRuleset) => ({
    ...{ name: ruleset.name, target: ruleset.target, enforcement: ruleset.enforcement, conditions: ruleset.conditions },
    bypass: ruleset.bypass_actors.map(actorKey).sort(),
    rules: (ruleset.rules ?? actual.rules)
      .toSorted((a, b) => a.type.localeCompare(b.type))
      .map((rule) => {
        const asked = Object.keys(parametersOf(wanted.rules?.find(({ type }) => type === rule.type)));
        return [rule.type, asked.map((key) => parametersOf(rule)[key] ?? (key === EXTRA_APPROVAL ? false : null))];
      }),
  });
  return hashOf(comparable(wanted)) === hashOf(comparable(actual));
}

/** Whether both require the same checks, from the same sources. */
export function sameChecks(wanted: Ruleset, actual: FoundRuleset): boolean {
  return hashOf(requirementsIn(wanted.rules)) === hashOf(requirementsIn(actual.rules));
}

export async function listRulesets(github: Client, place: RepoRef) {
  const all = await github.all("GET /repos/{owner}/{repo}/rulesets", { ...repoParams(place), includes_parents: false });
  return all.map(({ id, name }) => ({ id, name }));
}

export async function readRuleset(github: Installation, place: RepoRef, id: number) {
  const found = await github.rest(`GET ${ONE}`, { ...repoParams(place), ruleset_id: id });
  const { name, target, enforcement, updated_at, bypass_actors = [], rules = [] } = found;
  const refs = found.conditions?.ref_name;
  const conditions = { ref_name: refs && { include: refs.include ?? [], exclude: refs.exclude ?? [] } };
  return { id, name, target, enforcement, updated_at, bypass_actors, conditions, rules };
}

export async function putRuleset(github: Client, place: RepoRef, ruleset: Ruleset, id?: number): Promise<number> {
  const parameters = { ...repoParams(place), ...ruleset };
  const written = await (id === undefined
    ? github.rest("POST /repos/{owner}/{repo}/rulesets", parameters)
    : github.rest(`PUT ${ONE}`, { ...parameters, ruleset_id: id }));
  return written.id;
}

export async function deleteRuleset(github: Client, place: RepoRef, id: number): Promise<void> {
  await orMissing(github.rest(`DELETE ${ONE}`, { ...repoParams(place), ruleset_id: id }));
}

/** A required check. With no `appId`, any source may report it. */
export interface Requirement {
  check: string;
  appId: number | null;
}

const requirementsIn = (rules: readonly Rule[] | undefined): Requirement[] =>
  checksIn(rules).map(({ context, integration_id }) => ({ check: context, appId: integration_id ?? null }));

/** What the active rulesets of every level require on a branch, which need not exist. */
export async function requiredByRulesets(github: Installation, place: RepoRef, branch: string): Promise<Requirement[]> {
  const route = "GET /repos/{owner}/{repo}/rules/branches/{branch}";
  return requirementsIn(await github.all(route, { ...repoParams(place), branch }));
}

export async function isRequired(
  github: Installation,
  place: RepoRef,
  branch: string,
  check: string,
): Promise<boolean> {
  const required = await requiredByRulesets(github, place, branch);
  return required.some((each) => each.check === check && each.appId === github.appId);
}

/** An app bypasses a ruleset by its own id, which is not that of its bot user. Null for one that GitHub hides. */
export async function findAppId(github: Installation, login: string): Promise<number | null> {
  const parameters = { app_slug: login.replace(/\[bot\]$/, "") };
  return (await github.rest("GET /apps/{app_slug}", parameters).catch(fallbackTo(null, 403, 404)))?.id ?? null;
}
