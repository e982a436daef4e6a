import { expect, test } from "vitest";
import { fnmatch } from "../../src/sandbox/github/world/rules.js";
import { refusal, repo, requireGate, stage, where } from "./stage.js";

async function gated(more) {
  const staged = await stage();
  const { github, octokit } = staged;
  await octokit.rest.repos.createRepoRuleset({ ...where, ...requireGate(github.app.id, more?.(github)) });
  const pull = github.openPull({ repo, by: "ana", files: { a: "1" } });
  const sha = github.pull(pull).head;
  const report = (fields) => octokit.rest.checks.create({ ...where, name: "gate", head_sha: sha, ...fields });
  return {
    ...staged,
    pull,
    sha,
    report,
    merges: (by = "ana", rest = {}) => github.merge({ pull, by, ...rest }).merged,
  };
}

test("a completed run cannot reopen, and only its own app may change it", async () => {
  const { github, octokit, sha, report, heardNames } = await gated();
  await heardNames();
  const { id } = (await report({ status: "in_progress", output: { title: "Wait", summary: "…" } })).data;
  const update = async (fields) => (await octokit.rest.checks.update({ ...where, check_run_id: id, ...fields })).data;
  expect(await update({ conclusion: "success" })).toMatchObject({ status: "completed", output: { title: "Wait" } });
  expect(await heardNames()).toEqual(["check_run.completed", "check_run.created", "check_suite.completed"]);
  expect(await update({ status: "in_progress" })).toMatchObject({ status: "completed", conclusion: "success" });
  expect((await update({ conclusion: "failure" })).conclusion).toBe("failure");
  github.setFaults({ conclusionsCanChange: false });
  await update({ conclusion: "success" });
  expect((await octokit.rest.checks.get({ ...where, check_run_id: id })).data.conclusion).toBe("failure");
  const theirs = github.check({ repo, sha, name: "test" });
  await expect(update({ check_run_id: theirs, conclusion: "failure" })).rejects.toMatchObject(refusal(403));
});

test("a summary is capped in bytes, and a run needs a real commit and, once completed, a conclusion", async () => {
  const { report } = await gated();
  await report({ output: { title: "t", summary: "e".repeat(65_535) } });
  await expect(report({ output: { title: "t", summary: "é".repeat(40_000) } })).rejects.toMatchObject(
    refusal(422, "bytesize"),
  );
  await expect(report({ status: "completed" })).rejects.toMatchObject(refusal(422, "conclusion"));
  await expect(report({ head_sha: "f".repeat(40) })).rejects.toMatchObject(refusal(422, "No commit found"));
});

test("the list gives the newest run of each name unless asked for all", async () => {
  const { github, octokit, sha, report } = await gated();
  await report({ conclusion: "failure" });
  await report({ conclusion: "success" });
  github.check({ repo, sha, name: "test" });
  const list = async (more) => (await octokit.rest.checks.listForRef({ ...where, ref: sha, ...more })).data.check_runs;
  expect(await list({ app_id: github.app.id })).toMatchObject([{ conclusion: "success" }]);
  expect(await list({ filter: "all" })).toHaveLength(3);
  expect(github.checkRuns(repo, sha).map(({ app }) => app)).toEqual(["gate", "gate", "github-actions"]);
});

test.each([
  ["success", true],
  ["neutral", true],
  ["skipped", true],
  ["action_required", false],
  ["failure", false],
])("a required check that ends in %s lets it merge: %s", async (conclusion, expected) => {
  const { report, merges } = await gated();
  await report({ conclusion });
  expect(merges()).toBe(expected);
});

test("only the newest run of the required app counts", async () => {
  const { github, as, pull, sha, report, merges } = await gated();
  github.check({ repo, sha, name: "gate" });
  github.postStatus({ repo, sha, by: "ana", context: "gate", state: "success" });
  expect(merges("root")).toBe(false);
  await report({ conclusion: "success" });
  await report({ status: "in_progress" });
  const merge = (more) => as("ana").rest.pulls.merge({ ...where, pull_number: pull.number, ...more });
  await expect(merge()).rejects.toMatchObject(refusal(405, '"gate" is in progress'));
  await report({ conclusion: "success" });
  await expect(merge({ sha: "0".repeat(40) })).rejects.toMatchObject(refusal(409));
  expect((await merge({ sha, merge_method: "squash" })).data.merged).toBe(true);
});

