import fc from "fast-check";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { formatReport } from "../../src/cli/doctor-live.js";
import { redact } from "../../src/operations/doctor/live/redact.js";
import { runLive } from "../../src/operations/doctor/live/run.js";
import { receivedByServer } from "../../src/operations/doctor/server.js";
import { GitHubError } from "../../src/platform/github/errors.js";
import { readManifest } from "../../src/platform/github/manifest.js";
import { ManualClock } from "../../src/platform/store/clock.js";
import { openDatabase } from "../../src/platform/store/database.js";
import { Assumptions, startGitHub } from "../../src/sandbox/github/index.js";
import { contractChecker } from "../support/contracts.js";
import { charterOf, PEER_REVIEW, useStage } from "../support/story.js";

const { begin } = useStage();
const [by, repo] = ["root", "acme/scratch"];
const OUT_OF_REACH = ["approvals", "forks", "actions", "merge-queue", "issue-forms", "old-passes", "write-limits"];

let store;
let opened;
beforeAll(async () => {
  store = await openDatabase({ memory: true });
});
afterEach(async () => {
  await opened?.close();
  opened = undefined;
});
afterAll(() => store.close());

/** A GitHub with no server, whose scratch repository has all that the probes can look at. */
async function alone({ without = [], empty = true, files = undefined } = {}) {
  const clock = new ManualClock(Math.floor(Date.now() / 1000) * 1000);
  const github = await startGitHub({ now: () => clock.now(), manifest: readManifest() });
  opened = github;
  github.createOrganization({ login: "acme", owner: by });
  github.createRepository({ by, repo, empty, files });
  github.changeTeam({ by, org: "acme", team: "platform", add: ["ana"] });
  github.setTeamAccess({ by, team: "platform", repo, access: "maintain" });
  github.setAccess({ by, account: "acme", repo, login: "bo", access: "write", customRole: "releaser" });
  github.install({ by, account: "acme", without });
  return { github, clock };
}

/** Runs it in this process. A wait moves the clock, and lets a server do its work. */
function live({ github, clock, settle, database }, options = {}) {
  const { id: appId, privateKey, webhookSecret } = github.app;
  return runLive({
    ...{ clock, apiUrl: github.apiUrl, homeRepo: ".github", token: github.tokenFor(by) },
    repository: { owner: "acme", repo: "scratch" },
    credentials: { appId, privateKey, webhookSecret },
    async wait(ms, signal) {
      signal?.throwIfAborted();
      clock.advance(ms);
      await settle?.();
    },
    openStore: () => store.wipe().then(() => ({ ...store, close: async () => {} })),
    async receivedByServer(guids) {
      await settle?.();
      return database ? receivedByServer(database, guids) : null;
    },
    interrupt: new AbortController().signal,
    onProgress: () => {},
    ...options,
  });
}

const having = ({ checks }, wanted) => checks.filter(({ state }) => state === wanted).map(({ check }) => check);
const saysOf = ({ checks }, id) => checks.find(({ check }) => check === id).says;

async function rest(github, path, body = undefined) {
  const headers = { authorization: `Bearer ${github.tokenFor(by)}` };
  const sent = body && { method: "POST", body: JSON.stringify(body) };
  return (await fetch(`${github.apiUrl}/repos/${repo}/${path}`, { headers, ...sent })).json();
}

/** What the repository has, beside closed pull requests. */
async function contentsOf(github) {
  const lists = await Promise.all(["branches", "rulesets", "labels", "issues"].map((path) => rest(github, path)));
  return lists.flat().map(({ name, title }) => name ?? title);
}

test("in an empty repository it passes, counts its requests, spaces its writes, and leaves a README", async () => {
  const world = await alone();
  const { github, clock } = world;
  const contracts = contractChecker();
  const writes = [];
  github.onExchange(contracts.check);
  github.onExchange(({ kind, method, route }) => {
    if (kind === "rest" && method !== "GET" && !route.endsWith("access_tokens")) writes.push(clock.now());
  });

  const report = await live(world);
  expect(report.checks.filter(({ state }) => state === "wrong" || state === "unknown")).toEqual([]);
  expect(having(report, "untested")).toEqual(["webhooks", ...OUT_OF_REACH]);
  expect(report).toMatchObject({ exitCode: 0, left: null, requests: github.requests.length, writes: writes.length });
  expect(new Set(writes).size).toBe(writes.length);
  expect(contracts.violations).toEqual([]);
  expect(await contentsOf(github)).toEqual(["main"]);
  expect((await rest(github, "pulls?state=all")).map(({ merged_at }) => merged_at)).toEqual([expect.any(String)]);

  const text = formatReport(report, "1.2.3");
  expect(text).toMatch(/^Relic 1.2.3 on GitHub Enterprise Server 3.17.0\n.*\n18 passed and 8 not tested\./s);
  expect(text).not.toMatch(/acme|scratch|root|platform|releaser|\bana\b|127\.0|gh[ps]_/);
});

