import type { Protocol } from "../gate/formats.js";
import { replay } from "../gate/judge.js";
import type { PullSubject } from "../gate/subject.js";
import { count } from "../protocol/words.js";
import { type Candidate, candidatesFor } from "./candidates.js";
import { type Counts, chanceOf, liftOf } from "./exact-test.js";
import { groupedBy } from "./group-by.js";
import { isUpdatePull } from "./updaters.js";

/** With fewer changes, nothing is tried. */
export const LEAST_HISTORY = 50;
/** How many causes of friction a protocol must hold. */
export const LEAST_CASES = 5;
const LEAST_LIFT = 2;
const MOST_HELD = 1 / 4;
/** Where friction falls at random, the chance that any protocol is found is at most this. */
const FALSE_FINDS = 0.05;
/** The share of its held changes, and of their friction, that a protocol may have in common with better ones. */
const MOST_SHARED = 1 / 2;

export interface PastChange {
  subject: PullSubject;
  /** Whether it went on to cause friction. */
  caused: boolean;
}

/** A candidate that separates the changes that caused friction from the rest. */
export interface Separating<Change extends PastChange = PastChange> extends Candidate {
  /** Without updaters' changes, and without those that the replay cannot judge. */
  counts: Counts;
  held: Change[];
  /** How many updaters' changes it would have held too. */
  updatesHeld: number;
  /** The counts, in Markdown sentences. */
  says: string;
}

export interface Separation<Change extends PastChange = PastChange> {
  /** The best first. */
  found: Separating<Change>[];
  /** How many candidates were tried. */
  tried: number;
  /** Why none was found, as a sentence. */
  whyNone?: string;
}

type Judged<Change = PastChange> = { change: Change; held: boolean };

function judged<Change extends PastChange>(protocol: Protocol, changes: readonly Change[]): Judged<Change>[] {
  return changes.flatMap((change) => {
    const outcome = replay(protocol, change.subject);
    return outcome === "unknown" ? [] : [{ change, held: outcome === "held" }];
  });
}

function countsOf(changes: readonly Judged[]): Counts {
  const counts = { heldCaused: 0, heldClean: 0, restCaused: 0, restClean: 0 };
  for (const { change, held } of changes) counts[`${held ? "held" : "rest"}${change.caused ? "Caused" : "Clean"}`]++;
  return counts;
}

/** A large change touches more places and causes more friction, so changes are also compared with those of their size. */
const SIZES = [({ pull }: PullSubject) => pull.lines, ({ paths }: PullSubject) => paths.length];

function separates({ family }: Candidate, changes: readonly Judged[], level: number): boolean {
  const bySize = (family === "size" ? [] : SIZES).map((sizeOf) => [
    ...groupedBy(changes, ({ change }) => [String(Math.floor(Math.log2(sizeOf(change.subject))))]).values(),
  ]);
  return (
    changes.filter(({ held }) => held).length <= MOST_HELD * changes.length &&
    [[changes], ...bySize]
      .map((groups) => groups.map(countsOf))
      .every((groups) => liftOf(groups) >= LEAST_LIFT && chanceOf(groups) <= level)
  );
}

function describe({ holds, protocol }: Candidate, counts: Counts, updatesHeld: number): string {
  const { heldCaused, heldClean, restCaused, restClean } = counts;
  const [held, rest] = [heldCaused + heldClean, restCaused + restClean];
  const share = (some: number, all: number) => `${some} (${Math.round((100 * some) / all)}%)`;
  const isAsked = protocol.evidence.some(({ kind }) => kind === "review");
  return [
    `It would have held ${count(held, "change")} that ${holds}${isAsked ? ", with no known review" : ""}.`,
    `Of those, ${share(heldCaused, held)} went on to cause friction, against ${share(restCaused, rest)} of the other ${rest}.`,
    ...(updatesHeld > 0
      ? [`It would also have held ${count(updatesHeld, "update or release", "updates and releases")}.`]
      : []),
  ].join(" ");
}

function withoutOverlap<Each extends { held: PastChange[] }>(bestFirst: readonly Each[]): Each[] {
  const taken = new Set<PastChange>();
  const isMostlyNew = (changes: readonly PastChange[]) =>
    changes.filter((each) => taken.has(each)).length <= MOST_SHARED * changes.length;
  return bestFirst.filter(({ held }) => {
    if (!isMostlyNew(held) || !isMostlyNew(held.filter(({ caused }) => caused))) return false;
    for (const change of held) taken.add(change);
    return true;
  });
}

/**
 * Replays candidate protocols on one repository's past changes, and returns those that hold the causes of friction more
 * often than chance or size explains. `reviewer` is the role that reviews and waives in them.
 */
export function findSeparating<Change extends PastChange>(
  history: readonly Change[],
  { reviewer = "writer" }: { reviewer?: string } = {},
): Separation<Change> {
  const updates = new Set(history.filter(({ subject }) => isUpdatePull(subject.pull)));
  const changes = history.filter((each) => !updates.has(each));
  const causes = changes.filter(({ caused }) => caused);
  const seen = `${causes.length} of ${count(changes.length, "change")} caused friction`;
  if (changes.length < LEAST_HISTORY || causes.length < LEAST_CASES) {
    const whyNone = `${seen}. It takes ${LEAST_CASES}, among ${LEAST_HISTORY} or more, to tell a cause from chance.`;
    return { found: [], tried: 0, whyNone };
  }
  const subjects = changes.map(({ subject }) => subject);
  const candidates = candidatesFor(subjects, reviewer);
  const families = groupedBy(candidates, ({ family }) => [family]);
  const separating = [...families.values()].flatMap((family) =>
    family.flatMap((candidate): Separating<Change>[] => {
      const { protocol } = candidate;
      // Most candidates end here, and are never replayed on the many changes that caused nothing.
      if (countsOf(judged(protocol, causes)).heldCaused < LEAST_CASES) return [];
      const all = judged(protocol, changes);
      // Bonferroni's correction, with an equal part for each family, so that many folders do not hide one rule on size.
      if (all.length < LEAST_HISTORY || !separates(candidate, all, FALSE_FINDS / families.size / family.length))
        return [];
      const [counts, held] = [countsOf(all), all.flatMap(({ change, held }) => (held ? [change] : []))];
      const updatesHeld = judged(protocol, [...updates]).filter(({ held }) => held).length;
      return [{ ...candidate, counts, held, updatesHeld, says: describe(candidate, counts, updatesHeld) }];
    }),
  );
  const found = withoutOverlap(separating.sort((a, b) => chanceOf([a.counts]) - chanceOf([b.counts])));
  const whyNone = `${seen}, and none of the ${candidates.length} protocols that were tried separates them from the rest by more than chance or size explains.`;
  return { found, tried: candidates.length, ...(found.length === 0 && { whyNone }) };
}
