import fc from "fast-check";
import { expect, test } from "vitest";
import { addedAndDeleted } from "../../../src/core/gate/lines/files.js";
import { chanceOf } from "../../../src/core/learning/exact-test.js";
import { findSeparating } from "../../../src/core/learning/separation.js";
import { isUpdate } from "../../../src/core/learning/updaters.js";
import { aCase, aPull, person, whole } from "../gate/builders.js";

const FOLDERS = ["api", "auth", "cart", "mail", "pay", "search", "ui", "web"];
const draws = (seed, numRuns) => fc.sample(fc.noBias(fc.nat(999)), { seed, numRuns }).map((each) => each / 1000);

/** Changes of every size, to folders at random. The largest also touch `shared/`. */
function aHistory(seed, length = 400) {
  const numbers = draws(seed, 8 * length);
  return Array.from({ length }, (_, index) => {
    const [size, folder, tested, agent, schema, paired, deleted] = numbers.slice(8 * index);
    const lines = Math.ceil(2 ** (10 * size));
    const paths = [
      `src/${FOLDERS[Math.floor(8 * folder)]}/${index}.ts`,
      ...(tested < 0.8 ? [`test/${index}.test.ts`] : []),
      ...(lines > 256 ? [`shared/${index}.txt`] : []),
      ...(schema < 0.3 ? ["schema.sql", ...(paired < 0.8 ? ["client.json"] : [])] : []),
    ];
    const files = whole(paths.map((path) => ({ path, edited: true })));
    const gone = addedAndDeleted.supplied({ added: [], deleted: deleted < 0.1 ? paths.slice(0, 1) : [] });
    return aCase(aPull().with({ lines, files, commands: whole(), marks: agent < 0.1 ? ["Claude"] : [], ...gone }));
  });
}

function labelled(subjects, seed, riskOf) {
  const numbers = draws(seed + 1, subjects.length);
  return subjects.map((subject, index) => ({ subject, caused: numbers[index] < riskOf(subject) }));
}

const touches = ({ paths }, start) => paths.some((path) => path.startsWith(start));
const idsOf = ({ found }) => found.map(({ protocol }) => protocol.id);

test("the test of chance is Fisher's for one group, and multiplies over groups", () => {
  const tea = { heldCaused: 4, heldClean: 0, restCaused: 0, restClean: 4 };
  expect(chanceOf([tea])).toBeCloseTo(1 / 70, 12);
  expect(chanceOf([{ heldCaused: 3, heldClean: 1, restCaused: 1, restClean: 3 }])).toBeCloseTo(17 / 70, 12);
  expect(chanceOf([tea, tea])).toBeCloseTo(1 / 4900, 12);
  expect(chanceOf([{ heldCaused: 500, heldClean: 0, restCaused: 900, restClean: 0 }])).toBe(1);
});

test("friction that is shuffled among the changes almost never yields a protocol", () => {
  const subjects = aHistory(1, 200);
  const shuffles = fc.sample(fc.noBias(fc.shuffledSubarray(subjects, { minLength: 30, maxLength: 30 })), {
    seed: 2,
    numRuns: 40,
  });
  const results = shuffles.map((causes) =>
    findSeparating(subjects.map((subject) => ({ subject, caused: causes.includes(subject) }))),
  );
  expect(results.every(({ tried }) => tried > 30)).toBe(true);
  expect(results.filter(({ found }) => found.length > 0).length).toBeLessThanOrEqual(2);
  expect(results.find(({ whyNone }) => whyNone).whyNone).toMatch(/^30 of 200 changes caused friction, and none of the/);
});