const SWITCHES = {
  ...{ rulesetsKeepParameters: "ruleset", branchRulesListChecks: "required", requiredSourceIsEnforced: "source" },
  ...{ actionRequiredBlocks: "hold", newerPassReplacesHold: "pass", newerHoldReplacesPass: "hold-again" },
  ...{ runningCheckReplacesPass: "running", updatesFinishRuns: "merge", rebasedCommitsHavePull: "rebase" },
  ...{ annotationsTakeAnyPath: "annotations", activityNamesPusher: "pushes", commentIdsRise: "comment-order" },
  ...{ commentsShowEdits: "comment-edits", appsKnowOwnComments: "own-comments", codeMentionsNobody: "mentions" },
  ...{ ownersAreCollaborators: "access", teamAccessIsListed: "teams", customRolesShowBase: "custom-roles" },
};

test.each(Object.keys(new Assumptions()))("without %s, one probe fails, and it still cleans up", async (name) => {
  const world = await alone();
  world.github.setFaults({ [name]: false });
  const report = await live(world);
  expect([report.exitCode, having(report, "wrong"), having(report, "unknown")]).toEqual([1, [SWITCHES[name]], []]);
  expect(report.checks.find(({ state }) => state === "wrong").risk).toMatch(/would|could/);
  expect(await contentsOf(world.github)).toEqual(["main"]);
});

test("beside a server that governs the repository, neither touches the other's work", async () => {
  const { stage, github, ledger } = await begin({ charter: charterOf(PEER_REVIEW) });
  github.createRepository({ by, repo, empty: true });
  await stage.settle();
  const servers = github.rulesets(repo);
  expect(servers).toHaveLength(1);

  const report = await live(stage, { token: github.tokenFor("ana") });
  expect([report.exitCode, having(report, "untested")]).toEqual([0, ["teams", "custom-roles", ...OUT_OF_REACH]]);
  expect(saysOf(report, "webhooks")).toMatch(/^(\d\d) of \1 deliveries did/);
  await stage.advance(120_000);
  expect(github.rulesets(repo)).toEqual(servers);
  const pull = github.pull({ repo, number: 1 });
  expect(pull.comments).toHaveLength(3);
  expect(new Set(github.checkRuns(repo, pull.head).map(({ name }) => name)).size).toBe(1);
  expect([...(await ledger("bypass")), ...(await ledger("ruleset"))]).toEqual([]);

  github.setWebhookMode("fail");
  const deaf = await live(stage);
  expect([deaf.exitCode, having(deaf, "wrong")]).toEqual([1, ["webhooks"]]);
  expect(saysOf(deaf, "webhooks")).toMatch(/^0 of/);
});

test("it refuses where a server's ruleset covers its branches", async () => {
  const { stage, github } = await begin({ charter: charterOf({ ...PEER_REVIEW, trigger: { base: ["relic-*/**"] } }) });
  github.createRepository({ by, repo });
  await stage.settle();
  await expect(live(stage)).rejects.toThrow(/Another ruleset.*`repos`/);
});

test("a personal account, an older Enterprise Server and reads that lag are no fault", async () => {
  const world = await alone();
  world.github.createRepository({ by, repo: "root/scratch", files: { LICENSE: "MIT", ".gitignore": "" } });
  world.github.install({ by, account: "root" });
  world.github.setFaults({ newRulesetFields: false, lagMs: 4000 });
  const report = await live(world, { repository: { owner: "ROOT", repo: "Scratch" } });
  expect([report.exitCode, saysOf(report, "teams")]).toEqual([0, "A personal account has no teams."]);
});

test("what the App or the token may not try is not tested", async () => {
  const world = await alone({ without: ["administration"] });
  const permissions = { contents: "write", pull_requests: "write" };
  const tokenWith = (more) => ({ token: world.github.tokenFor(by, { permissions: { ...permissions, ...more } }) });
  await expect(live(world, tokenWith())).rejects.toThrow(/Neither the App nor the token/);
  const report = await live(world, tokenWith({ administration: "write" }));
  expect([report.exitCode, having(report, "untested")]).toEqual([
    0,
    ["ruleset", "source", "webhooks", ...OUT_OF_REACH],
  ]);
  expect(await contentsOf(world.github)).toEqual(["main"]);
});

