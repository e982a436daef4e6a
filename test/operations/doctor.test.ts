import { expect, test } from "vitest";
import { stringify } from "yaml";
import { startRelic } from "../../src/entry/relic.js";
import { progressPage } from "../../src/entry/web/setup/progress.js";
import { examineApp } from "../../src/operations/doctor/app.js";
import { examineCharter } from "../../src/operations/doctor/charter.js";
import { diagnoseGrants, diagnoseInstallations } from "../../src/operations/doctor/grants.js";
import { diagnoseDeliveries, diagnoseHook } from "../../src/operations/doctor/webhook.js";
import { currentScope } from "../../src/operations/operator/operator.js";
import { readProgress } from "../../src/operations/setup/progress.js";
import { readManifest } from "../../src/platform/github/manifest.js";
import { requireGate } from "../sandbox/stage.js";
import { charterOf, PEER_REVIEW, useStage } from "../support/story.js";

const { begin } = useStage();
const webhookPath = "/api/github/webhooks";
const [by, HOME, APP] = ["root", "acme/.github", "acme/app"];

/** What is not well, a line for each. */
const ailments = (diagnoses) =>
  diagnoses
    .filter(({ state }) => state !== "ok")
    .map(({ state, check, says, mend }) => `${state} ${check}: ${says} ${mend}`);
const lines = (...patterns) => patterns.map((pattern) => expect.stringMatching(pattern));

const manifest = readManifest();
const whole = { permissions: manifest.default_permissions, events: manifest.default_events };
const without = (...names) => ({
  permissions: Object.fromEntries(Object.entries(whole.permissions).filter(([name]) => !names.includes(name))),
  events: whole.events.filter((name) => !names.includes(name)),
});

test.each([
  [whole, []],
  [{ ...whole, permissions: { ...whole.permissions, contents: "write" } }, []],
  [{ ...whole, permissions: { ...whole.permissions, checks: "read" } }, [/^wrong permissions.*checks: write.*PAGE/]],
  [without("members", "push"), [/^wrong permissions.*members: read/, /^wrong events.*`push`/]],
  [without("repository_ruleset"), [/^wrong events.*repository_ruleset/]],
  [without("administration", "repository_ruleset"), [/^warning permissions.*administration/]],
])("the App's permissions and events are held to app.yml (%#)", (app, expected) => {
  expect(ailments(diagnoseGrants(app, manifest, "PAGE"))).toEqual(lines(...expected));
});

test("an installation must have accepted what the App asks for", () => {
  const installed = (grants, { personal = false, suspended = false, app = whole } = {}) => {
    const installation = { ...grants, suspended, url: "PAGE", account: { login: "acme", personal } };
    return ailments(diagnoseInstallations([installation], app, manifest));
  };
  expect(installed(whole)).toEqual([]);
  expect(installed(without("members", "team"), { personal: true })).toEqual([]);
  expect(installed(without("push"), { app: without("push") })).toEqual([]);
  expect(installed(without("members", "team"))).toEqual(lines(/^wrong.*members: read.*`team`.*accept.*PAGE/));
  expect(installed(without("administration"))).toEqual(lines(/^wrong.*administration: write/));
  expect(installed(whole, { suspended: true })).toEqual(lines(/^wrong.*suspended/));
  expect(ailments(diagnoseInstallations([], { ...whole, html_url: "APP" }, manifest))).toEqual(
    lines(/^wrong.*not installed.*APP\/installations\/new/),
  );
});

