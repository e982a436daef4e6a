import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { findToken, repositoryIn } from "../../src/cli/github-inputs.js";
import { openShell } from "../support/command.js";
import { bareGitHub, makeHistory, REPO } from "../support/trial.js";

const TITLE = "<script>alert(1)</script> \u001b[2J\u202e [a](https://example.com)";

let github, shell;
beforeAll(async () => {
  const world = await bareGitHub();
  github = world.github;
  makeHistory(world, { merges: 4 });
  const pull = github.openPull({ repo: REPO, by: "ana", title: TITLE, files: { "a.txt": "a\n" } });
  github.merge({ by: "ana", pull });
  world.wait();
  github.merge({ by: "ana", pull: github.revertPull({ by: "ana", pull }) });
  shell = openShell({ GHE_HOST: github.host, GH_TOKEN: github.tokenFor("root") });
});
afterAll(() => Promise.all([shell.close(), github.close()]));

test("it reports on a pasted address, keeps people's text as text, and leaves only the file behind", async () => {
  const { code, stdout, stderr } = await shell.run(["try", `${github.url}/${REPO}/pull/1`, "--html", "report.html"]);
  expect([code, stderr]).toEqual([0, expect.stringContaining("Reading pull requests: 6 of 6")]);
  expect(stdout).toContain("Relic would have held 4 of the last 6 merges.");
  expect(stdout).toContain(`${github.url}/${REPO}/pull/5  <script>`);
  expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  const html = readFileSync(join(shell.cwd, "report.html"), "utf8");
  expect(html).toContain("&lt;script&gt;");
  expect(html).not.toMatch(/<script|href="https:\/\/example|\p{Bidi_Control}/u);
  expect(readdirSync(shell.cwd)).toEqual(["report.html"]);
});

test("--json gives each merge's outcome under a pack", async () => {
  const { stdout } = await shell.run(["try", REPO, "--pack", "relic:core", "--last", "3", "--json"]);
  expect(JSON.parse(stdout).merges.map(({ number, protocols }) => [number, protocols["core-review"]])).toEqual([
    [6, "held"],
    [5, "held"],
    [4, "passed"],
  ]);
});

test("bad input is refused before any request", async () => {
  writeFileSync(join(shell.cwd, "bad.yml"), "version: 1\nprotocol: []\n");
  github.clearRequests();
  const refused = async (args, env = {}) => {
    const { code, stderr } = await shell.run(["try", REPO, ...args], env);
    return `${code} ${stderr}`;
  };
  expect(await refused(["--html", "none/report.html"])).toMatch(/^2 relic: Cannot write none\/report.html/);
  expect(await refused(["--charter", "bad.yml"])).toMatch(/^2 relic: bad.yml:2:/);
  expect(await refused(["--last", "201"])).toMatch(/^2 .*from 1 to 200/);
  expect(await refused(["--html", "none.html"], { GH_TOKEN: "", PATH: "" })).toMatch(/^2 relic: No token/);
  expect(readFileSync(join(shell.cwd, "none.html"), "utf8")).toContain("No token");
  expect(github.requests).toEqual([]);
});

test("a token that was pasted with more is not taken for none", async () => {
  vi.stubEnv("GH_TOKEN", "Bearer ghp_x");
  await expect(findToken("https://github.com").finally(vi.unstubAllEnvs)).rejects.toThrow("other than a token");
});

test.each([
  "acme/my.app",
  " acme/my.app/ ",
  "github.com/acme/my.app",
  "https://www.github.com/acme/my.app.git",
  "https://github.com/acme/my.app/pulls?q=is%3Aopen",
  "https://github.com/acme/my.app#readme",
  "git@github.com:acme/my.app.git",
  "ssh://git@github.com:22/acme/my.app",
])("%j names a repository", (written) =>
  expect(repositoryIn(written, "https://github.com")).toEqual({ owner: "acme", name: "my.app" }),
);

test.each([
  ["app", "OWNER/REPO"],
  ["acme/app/more", "OWNER/REPO"],
  ["https://github.com/acme", "OWNER/REPO"],
  ["https://git.example.com/acme/app", "Set GHE_HOST"],
])("%j is refused", (written, message) => expect(() => repositoryIn(written, "https://github.com")).toThrow(message));
