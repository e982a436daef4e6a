import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { refusal, repo, stage, where } from "./stage.js";

const git = (directory, ...args) =>
  execFileSync("git", ["-C", directory, ...args], { encoding: "utf8", stdio: "pipe" });
const lines = (changes = {}) => Array.from({ length: 20 }, (_, n) => `${changes[n] ?? `line ${n}`}\n`).join("");

test("git accepts the directory, clones it, and reads any commit", async () => {
  const { github } = await stage({
    files: { "a.b": "1", "a/b": "2", "é/ü.txt": "3", run: { text: "", mode: "100755" } },
  });
  const pull = github.openPull({ repo, by: "ana", fork: true, coauthors: ["bo"], files: { "a/b": null, new: "x" } });
  const first = github.pull(pull).head;
  github.land({ repo, by: "root", files: { "a.b": "landed" } });
  github.gitDirectory(repo);
  github.updatePull({ pull, by: "ana", how: "rebase" });
  github.merge({ pull, by: "bo" });

  const directory = github.gitDirectory(repo);
  git(directory, "fsck", "--strict", "--full");
  const clone = mkdtempSync(join(tmpdir(), "clone-"));
  onTestFinished(() => rmSync(clone, { recursive: true }));
  git(clone, "clone", directory, ".");
  expect(git(clone, "rev-parse", "HEAD").trim()).toBe(github.branchHead(repo));
  expect(readFileSync(join(clone, "a.b"), "utf8")).toBe("landed");
  expect(git(directory, "archive", first)).toContain("new");
  await github.close();
  expect(existsSync(directory)).toBe(false);
});

test("patches are git's own, with renames found and none for binary files", async () => {
  const files = { edited: lines(), gone: "bye\n", short: "one", moved: "same\n", old: lines().toUpperCase() };
  const { github, octokit } = await stage({ files });
  const base = github.branchHead(repo);
  const pull = github.openPull({
    repo,
    by: "ana",
    files: {
      edited: lines({ 1: "x", 15: "y" }),
      gone: null,
      short: "two",
      added: "hello\n",
      "logo.png": new Uint8Array([137, 0, 1]),
      "to/moved": { from: "moved" },
      renamed: { from: "old", text: lines({ 3: "z" }).toUpperCase() },
    },
  });
  const { data } = await octokit.rest.pulls.listFiles({ ...where, pull_number: pull.number });
  expect(data.map((file) => [file.filename, file.status, file.previous_filename, "patch" in file])).toEqual([
    ["added", "added", undefined, true],
    ["edited", "modified", undefined, true],
    ["gone", "removed", undefined, true],
    ["logo.png", "added", undefined, false],
    ["renamed", "renamed", "old", true],
    ["short", "modified", undefined, true],
    ["to/moved", "renamed", "moved", false],
  ]);
  for (const { filename, previous_filename = filename, patch } of data.filter((file) => file.patch)) {
    const real = git(
      github.gitDirectory(repo),
      "diff",
      "-M",
      base,
      github.pull(pull).head,
      "--",
      filename,
      previous_filename,
    );
    expect(patch).toBe(real.slice(real.indexOf("@@")).trimEnd());
  }
});

test("merges and conflicts agree with git's", async () => {
  const { github } = await stage();
  github.uninstall({ account: "acme", by: "root" });
  const edits = (word) =>
    fc.dictionary(fc.nat(19).map(String), fc.constantFrom(word, `${word}\nmore`), { minKeys: 1, maxKeys: 4 });
  const outcomes = new Set();
  fc.assert(
    fc.property(edits("ours"), edits("theirs"), fc.boolean(), (ours, theirs, renamed) => {
      github.land({ repo, by: "root", files: { file: lines(), other: null } });
      const pull = github.openPull({ repo, by: "ana", files: { file: lines(theirs) } });
      const files = renamed ? { other: { from: "file", text: lines(ours) } } : { file: lines(ours) };
      const base = github.land({ repo, by: "root", files });
      const result = github.merge({ pull, by: "ana" });
      const directory = github.gitDirectory(repo);
      const real = spawnSync("git", ["-C", directory, "merge-tree", "--write-tree", base, github.pull(pull).head], {
        encoding: "utf8",
      });
      outcomes.add(result.merged);
      expect(result.merged).toBe(real.status === 0);
      if (result.merged) expect(git(directory, "rev-parse", `${result.sha}^{tree}`)).toBe(real.stdout);
    }),
    { seed: 7, numRuns: 25 },
  );
  expect(outcomes.size).toBe(2);
});

