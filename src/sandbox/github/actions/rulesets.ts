import type { RepoInput } from "../api/inputs.js";
import { type BypassActor, Refusal, type Ruleset } from "../api/values.js";
import { advanceAutoMerges } from "../changes/merges.js";
import { advanceQueues } from "../changes/queue.js";
import { rulesetJson } from "../payloads/repositories.js";
import { emit } from "../webhooks/events.js";
import { repoAndActor } from "../world/access.js";
import type { Account, Repo, StoredRuleset } from "../world/model.js";
import { hasRulesets, queueRule, requiredChecks, requiredPull } from "../world/rules.js";
import { missing, type World } from "../world/world.js";

type RulesetFields = Partial<Omit<Ruleset, "id">>;

const EXTRA_APPROVAL = "require_extra_approval_for_unattributed_changes";

export function requireRulesetsPlan(world: World, repo: Repo): void {
  if (hasRulesets(world, repo)) return;
  throw new Refusal(403, "Upgrade to GitHub Pro or make this repository public to enable this feature.");
}

export function rulesetActions(world: World) {
  function repoAndAdmin(input: RepoInput): [Repo, Account] {
    const [repo, by] = repoAndActor(world, input, "admin");
    requireRulesetsPlan(world, repo);
    return [repo, by];
  }

  const announce = (repo: Repo, by: Account, action: string, ruleset: StoredRuleset, extra = {}) =>
    emit(world, "repository_ruleset", repo, by, () => ({
      action,
      ...extra,
      repository_ruleset: rulesetJson(world, repo, ruleset),
    }));

  function save(repo: Repo, ruleset: StoredRuleset, sentRules: Ruleset["rules"] = []): StoredRuleset {
    const errors = [...problems(world, repo, ruleset), ...sourceProblems(world, repo, sentRules)].map((message) => ({
      code: "custom",
      message,
    }));
    if (errors.length > 0) throw new Refusal(422, "Validation Failed", errors);
    const saved = withDefaults(world, structuredClone(ruleset));
    repo.rulesets.set(saved.id, saved);
    return saved;
  }

  return {
    createRuleset(input: RepoInput & { ruleset: RulesetFields & { name: string } }) {
      const [repo, by] = repoAndAdmin(input);
      const ruleset = save(
        repo,
        {
          target: "branch",
          enforcement: "active",
          bypass_actors: [],
          conditions: { ref_name: { include: [], exclude: [] } },
          rules: [],
          ...input.ruleset,
          id: world.nextId(),
          createdAt: world.now(),
          updatedAt: world.now(),
        },
        input.ruleset.rules,
      );
      announce(repo, by, "created", ruleset);
      return ruleset.id;
    },

    editRuleset({ id, changes, ...input }: RepoInput & { id: number; changes: RulesetFields }) {
      const [repo, by] = repoAndAdmin(input);
      const old = repo.rulesets.get(id) ?? missing(`ruleset ${id}`);
      const ruleset = save(repo, { ...old, ...changes, updatedAt: world.now() }, changes.rules);
      const lacking = (a: Ruleset, b: Ruleset) =>
        a.rules.filter((rule) => !b.rules.some(({ type }) => type === rule.type));
      announce(repo, by, "edited", ruleset, {
        changes: {
          ...(old.name !== ruleset.name && { name: { from: old.name } }),
          ...(old.enforcement !== ruleset.enforcement && { enforcement: { from: old.enforcement } }),
          ...(changes.rules && { rules: { added: lacking(ruleset, old), deleted: lacking(old, ruleset) } }),
        },
      });
      advanceAutoMerges(world, repo);
    },

    deleteRuleset({ id, ...input }: RepoInput & { id: number }) {
      const [repo, by] = repoAndAdmin(input);
      const ruleset = repo.rulesets.get(id) ?? missing(`ruleset ${id}`);
      repo.rulesets.delete(id);
      announce(repo, by, "deleted", ruleset);
      advanceAutoMerges(world, repo);
      advanceQueues(world, repo);
    },
  };
}