test.each([
  ["review-src-pay", (each) => touches(each, "src/pay/")],
  ["tests-with-ts", (each) => !touches(each, "test/")],
  ["schema-sql-with-client-json", (each) => touches(each, "schema.sql") && !touches(each, "client.json")],
  ["review-agents", ({ pull }) => pull.marks.length > 0],
  ["review-deletions", ({ pull }) => addedAndDeleted.in(pull).deleted.length > 0],
  ["max-200-lines", ({ pull }) => pull.lines > 200],
])("a planted cause is found, and nothing else: %s", (id, isCause) => {
  fc.assert(
    fc.property(fc.nat(), (seed) => {
      const history = labelled(aHistory(seed), seed, (each) => (isCause(each) ? 0.7 : 0.03));
      const { found } = findSeparating(history);
      const tally = (held, caused) =>
        history.filter((each) => isCause(each.subject) === held && each.caused === caused);
      const [heldCaused, heldClean] = [tally(true, true).length, tally(true, false).length];
      const [restCaused, restClean] = [tally(false, true).length, tally(false, false).length];
      expect(found).toMatchObject([{ protocol: { id }, counts: { heldCaused, heldClean, restCaused, restClean } }]);
    }),
    { seed: 3, numRuns: 2 },
  );
});

test("a folder that only large changes touch is not blamed for their size", () => {
  const history = labelled(aHistory(4), 4, ({ pull }) => (pull.lines > 256 ? 0.7 : 0.03));
  expect(idsOf(findSeparating(history))).toEqual(["max-200-lines"]);
});

test("no test is asked for in a folder whose changes never have one", () => {
  const withoutTests = ({ pull }) => aCase(aPull().with({ ...pull, files: whole(pull.files.items.slice(0, 1)) }));
  const subjects = aHistory(7).map((each) => (touches(each, "src/pay/") ? withoutTests(each) : each));
  const history = labelled(subjects, 7, (each) => (touches(each, "src/pay/") ? 0.7 : 0.03));
  expect(idsOf(findSeparating(history))).toEqual(["review-src-pay"]);
});

test("a cause that has passed gets no protocol", () => {
  const subjects = aHistory(8);
  const wasTroubled = (each) => subjects.indexOf(each) >= 200 && touches(each, "src/pay/");
  expect(idsOf(findSeparating(labelled(subjects, 8, (each) => (wasTroubled(each) ? 1 : 0.02))))).toEqual([]);
});

test("a cause that most changes have, or with few cases, gets no protocol", () => {
  const subjects = aHistory(5);
  expect(idsOf(findSeparating(labelled(subjects, 5, (each) => (touches(each, "test/") ? 0.5 : 0))))).toEqual([]);
  expect(findSeparating(labelled(subjects.slice(0, 49), 5, () => 1)).whyNone).toContain("among 50 or more");
});

test("an updater's changes count neither as causes nor as clean", () => {
  const bump = aPull()
    .with({ opener: person("renovate[bot]") })
    .changing("deps.json");
  const bumps = Array.from({ length: 40 }, () => ({ subject: aCase(bump), caused: true }));
  const { whyNone } = findSeparating([...labelled(aHistory(6, 200), 6, () => 0), ...bumps]);
  expect(whyNone).toMatch(/^0 of 200 changes/);
});

test("an update is known by its author, or by its title under a person's name", () => {
  const updates = [
    "fix(deps): update module golang.org/x/net to v0.30.0 (#12)",
    "Bump lodash from 4.17.20 to 4.17.21",
    "build: bump the actions group with 3 updates",
    "Update dependency vite to v5",
    "[pre-commit.ci] pre-commit autoupdate",
    "chore(main): release 1.2.0 (#9)",
    "v4.6.1",
  ];
  const others = ["Fix the update of a cart", "fix(deps): handle a missing peer", "Bump the limit", "Release the lock"];
  expect([...updates, ...others].filter((title) => isUpdate(title, "ana"))).toEqual(updates);
  const authors = ["dependabot[bot]", "Renovate Bot", "release-please[bot]", "claude[bot]", "ana"];
  expect(authors.filter((author) => isUpdate("Fix it", author))).toEqual(authors.slice(0, 3));
});
