import { expect, onTestFinished, test } from "vitest";
import { readManifest } from "../../src/platform/github/manifest.js";
import { startGitHub } from "../../src/sandbox/github/index.js";
import { openShell } from "../support/command.js";

test("relic doctor --live needs a token, and after Ctrl-C it cleans up and reports", async () => {
  const github = await startGitHub({ now: Date.now, manifest: readManifest() });
  const { id, privateKey, webhookSecret } = github.app;
  const shell = openShell({
    GHE_HOST: github.host,
    APP_ID: String(id),
    PRIVATE_KEY: privateKey,
    WEBHOOK_SECRET: webhookSecret,
  });
  onTestFinished(() => shell.close().then(() => github.close()));
  github.createOrganization({ login: "acme", owner: "root" });
  github.createRepository({ by: "root", repo: "acme/scratch" });
  github.install({ by: "root", account: "acme" });
  const args = ["doctor", "--live", "acme/scratch", "--json"];
  expect(await shell.run(args)).toMatchObject({ code: 2, stderr: expect.stringMatching(/No token/) });

  const run = shell.start(args, { GH_TOKEN: github.tokenFor("root") });
  await run.printed(/(annotations)/);
  expect(github.rulesets("acme/scratch")).toHaveLength(1);
  const { code, stdout, stderr } = await run.stop("SIGINT");
  expect([code, JSON.parse(stdout)]).toMatchObject([2, { ok: false, relic: expect.any(String), left: null }]);
  expect(stdout + stderr).not.toMatch(/acme|scratch|root|127\.0/);
  expect(github.rulesets("acme/scratch")).toEqual([]);
});
