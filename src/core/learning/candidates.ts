import { type Protocol, protocolFormat } from "../gate/formats.js";
import { ignoredLines } from "../gate/lines/files.js";
import type { LineQuestion } from "../gate/lines/question.js";
import type { PullSubject } from "../gate/subject.js";
import { compileGlobs } from "../protocol/glob.js";
import { code, truncate } from "../protocol/markdown.js";
import { groupedBy } from "./group-by.js";
import { freeId } from "./ids.js";
import { globOf, placesOf } from "./patterns.js";
import { GENERATED } from "./quick-fixes.js";
import { TESTS } from "./remedies.js";

/** A protocol to try on past changes. */
export interface Candidate {
  family: "size" | "untested" | "place" | "together" | "creates" | "deletes" | "loses" | "agents";
  protocol: Protocol;
  /** The keys of `protocol` that bind, as they are written. */
  binding: { trigger?: object; evidence: object[]; waiver?: string };
  /** Markdown that completes "changes that …", for those that it holds. */
  holds: string;
  /** The file or folder that it is about, or "". */
  place: string;
}

type Sketch = Omit<Candidate, "protocol" | "binding" | "place"> & {
  place?: string;
  rule: { id: string; title: string } & Candidate["binding"];
};

export const LOCK_FILES = ["**/*.lock", "**/*-lock.{json,yaml}", "**/go.sum"];
export const LOST_ASSERTIONS: LineQuestion = { pattern: String.raw`\b(assert|expect)`, paths: TESTS, list: "removed" };

const SIZES = [100, 200, 400, 800];
/** A file or a folder that fewer changes touched is not tried, nor are more than the busiest of each family. */
const LEAST_CHANGES = 8;
const MOST_PLACES = 40;
/** Two files go together if this share of the changes to one also change the other. */
const TOGETHER = 0.7;
const CODE = /\.([cm]?[jt]sx?|py|rb|go|rs|java|kt|scala|swift|c|cc|cpp|cs|php|exs?|hs|zig|dart|vue|svelte)$/;
const PIPELINE = /^\.(?:github\/(?:workflows|actions)|circleci|buildkite)\//;

const isTest = compileGlobs(TESTS);
const isSource = (path: string) => CODE.test(path) && !isTest(path);

/** The places that enough changes touched, the busiest first. One that adds little to a place inside it is left out. */
function busyPlaces(changes: readonly (readonly string[])[]) {
  const busy = [...groupedBy(changes, (paths) => [...placesOf({ paths })])]
    .filter(([place, touching]) => touching.length >= LEAST_CHANGES && !GENERATED.test(place))
    .sort(([a, some], [b, others]) => others.length - some.length || (a < b ? -1 : 1))
    .slice(0, 4 * MOST_PLACES);
  const isInside = (inner: string, outer: string) => inner !== outer && outer.endsWith("/") && inner.startsWith(outer);
  return busy
    .filter(([place, all]) => !busy.some(([inner, some]) => isInside(inner, place) && some.length > 0.9 * all.length))
    .flatMap(([place, touching]) => [globOf(place) ?? []].flat().map((glob) => ({ place, glob, touching })))
    .slice(0, MOST_PLACES);
}

function bySize(subjects: readonly PullSubject[], reviewer: string): Sketch[] {
  const sums = subjects.map(({ pull }) => ignoredLines.about(LOCK_FILES).in(pull));
  const ignores = sums.every(Boolean) && sums.some((each) => each?.ignored);
  return SIZES.map((most) => ({
    family: "size",
    holds: `had more than ${most} lines`,
    rule: {
      ...{ id: `max-${most}-lines`, title: `A change of more than ${most} lines is split, or waived` },
      ...{ evidence: [{ max_lines: most, ...(ignores && { ignore: LOCK_FILES }) }], waiver: reviewer },
    },
  }));
}

