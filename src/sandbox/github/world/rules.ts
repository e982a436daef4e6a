import { z } from "zod";
import { type Access, type BypassActor, Refusal, type Rule } from "../api/values.js";
import { contains } from "../storage/history.js";
import { accessOf, can, membersOf } from "./access.js";
import type { Assumptions } from "./assumptions.js";
import { tipOf } from "./commits.js";
import type { Account, Pull, Repo, Run, StoredRuleset } from "./model.js";
import { latestStatuses, PASSING_CONCLUSIONS, runsOf } from "./suites.js";
import type { World } from "./world.js";

/** The ids of the roles that each access includes: 2 is maintain, 4 is write and 5 is admin. */
const ROLE_IDS: Record<Access, number[]> = {
  admin: [2, 4, 5],
  maintain: [2, 4],
  write: [4],
  triage: [],
  read: [],
  none: [],
};

export const requiredChecks = z.object({
  required_status_checks: z.array(z.object({ context: z.string().min(1), integration_id: z.int().optional() })),
  strict_required_status_checks_policy: z.boolean(),
  do_not_enforce_on_create: z.boolean().optional(),
});

export const requiredPull = z.object({
  dismiss_stale_reviews_on_push: z.boolean(),
  require_code_owner_review: z.boolean(),
  require_last_push_approval: z.boolean(),
  required_approving_review_count: z.int().min(0).max(10),
  required_review_thread_resolution: z.boolean(),
  allowed_merge_methods: z.array(z.enum(["merge", "squash", "rebase"])).optional(),
  require_extra_approval_for_unattributed_changes: z.boolean().optional(),
});

export type BranchChange =
  | { kind: "merge"; pull: Pull; method: "merge" | "squash" | "rebase" | "queue"; bypass: boolean }
  | { kind: "create" | "push" | "force_push"; sha: string }
  | { kind: "delete" };

export function hasRulesets(world: World, repo: Repo): boolean {
  return world.faults.planHasRulesets || !repo.private;
}

export function rulesetsOn(world: World, repo: Repo, branch: string): StoredRuleset[] {
  if (!hasRulesets(world, repo)) return [];
  const matches = (pattern: string) =>
    pattern === "~ALL" ||
    (pattern === "~DEFAULT_BRANCH" ? branch === repo.defaultBranch : fnmatch(pattern, `refs/heads/${branch}`));
  return [...repo.rulesets.values()].filter(
    ({ target, enforcement, conditions: { ref_name } }) =>
      target === "branch" &&
      enforcement === "active" &&
      ref_name.include.some(matches) &&
      !ref_name.exclude.some(matches),
  );
}

export class RuleViolations extends Refusal {
  constructor(
    status: number,
    readonly broken: string[],
  ) {
    super(status, ["Repository rule violations found", ...broken].join("\n\n"));
  }
}

export function rulesOn(world: World, repo: Repo, branch: string, type: string): Rule[] {
  return rulesetsOn(world, repo, branch).flatMap(({ rules }) => rules.filter((rule) => rule.type === type));
}

export function enforceRules(world: World, repo: Repo, branch: string, by: Account, change: BranchChange): void {
  const broken = brokenRules(world, repo, branch, by, change);
  if (broken.length > 0) throw new RuleViolations(change.kind === "merge" ? 405 : 409, broken);
}

export function brokenRules(world: World, repo: Repo, branch: string, by: Account, change: BranchChange): string[] {
  const bypasses = (actor: BypassActor) =>
    (change.kind === "merge" ? change.bypass : actor.bypass_mode !== "pull_request") && isActor(repo, by, actor);
  const broken = rulesetsOn(world, repo, branch)
    .filter((ruleset) => !ruleset.bypass_actors.some(bypasses))
    .flatMap((ruleset) => ruleset.rules.flatMap((rule) => violations(world, repo, rule, change)));
  if (change.kind !== "delete" && !(accessOf(repo, by) === "admin" && (change.kind !== "merge" || change.bypass))) {
    const sha = change.kind === "merge" ? change.pull.head.sha : change.sha;
    for (const { context, app_id } of repo.protections.get(branch) ?? []) {
      const state = checkState(world, repo, sha, context, app_id ?? undefined);
      if (state !== "passing") broken.push(`Required status check "${context}" is ${state}.`);
    }
  }
  return broken;
}

