import { afterEach, expect, test } from "vitest";
import { readCharter } from "../../../src/core/gate/packs/read.js";
import { charterToKeep } from "../../../src/operations/try/best.js";
import { builtInPack } from "../../../src/platform/pack-files.js";
import { contractChecker } from "../../support/contracts.js";
import { charterOf, PEER_REVIEW } from "../../support/story.js";
import { bareGitHub, makeHistory, REPO, tryOn } from "../../support/trial.js";

const CHECKS = { id: "checks", title: "Checks pass", evidence: [{ check: "*" }] };
const charter = charterOf(PEER_REVIEW, CHECKS);
const outcomes = (pulls, id) => Object.fromEntries(pulls.map(({ number, protocols }) => [number, protocols[id]]));

let world;
afterEach(async () => {
  await world?.github.close();
  world = undefined;
});

async function withHistory(size, options = {}) {
  world = await bareGitHub(options);
  makeHistory(world, size);
  world.catchUp();
  return world.github;
}

/** Merges a pull request of one file, after whatever `before` does to it. */
function mergeOne({ repo = REPO, by = "ana", files = undefined } = {}, before = (_pull) => {}) {
  const { github, wait } = world;
  const pull = github.openPull({ repo, by, files: files ?? { [`${github.branchHead(repo)}.txt`]: "text\n" } });
  wait();
  github.check({ repo, sha: github.pull(pull).head, name: "test" });
  before(pull);
  wait();
  github.merge({ by, pull });
  wait();
  return pull;
}

