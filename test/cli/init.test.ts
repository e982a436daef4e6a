import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { parse } from "yaml";
import { openShell } from "../support/command.js";
import { contractChecker } from "../support/contracts.js";
import { settingsFor, startAcme } from "../support/served.js";

let github: Awaited<ReturnType<typeof startAcme>>;
let shell: ReturnType<typeof openShell>;
const contracts = contractChecker();

beforeAll(async () => {
  github = await startAcme();
  github.onExchange(contracts.check);
  github.changeTeam({ by: "root", org: "acme", team: "maintainers", add: ["root", "ana"] });
  github.changeTeam({ by: "root", org: "acme", team: 'x"\u001b[2J\nmode: enforce', add: ["bo"] });
  github.install({ by: "root", account: "acme" });
  shell = openShell({ GHE_HOST: github.host });
});
afterAll(async () => {
  await shell.close();
  await github.close();
  expect(contracts.violations).toEqual([]);
});

const read = (folder, path = "relic.yml") => readFileSync(join(shell.cwd, folder, ".github", path), "utf8");
function cloneOf(folder, url) {
  execFileSync("git", ["init", "-q", folder], { cwd: shell.cwd });
  execFileSync("git", ["-C", folder, "remote", "add", "origin", url], { cwd: shell.cwd });
  return folder;
}

test("with no way to ask GitHub it writes a lone maintainer's charter, says so, and replaces it only when forced", async () => {
  const first = await shell.run(["init", "new"]);
  expect(first).toMatchObject({ code: 0, stdout: expect.stringContaining("GitHub was not asked") });
  expect(read("new")).toMatch(/^# yaml-language-server: \$schema=relic.schema.json\n/);
  expect(JSON.parse(read("new", "relic.schema.json"))).toEqual(JSON.parse(readFileSync("charter.schema.json", "utf8")));
  expect(read("new", "ISSUE_TEMPLATE/relic-proposal.yml")).toBe(readFileSync("templates/relic-proposal.yml", "utf8"));

  writeFileSync(join(shell.cwd, "new/.github/relic.yml"), "mine");
  expect(await shell.run(["init", "new"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--force") });
  expect(read("new")).toBe("mine");

  const forced = await shell.run(["init", "new", "--force"], settingsFor(github));
  expect(forced).toMatchObject({ code: 0, stdout: expect.stringContaining("maintainer: @acme/maintainers, 2 people") });
  expect(forced.stdout).toContain("Left out");
  expect(forced.stdout + read("new")).not.toContain("\u001b");
  expect(parse(read("new"))).toMatchObject({ mode: "observe", roles: { maintainer: ["@acme/maintainers"] } });
});

test("a personal account needs no home repository yet", async () => {
  const { stdout } = await shell.run(["init", "own", "--repo", "ana/notes"], { GITHUB_TOKEN: github.tokenFor("ana") });
  expect(stdout).toMatch(/shows of ana:.*no charter from notes.*ana\/\.github/s);
  expect(parse(read("own")).governance).toMatchObject({ approver_role: "admin", approvers: 1, independent: false });
});

test("a folder inside a clone takes nothing from its remote", async () => {
  mkdirSync(join(shell.cwd, cloneOf("outer", `${github.url}/acme/api.git`), "inner"));
  const { stdout } = await shell.run(["init", "outer/inner"], { GH_TOKEN: github.tokenFor("ana") });
  expect(stdout).toContain("there is no --account");
});

test("the advice fits the folder: a push from a clone, and GitHub's editor from anywhere else", async () => {
  const token = { GH_TOKEN: github.tokenFor("ana") };
  const plain = await shell.run(["init", "plain", "--account", "acme"], token);
  expect(plain.stdout).toMatch(/no clone of acme\/.github.*Create new file.*paste plain\/.github\/relic.yml/s);
  expect(plain.stdout).not.toContain("Push these files");
  const clone = await shell.run(["init", cloneOf("home", `${github.url}/acme/.github.git`)], token);
  expect(clone.stdout).toContain("Push these files");
});

test("a token that GitHub refuses, or that is for another GitHub, writes nothing", async () => {
  const refused = await shell.run(["init", "none", "--account", "acme"], { GH_TOKEN: "ghp_wrong" });
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining("refused the token") });
  expect(existsSync(join(shell.cwd, "none"))).toBe(false);

  github.clearRequests();
  const elsewhere = cloneOf("elsewhere", "git@github.example:acme/.github.git");
  const { code, stderr } = await shell.run(["init", elsewhere], { GH_TOKEN: github.tokenFor("ana") });
  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringContaining("Set GHE_HOST") });
  expect(github.requests).toEqual([]);
});