const withRights = (permissions) => (github) => ({ token: github.tokenFor(by, { permissions }) });
test.each([
  [/other work in it: commits\./, (github) => void github.land({ by, repo, files: { "README.md": "More" } })],
  [/other work in it: branches\./, (github) => void github.createBranch({ by, repo, branch: "relic-live/mine" })],
  [/other work in it: issues/, (github) => void github.closeIssue({ by, issue: github.openIssue({ by, repo }) })],
  [
    /other work in it: tags/,
    async (github) => void (await rest(github, "git/refs", { ref: "refs/tags/v1", sha: github.branchHead(repo) })),
  ],
  [/home repository/, () => ({ homeRepo: "Scratch" })],
  [/archived/, (github) => void github.archiveRepository({ by, repo })],
  [/not installed/, (github) => void github.uninstall({ by, account: "acme" })],
  [/suspended/, (github) => void github.suspend({ by, account: "acme" })],
  [/no rulesets.*public/, (github) => github.setFaults({ planHasRulesets: false })],
  [/does not show that repository/, () => ({ repository: { owner: "acme", repo: "other" } })],
  [/does not take the token/, () => ({ token: "ghp_wrong" })],
  [/does not take the token/, (github) => ({ token: github.tokenFor("coder[bot]") })],
  [/may not read/, withRights({})],
  [/may not push.*Contents/, withRights({ contents: "read", pull_requests: "write" })],
  [/may not open pull requests/, withRights({ contents: "write" })],
  [
    /cannot push/,
    (github) => {
      github.setAccess({ by, account: "acme", login: "cy", access: "read" });
      return { token: github.tokenFor("cy") };
    },
  ],
  [/could not start: GET \/user gave 502: Server Error\./, (github) => github.setFaults({ down: true })],
])("it refuses, and changes nothing: %s", async (message, prepare) => {
  const world = await alone({ empty: false });
  const options = await prepare(world.github);
  world.github.clearRequests();
  await expect(live(world, options)).rejects.toThrow(message);
  const isWrite = ({ method, route }) => method !== "GET" && !/graphql|access_tokens/.test(route);
  expect(world.github.requests.filter((each) => isWrite(each) && each.status < 400)).toEqual([]);
});

test("a first commit with more than a README, a licence and .gitignore is other work", async () => {
  await expect(live(await alone({ empty: false, files: { "main.c": "" } }))).rejects.toThrow(
    /other work in it: commits/,
  );
});

test("an interrupt ends the run, and it cleans up", async () => {
  const world = await alone();
  const controller = new AbortController();
  const onProgress = (step) => step.endsWith(": pass") && controller.abort("SIGINT");
  const report = await live(world, { interrupt: controller.signal, onProgress });
  expect([report.exitCode, having(report, "unknown"), having(report, "ok").at(-1)]).toEqual([2, ["pass"], "hold"]);
  expect(await contentsOf(world.github)).toEqual(["main"]);
});

test("a run that could not clean up says so, and the next one does it", async () => {
  const world = await alone();
  const { github } = world;
  const cut = await live(world, { onProgress: (step) => step.endsWith(": pass") && github.setFaults({ down: true }) });
  expect([cut.exitCode, having(cut, "wrong")]).toEqual([2, []]);
  expect(cut.left).toMatch(/could not clean up.*502.*Run this again/);
  github.setFaults({ down: false });
  expect(await contentsOf(github)).toHaveLength(6);

  expect(await live(world)).toMatchObject({ exitCode: 0, left: null });
  expect(await contentsOf(github)).toEqual(["main"]);
});

test("it names what GitHub refuses to remove", async () => {
  const world = await alone();
  const ruleset = {
    name: "Keep",
    conditions: { ref_name: { include: ["~ALL"], exclude: [] } },
    rules: [{ type: "deletion" }],
  };
  const onProgress = (step) => step === "Cleaning up" && world.github.createRuleset({ by, repo, ruleset });
  const { exitCode, left } = await live(world, { onProgress });
  expect([exitCode, left]).toEqual([
    2,
    expect.stringMatching(/could not remove 2 branches: .*Cannot delete this branch/),
  ]);
});

test.each([
  [
    new GitHubError(
      403,
      "GET /repos/{owner}/{repo}: The `Initech` organization has an IP allow list, and 10.1.2.3 is not permitted - https://git.initech.example/docs",
    ),
    "GET /repos/{owner}/{repo} gave 403: The `…` organization has an IP allow list, and … is not permitted",
  ],
  [
    new GitHubError(500, "POST https://git.initech.example/api/graphql: getaddrinfo ENOTFOUND git.initech.example"),
    "GraphQL gave 500: … ENOTFOUND …",
  ],
  [new Error("Bad credentials ghp_abc123 for @initech/night-shift in review"), "Bad credentials … for … in …"],
])("an error keeps its sense and loses its names (%#)", (error, expected) => {
  expect(redact(error, ["Review"])).toBe(expected);
});

test("no name survives in an error, whatever stands around it", () => {
  const around = fc.string({ maxLength: 12 });
  const property = fc.property(around, fc.stringMatching(/^[a-z\d-]{0,8}$/), around, (before, rest, after) => {
    expect(redact(new GitHubError(422, `GET /user: ${before}zq${rest}${after}`), [])).not.toContain("zq");
  });
  fc.assert(property, { seed: 1 });
});
