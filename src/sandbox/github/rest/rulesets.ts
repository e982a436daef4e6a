import { z } from "zod";
import { requireRulesetsPlan } from "../actions/rulesets.js";
import { fullName } from "../payloads/links.js";
import { rulesetJson } from "../payloads/repositories.js";
import { can, permits } from "../world/access.js";
import type { Repo } from "../world/model.js";
import { rulesetsOn } from "../world/rules.js";
import { missing } from "../world/world.js";
import type { Call, Routes } from "./call.js";

const patterns = z.array(z.string());

const update = z
  .object({
    name: z.string().min(1).max(100),
    target: z.enum(["branch", "tag", "push"]),
    enforcement: z.enum(["active", "disabled", "evaluate"]),
    bypass_actors: z.array(
      z.object({
        actor_id: z.int().nullish(),
        actor_type: z.enum(["Integration", "OrganizationAdmin", "RepositoryRole", "Team", "DeployKey", "User"]),
        bypass_mode: z.enum(["always", "pull_request", "exempt"]).optional(),
      }),
    ),
    conditions: z.object({ ref_name: z.object({ include: patterns, exclude: patterns }) }),
    rules: z.array(z.object({ type: z.string(), parameters: z.record(z.string(), z.unknown()).optional() })),
  })
  .partial();

const creation = update.required({ name: true, enforcement: true });

export const rulesetRoutes: Routes = {
  "GET /repos/{owner}/{repo}/rulesets"(call) {
    const repo = readableRepo(call);
    const targets = call.query("targets")?.split(",");
    return call.list(
      [...repo.rulesets.values()].filter(({ target }) => targets?.includes(target) ?? true),
      (ruleset) => {
        const { rules: _, conditions: __, bypass_actors: ___, ...summary } = rulesetJson(call.world, repo, ruleset);
        return summary;
      },
    );
  },
  "POST /repos/{owner}/{repo}/rulesets"(call) {
    const repo = call.repo("administration", "write");
    const id = call.actions.createRuleset({ by: call.by, repo: repo.id, ruleset: call.body(creation) });
    return { status: 201, body: rulesetForCaller(call, repo, id) };
  },
  "GET /repos/{owner}/{repo}/rulesets/{ruleset_id}": (call) => ({
    body: rulesetForCaller(call, readableRepo(call), Number(call.param("ruleset_id"))),
  }),
  "PUT /repos/{owner}/{repo}/rulesets/{ruleset_id}"(call) {
    const [repo, id] = [call.repo("administration", "write"), Number(call.param("ruleset_id"))];
    call.actions.editRuleset({ by: call.by, repo: repo.id, id, changes: call.body(update) });
    return { body: rulesetForCaller(call, repo, id) };
  },
  "DELETE /repos/{owner}/{repo}/rulesets/{ruleset_id}"(call) {
    const repo = call.repo("administration", "write");
    call.actions.deleteRuleset({ by: call.by, repo: repo.id, id: Number(call.param("ruleset_id")) });
    return { status: 204 };
  },
  "GET /repos/{owner}/{repo}/rules/branches/{branch}": {
    spansSlashes: "branch",
    answer(call) {
      const repo = readableRepo(call);
      const source = { ruleset_source_type: "Repository", ruleset_source: fullName(repo) };
      const rules = rulesetsOn(call.world, repo, call.param("branch")).flatMap(({ id, rules }) =>
        rules.map((rule) => ({ ...rule, ruleset_id: id })),
      );
      const listed = rules.filter(
        ({ type }) => type !== "required_status_checks" || call.world.faults.branchRulesListChecks,
      );
      return call.list(listed, (rule) => ({ ...rule, ...source }));
    },
  },
};

function readableRepo(call: Call): Repo {
  const repo = call.repo("metadata");
  requireRulesetsPlan(call.world, repo);
  return repo;
}

/** Only those who can edit a ruleset see who may bypass it. */
function rulesetForCaller({ world, caller }: Call, repo: Repo, id: number) {
  const { bypass_actors, ...json } = rulesetJson(world, repo, repo.rulesets.get(id) ?? missing("ruleset"));
  const edits =
    caller.kind === "user" ? can(repo, caller.user, "admin") : permits(caller, repo, "administration", "write");
  return edits ? { ...json, bypass_actors } : json;
}