function withoutTests(changes: readonly string[][], waiver: string): Sketch[] {
  const paths = [...new Set(changes.flat())];
  const tests = TESTS.filter((glob) => paths.some(compileGlobs([glob])));
  if (changes.filter((each) => each.some(isTest)).length < LEAST_CHANGES) return [];
  const sources = changes.map((each) => each.filter(isSource));
  const languages = [...groupedBy(sources, (each) => [...new Set(each.map((path) => CODE.exec(path)?.[1] ?? ""))])]
    .filter(([, touching]) => touching.length >= LEAST_CHANGES)
    .map(([extension]) => ({ place: "", glob: `**/*.${extension}` }));
  const folders = busyPlaces(sources).filter(({ place }) => place.endsWith("/"));
  const evidence = [{ changed: tests }];
  return [...languages, ...folders].flatMap(({ place, glob }): Sketch[] => [
    {
      ...{ family: "untested", place, holds: `touched ${code(glob)} and no test` },
      rule: {
        ...{ id: `tests-with-${glob}`, title: `A change to ${glob} comes with a test` },
        ...{ trigger: { paths: [glob] }, evidence, waiver },
      },
    },
    {
      ...{ family: "creates", place, holds: `added a file to ${code(glob)} and touched no test` },
      rule: {
        ...{ id: `tests-with-new-${glob}`, title: `A new file in ${glob} comes with a test` },
        ...{ trigger: { creates: [glob] }, evidence, waiver },
      },
    },
  ]);
}

/** Tests cannot try a pipeline, so there someone says that they ran it. */
function byPlace(changes: readonly string[][], reviewer: string): Sketch[] {
  return busyPlaces(changes.map((each) => each.filter((path) => !isTest(path)))).map(({ place, glob }) => ({
    ...{ family: "place", place, holds: `touched ${code(glob)}` },
    rule: {
      trigger: { paths: [glob] },
      ...(PIPELINE.test(place)
        ? {
            ...{ id: `trial-run-${glob}`, title: `A change to ${glob} has had a trial run` },
            evidence: [{ attest: "trial-run", by: "author", independent: false }],
          }
        : { id: `review-${glob}`, title: `An independent review for ${glob}`, evidence: [{ review: reviewer }] }),
    },
  }));
}

function goingTogether(changes: readonly string[][], waiver: string): Sketch[] {
  const inFiles = (paths: readonly string[]) => [...paths];
  const pairs = [...groupedBy(changes, inFiles)]
    .filter(([file, touching]) => touching.length >= 2 * LEAST_CHANGES && !GENERATED.test(file) && !isTest(file))
    .sort(([, some], [, others]) => others.length - some.length)
    .flatMap(([file, touching]) =>
      [...groupedBy(touching, inFiles)]
        .filter(([, both]) => both.length >= TOGETHER * touching.length && both.length < touching.length)
        .map(([partner]) => [file, partner] as const),
    );
  return pairs
    .filter((pair) => pair.every((path) => globOf(path) === path))
    .slice(0, MOST_PLACES)
    .map(([file, partner]) => ({
      ...{ family: "together", place: file, holds: `touched ${code(file)} and not ${code(partner)}` },
      rule: {
        ...{ id: `${file}-with-${partner}`, title: `A change to ${file} comes with one to ${partner}` },
        ...{ trigger: { paths: [file] }, evidence: [{ changed: [partner] }], waiver },
      },
    }));
}

function forReview(reviewer: string): Sketch[] {
  const review = (family: Sketch["family"], holds: string, id: string, what: string, trigger: object) => ({
    ...{ family, holds },
    rule: { id, title: `An independent review for ${what}`, trigger, evidence: [{ review: reviewer }] },
  });
  const loses = { loses: LOST_ASSERTIONS.pattern, paths: LOST_ASSERTIONS.paths };
  return [
    review("deletes", "deleted a file", "review-deletions", "a deleted file", { deletes: ["**"] }),
    review("loses", "lost an assertion", "review-weaker-tests", "a test that loses an assertion", loses),
    review("agents", "had an agent's work", "review-agents", "an agent's work", { any_contributor: "agent" }),
  ];
}

/** What to try on these changes. It must not depend on which caused friction, or the test of chance would not hold. */
export function candidatesFor(subjects: readonly PullSubject[], reviewer: string): Candidate[] {
  const changes = subjects.map(({ paths }) => [...new Set(paths)]);
  const sketches = [
    ...bySize(subjects, reviewer),
    ...[withoutTests, byPlace, goingTogether].flatMap((family) => family(changes, reviewer)),
    ...forReview(reviewer),
  ];
  const ids: string[] = [];
  return sketches.flatMap(({ rule: { id, title, ...binding }, place = "", ...sketch }) => {
    ids.push(freeId(id, ids));
    const protocol = protocolFormat.safeParse({ id: ids.at(-1), title: truncate(title, 200), ...binding }).data;
    return protocol ? [{ ...sketch, place, protocol, binding }] : [];
  });
}
