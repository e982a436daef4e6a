import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, openShell } from "../support/command.js";
import { openHeldPull, settingsFor, startAcme } from "../support/served.js";

let github: Awaited<ReturnType<typeof startAcme>>;
let shell: ReturnType<typeof openShell>;
let server: Awaited<ReturnType<typeof shell.serve>> | undefined;

async function serving() {
  server ??= await shell.serve();
  github.setWebhookUrls(`${server.url}/api/github/webhooks`);
}
const kept = () => ["acme/api", "acme/.github"].filter((repo) => github.rulesets(repo).length > 0);
const rulesets = (...args: string[]) => shell.run(["rulesets", ...args]);

beforeAll(async () => {
  github = await startAcme();
  shell = openShell(settingsFor(github));
  await serving();
  github.install({ by: "root", account: "acme" });
  await eventually(() => expect(kept()).toHaveLength(2));
});
afterAll(async () => {
  await shell.close();
  await github.close();
});

test("through a running server, a ruleset is removed, stays so, and is restored", async () => {
  await serving();
  expect((await rulesets()).stdout).toMatch(/^acme\/api +relic +yes/m);
  const removed = await rulesets("remove", "--repo", "acme/api", "--json");
  expect(JSON.parse(removed.stdout)).toMatchObject([{ repository: "acme/api", required: false }]);
  await openHeldPull(github);
  expect(kept()).toEqual(["acme/.github"]);
  expect(await rulesets("restore")).toMatchObject({ code: 0 });
  expect(kept()).toHaveLength(2);
});

test("the server's refusal reaches the operator", async () => {
  await serving();
  const { code, stderr } = await rulesets("remove", "--repo", "absent");
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(/^relic: .*absent/) });
});

test("the data directory alone, without the App's key, commands nothing", async () => {
  await serving();
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const PRIVATE_KEY = privateKey.export({ type: "pkcs1", format: "pem" }).toString();
  const otherKey = await shell.run(["rulesets", "remove"], { PRIVATE_KEY });
  expect(otherKey).toMatchObject({ code: 2, stderr: expect.stringContaining("private key") });
  const noKey = await shell.run(["rulesets", "remove"], { APP_ID: "", PRIVATE_KEY: "", WEBHOOK_SECRET: "" });
  expect(noKey).toMatchObject({ code: 2, stderr: expect.stringContaining("needs the App's credentials") });

  const { port, nonce } = JSON.parse(readFileSync(join(shell.dataDir, "operator.json"), "utf8"));
  const body = JSON.stringify({ name: "rulesets", input: { action: "remove" } });
  const headers = { authorization: `Bearer ${nonce}` };
  expect((await fetch(`http://127.0.0.1:${port}`, { method: "POST", headers, body })).status).toBe(401);
  expect(kept()).toHaveLength(2);
});

test("a mistyped data directory is not taken for an empty store", async () => {
  const { code, stderr } = await shell.run(["rulesets", "remove"], { RELIC_DATA_DIR: "dta" });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("There is no store") });
});

test("with the server killed, rulesets are removed, stay so over a restart, and are restored", async () => {
  await serving();
  await server.stop("SIGKILL");
  server = undefined;
  expect(await rulesets("remove", "--account", "acme")).toMatchObject({ code: 0, stderr: "" });
  expect(kept()).toEqual([]);

  await serving();
  await openHeldPull(github);
  await server.stop();
  server = undefined;
  expect(kept()).toEqual([]);
  expect(await rulesets("restore")).toMatchObject({ code: 0 });
  expect(kept()).toHaveLength(2);
});
