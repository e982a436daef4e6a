import fc from "fast-check";
import { expect, test } from "vitest";
import { ageReached } from "../../../src/core/gate/conditions/age.js";
import { baseResults } from "../../../src/core/gate/conditions/base-check.js";
import { commitMatches, matchCommits } from "../../../src/core/gate/conditions/commits.js";
import { revertFinding } from "../../../src/core/gate/conditions/exact-revert.js";
import { mergeCommits } from "../../../src/core/gate/conditions/linear.js";
import { parseCharter, protocolFormat } from "../../../src/core/gate/formats.js";
import { judgeProtocol } from "../../../src/core/gate/judge.js";
import { addedAndDeleted, ignoredLines } from "../../../src/core/gate/lines/files.js";
import { matchingLines } from "../../../src/core/gate/lines/question.js";
import { searchLines } from "../../../src/core/gate/lines/search.js";
import { describeBinding } from "../../../src/core/protocol/binding.js";
import { HOUR } from "../../../src/core/protocol/duration.js";
import { aCase, aProtocol, aPull, person, whole } from "./builders.js";

const RUNS = { seed: 20_263, numRuns: 400 };

const LEAVES = [
  ...["paths", "only_paths", "changed", "unchanged"].flatMap((key) => [{ [key]: "src/**" }, { [key]: "docs/**" }]),
  ...["opener", "any_contributor", "all_contributors"].flatMap((key) => [{ [key]: "security" }, { [key]: "agent" }]),
  ...[{ lines_over: 5 }, { max_lines: 5 }, { labels: "hold" }, { label: "hold" }, { label: "hold", by: "security" }],
  ...[{ title: "^fix" }, { body: "done" }, { draft: true }, { branch: "fix/**" }, { linear: true }, { signed: true }],
  ...[{ threads: "resolved" }, { linked_issue: "any" }, { linked_issue: "owned" }, { sole_author: true }],
  { interface_changed: true },
  ...["adds", "removes", "loses"].map((key) => ({ [key]: "expect" })),
  ...[{ creates: "src/**" }, { deletes: "src/**" }, { any_commit: "^wip" }, { all_commits: "^wip" }],
  ...[{ exact_revert: true }, { age: "1h" }, { base_check: "test" }, { max_lines: 5, ignore: "*.lock" }],
];

const { condition } = fc.letrec((tie) => ({
  list: fc.array(tie("condition"), { minLength: 1, maxLength: 3 }),
  condition: fc.oneof(
    { maxDepth: 3 },
    fc.constantFrom(...LEAVES),
    fc.record({ not: tie("condition") }),
    fc.record({ any_of: tie("list") }),
    fc.record({ all_of: tie("list") }),
  ),
}));

const someone = fc.constantFrom("ana", "bo", "cy", "coder[bot]").map(person);
const listed = (item, maxLength = 2) => fc.array(item, { maxLength }).map(whole);
const path = fc.constantFrom("src/a.ts", "docs/a.md", "README.md");
const text = fc.array(fc.constantFrom("expect(a)\n", "  expect(a)\n", "expect(b)\n", "run()\n"), { maxLength: 2 });
const content = text.map((lines) => ({ text: lines.join("") }));

/** What the sources read beside the pull request. */
const work = fc.record({
  merges: listed(fc.constant("c".repeat(40)), 1),
  edits: fc.array(fc.record({ oldPath: path, newPath: path, before: content, after: content }), { maxLength: 3 }),
  names: fc.record({ added: fc.array(path, { maxLength: 1 }), deleted: fc.array(path, { maxLength: 1 }) }),
  messages: fc.array(fc.constantFrom("wip", "done"), { minLength: 1, maxLength: 2 }),
  revert: fc.constantFrom({ reverts: "#1" }, "unnamed", "inexact"),
  age: fc.constantFrom("reached", { dueAt: 1, certain: true }),
  base: fc.constantFrom("success", "failure"),
  sizes: fc.record({ ignored: fc.nat(5), counted: fc.constant(0) }),
});

function dataOf({ merges, edits, names, messages, revert, age, base, sizes }) {
  const questions = ["added", "removed"].map((list) => ({ pattern: "expect", list }));
  const commits = messages?.map((message, nth) => ({ sha: `${nth}`, message, parents: [] }));
  const supplied = [
    merges && mergeCommits.supplied(merges),
    edits && matchingLines.supplied(searchLines(edits, questions).map((answer, nth) => [questions[nth], answer])),
    names && addedAndDeleted.supplied(names),
    commits && commitMatches.supplied([["^wip", { ...matchCommits("^wip", commits), uncommitted: false }]]),
    revert && revertFinding.supplied(revert),
    age && ageReached.supplied([[HOUR, age]]),
    base && baseResults.supplied([[{ check: "test" }, base]]),
    sizes && ignoredLines.supplied([[["*.lock"], sizes]]),
  ];
  return Object.assign({}, ...supplied.map((each) => each?.data));
}

