import { execFileSync } from "node:child_process";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parseProposal } from "../../src/core/governance/proposal.js";
import { isFixTitle } from "../../src/core/learning/quick-fixes.js";
import { makeClone } from "../support/clone.js";
import { openShell } from "../support/command.js";

const shell = openShell();
afterAll(() => shell.close());
const friction = (folder, ...flags) => shell.run(["friction", "--git", folder, ...flags]);

test("a clone's reverts and quick fixes are found, with no draft from so few, and strange names stay text", async () => {
  const { git, commit } = makeClone(join(shell.cwd, "shop"));
  const odd = 'pay/a "b"\t*é.ts';
  commit("Start", { "old.ts": "const limit = 1;\n" });
  const first = commit("Add \u001b[31mtax", { [odd]: "const rate = 2;\r\n" }, 100);
  const firstFix = commit("fix(pay): the rate", { [odd]: "const rate = 0.2;\r\n" });
  commit("Fix an old line", { "old.ts": "const limit = 2;\n" });
  commit("Raise the limit", { "old.ts": "const limit = 3;\n" });
  commit("Fix it days later", { "old.ts": "const limit = 4;\n" }, 49);

  const second = commit("Add fees (#7)", { "pay/fee.ts": "const fee = 1;\n" });
  git("checkout", "-b", "mend");
  commit("One more", { "pay/fee.ts": "const fee = 2;\n" });
  git("checkout", "main");
  git("merge", "--no-ff", "mend", "-m", "Merge pull request #8 from acme/mend\n\nFix the fee");
  const secondFix = git("rev-parse", "HEAD");
  const mistake = commit("Add a banner", { "web/banner.ts": "show();\n" });
  git("revert", "--no-edit", mistake);
  const revert = git("rev-parse", "HEAD");
  commit("Explain how to revert", { "notes.md": "Use git.\n" });

  const { episodes, patterns } = JSON.parse((await friction("shop", "--json")).stdout);
  expect(episodes).toMatchObject([
    { kind: "revert", commits: [mistake, revert], paths: ["web/banner.ts"] },
    { kind: "quick_fix", commits: [second, secondFix], pulls: [7, 8] },
    { kind: "quick_fix", commits: [first, firstFix], paths: [odd] },
  ]);
  expect(patterns).toMatchObject([{ kind: "quick_fix", place: "pay/", drafts: [] }]);

  const { code, stdout } = await friction("shop");
  expect([code, stdout.split("\n")[0]]).toEqual([0, "1 revert and 2 quick fixes in 12 commits."]);
  expect(stdout).toContain("Relic has no draft. 3 of 11 changes caused friction. It takes 5, among 50 or more");
  expect(stdout).not.toContain("\u001b");

  git("clone", "--depth=3", `file://${shell.cwd}/shop`, "../cut");
  expect(await friction("cut")).toMatchObject({ code: 0, stderr: expect.stringContaining("git fetch --unshallow") });
});

test("a revert is listed once where its merge repeats its message", async () => {
  const { git, commit } = makeClone(join(shell.cwd, "twice"));
  const mistake = commit("Add a banner", { "banner.ts": "show();\n" });
  git("checkout", "-b", "undo");
  git("revert", "--no-edit", mistake);
  git("checkout", "main");
  git("merge", "--no-ff", "undo", "-m", git("log", "-1", "--format=%B", "undo"));
  const { episodes } = JSON.parse((await friction("twice", "--json")).stdout);
  expect(episodes).toMatchObject([{ kind: "revert", commits: [mistake, git("rev-parse", "undo")] }]);
});

