import { expect, test, vi } from "vitest";
import { rulesInAnswer } from "../../src/cli/check/server-rules.js";
import { brief } from "../../src/cli/member/views.js";
import { governedBranches } from "../../src/core/gate/branches.js";
import { HOUR } from "../../src/core/protocol/duration.js";
import { connect } from "../../src/operations/api/client.js";
import { examineRoles } from "../../src/operations/doctor/roles.js";
import { scopeFor } from "../../src/platform/scope.js";
import { gateOf, useStage } from "../support/story.js";
import { Visitor } from "../support/visitor.js";

const { begin } = useStage();
const place = { account: "acme", repo: "app" };
const charter = { version: 1, roles: { releaser: "@acme/release" }, freeze: "releaser" };
const world = { teams: { release: ["rae"], others: ["zed"] }, charter };

const issue = (repo = "app") => ({ issue: { issue: "i", by: "rae", repo, title: "Release" } });
const says = (body) => ({ comment: { issue: "i", by: "rae", body } });
const open = (pr) => ({ open: { pr, by: "bo", files: { [`${pr}.ts`]: "one" } } });
const merge = (pr, by = "bo") => ({ merge: { pr, by } });
const tick = { wait: "2s" };

test("a merge is a bypass only during a freeze, however late its webhook and the freeze's", async () => {
  const { play, ledger } = await begin(world);
  await play(issue(), open("before"), open("during"), open("after"), open("forced"));
  await play(
    { webhooks: "hold" },
    merge("before"),
    tick,
    { webhooks: "lose" },
    says("/relic freeze the release"),
    tick,
  );
  await play({ webhooks: "hold" }, merge("during"), tick, says("/relic thaw"), tick, merge("after"));
  await play({ webhooks: "reverse" }, says("/relic freeze 2h the next"), merge("forced", "root"));
  expect((await ledger("bypass")).map(({ subject, data }) => [subject, data.unmet])).toEqual([
    ["app#3", ["freeze"]],
    ["app#5", ["freeze"]],
  ]);
  expect(await ledger("merge")).toHaveLength(4);
  const [first, second] = await ledger("freeze");
  expect(first).toMatchObject({ subject: "app#1", actor: { login: "rae" }, data: { until: null, everywhere: false } });
  expect(second.data).toMatchObject({ reason: "the next", until: second.at + 2 * HOUR });
  expect(await ledger("thaw")).toMatchObject([{ subject: "app#1", actor: { login: "rae" } }]);
});

test("a pass is taken back before its pull request is read, with one write, and each waiver is on the ledger", async () => {
  const { play, cost, ledger } = await begin(world);
  await play(issue(), open("a"));
  const requests = await cost(says("/relic freeze the release"));
  expect(requests.filter((each) => each.endsWith("/check-runs"))).toHaveLength(1);
  // The holder's role, and whether the charter has changed.
  const earlier = requests.slice(
    0,
    requests.findIndex((each) => each.endsWith("/check-runs")),
  );
  expect(earlier.filter((each) => each.includes("graphql"))).toHaveLength(2);

  const waive = { comment: { pr: "a", by: "rae", body: "/relic waive freeze {head} needed" } };
  await play(waive, says("/relic freeze another"), waive);
  expect(await ledger("waiver")).toHaveLength(2);
});

test("a job that began before a freeze writes no pass after it", async () => {
  const { play, github, story, ledger } = await begin(world);
  await play(issue());
  const send = fetch;
  let frozen: Promise<unknown> | undefined;
  vi.stubGlobal("fetch", async (url, request) => {
    if (!frozen && String(request?.body).includes("headRefOid")) {
      github.comment({ by: "rae", issue: { repo: "acme/app", number: 1 }, body: "/relic freeze the release" });
      frozen = vi.waitUntil(async () => (await ledger("freeze")).length > 0, { timeout: 30_000 });
      await frozen;
    }
    return send(url, request);
  });
  await play(open("a"), tick, { expect: { pr: "a", gate: "hold" } });
  expect(await frozen).toBe(true);
  const runs = github.checkRuns("acme/app", github.pull(story.pull("a")).head);
  expect(runs.map(({ conclusion }) => conclusion)).not.toContain("success");
});

test.each(["app", ".github"])("no pass is written while a freeze in %s awaits its ruling", async (repo) => {
  const { play, github } = await begin(world);
  await play(issue(repo), open("first"), { expect: { pr: "first", gate: "pass" } });
  const send = fetch;
  let late: ReturnType<typeof github.openPull>;
  let stalled: Promise<unknown> | undefined;
  const runs = () => github.checkRuns("acme/app", github.pull(late).head);
  vi.stubGlobal("fetch", async (url, request) => {
    // The first request after the comment is the ruling's, which asks who holds the role.
    if (!stalled) {
      late = github.openPull({ by: "bo", repo: "acme/app", files: { "late.ts": "one" } });
      stalled = vi.waitUntil(() => runs().length > 0, { timeout: 30_000 });
      await stalled;
    }
    return send(url, request);
  });
  await play(says("/relic freeze the release"), tick, { expect: { pr: "first", gate: "hold" } });
  expect(runs().map(({ conclusion }) => conclusion)).toEqual(["action_required"]);
});