const CHANNEL = "https://smee.example/private-channel";
test.each([
  [{}, undefined, []],
  [{ url: CHANNEL }, CHANNEL, []],
  [{ url: CHANNEL }, undefined, [/^warning.*WEBHOOK_PROXY_URL/]],
  [{}, CHANNEL, [/^wrong.*is not `WEBHOOK_PROXY_URL`/]],
  [{ url: undefined }, undefined, [/^wrong.*no webhook/]],
  [{ url: `http://localhost:3000${webhookPath}` }, undefined, [/^wrong.*cannot reach/]],
  [{ url: `http://user:private@relic.example${webhookPath}` }, undefined, [/^warning.*TLS/]],
  [{ insecure_ssl: "1" }, undefined, [/^warning.*TLS/]],
  [{ content_type: "form", secret: undefined }, undefined, [/^wrong.*form/, /^wrong.*no secret/]],
])("the webhook %j, with the proxy %s", (changes, webhookProxyUrl, expected) => {
  const hook = { url: `https://relic.example${webhookPath}`, content_type: "json", secret: "***", ...changes };
  const found = diagnoseHook(hook, { webUrl: "https://github.example", webhookPath, webhookProxyUrl }, "PAGE");
  expect(ailments(found)).toEqual(lines(...expected));
  expect(JSON.stringify(found)).not.toContain("private");
});

test.each([
  ["a:202 b:202", []],
  ["a:202 a:502", []],
  ["a:202 ping:503", []],
  ["", [/^warning.*no delivery/]],
  ["a:202 b:0", [/^warning.*Of 2 recent deliveries, 1 failed/]],
  ["a:401 b:202", [/^wrong.*401.*WEBHOOK_SECRET/]],
  ["a:404", [/^wrong.*Something other than Relic/]],
  ["a:413", [/^wrong.*25 MB/]],
  ["a:503", [/^wrong.*readyz/]],
  ["a:0", [/^wrong.*no answer.*relic serve/]],
])("the deliveries %j, newest first", (written, expected) => {
  const recent = [...written.matchAll(/(\w+):(\d+)/g)].map(([, guid, status]) => ({
    guid,
    event: guid,
    status_code: +status,
  }));
  expect(ailments(diagnoseDeliveries(recent, "PAGE"))).toEqual(lines(...expected));
});

const SOUND = {
  ...charterOf(PEER_REVIEW),
  roles: { approver: "@acme/core" },
  governance: { approver_role: "approver" },
};

async function examined(charter = SOUND, world = {}) {
  const told = await begin({ charter, teams: { core: ["ana", "bo", "cy"] }, ...world });
  const { stage, github } = told;
  const all = async () => [
    ...(await examineApp(stage.relic.runtime.app, { webUrl: github.url, webhookPath }, stage.clock.now())),
    ...(await stage.relic.doctor()),
  ];
  return {
    ...told,
    all,
    ailing: async () => ailments(await all()),
    async push(changes, pusher = by) {
      await stage.advance(1000);
      github.land({
        by: pusher,
        repo: HOME,
        files: { ".github/relic.yml": changes && stringify({ ...charter, ...changes }) },
      });
      await stage.settle();
    },
  };
}

test("a sound installation passes every check, until GitHub or the store fails it", async () => {
  const { all, ailing, github, stage, play } = await examined();
  expect((await all()).map(({ state, check }) => `${state} ${check}`)).toEqual(
    "credentials permissions events webhook deliveries installation server store home charter mode roles agents required"
      .split(" ")
      .map((check) => `ok ${check}`),
  );

  github.setWebhookMode("fail");
  await play({ open: { pr: "a", by: "ana", files: { a: "a" } } });
  expect(await ailing()).toEqual(lines(/^wrong deliveries.*no answer/));
  github.setWebhookMode("normal");

  github.setFaults({ down: true });
  expect(ailments(await examineApp(stage.relic.runtime.app, { webUrl: github.url }, 0))).toEqual(
    lines(/^unknown credentials.*could not be asked/),
  );
  github.setFaults({ down: false });

  await stage.relic.stop({ graceful: true });
  await stage.database.wipe();
  await stage.restart();
  await stage.settle();
  expect(ailments(await stage.relic.doctor())).toEqual(lines(/^wrong store.*relic recover/));
});

test("a store on which no server works", async () => {
  const { stage, github } = await examined();
  const { database, clock, log } = stage.relic.runtime;
  await stage.relic.stop({ graceful: true });
  clock.advance(12 * 60_000);
  const credentials = { ...github.app, appId: github.app.id };
  const alone = await startRelic({ credentials, apiUrl: github.apiUrl, database, clock, log, workers: false });
  const found = await alone.doctor().finally(() => alone.stop({ graceful: true }));
  expect(ailments(found)).toEqual(lines(/^wrong server.*down/, /^warning store.*overdue.*relic serve/));
});