/** GitHub adds default values to a ruleset, so what a client reads back differs from what it sent. */
function withDefaults(world: World, ruleset: StoredRuleset): StoredRuleset {
  const defaults: Record<string, object> = {
    pull_request: {
      allowed_merge_methods: ["merge", "squash", "rebase"],
      ...(world.faults.newRulesetFields && { [EXTRA_APPROVAL]: true }),
    },
    required_status_checks: { do_not_enforce_on_create: false },
  };
  const dropped = (type: string) =>
    type === "required_status_checks" && !world.faults.rulesetsKeepParameters ? defaults[type] : {};
  return {
    ...ruleset,
    bypass_actors: ruleset.bypass_actors.map(({ actor_id = null, actor_type, bypass_mode = "always" }) => ({
      actor_id: actor_type === "OrganizationAdmin" ? null : actor_id,
      actor_type,
      bypass_mode,
    })),
    rules: ruleset.rules.map(({ type, parameters }) =>
      parameters ? { type, parameters: { ...defaults[type], ...parameters, ...dropped(type) } } : { type },
    ),
  };
}

function problems(world: World, repo: Repo, ruleset: Ruleset): string[] {
  const found: string[] = [];
  if ([...repo.rulesets.values()].some(({ id, name }) => id !== ruleset.id && name === ruleset.name)) {
    found.push("Name must be unique");
  }
  if (!repo.rulesets.has(ruleset.id) && repo.rulesets.size >= world.faults.maxRulesets)
    found.push("The ruleset limit has been reached.");
  if (ruleset.enforcement === "evaluate") found.push("Enforcement evaluate option is not supported on this plan.");
  const { include, exclude } = ruleset.conditions.ref_name;
  for (const pattern of [...include, ...exclude]) {
    if (!/^(~ALL$|~DEFAULT_BRANCH$|refs\/(heads|tags)\/.)/.test(pattern))
      found.push(`Invalid target patterns: '${pattern}'`);
  }
  const schemas = new Map(
    Object.entries({ pull_request: requiredPull, required_status_checks: requiredChecks, merge_queue: queueRule }),
  );
  for (const { type, parameters } of ruleset.rules) {
    if (schemas.get(type)?.safeParse(parameters).success === false) found.push(`Invalid rule '${type}'`);
    if (!world.faults.newRulesetFields && parameters && EXTRA_APPROVAL in parameters)
      found.push(`Invalid rule '${type}': Unexpected parameter \`${EXTRA_APPROVAL}\``);
  }
  for (const actor of ruleset.bypass_actors) {
    if (actor.actor_type === "Integration" && actor.actor_id === world.accounts.get("github-actions[bot]")?.app?.id)
      found.push("Actor GitHub Actions integration must be part of the ruleset source or owner organization");
    if (!actorExists(world, repo, actor)) found.push(`Invalid bypass actor: ${actor.actor_type} ${actor.actor_id}`);
  }
  return found;
}

/** GitHub's docs say that a check's source needs `statuses: write`. The sandbox knows only its own App's permissions. */
function sourceProblems(world: World, repo: Repo, rules: Ruleset["rules"]): string[] {
  const { installation } = repo.owner;
  if (!installation || installation.permissions.statuses === "write") return [];
  return rules
    .flatMap(({ parameters }) => requiredChecks.safeParse(parameters).data?.required_status_checks ?? [])
    .some(({ integration_id }) => integration_id === world.app.id)
    ? ["Invalid rule 'required_status_checks': Invalid parameter required_status_checks: Invalid integration ids"]
    : [];
}

function actorExists(world: World, repo: Repo, { actor_type, actor_id, bypass_mode }: BypassActor): boolean {
  switch (actor_type) {
    case "OrganizationAdmin":
      return repo.owner.kind === "Organization";
    case "RepositoryRole":
      return [2, 4, 5].includes(actor_id ?? 0);
    case "Team":
      return [...repo.owner.teams.values()].some((team) => team.id === actor_id);
    case "Integration":
      return [...world.accounts.values()].some(({ app }) => app && app.id === actor_id);
    case "User":
      return world.faults.newRulesetFields && world.nodes.get(actor_id ?? 0)?.kind === "User";
    case "DeployKey":
      return !actor_id && bypass_mode !== "pull_request";
  }
}