test("comments are searched only where something has happened, and only with the charter's key", async () => {
  const searches = (requests) => requests.filter((each) => each === "GET /repos/{owner}/{repo}/issues/comments");
  const { play, cost } = await begin({ ...world, charter: { version: 1 } });
  expect(searches(await cost(issue(), open("a"), merge("a"), { wait: "10m" }))).toEqual([]);
  await play({ land: { repo: ".github", files: { ".github/relic.yml": JSON.stringify(charter) } } }, { wait: "10m" });
  expect(searches(await cost({ wait: "10m" }))).toEqual([]);
  expect(searches(await cost({ wait: "3m" }, says("Hello"), { wait: "7m" }))).toHaveLength(1);
});

test("a private reason reaches no public check, and no reader of only that repository", async () => {
  const { play, github, stage } = await begin(world);
  github.createRepository({ by: "root", repo: "acme/open", private: false });
  for (const repo of ["acme/app", "acme/.github"])
    github.setAccess({ by: "root", account: "acme", login: "zed", access: "none", repo });
  await stage.settle();
  const pull = github.openPull({ by: "bo", repo: "acme/open", files: { "a.ts": "one" } });
  await play(issue(".github"), says("/relic freeze the secret merger"));
  expect(gateOf(github, pull).conclusion).toBe("action_required");
  expect(JSON.stringify(gateOf(github, pull))).not.toMatch(/secret|`rae`/);
  const freezesFor = async (login) =>
    (await connect(stage.url, github.tokenFor(login))("brief", { account: "acme", repo: "open" })).freezes;
  expect(await freezesFor("zed")).toMatchObject([{ says: expect.not.stringContaining("secret"), url: null }]);
  expect(await freezesFor("bo")).toMatchObject([{ repo: null, says: expect.stringContaining("the secret merger") }]);
});

test("members see a freeze and its reason as text, and nobody is sent to mend it", async () => {
  const { play, github, stage } = await begin(world);
  await play(issue(), open("a"), says("/relic freeze 2h the <b>release</b> for @cy"));
  const call = connect(stage.url, github.tokenFor("bo"));
  expect(brief(await call("brief", place)).join("\n")).toMatch(/rae.? froze .?app.? until .* UTC: the <b>release/);
  expect(await call("status", { ...place, number: 2 })).toMatchObject({
    next: expect.stringContaining("Wait for the freeze to end, at"),
    protocols: [{ id: "freeze", state: "missing" }],
  });
  const { actions, forbidden } = await call("next", { ...place, detail: "full" });
  expect(actions.filter(({ number }) => number === 2)).toEqual([]);
  expect(forbidden).toMatchObject([{ action: "merge", allowed_by: expect.stringContaining("Wait for the freeze") }]);
  expect(github.issue({ repo: "acme/app", number: 2 }).comments).toEqual([]);

  const visitor = await new Visitor(stage.url).signIn("bo");
  for (const page of ["", "/ledger", "/repos/app/pulls/2"]) {
    const html = await visitor.text(`/accounts/acme${page}`);
    expect(html).toContain("&lt;b&gt;release");
    expect(html).not.toContain("/protocols/freeze");
  }
  await connect(stage.url, github.tokenFor("rae"))("waive", {
    ...{ ...place, number: 2, protocol: "freeze", reason: "needed" },
    sha: github.pull({ repo: "acme/app", number: 2 }).head,
  });
  await play(tick, { expect: { pr: "a", gate: "pass" } });
});

test("a freeze that nobody can end is found by the doctor, and ends with a charter that drops the key", async () => {
  const { play, ledger, stage, github } = await begin(world);
  const files = { ".github/relic.yml": "version: 1" };
  await play(issue(), says("/relic freeze the release"), { open: { pr: "c", by: "bo", repo: ".github", files } });
  await play({ team: { name: "release", remove: ["rae"] } });
  const diagnoses = await examineRoles(await scopeFor(stage.relic.runtime, github.userId("acme"), "live"));
  expect(JSON.stringify(diagnoses)).toContain("nobody can call or end a freeze");
  await play({ expect: { pr: "c", unmet: ["charter"], says: ["which ends every freeze"] } }, merge("c", "root"));
  expect(await ledger("thaw")).toMatchObject([{ actor: { login: "root" }, data: { comment: null } }]);
});

test("the rules that a hook gets from the server guard a branch that only `freeze` governs", async () => {
  const { github, stage } = await begin(world);
  const answer = await connect(stage.url, github.tokenFor("bo"))("rules", place);
  const { rulebook, repository } = rulesInAnswer({ ...place, answer });
  expect(governedBranches(rulebook, repository)).toMatchObject([{ pattern: null, blocking: true }]);
});

test("the check tells how to thaw the account when the home repository has left", async () => {
  const { play, github } = await begin(world);
  const home = { by: "root", account: "acme", repos: ["acme/.github"] };
  await play(issue(".github"), open("a"), says("/relic freeze the release"));
  github.removeRepositories(home);
  await play({ wait: "10m" }, { expect: { pr: "a", gate: "hold", says: "add it to Relic's installation again" } });
  github.addRepositories(home);
  await play(tick, says("/relic thaw"), { expect: { pr: "a", gate: "pass" } });
});