test("100 merges and 30 open pull requests are all judged within 300 requests, of which none writes", async () => {
  const queries = [];
  const onExchange = (exchange) =>
    queries.push(...(JSON.stringify(exchange).match(/(?<="query":"(\\n| )*)(query|mutation)/g) ?? []));
  const github = await withHistory({ merges: 100, open: 30 }, { onExchange });
  const trial = await tryOn(github);

  expect(trial.message).toBeUndefined();
  expect([trial.merges.length, trial.open.length]).toEqual([100, 30]);
  expect([...trial.merges, ...trial.open].filter(({ read }) => !read)).toEqual([]);
  expect(trial.requests).toBe(github.requests.length);
  expect(trial.requests).toBeLessThanOrEqual(300);
  expect(github.requests.filter(({ method, route }) => method !== "GET" && route !== "/graphql")).toEqual([]);
  expect(queries).toEqual(github.requests.filter(({ route }) => route === "/graphql").map(() => "query"));

  expect(trial.merges.flatMap(({ friction }) => friction.map(({ kind }) => kind)).sort()).toEqual([
    ...Array(3).fill("quick_fix"),
    ...Array(7).fill("revert"),
  ]);
  expect(trial.friction).toMatchObject({ heldCaused: 10, restCaused: 0 });
  expect(new Set(trial.merges.flatMap(({ agents }) => agents))).toEqual(new Set(["Claude", "Copilot"]));
  expect(trial.best.map(({ id, drafted }) => [id, drafted])).toEqual([
    ["review-src-billing", true],
    ["peer-review", false],
  ]);
  const kept = readCharter(trial.charter, builtInPack, { account: "acme" });
  expect(kept.value.protocols.map(({ id }) => id)).toEqual(["review-src-billing", "peer-review"]);
  expect(kept.value.roles.get("reviewer")).toEqual(["acme/reviewers"]);
});

test("a revert that was pushed and a broken default branch are traced to their merges", async () => {
  const contracts = contractChecker();
  const github = await withHistory({ merges: 0 }, { onExchange: contracts.check });
  const checkMain = (conclusion) =>
    github.check({ repo: REPO, sha: github.branchHead(REPO), name: "test", event: "push", conclusion });
  mergeOne();
  const message = `Revert it\n\nThis reverts commit ${github.branchHead(REPO)}.`;
  github.land({ by: "root", repo: REPO, files: { "undone.txt": "" }, message });
  checkMain("success");
  mergeOne();
  checkMain("failure");

  const trial = await tryOn(github, { charter });
  expect(trial.merges.map(({ friction }) => friction.map(({ kind }) => kind))).toEqual([["broken_base"], ["revert"]]);
  expect(contracts.violations).toEqual([]);
});

test("for a stranger to the organization, a writer's review counts, and what rests on another role is unknown", async () => {
  const github = await withHistory({ merges: 0 });
  mergeOne();
  mergeOne({}, (pull) => github.review({ by: "bo", pull, state: "approve" }));
  mergeOne({}, (pull) => github.review({ by: "visitor", pull, state: "request_changes" }));
  mergeOne({ by: "root", files: { ".github/workflows/ci.yml": "on: push\n" } });
  const byTeam = { id: "team", title: "The team reviews", evidence: [{ review: "reviewer" }] };
  const byAnyone = { id: "member", title: "A member reviews", evidence: [{ review: "member" }] };
  const byAdmin = { id: "admin", title: "An admin reviews", evidence: [{ review: "admin" }] };
  github.renameUser({ login: "gone", to: "renamed" });
  const roles = { reviewer: ["@acme/reviewers"], member: ["org:acme", "gone"] };
  const given = { charter: { ...charterOf(PEER_REVIEW, CHECKS, byTeam, byAnyone, byAdmin), roles } };

  const [inside, outside] = [await tryOn(github, given), await tryOn(github, { ...given, as: "visitor" })];
  for (const id of ["peer-review", "team", "member"])
    expect(outcomes(inside.merges, id)).toEqual({ 1: "held", 2: "passed", 3: "held", 4: "held" });
  expect(outcomes(outside.merges, "peer-review")).toEqual(outcomes(inside.merges, "peer-review"));
  expect(outcomes(outside.merges, "admin")).toEqual({ 1: "held", 2: "unknown", 3: "held", 4: "held" });
  for (const id of ["team", "member"])
    expect(outcomes(outside.merges, id)).toEqual({ 1: "held", 2: "unknown", 3: "unknown", 4: "held" });
  expect(outcomes(inside.merges, "checks")).toEqual({ 1: "passed", 2: "passed", 3: "passed", 4: "passed" });
  expect(outcomes(outside.merges, "checks")).toEqual({ 1: "passed", 2: "passed", 3: "passed", 4: "unknown" });
  expect(outside.message).toBeUndefined();
  expect(inside.notes[0]).toContain("no account named `gone`");
  expect(outside.notes.join()).toMatch(/did not list who can write.*did not show `acme\/reviewers`/);

  mergeOne({}, (pull) => github.review({ by: "visitor", pull, state: "approve" }));
  const byDefault = await tryOn(github, { as: "visitor" });
  expect(byDefault.notes.join()).toContain("did not show the teams of acme");
  expect(outcomes(byDefault.merges, "peer-review")).toMatchObject({ 1: "held", 2: "passed", 5: "held" });
});

test("a merge's reasons are in the past, and an open pull request's in the present", async () => {
  const github = await withHistory({ merges: 0 });
  const open = (name) => github.openPull({ repo: REPO, by: "ana", files: { [name]: "text\n" } });
  const hasty = open("a");
  github.check({ repo: REPO, sha: github.pull(hasty).head, name: "test" });
  github.merge({ by: "ana", pull: hasty });
  open("b");
  const named = { id: "named", title: "It builds", evidence: [{ check: "needs build" }] };
  const trial = await tryOn(github, { charter: charterOf(PEER_REVIEW, CHECKS, named) });
  expect(trial.merges[0].why).toEqual({
    "peer-review": expect.stringMatching(/^It lacked/),
    checks: expect.stringMatching(/ was under a minute old, so more checks might yet start/),
    named: expect.stringMatching(/^It did not wait for `needs build`/),
  });
  expect(trial.open[0].why).toMatchObject({
    "peer-review": expect.stringMatching(/^It lacks/),
    named: expect.stringMatching(/^Waiting for/),
  });
});

test("work that an agent offered before, for someone who then approved it, is not counted as passed", async () => {
  const github = await withHistory({ merges: 0 });
  const first = github.openPull({ repo: REPO, by: "helper[bot]", assignees: ["bo"], files: { "a.ts": "one\n" } });
  const pull = github.openPull({ repo: REPO, by: "ana", sameHeadAs: first });
  github.closeIssue({ by: "bo", issue: first });
  world.wait();
  github.review({ by: "bo", pull, state: "approve" });
  github.merge({ by: "ana", pull });
  expect(outcomes((await tryOn(github, { charter })).merges, "peer-review")).toEqual({ 2: "unknown" });
});

test("the charter to keep is valid without the scopes and the governance that it came from", () => {
  const rule = { ...PEER_REVIEW, scope: "pay", waiver: "lead", amendment: { supporters: 1 } };
  const text = JSON.stringify({
    ...{ ...charterOf(rule), roles: { lead: ["bo"], other: ["cy"] }, agents: { "my[bot]": { operator: "bo" } } },
    ...{ governance: { supporters: 1 }, scopes: { pay: { repos: ["app"], paths: ["pay/**"] } } },
  });
  const given = readCharter(text, builtInPack).value;
  const kept = readCharter(charterToKeep(given.protocols, given), builtInPack);
  expect(kept.problems).toBeUndefined();
  expect([...kept.value.roles.keys(), ...kept.value.agents.keys()]).toEqual(["lead", "my[bot]"]);
  expect(kept.value.protocols[0].source).toMatchObject({
    repos: ["app"],
    trigger: { all_of: [{ paths: ["pay/**"] }] },
  });
});

test("on a personal account, the token's owner attests like anyone else", async () => {
  const github = await withHistory({ merges: 0 });
  const repo = "ana/notes";
  github.createRepository({ by: "ana", repo });
  mergeOne({ repo, files: { "AGENTS.md": "One\n" } });
  mergeOne({ repo, files: { "AGENTS.md": "Two\n" } }, (pull) =>
    github.comment({ by: "ana", issue: pull, body: `/relic attest agents-instructions ${github.pull(pull).head}` }),
  );
  const trial = await tryOn(github, { repo, as: "ana" });
  expect(outcomes(trial.merges, "agents-instructions")).toEqual({ 1: "held", 2: "passed" });
  expect(trial).toMatchObject({ best: [], charter: null });
});

test("a token that may not read checks is told so, and its reviews are still judged", async () => {
  const github = await withHistory({ merges: 3 });
  github.setFaults({ forbiddenFields: ["Commit.checkSuites"] });
  const trial = await tryOn(github, { charter });
  expect(trial.message).toContain("lacks the permission `checks: read`");
  expect(outcomes(trial.merges, "checks")).toEqual({ 1: "unknown", 2: "unknown", 3: "unknown" });
  expect(outcomes(trial.merges, "peer-review")).toEqual({ 1: "passed", 2: "held", 3: "held" });
});

test("a quota that runs out midway leaves what was found, and says when it resets", async () => {
  const github = await withHistory({ merges: 12 });
  const whole = await tryOn(github, { charter, as: "ana" });
  github.setFaults({ primaryLimit: 9 });
  const trial = await tryOn(github, { charter });
  const [read, unread] = [true, false].map((wanted) => trial.merges.filter(({ read }) => read === wanted));

  expect(trial.message).toMatch(/hourly quota is spent\. It resets at \d{4}-\d\d-\d\d \d\d:\d\d:\d\d UTC/);
  expect(read.length).toBeGreaterThan(0);
  expect(outcomes(whole.merges, "peer-review")).toMatchObject(outcomes(read, "peer-review"));
  expect(new Set(Object.values(outcomes(unread, "peer-review")))).toEqual(new Set(["unknown"]));
  expect(trial.notes.join()).toContain(`${unread.length} pull requests could not be read`);
});

test("where there is nothing to read, it says why", async () => {
  const github = await withHistory({ merges: 0 });
  github.createRepository({ by: "root", repo: "acme/empty", empty: true });
  const said = async (options) => (await tryOn(github, options)).message;

  expect(await said({ repo: "acme/empty" })).toContain("acme/empty is empty");
  expect(await said({ repo: "acme/empty", as: "visitor" })).toContain("shows this token no repository acme/empty");
  expect(await said({})).toContain("has no merged or open pull request");
  expect(await said({ token: "ghp_wrong" })).toContain("GitHub refused the token");
  mergeOne();
  expect(await said({ charter: { ...charter, repos: ["other"] } })).toContain("leaves out app");
  github.setFaults({ forbiddenFields: ["Repository.pullRequests"] });
  expect(await said({})).toContain("lacks the permission `pull_requests: read`");
  github.setFaults({ throttleRate: 1 });
  expect(await said({})).toMatch(/secondary rate limit\. Try again after .* UTC/);
  github.setFaults({ throttleRate: 0, down: true });
  expect(await said({})).toContain("GitHub failed or could not be reached");
});