/** Ruby's `File.fnmatch` with `FNM_PATHNAME`: only two stars followed by a slash cross folders, and braces are plain. */
export function fnmatch(pattern: string, ref: string): boolean {
  const source = pattern.replace(/(?<=^|\/)(?:\*\*\/)+|\*+|\?|\[[^\]]+\]|[^\w/]/g, (token) => {
    if (token.startsWith("*")) return token.endsWith("/") ? "(?:[^/]+/)*" : "[^/]*";
    if (token === "?") return "[^/]";
    if (token.length === 1) return `\\${token}`;
    return `(?!/)[${token.slice(1, -1).replaceAll("\\", "\\\\").replace(/^!/, "^")}]`;
  });
  try {
    return new RegExp(`^${source}$`).test(ref);
  } catch {
    // A backwards range, such as [z-a].
    return false;
  }
}

function isActor(repo: Repo, user: Account, { actor_type, actor_id }: BypassActor): boolean {
  switch (actor_type) {
    case "OrganizationAdmin":
      return repo.owner.owners.has(user);
    case "RepositoryRole":
      return ROLE_IDS[accessOf(repo, user)].includes(actor_id ?? 0);
    case "Team":
      return [...repo.owner.teams.values()].some((team) => team.id === actor_id && membersOf(team).includes(user));
    case "Integration":
      return user.app !== undefined && user.app.id === actor_id;
    case "User":
      return user.id === actor_id;
    case "DeployKey":
      return false;
  }
}

function violations(world: World, repo: Repo, rule: Rule, change: BranchChange): string[] {
  const when = (broken: boolean, message: string) => (broken ? [message] : []);
  switch (rule.type) {
    case "creation":
      return when(change.kind === "create", "Cannot create ref due to creations being restricted.");
    case "deletion":
      return when(change.kind === "delete", "Cannot delete this branch");
    case "update":
      return when(change.kind !== "create" && change.kind !== "delete", "Cannot update this protected ref.");
    case "non_fast_forward":
      return when(change.kind === "force_push", "Cannot force-push to this branch");
    case "merge_queue":
      return when(
        change.kind === "merge" ? change.method !== "queue" : change.kind.endsWith("push"),
        "Changes must be made through the merge queue",
      );
    case "pull_request": {
      if (change.kind !== "merge")
        return when(change.kind.endsWith("push"), "Changes must be made through a pull request.");
      const { allowed_merge_methods, ...parameters } = requiredPull.parse(rule.parameters);
      // GitHub is reported to ask for this extra approval even where the rule requires none
      // (StefanMaron/BusinessCentral.AL.Runner#3942).
      const extra = parameters.require_extra_approval_for_unattributed_changes && change.pull.author.kind === "Bot";
      const count = parameters.required_approving_review_count + (extra ? 1 : 0);
      return [
        ...when(
          !isApproved(change.pull, count),
          `At least ${count} approving review is required by reviewers with write access.`,
        ),
        ...when(
          change.method !== "queue" && allowed_merge_methods?.includes(change.method) === false,
          "This merge method is not allowed.",
        ),
      ];
    }
    case "required_status_checks": {
      const parameters = requiredChecks.parse(rule.parameters);
      if (change.kind === "delete" || (change.kind === "create" && parameters.do_not_enforce_on_create)) return [];
      const sha = change.kind === "merge" ? change.pull.head.sha : change.sha;
      const behind = change.kind === "merge" && !contains(change.pull.head, tipOf(repo, change.pull.base));
      return parameters.required_status_checks.flatMap(({ context, integration_id }) => {
        const state =
          behind && parameters.strict_required_status_checks_policy
            ? "expected"
            : checkState(world, repo, sha, context, integration_id);
        return when(state !== "passing", `Required status check "${context}" is ${state}.`);
      });
    }
    default:
      throw new Error(`The sandbox does not enforce the rule "${rule.type}".`);
  }
}