test("the home repository, its charter and the mode", async () => {
  const { ailing, push, github, stage } = await examined();
  await push({ mode: "observe" });
  expect(await ailing()).toEqual(lines(/^warning mode.*`mode: enforce`/));
  await push({ protocols: [] });
  expect(await ailing()).toEqual(lines(/^warning mode: No blocking/));
  await push({});
  await push({ mod: "observe" });
  expect(await ailing()).toEqual(lines(/^wrong charter.*not valid.*stays in force.*Did you mean `mode`/));
  await push({ mode: "observe" }, "ana");
  expect(await ailing()).toEqual(lines(/^wrong charter.*is not in force.*admin/));
  await push(null);
  expect(await ailing()).toEqual(lines(/^wrong charter.*has no.*Put the file back/));
  const setupPage = await progressPage(await readProgress(stage.relic.runtime), { webUrl: github.url });
  expect(String(setupPage)).toContain("Put the charter back");

  github.setWebhookMode("hold");
  await push({ bypass: ["owners", "ana"] });
  // Asked of GitHub alone: the full examination would have a running server take the push up.
  const scope = await currentScope(stage.relic.runtime, github.userId("acme"));
  expect(ailments(await examineCharter(scope))).toEqual(lines(/^warning charter.*not read it yet/));
  github.releaseWebhooks();
  await stage.settle();
  expect(await ailing()).toEqual([]);

  github.removeRepositories({ by, account: "acme", repos: [HOME] });
  await stage.settle();
  expect(await ailing()).toEqual(lines(/^wrong home.*acme\/\.github/, /^warning rulesets: `.github`/));
});

test("a ruleset that is left in a deselected repository is told of, and one in a deleted repository is not", async () => {
  const { ailing, github, stage } = await examined();
  github.createRepository({ by, repo: "acme/old" });
  github.addRepositories({ by, account: "acme", repos: ["acme/old"] });
  await stage.settle();
  expect(github.rulesets("acme/old")).toHaveLength(1);
  github.deleteRepository({ by, repo: "acme/old" });
  github.removeRepositories({ by, account: "acme", repos: [APP] });
  await stage.settle();
  expect(await ailing()).toEqual(lines(/^warning rulesets: `app`.*blocks every merge.*app\/settings\/rules/));
  for (const action of ["status", "remove"]) {
    const [first] = await stage.relic.rulesets({ action });
    expect(first).toMatchObject({ repository: APP, says: expect.stringContaining("blocks every merge") });
  }
});

test("the setup is not finished while GitHub does not require the check", async () => {
  const { stage, github, push } = await examined();
  const shown = async () => String(await progressPage(await readProgress(stage.relic.runtime), { webUrl: github.url }));
  expect(await shown()).toContain("Relic is set up");
  await push({ rulesets: "manual" });
  github.deleteRuleset({ by, repo: HOME, id: github.rulesets(HOME)[0].id });
  await stage.settle();
  expect(await shown()).toMatch(/Finish setting up.*can still merge in.*No ruleset requires this check/s);
});

test("a home repository that has no charter yet", async () => {
  const { ailing } = await examined(null);
  expect(await ailing()).toEqual(lines(/^wrong charter.*relic init/, /^warning mode/, /^wrong roles.*`admin`/));
});

