import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import pg from "pg";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { eventually, openShell } from "../support/command.js";
import { createServerDatabase, onServer, serverUrl } from "../support/database.js";
import { openHeldPull, settingsFor, startAcme } from "../support/served.js";
import { gateOf } from "../support/story.js";

let github: Awaited<ReturnType<typeof startAcme>>;
let shell: ReturnType<typeof openShell>;
let entries;
const secrets = new Set<string>();

beforeAll(async () => {
  github = await startAcme();
  shell = openShell(settingsFor(github));
  secrets.add(github.app.webhookSecret).add(github.app.privateKey.split("\n")[1]);
  github.onExchange(({ responseBody }) => responseBody?.token && secrets.add(responseBody.token));
});
afterAll(async () => {
  await shell.close();
  await github.close();
});

const hookOf = ({ url }) => `${url}/api/github/webhooks`;
const scrape = async ({ url }) => (await fetch(`${url}/metrics`)).text();
const valueIn = (text, name) =>
  Number(
    text
      .split("\n")
      .find((line) => line.startsWith(`${name} `))
      ?.split(" ")[1],
  );
const concludes = (pull, conclusion) => eventually(() => expect(gateOf(github, pull)?.conclusion).toBe(conclusion));
const leaked = (text) => [...secrets, "eyJ"].filter((secret) => text.includes(secret));
const linesOf = ({ stdout }) =>
  stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));

// Starting a server takes seconds, so each test goes on from where the last one ended.
let server;
let pull;

test("metrics give the queue's age, the time to a verdict and the quota, and name nothing", async () => {
  server = await shell.serve({ LOG_LEVEL: "trace" });
  github.setWebhookUrls(hookOf(server));
  github.install({ by: "root", account: "acme" });
  await eventually(() => expect(github.rulesets("acme/api")).toHaveLength(1));
  ({ pull } = await openHeldPull(github));

  await eventually(async () =>
    expect(valueIn(await scrape(server), "relic_time_to_verdict_seconds_count")).toBeGreaterThan(0),
  );
  const metrics = await scrape(server);
  expect(valueIn(metrics, "relic_queue_oldest_age_seconds")).toBeGreaterThanOrEqual(0);
  expect(valueIn(metrics, 'relic_github_quota_remaining{resource="graphql"}')).toSatisfy(
    (left) => left > 4000 && left < 5000,
  );
  expect(metrics).not.toMatch(/acme|\bapi\b|\bana\b|peer-review/);
});

test("through the server, the store is backed up and verified, and is not overwritten", async () => {
  const backup = await shell.run(["backup", "relic.gz"]);
  expect(backup).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Wrote \d+ rows of \d+ tables to /) });
  expect(leaked(gunzipSync(readFileSync(join(shell.cwd, "relic.gz"))).toString())).toEqual([]);
  const again = await shell.run(["restore", "relic.gz"]);
  expect(again).toMatchObject({ code: 2, stderr: expect.stringMatching(/^relic: This store is not empty/) });
  const verified = await shell.run(["ledger", "verify"]);
  expect(verified).toMatchObject({ code: 0, stdout: expect.stringMatching(/^acme: intact up to entry [1-9]/) });
});