function checksRequiredOn(world: World, repo: Repo, branch: string) {
  return rulesOn(world, repo, branch, "required_status_checks").flatMap(
    ({ parameters }) => requiredChecks.parse(parameters).required_status_checks,
  );
}

/** The state, on one commit, of each check that the branch requires. */
export function requiredStates(world: World, repo: Repo, branch: string, sha: string): string[] {
  return checksRequiredOn(world, repo, branch).map(({ context, integration_id }) =>
    checkState(world, repo, sha, context, integration_id),
  );
}

/** Whether a check or a status of this name, from this app, is one that the pull request needs. */
export function isRequired(world: World, { repo, base }: Pull, name: string, appId: number | undefined): boolean {
  const classic = (repo.protections.get(base) ?? []).map(({ context, app_id }) => ({
    context,
    integration_id: app_id,
  }));
  return [...checksRequiredOn(world, repo, base), ...classic].some(
    ({ context, integration_id }) => context === name && (!integration_id || integration_id === appId),
  );
}

/** The state of each writer's last review, comments aside. */
export function standingReviews(pull: Pull): string[] {
  const counted = pull.reviews.filter(({ state, author }) => state !== "COMMENTED" && can(pull.repo, author, "write"));
  return [...new Map(counted.map(({ author, state }) => [author, state])).values()];
}

export function isApproved(pull: Pull, count: number): boolean {
  const latest = standingReviews(pull);
  const approvals = latest.filter((state) => state === "APPROVED").length;
  return count === 0 || (approvals >= count && !latest.includes("CHANGES_REQUESTED"));
}

const passes = (assumed: Assumptions, { conclusion }: Run) =>
  PASSING_CONCLUSIONS.includes(conclusion) || (conclusion === "action_required" && !assumed.actionRequiredBlocks);

/** Of the runs of one name, the newest. */
function decidingRun(assumed: Assumptions, runs: readonly Run[]): Run | undefined {
  const newest = runs.at(-1);
  const finished = runs.filter(({ status }) => status === "completed");
  if (!newest || finished.length === 0) return newest;
  if (newest.status !== "completed") return assumed.runningCheckReplacesPass ? newest : finished.at(-1);
  const replaces = passes(assumed, newest) ? assumed.newerPassReplacesHold : assumed.newerHoldReplacesPass;
  return replaces ? newest : (finished.find((run) => passes(assumed, run) !== passes(assumed, newest)) ?? newest);
}

/** A run and a status that share the name must both pass. */
function checkState({ faults }: World, repo: Repo, sha: string, name: string, source: number | undefined): string {
  const appId = faults.requiredSourceIsEnforced ? source : undefined;
  const runs = runsOf(repo, sha).filter(
    ({ suite, ...other }) =>
      other.name === name && suite.workflow?.event !== "workflow_dispatch" && (!appId || suite.app.id === appId),
  );
  const run = decidingRun(faults, runs);
  const status = latestStatuses(repo, sha).find(
    ({ context, creator }) => context.toLowerCase() === name.toLowerCase() && (!appId || creator.app?.id === appId),
  );
  if (!run && !status) return "expected";
  if ((run && run.status !== "completed") || status?.state === "pending") return "in progress";
  return (run && !passes(faults, run)) || (status && status.state !== "success") ? "failing" : "passing";
}

export const queueRule = z.object({
  check_response_timeout_minutes: z.int().min(1).max(360),
  grouping_strategy: z.enum(["ALLGREEN", "HEADGREEN"]),
  max_entries_to_build: z.int().min(0).max(100),
  max_entries_to_merge: z.int().min(0).max(100),
  merge_method: z.enum(["MERGE", "SQUASH", "REBASE"]),
  min_entries_to_merge: z.int().min(0).max(100),
  min_entries_to_merge_wait_minutes: z.int().min(0).max(360),
});

export type QueueRule = z.infer<typeof queueRule>;

export function queueRuleOn(world: World, repo: Repo, branch: string): QueueRule | undefined {
  const rules = rulesetsOn(world, repo, branch).flatMap((ruleset) => ruleset.rules);
  const rule = rules.find(({ type }) => type === "merge_queue");
  return rule && queueRule.parse(rule.parameters);
}