test("roles that cannot be filled", async () => {
  const { ailing, push, github } = await examined();
  const asking = (count) => ({ protocols: [{ ...PEER_REVIEW, evidence: [{ review: "approver", count }] }] });
  await push({ roles: { approver: ["@acme/core", "@acme/cor"] } });
  expect(await ailing()).toEqual(lines(/^wrong roles: GitHub does not know `acme\/cor`/));
  await push({ governance: { approver_role: "approver", approvers: 4, supporters: 9 } });
  expect(await ailing()).toEqual(lines(/^wrong roles.*4 approvals.*3 holders/, /^wrong roles.*9 supporters/));
  await push({ agents: { cy: { operator: "bo" } } });
  expect(await ailing()).toEqual(lines(/^warning roles.*2 holders, so a holder's own can never pass/));
  await push({ roles: { approver: "@acme/core", lone: "bo" }, emergency: { by: "lone", review: "lone" } });
  expect(await ailing()).toEqual(lines(/^warning roles: Too few hold the role `lone` for every emergency/));
  await push(asking(4));
  expect(await ailing()).toEqual(lines(/^wrong roles: `peer-review`.*cannot be filled/));
  await push(asking(3));
  expect(await ailing()).toEqual(lines(/^warning roles: `peer-review` needs every holder/));
  await push(asking(2));
  expect(await ailing()).toEqual([]);
  for (const login of ["bo", "cy"]) github.setAccess({ by, account: "acme", repo: APP, login, access: "none" });
  expect(await ailing()).toEqual(lines(/^wrong roles.*too few of its holders can open `app`/));
});

test("agents with no operator", async () => {
  const { ailing, push, play } = await examined();
  await play({ open: { pr: "a", by: "coder[bot]", files: { a: "a" } } });
  expect(await ailing()).toEqual(lines(/^wrong agents: `coder\[bot\]` contributed to `app#1`.*operator: LOGIN/));
  await push({ agents: { "coder[bot]": {} } });
  expect(await ailing()).toEqual(lines(/^warning agents: `coder\[bot\]` has no operator/));
  await push({ agents: { "coder[bot]": {} }, roles: { approver: ["@acme/core", "coder[bot]", "critic[bot]"] } });
  expect(await ailing()).toEqual(lines(/^wrong agents: `coder.* no operator/, /^wrong agents: `critic.*not declared/));
  await push({ agents: { "coder[bot]": { operator: "ana" }, "helper[bot]": { on_behalf_of: "assignee" } } });
  expect(await ailing()).toEqual([]);
});

test("the check must be required from this App on each governed branch, by a ruleset or by classic protection", async () => {
  const protocols = [{ ...PEER_REVIEW, trigger: { base: ["main", "release/*"] } }];
  const charter = { ...SOUND, protocols, rulesets: "manual", repos: "app" };
  const { ailing, push, github, stage, story, play } = await examined(charter, {
    branches: ["release/1", "release/2"],
  });
  const protect = (branch, context, app_id) =>
    github.protectBranch({ by, repo: APP, branch, checks: [{ context, app_id }] });
  expect(await ailing()).toEqual(
    lines(
      /^wrong required: `main` of `app` does not require `relic`.*rulesets: manual/,
      /`release\/1`/,
      /`release\/2`/,
    ),
  );

  protect("main", "relic", null);
  protect("release/1", "relic (release/*)", 15368);
  protect("release/2", "relic (release/*)", github.app.id);
  expect(await ailing()).toEqual(lines(/`main`.*from any source/, /`release\/1`.*from App 15368/));
  await play({ open: { pr: "a", by: "ana", files: { a: "a" } } });
  expect(github.merge({ by: "ana", pull: story.pull("a") })).toMatchObject({ merged: false });

  const ruleset = JSON.parse(JSON.stringify(requireGate(github.app.id)).replaceAll('"gate"', '"relic"'));
  github.createRuleset({ by, repo: APP, ruleset });
  await stage.settle();
  expect(await ailing()).toEqual(lines(/`release\/1`/));
  await push({ rulesets: "managed" });
  expect(await ailing()).toEqual([]);
  await stage.relic.rulesets({ action: "remove" });
  expect(await ailing()).toEqual(lines(/`release\/1`/));
});

test("an environment that a protocol names must wait for Relic", async () => {
  const release = {
    id: "release",
    title: "Release",
    repos: "app",
    trigger: { deployment: "production" },
    evidence: { gated_history: true },
  };
  const { all, ailing, github, stage } = await examined({ ...SOUND, protocols: [PEER_REVIEW, release] });
  expect(await ailing()).toEqual(lines(/^wrong environments.*`production` of `app`.*Create it/));
  github.setEnvironment({ by, repo: APP, environment: "production", gated: true });
  await stage.settle();
  expect((await all()).at(-1)).toMatchObject({ check: "environments", state: "ok" });
});
