import { spawnSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { follow, submit } from "../support/browser.js";
import { eventually, openShell } from "../support/command.js";

test("the steps with a clone lead from nothing to a held pull request", { timeout: 400_000 }, async () => {
  const shell = openShell();
  writeFileSync(join(shell.cwd, ".env"), "DATABASE_URL=postgres://127.0.0.1:1/real\n");
  const sandbox = shell.start(["sandbox", "--port", "0"]);
  const exported = await sandbox.printed(/export (.+)\n/);
  const env = Object.fromEntries(exported.split(" ").map((each) => each.replaceAll("'", "").split("=")));
  onTestFinished(async () => {
    await sandbox.stop();
    await shell.close();
    rmSync(env.RELIC_DATA_DIR, { recursive: true, force: true });
  });
  const github = await sandbox.printed(/is at (\S+)/);
  const home = join(shell.cwd, "home");
  const identity = ["-c", "user.name=Owner", "-c", "user.email=owner@example.com"];
  const git = (...args) =>
    spawnSync("git", [...identity, ...args], { env: { PATH: process.env.PATH, TZ: "IST-5:30" }, encoding: "utf8" });
  const push = (...to) => {
    git("-C", home, "add", "-A");
    git("-C", home, "commit", "-m", "Charter");
    return git("-C", home, "push", ...to);
  };
  async function doctor(more = {}) {
    const { code, stdout } = await shell.run(["doctor", "--json"], { ...env, ...more });
    const ailing = JSON.parse(stdout).checks.filter(({ state }) => state !== "ok");
    return [code, ...ailing.map(({ state, check }) => `${state} ${check}`)];
  }
  expect(await doctor()).toEqual([1, "wrong credentials"]);

  const server = await shell.serve(env);
  const form = await fetch(await server.printed(/(http\S+\/setup\?token=\S+)/));
  const review = await submit(form, { organization: "acme", name: "Relic", url: server.url });
  const installPage = await follow(await follow(await submit(review)));
  expect((await submit(installPage, { account: "acme" })).status).toBe(303);

  const remote = await sandbox.printed(/git clone (\S+)/);
  expect(git("clone", remote, home)).toMatchObject({ status: 0 });
  expect(await shell.run(["init", "home"], env)).toMatchObject({ code: 0, stderr: "" });
  expect(push()).toMatchObject({ status: 0 });

  const opening = { method: "POST", body: new URLSearchParams({ by: "developer", path: "src/hello.txt" }) };
  const { url: pull } = await fetch(`${github}/acme/api/pulls`, opening);
  const shows = (text) => eventually(async () => expect(await (await fetch(pull)).text()).toMatch(text));
  const press = async (act, by) => submit(await fetch(pull), { act, by });
  await shows(/relic: success.*It would hold/s);
  expect(await doctor()).toEqual([0, "warning mode"]);

  const charter = join(home, ".github/relic.yml");
  writeFileSync(charter, readFileSync(charter, "utf8").replace("mode: observe", "mode: enforce"));
  expect(push()).toMatchObject({ status: 0 });
  await shows(/relic: action_required/);
  const rules = { headers: { authorization: `Bearer ${env.GH_TOKEN}` } };
  for (const repo of ["api", ".github"]) {
    const url = `${github}/api/v3/repos/acme/${repo}/rulesets`;
    await eventually(async () => expect(await (await fetch(url, rules)).json()).toHaveLength(1));
  }
  const refused = await press("merge", "developer");
  expect([refused.status, await refused.text()]).toEqual([405, expect.stringContaining("Required status check")]);

  writeFileSync(join(home, "README.md"), "Past the gate\n");
  const asDeveloper = remote.replace(/owner:\w+/, `developer:${await sandbox.printed(/developer +(\w+)\n/)}`);
  expect(push(asDeveloper, "main").stderr).toContain("Changes must be made through a pull request");

  await press("approve", "maintainer");
  // Or the pass would wait for the end of the head's first minute.
  writeFileSync(charter, readFileSync(charter, "utf8").replace("if_absent: pass }", "$&\n    consequence: advise"));
  expect(push()).toMatchObject({ status: 0 });
  await shows(/relic: success/);
  await press("merge", "developer");
  await shows(/now merged/);

  expect(await shell.run(["doctor"], env)).toMatchObject({ code: 0, stdout: expect.stringMatching(/All is well.\n$/) });
  await server.stop();
  const down = expect.stringMatching(/wrong +server +Relic is down.*\n.*npm start/);
  expect(await shell.run(["doctor"], env)).toMatchObject({ code: 1, stdout: down });
  const key = JSON.parse(readFileSync(join(env.RELIC_DATA_DIR, "credentials.json"), "utf8"));
  const given = { APP_ID: String(key.appId), PRIVATE_KEY: key.privateKey, WEBHOOK_SECRET: key.webhookSecret };
  expect(
    await Promise.all(
      [{ ...given, APP_ID: "1" }, { PRIVATE_KEY: "no key" }, { ...given, RELIC_DATA_DIR: "dta" }].map(doctor),
    ),
  ).toEqual([
    [1, "wrong credentials"],
    [1, "wrong credentials"],
    [1, "wrong store"],
  ]);
  await sandbox.stop();
  expect(await doctor()).toEqual([2, "unknown credentials"]);
});