test("a cause that separates gets a valid draft, and updaters count for nothing", async () => {
  const { git } = makeClone(join(shell.cwd, "long"));
  const commits = [];
  const add = (author, message, path, text) =>
    commits.push(
      `commit refs/heads/main\ncommitter ${author} <a@example.com> ${1_700_000_000 + 3600 * commits.length} +0000`,
      `data <<END\n${message}\nEND\nM 644 inline ${path}\ndata <<END\n${text}\nEND\n`,
    );
  for (let round = 0; round < 12; round++) {
    add("ana", "Add a job", `.github/workflows/${round}.yml`, "run: tset");
    add("ana", "Fix the job", `.github/workflows/${round}.yml`, "run: test");
    add("renovate[bot]", "Fix the versions", "deps.txt", `left ${round}.0`);
    add("ana", `fix(deps): update dependency left to v${round}.1 (#${round + 1})`, "deps.txt", `left ${round}.1`);
    for (let nth = 0; nth < 8; nth++) add("bo", "Add a page", `web/${round}-${nth}.txt`, "A page");
  }
  execFileSync("git", ["fast-import", "--quiet"], { cwd: join(shell.cwd, "long"), input: commits.join("\n") });

  const { episodes, patterns } = JSON.parse((await friction("long", "--json")).stdout);
  expect(episodes.map(({ facts }) => facts.sequel)).toEqual(Array(12).fill("Fix the job"));
  const [draft, ...others] = patterns.flatMap(({ drafts }) => drafts);
  expect([draft.says, others]).toEqual([
    expect.stringMatching(/held 24 changes.* 12 \(50%\).* 0 \(0%\) of the 96/),
    [],
  ]);
  const { grounds, protocol } = parseProposal(draft.body).value;
  expect(protocol.source).toMatchObject({
    trigger: { paths: [".github/workflows/**"] },
    evidence: [{ attest: "trial-run" }],
  });
  expect(grounds.map(({ commit }) => git("log", "-1", "--format=%s", commit))).toEqual(Array(8).fill("Add a job"));
  writeFileSync(join(shell.cwd, "draft.md"), draft.body);
  expect(await shell.run(["validate", "draft.md"])).toMatchObject({ code: 0 });
});

test("a folder that is missing, no repository or empty gets a clear message", async () => {
  makeClone(join(shell.cwd, "empty"));
  expect(await Promise.all(["absent", ".", "empty"].map((folder) => friction(folder)))).toMatchObject(
    ["There is no folder", "is not a git repository", "has no commits yet"].map((words) => ({
      code: 2,
      stderr: expect.stringContaining(words),
    })),
  );
});

test("a fix is a title that leads with the word, and is about more than looks", () => {
  const fixes = ["Fix the rate", "fix(api)!: rate", "api: fixed a crash", "[ui] Hotfix for login", "fixup! Add tax"];
  const others = ["Add a fixture", "Prefix the names", "Add fixed-point sums", "Fix a typo", 'Revert "Fix the rate"'];
  expect([...fixes, ...others].filter(isFixTitle)).toEqual(fixes);
});

test("an object that is missing or corrupt is passed over and counted, and the rest is read", async () => {
  const { git, commit } = makeClone(join(shell.cwd, "damaged"));
  const fileOf = (name) => join(shell.cwd, "damaged/.git/objects", git("rev-parse", name).replace(/^../, "$&/"));
  const mend = (path) => [
    commit("Add a rate", { [path]: `const rate = "${path}";\n` }, 100),
    commit("Fix the rate", { [path]: `const rate = "${path}!";\n` }),
  ];
  commit("Start", { "docs/a.md": "one" });
  const [oldest, middle] = [mend("pay/a.ts"), mend("pay/b.ts")];
  git("checkout", "-b", "side");
  const side = commit("Add notes", { "notes.md": "one" }, 100);
  commit("Add more notes", { "notes.md": "two" });
  git("checkout", "main");
  git("merge", "--no-ff", "side", "-m", "Merge branch 'side'");
  const newest = mend("pay/c.ts");
  const tip = commit("Add a page", { "web/a.ts": "one" }, 100);
  const [blob, parent, tree] = [`${middle[0]}:pay/b.ts`, side, "HEAD:web"].map(fileOf);
  const read = async () => {
    const { episodes, patterns, unreadable } = JSON.parse((await friction("damaged", "--json")).stdout);
    expect(episodes.map(({ commits }) => commits)).toEqual([newest, oldest]);
    expect(patterns).toMatchObject([{ place: "pay/" }]);
    return unreadable;
  };

  rmSync(blob);
  rmSync(parent);
  expect(await read()).toEqual([...middle.toReversed(), side]);
  for (const file of [blob, parent]) writeFileSync(file, "not an object");
  rmSync(tree);
  expect(await read()).toEqual([tip, ...middle.toReversed(), side]);
  expect(await friction("damaged")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Passed over 4 commits"),
  });
});