test("logs carry the delivery and the subject and no secret, and SIGTERM waits for the verdict in hand", async () => {
  github.expireTokens();
  github.setFaults({ down: true });
  const failing = github.openPull({ by: "ana", repo: "acme/api", files: { b: "b" } });
  await server.printed(/"subject":"head:[^"]+","delivery":"([^"]+)".*"msg":"A job failed/);
  github.setFaults({ down: false });
  await concludes(failing, "action_required");

  let delivery;
  const reading = new Promise((resolve) =>
    github.onExchange(({ kind, event, guid }) => {
      if (event === "pull_request_review") delivery = guid;
      if (kind === "graphql" && delivery) resolve(undefined);
    }),
  );
  github.setFaults({ latencyMs: 300 });
  github.review({ by: "bo", pull, state: "approve" });
  await reading;
  const ended = await server.stop();
  github.setFaults({ latencyMs: 0 });
  expect([ended.code, gateOf(github, pull).conclusion]).toEqual([0, "success"]);
  const subject = expect.stringContaining(github.pull(pull).head);
  expect(linesOf(ended)).toContainEqual(expect.objectContaining({ state: "success", delivery, subject }));
  expect(secrets.size).toBeGreaterThan(3);
  expect(leaked(ended.stdout + ended.stderr)).toEqual([]);
});

test("a server that has lost its store holds the gates until the backup is restored through it", async () => {
  rmSync(join(shell.dataDir, "store"), { recursive: true });
  server = await shell.serve();
  github.setWebhookUrls(hookOf(server));
  await server.printed(/(The store is behind GitHub)/);
  const { pull, check } = await openHeldPull(github);
  expect(check.summary).toContain("relic recover");

  expect(await shell.run(["restore", "relic.gz"])).toMatchObject({ code: 0, stderr: "" });
  await eventually(() => expect(gateOf(github, pull).summary).toContain("Every change is reviewed"));
  const stdout = "acme: the store lacks nothing.\n  In force: peer-review.\n";
  expect(await shell.run(["recover"])).toEqual({ code: 0, stdout, stderr: "" });
  await server.stop();
  entries = JSON.parse((await shell.run(["backup", "stopped.gz", "--json"])).stdout).rows.LedgerEntry;
  expect(entries).toBeGreaterThan(2);
});

describe.runIf(serverUrl)("on PostgreSQL", () => {
  let database;
  let settings;
  beforeAll(async () => {
    database = await createServerDatabase();
    const url = new URL(database.url);
    url.password ||= "an%2Funused%2Fpassword";
    secrets.add(url.password).add(decodeURIComponent(url.password));
    settings = { DATABASE_URL: url.href, LOG_LEVEL: "debug" };
  });
  afterAll(() => database.drop());

  test("the embedded store moves in, two servers share it, and they outlast its absence and each other", async () => {
    expect(await shell.run(["restore", "stopped.gz"], settings)).toMatchObject({ code: 0 });
    const verified = await shell.run(["ledger", "verify", "--json"], settings);
    expect(JSON.parse(verified.stdout)).toMatchObject([{ account: "acme", ok: true, entries }]);

    const servers = await Promise.all([shell.serve(settings), shell.serve(settings)]);
    github.setWebhookUrls(...servers.map(hookOf));
    const pulls = (await Promise.all([1, 2, 3, 4].map(() => openHeldPull(github)))).map(({ pull }) => pull);
    for (const server of servers) expect(await scrape(server)).toContain('relic_deliveries_total{status="202"}');
    for (const pull of pulls.slice(2)) github.review({ by: "bo", pull, state: "approve" });
    for (const pull of pulls.slice(2)) await concludes(pull, "success");

    expect(await shell.run(["rulesets", "remove", "--repo", "api"], settings)).toMatchObject({ code: 0 });
    expect(github.rulesets("acme/api")).toEqual([]);
    expect((await shell.run(["rulesets", "restore"], settings)).stdout).toMatch(/^acme\/api +relic +yes/m);

    const statuses = (path) => Promise.all(servers.map(async ({ url }) => (await fetch(url + path)).status));
    await onServer(`ALTER DATABASE ${database.name} ALLOW_CONNECTIONS false`);
    await onServer("SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", [database.name]);
    expect([await statuses("/readyz"), await statuses("/healthz")]).toEqual([
      [503, 503],
      [200, 200],
    ]);
    expect(valueIn(await scrape(servers[0]), "relic_store_up")).toBe(0);
    await onServer(`ALTER DATABASE ${database.name} ALLOW_CONNECTIONS true`);
    await eventually(async () => expect(await statuses("/readyz")).toEqual([200, 200]));

    const killed = await servers[0].stop("SIGKILL");
    github.setWebhookUrls(hookOf(servers[1]));
    github.review({ by: "bo", pull: pulls[0], state: "approve" });
    await concludes(pulls[0], "success");
    const stopped = await servers[1].stop();
    expect([stopped.code, gateOf(github, pulls[1]).conclusion]).toEqual([0, "action_required"]);
    expect(leaked(killed.stdout + stopped.stdout)).toEqual([]);
  }, 240_000);

  test("an altered ledger makes the command exit with 1, and name the entry", async () => {
    const client = new pg.Client({ connectionString: database.url });
    await client.connect();
    await client.query(`UPDATE "LedgerEntry" SET subject = 'other' WHERE seq = 2`).finally(() => client.end());
    const stdout = expect.stringMatching(/^acme: broken\. Entry 2 does not match/);
    expect(await shell.run(["ledger", "verify"], settings)).toMatchObject({ code: 1, stdout });
  });
});