test.each(["merge", "rebase"])("a conflict stops an update by %s until the file is given", async (how) => {
  const { github } = await stage({ files: { a: "one" } });
  const pull = github.openPull({ repo, by: "ana", files: { a: "two" } });
  github.land({ repo, by: "root", files: { a: "three", b: "new" } });
  expect(() => github.updatePull({ pull, by: "ana", how })).toThrow("Merge conflict in a.");
  const head = github.updatePull({ pull, by: "ana", how, files: { a: "both" } });
  expect([github.readFile(repo, head, "a"), github.readFile(repo, head, "b")]).toEqual(["both", "new"]);
});

test.each([
  ["merge", 4],
  ["squash", 2],
  ["rebase", 3],
])("merging by %s leaves %i commits", async (method, count) => {
  const { github } = await stage();
  const pull = github.openPull({ repo, by: "ana", files: { a: "1" } });
  github.push({ pull, by: "bo", files: { b: "2" } });
  expect(github.merge({ pull, by: "cy", method })).toEqual({ merged: true, sha: github.branchHead(repo) });
  expect(Number(git(github.gitDirectory(repo), "rev-list", "--count", "main"))).toBe(count);
  expect(github.pull(pull)).toMatchObject({ merged: true, state: "closed" });
});

test("a comparison starts at the merge base, and is capped unless paged", async () => {
  const { github, octokit } = await stage();
  const start = github.branchHead(repo);
  const pull = github.openPull({ repo, by: "ana", branch: "work/x", files: { a: "1", b: "1", c: "1" } });
  for (const text of ["2", "3"]) github.push({ pull, by: "ana", files: { a: text } });
  github.land({ repo, by: "root", files: { z: "1" } });
  github.setFaults({ maxCompareCommits: 2, maxCompareFiles: 2 });
  const compare = async (more) =>
    (await octokit.rest.repos.compareCommitsWithBasehead({ ...where, basehead: "main...work/x", ...more })).data;
  const { heads } = github.pull(pull);

  const whole = await compare();
  expect(whole).toMatchObject({
    status: "diverged",
    total_commits: 3,
    behind_by: 1,
    merge_base_commit: { sha: start },
  });
  expect(whole.commits.map(({ sha }) => sha)).toEqual(heads.slice(1));
  expect(whole.files.map(({ filename }) => filename)).toEqual(["a", "b"]);
  expect(await compare({ per_page: 2, page: 2 })).toMatchObject({ commits: [{ sha: heads[2] }], files: [] });
  await expect(compare({ basehead: "main...nothing" })).rejects.toMatchObject(refusal(404));

  const commit = await octokit.rest.repos.getCommit({ ...where, ref: heads[0].slice(0, 7) });
  expect(commit.data).toMatchObject({ sha: heads[0], author: { login: "ana" }, stats: { additions: 3 } });
  expect(commit.headers.link).toContain('rel="next"');
});

test("a pull request's files are paged and stop at 3,000", async () => {
  const { github, octokit } = await stage();
  const files = Object.fromEntries(Array.from({ length: 3001 }, (_, n) => [`d${n % 50}/f${n}`, `${n}`]));
  const { number } = github.openPull({ repo, by: "ana", files });
  expect(
    await octokit.paginate(octokit.rest.pulls.listFiles, { ...where, pull_number: number, per_page: 500 }),
  ).toHaveLength(3000);
  expect(github.requests.filter(({ route }) => route.endsWith("/files"))).toHaveLength(30);
  expect((await octokit.rest.pulls.get({ ...where, pull_number: number })).data.changed_files).toBe(3001);
});

test("activity tells who moved a branch, and nothing of a fork's", async () => {
  const { github, octokit } = await stage();
  const pull = github.openPull({ repo, by: "ana", branch: "work", files: { a: "1" } });
  github.push({ pull, by: "bo", files: { a: "2" } });
  github.resetPull({ pull, by: "cy", commit: github.pull(pull).heads[0] });
  github.merge({ pull, by: "dee" });
  github.deleteBranch({ repo, by: "eli", branch: "work" });
  github.openPull({ repo, by: "ana", branch: "forked", fork: true, files: { b: "1" } });
  const activity = async (ref) =>
    (await octokit.paginate("GET /repos/{owner}/{repo}/activity", { ...where, ref, per_page: 3 })).map(
      (each) => `${each.actor.login} ${each.activity_type}`,
    );
  expect(await activity("refs/heads/work")).toEqual([
    "eli branch_deletion",
    "cy force_push",
    "bo push",
    "ana branch_creation",
  ]);
  expect(await activity("main")).toEqual(["dee pr_merge", "root branch_creation"]);
  expect(await activity("forked")).toEqual([]);
});

test("a path that git cannot store is refused", async () => {
  const { github } = await stage();
  for (const path of ["../x", "a//b", ".git/config"]) {
    expect(() => github.land({ repo, by: "root", files: { [path]: "" } })).toThrow("cannot store");
  }
});