test("with no app named, a status forges the check and a dispatched run does not", async () => {
  const { github, sha, merges } = await gated(() => requireGate(undefined));
  github.check({ repo, sha, name: "gate", event: "workflow_dispatch" });
  expect(merges()).toBe(false);
  github.postStatus({ repo, sha, by: "ana", context: "GATE", state: "success" });
  expect(merges()).toBe(true);
});

test.each([
  ["root", () => ({ actor_type: "OrganizationAdmin", actor_id: 1 })],
  ["root", () => ({ actor_type: "RepositoryRole", actor_id: 5 })],
  ["oz", (github) => ({ actor_type: "User", actor_id: github.userId("oz") })],
  ["gate[bot]", (github) => ({ actor_type: "Integration", actor_id: github.app.id })],
  [
    "oz",
    (github) => {
      github.changeTeam({ by: "root", org: "acme", team: "nights", add: ["oz"] });
      return {
        actor_type: "Team",
        actor_id: github.changeTeam({ by: "root", org: "acme", team: "on-call", add: ["@acme/nights"] }),
      };
    },
  ],
])("%s may bypass, and others may not (%#)", async (login, actor) => {
  const { github, merges } = await gated((github) => ({ bypass_actors: [actor(github)] }));
  expect([merges("ana"), merges(login, { bypass: false }), merges(login)]).toEqual([false, false, true]);
  expect(() => github.land({ repo, by: "ana", files: { b: "1" }, enforce: true })).toThrow("rule violations");
  expect(github.land({ repo, by: login, files: { b: "1" }, enforce: true })).toBe(github.branchHead(repo));
});

test.each([
  ["release/*", "release/1", true],
  ["release/*", "release/1/a", false],
  ["release/**", "release/1/a", false],
  ["release/**/*", "release/1/a", true],
  ["release/**/*", "release/1", true],
  ["v?.[0-9]", "v1.2", true],
  ["v[!1]", "v1", false],
  ["v1.0", "v1x0", false],
  ["{a,b}", "a", false],
])("the pattern %s against %s is %s", (pattern, branch, expected) => {
  expect(fnmatch(pattern, branch)).toBe(expected);
});

test("rulesets are kept, validated, and reported when someone changes them", async () => {
  const { github, octokit, as, heardNames, merges } = await gated();
  const { repos } = octokit.rest;
  const [{ id: ruleset_id, ...listed }] = (await repos.getRepoRulesets(where)).data;
  expect(listed).not.toHaveProperty("rules");
  expect((await repos.getRepoRuleset({ ...where, ruleset_id })).data.bypass_actors).toEqual([]);
  expect((await as("ana").rest.repos.getRepoRuleset({ ...where, ruleset_id })).data).not.toHaveProperty(
    "bypass_actors",
  );
  expect((await repos.getBranchRules({ ...where, branch: "main" })).data).toHaveLength(2);
  expect((await repos.getBranchRules({ ...where, branch: "a/b" })).data).toEqual([]);
  await expect(repos.createRepoRuleset({ ...where, ...requireGate(1) })).rejects.toMatchObject(refusal(422, "unique"));
  const update = (fields) => repos.updateRepoRuleset({ ...where, ruleset_id, ...fields });
  await expect(update({ conditions: { ref_name: { include: ["main"], exclude: [] } } })).rejects.toMatchObject(
    refusal(422),
  );
  await expect(update({ bypass_actors: [{ actor_type: "Team", actor_id: 1 }] })).rejects.toMatchObject(refusal(422));
  expect(await heardNames()).toContain("repository_ruleset.created");

  await update({ name: "renamed", rules: requireGate(github.app.id).rules.slice(1) });
  expect(merges()).toBe(false);
  github.editRuleset({ repo, by: "root", id: ruleset_id, changes: { enforcement: "disabled" } });
  expect(github.rulesets(repo)).toMatchObject([{ name: "renamed", enforcement: "disabled" }]);
  await repos.deleteRepoRuleset({ ...where, ruleset_id });
  expect(await heardNames()).toEqual([
    "repository_ruleset.deleted",
    "repository_ruleset.edited",
    "repository_ruleset.edited",
  ]);
  expect(merges()).toBe(true);
  github.setFaults({ planHasRulesets: false });
  await expect(repos.getRepoRulesets(where)).rejects.toMatchObject(refusal(403, "Upgrade"));
});
