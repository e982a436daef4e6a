import { truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { check } from "../../src/cli/validate/check.js";
import { openShell } from "../support/command.js";

const shell = openShell();
afterAll(() => shell.close());

const PROTOCOL = "id: peer-review\ntitle: Peer review\nevidence:\n  - review: reviewer\n";
const indented = PROTOCOL.trimEnd().replace(/^/gm, "  ");
const CHARTER = `version: 1\nroles: { reviewer: [bo, cy] }\nprotocols:\n-${indented.slice(1)}\n`;
const PROPOSAL = `propose: adopt\ngrounds: ["#1", "#2"]\nprotocol:\n${indented}\n`;
const ISSUE = `Why: it broke twice.\n\n\`\`\`yaml\n${PROPOSAL}\`\`\`\n`;

function file(name: string, text: string | Buffer) {
  writeFileSync(join(shell.cwd, name), text);
  return name;
}
const validate = (...args: string[]) => shell.run(["validate", ...args]);

describe("telling the kinds apart", () => {
  test.each([
    ["charter", CHARTER],
    ["charter", '{"version": 1}'],
    ["protocol", PROTOCOL],
    ["protocol", `${PROTOCOL}why: |\n  \`\`\`\n  npm test\n  \`\`\`\n`],
    ["proposal", PROPOSAL],
    ["proposal", ISSUE],
    ["proposal", `\uFEFF${ISSUE.replaceAll("\n", "\r\n")}`],
  ])("a valid %s", (kind, text) => {
    expect(check("file", text)).toMatchObject({ kind, problems: [] });
  });

  test.each([
    ["charter", "verison: 1\n", "Did you mean `version`?"],
    ["charter", CHARTER.replace("protocols", "protocol"), "Did you mean `protocols`?"],
    ["charter", "version: 1\nroles:\n  reviewer: @acme/core\n", 'Put quotes around it: `"@acme/core"`'],
    ["protocol", PROTOCOL.replace("evidence", "evidense"), "Did you mean `evidence`?"],
    ["protocol", `version: 1\n${PROTOCOL}`, "`version`"],
    ["protocol", PROTOCOL.replace("  - ", "\t- "), "Indent with spaces"],
    ["proposal", PROPOSAL.replace("propose", "propse"), "Write `propose: adopt`"],
    ["proposal", ISSUE.replace("propose", "propse"), "`propose: adopt`"],
    ["proposal", `\`\`\`yaml\n${CHARTER}\`\`\`\n`, "a charter in a Markdown fence"],
    [null, "name: CI\non: push\n", "not a charter, a protocol or a proposal"],
    [null, "", "not a charter, a protocol or a proposal"],
  ])("a faulty %s: %j", (kind, text, says) => {
    const checked = check("file", text);
    expect(checked.kind).toBe(kind);
    expect(checked.problems.map(({ message }) => message).join("\n")).toContain(says);
  });

  test("an issue's body needs its fence, or Relic would never see it", () => {
    expect(check("issue.md", PROPOSAL).problems).toEqual([{ line: 1, message: expect.stringContaining("fenced") }]);
  });
});

test("a valid file is said in plain words", async () => {
  const { code, stdout } = await validate(file("relic.yml", CHARTER));
  expect(code).toBe(0);
  expect(stdout).toMatch(/^relic.yml is a valid charter, with 1 protocol.\n\npeer-review: Peer review\n {2}It applies/);
});

test("a fault is given with its line in the whole file", async () => {
  const { code, stdout } = await validate(file("issue.md", ISSUE.replace("review: r", "reveiw: r")));
  expect(code).toBe(1);
  expect(stdout).toMatch(/^issue.md:10: .*`review`/);
});

test("--charter checks the roles, and reports the charter's own faults under its name", async () => {
  file("issue.md", ISSUE);
  expect(await validate("issue.md", "--charter", file("good.yml", CHARTER))).toMatchObject({ code: 0 });
  expect(await validate("issue.md", "--charter", file("other.yml", "version: 1\nroles: { reviewers: bo }"))).toEqual({
    code: 1,
    stdout: expect.stringMatching(/^issue.md:10: .*Did you mean `reviewers`/),
    stderr: "",
  });
  const broken = await validate("issue.md", "--charter", file("bad.yml", "version: 2"));
  expect(broken).toMatchObject({ code: 1, stdout: expect.stringMatching(/^bad.yml:1: /) });
});

test("an amendment is set against the charter, and a retirement is named", async () => {
  const charter = file("kept.yml", `${CHARTER}  repos: [api]\n`);
  const amendment = file("amend.yml", PROPOSAL.replace("adopt", "amend").replace("title: Peer", "title: A"));
  const { stdout } = await validate(amendment, "--charter", charter);
  expect(stdout).toContain("Against the charter's text:\nBefore: Title: Peer review\nAfter: Title: A review\n\n");
  expect(stdout).not.toContain("every governed repository");
  expect(check("file", "propose: retire\nprotocol: { id: peers }")).toMatchObject({
    problems: [],
    proposal: { propose: "retire", id: "peers", says: ["It retires `peers`, which has to be in force."] },
  });
});

test("--json reports on standard input", async () => {
  const command = shell.start(["validate", "-", "--json"]);
  command.child.stdin.end(PROTOCOL);
  expect(JSON.parse((await command.ended).stdout)).toMatchObject({
    kind: "protocol",
    valid: true,
    problems: [],
    protocols: [{ id: "peer-review", words: expect.arrayContaining([expect.stringContaining("`reviewer`")]) }],
  });
});

const bomb = [..."bcdefghi"].map((key, index) => `${key}: &${key} [${Array(9).fill(`*${"abcdefgh"[index]}`)}]`);

test.each([
  ["32 levels", `version: 1\nroles: ${"[".repeat(50_000)}`],
  ["1 MB", `version: 1\na: &a [lol]\n${bomb.join("\n")}`],
  ["UTF-8", Buffer.from(`\uFEFF${CHARTER}`, "utf16le")],
])("a refusal names the limit: %s", async (limit, text) => {
  expect(await validate(file("big.yml", text))).toMatchObject({ code: 1, stdout: expect.stringContaining(limit) });
});

test("a file too large to hold in memory is refused, as is input that never ends", async () => {
  truncateSync(join(shell.cwd, file("huge.yml", CHARTER)), 8 * 1024 ** 3);
  expect(await validate("huge.yml")).toMatchObject({ code: 1, stdout: expect.stringMatching(/^huge.yml:1: .*256 KB/) });

  const command = shell.start(["validate", "-"]);
  command.child.stdin.on("error", () => {}).write("#".repeat(300_000));
  expect(await command.ended).toMatchObject({ code: 1, stdout: expect.stringContaining("256 KB") });
});

test("a title cannot command the terminal", async () => {
  const { code, stdout } = await validate(file("p.yml", PROTOCOL.replace("Peer review", '"a\\e[2Jb"')));
  expect({ code, stdout }).toMatchObject({ code: 0, stdout: expect.stringContaining("peer-review: a [2Jb") });
});

test.each([
  [["absent.yml"], "Cannot read absent.yml: no such file or directory."],
  [["."], "Cannot read ."],
  [[], "missing required argument"],
])("what cannot be checked exits 2: %j", async (args, says) => {
  expect(await validate(...args)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(says) });
});

test.each([["--help"], ["--version"], ["validate", "p.yml"]])(
  "%s loads no database or GitHub client",
  async (...args) => {
    file("p.yml", PROTOCOL);
    const hook = `export function resolve(name, context, next) {
    if (/probot|octokit|prisma|pglite|^pg/.test(name)) throw new Error("Loaded " + name);
    return next(name, context);
  }`;
    file("hook.mjs", hook);
    file("guard.mjs", 'import { register } from "node:module"; register("./hook.mjs", import.meta.url);');
    const guarded = { NODE_OPTIONS: "--no-warnings --import ./guard.mjs" };
    expect(await shell.run(args, guarded)).toMatchObject({ code: 0, stderr: "" });
    if (args[0] === "--help") expect((await shell.run(["serve"], guarded)).stderr).toContain("Loaded");
  },
);