const snapshots = fc
  .record({
    title: fc.constantFrom("fix it", "add it"),
    body: fc.constantFrom("done", ""),
    draft: fc.boolean(),
    branch: fc.record({ name: fc.constantFrom("fix/a", "other"), fork: fc.boolean() }),
    opener: someone,
    lines: fc.integer({ min: 0, max: 10 }),
    files: listed(fc.record({ path, edited: fc.boolean() }), 3),
    authors: listed(someone),
    labelChanges: listed(
      fc.record({ label: fc.constant("hold"), added: fc.boolean(), by: someone, at: fc.constant(1) }),
    ),
    openThreads: fc.integer({ min: 0, max: 1 }),
    linkedIssues: listed(fc.record({ number: fc.constant(7), local: fc.constant(true), assigned: fc.boolean() })),
    unsigned: listed(fc.constant("b".repeat(40)), 1),
    interfaces: listed(
      fc.record({ path, name: fc.constant("f"), before: fc.constant("f()"), after: fc.constant(null) }),
    ),
    work,
  })
  .map((parts) => ({ ...parts, labels: parts.labelChanges.items.at(-1)?.added ? ["hold"] : [] }));

const PLACES = {
  trigger: (condition) => ({ trigger: condition }),
  unless: (condition) => ({ unless: condition }),
  evidence: (condition) => ({ evidence: condition }),
};
const place = fc.constantFrom(...Object.values(PLACES));

/** Nobody has reviewed, so a protocol whose evidence is a review holds whatever it applies to. */
function outcome(keys, parts) {
  const protocol = protocolFormat.safeParse(aProtocol(keys)).data;
  if (!protocol) return "refused";
  const verdict = judgeProtocol(protocol, aCase(aPull().with({ ...parts, data: parts.work && dataOf(parts.work) })));
  return !verdict || verdict.state === "met" ? "pass" : "hold";
}

function expectSame(one, other) {
  const seen = new Set();
  fc.assert(
    fc.property(place, condition, condition, snapshots, (put, a, b, parts) => {
      const expected = outcome(put(one(a, b)), parts);
      expect(outcome(put(other(a, b)), parts)).toBe(expected);
      seen.add(expected);
    }),
    RUNS,
  );
  expect([...seen].sort()).toEqual(["hold", "pass", "refused"]);
}

test("a double `not` changes nothing, wherever it stands", () =>
  expectSame(
    (a) => a,
    (a) => ({ not: { not: a } }),
  ));

test("`not` over `any_of` is `all_of` over `not`", () =>
  expectSame(
    (a, b) => ({ not: { any_of: [a, b] } }),
    (a, b) => ({ all_of: [{ not: a }, { not: b }] }),
  ));

const cut = ({ items }, keep) => ({ items: items.slice(0, keep), complete: false });
const WITHHELD = {
  ...Object.fromEntries(
    ["files", "authors", "labelChanges", "linkedIssues", "unsigned", "interfaces"].map((key) => [key, cut]),
  ),
  body: () => null,
  openThreads: () => null,
  branch: () => undefined,
  work: ({ merges, edits }, keep) =>
    keep === 0
      ? {}
      : {
          merges: cut(merges, keep - 1),
          edits: edits.map((edit, nth) => (nth === keep - 1 ? { ...edit, after: { fault: "is too large" } } : edit)),
          ...{ revert: "unreadable", age: { dueAt: 1, certain: false }, base: keep === 1 ? "none" : "unreadable" },
        },
};

test("no doubt ever yields a pass: what passes on part of the data passes on all of it", () => {
  const withheld = fc.subarray(Object.keys(WITHHELD), { minLength: 1 });
  let doubted = 0;
  fc.assert(
    fc.property(place, condition, snapshots, withheld, fc.nat(2), (put, written, parts, keys, keep) => {
      const partial = { ...parts, ...Object.fromEntries(keys.map((key) => [key, WITHHELD[key](parts[key], keep)])) };
      const [onAll, onPart] = [outcome(put(written), parts), outcome(put(written), partial)];
      if (onAll === "hold") expect(onPart).toBe("hold");
      if (onAll === "pass" && onPart === "hold") doubted++;
    }),
    { ...RUNS, numRuns: 1500 },
  );
  expect(doubted).toBeGreaterThan(50);
});

test("a draft never passes if it would be held once ready", () => {
  fc.assert(
    fc.property(place, condition, fc.constantFrom("any_of", "all_of"), snapshots, (put, written, group, parts) => {
      const keys = put({ [group]: [{ draft: true }, written] });
      if (outcome(keys, { ...parts, draft: false }) === "hold")
        expect(outcome(keys, { ...parts, draft: true })).toBe("hold");
    }),
    RUNS,
  );
});

function problemsIn(lines) {
  const text = ["version: 1", "protocols:", "  - id: rule", "    title: A rule", ...lines.map((line) => `    ${line}`)];
  return parseCharter(text.join("\n")).problems ?? [];
}
const REVIEW = "evidence: { review: writer }";

test.each([
  [["unless: { changed: docs/** }", REVIEW], 5, "With `changed` here, anyone could gain the exemption"],
  [
    ["unless:", "  any_of:", "    - draft: true", "    - paths: docs/**", REVIEW],
    8,
    "Under `unless`, one matching file",
  ],
  [["unless:", "  not:", "    max_lines: 5", REVIEW], 7, "With `max_lines` here"],
  [["unless: { not: { not: { not: { unchanged: a } } } }", REVIEW], 5, "With `unchanged` here"],
  [["unless: { not: { only_paths: a } }", REVIEW], 5, "With `only_paths` here"],
  [["trigger: { check: test }", REVIEW], 5, "Someone supplies `check`"],
  [["evidence:", "  - not: { any_of: [{ review: writer }] }"], 6, "Someone supplies `review`"],
  [["trigger: { any_of: [{ base: main }] }", REVIEW], 5, "Checks and rulesets are named from `base`"],
  [["evidence: { deployment: production }"], 5, "Checks and rulesets are named from `deployment`"],
  [["trigger: { not: {} }", REVIEW], 5, "This is empty"],
  [["trigger: { not: draft }", REVIEW], 5, "Write a condition here"],
  [["trigger: { any_of: [] }", REVIEW], 5, "This list is empty"],
  [["trigger: { title: a, by: admin }", REVIEW], 5, "`by`: This stands only beside `label`"],
  [["trigger:", "  not:", "    title: '(?=a)'", REVIEW], 7, "RE2 cannot run this pattern"],
  [["trigger: { not: { titel: a } }", REVIEW], 5, "Unknown key `titel`. Did you mean `title`?"],
  [["trigger: { not: { opener: nobody } }", REVIEW], 5, "nobody"],
  [["trigger: { deployment: production }", "evidence: { not: { draft: true } }"], 6, "`not` is about pull requests"],
])("%j is refused", (lines, line, problem) =>
  expect(problemsIn(lines)).toMatchObject([{ line, message: expect.stringContaining(problem) }]),
);

test.each([
  ["unless: { not: { paths: src/** } }"],
  ["unless: { any_of: [{ unchanged: src/** }, { max_lines: 5 }] }"],
  ["trigger: { not: { paths: src/** } }"],
])("%s is accepted", (line) => expect(problemsIn([line, REVIEW])).toEqual([]));

test("groups are put in plain words", () => {
  const protocol = protocolFormat.parse(
    aProtocol({
      trigger: { any_of: [{ labels: "risky" }, { lines_over: 9, not: { title: "^docs" } }] },
      evidence: [{ not: { any_of: [{ draft: true }, { paths: "vendor/**" }] } }, { not: { changed: "a.lock" } }],
    }),
  );
  expect(describeBinding(protocol).slice(0, 3)).toEqual([
    "It applies to a pull request into the default branch in every governed repository, when either (it has the label `risky` or (it changes more than 9 lines and its title does not match `^docs`)).",
    "It requires that (it is not a draft and it changes no file that matches `vendor/**`).",
    "It also requires no change to a file that matches `a.lock`.",
  ]);
});

test("alternatives that have commas of their own are parted by semicolons", () => {
  const evidence = [{ any_of: [{ review: "writer", veto: false }, { adds: "assert " }] }];
  expect(describeBinding(protocolFormat.parse(aProtocol({ evidence })))[1]).toBe(
    "It requires either (1 independent approval of the head commit from the role `writer`, even if others request changes; or an added line that matches `assert[ ]`).",
  );
});

test("a space at the end of a title's pattern counts, and changes the text's hash but not the stored one", () => {
  const [spaced, bare] = ["^fix: ", "^fix:"].map((title) => ({ evidence: { title } }));
  expect([outcome(spaced, { title: "fix:x" }), outcome(spaced, { title: "fix: x" })]).toEqual(["hold", "pass"]);
  const [one, other] = [spaced, bare].map((keys) => protocolFormat.parse(aProtocol(keys)));
  expect([one.hash === other.hash, one.textHash === other.textHash]).toEqual([true, false]);
});

const many = Array.from({ length: 40 }, (_, index) => ({ title: `^a rather long pattern, number ${index}` }));
test.each([
  ["in a long group of a trigger", (title) => ({ trigger: { any_of: [...many, { title }] } })],
  ["in a long group of an exemption", (body) => ({ unless: [{ any_of: [...many, { body }] }] })],
  ["in a long group of evidence", (title) => ({ evidence: { any_of: [...many, { not: { title } }] } })],
  ["in an open quotation", (title) => ({ evidence: { title: `\\Q${title}` } })],
  ["that moves", (title, other) => ({ trigger: { title }, evidence: { title: other } })],
])("a space at the end of a pattern %s changes only the text's hash", (_where, keysWith) => {
  const [one, other] = [keysWith("fix ", "fix"), keysWith("fix", "fix ")].map((keys) =>
    protocolFormat.parse(aProtocol(keys)),
  );
  expect([one.hash === other.hash, one.textHash === other.textHash]).toEqual([true, false]);
});
