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
/** The share of all changes that it may hold, and the share of those that must have caused friction. */
const MOST_HELD = 1 / 4;
const LEAST_HITS = 1 / 10;
/** Where friction falls at random, the chance that any protocol is found is at most this. */
const FALSE_FINDS = 0.05;
/** The share of the held changes, or of the causes among them, that two protocols may have in common. */
const MOST_SHARED = 1 / 2;

export interface PastChange {
  subject: PullSubject;
  /** Whether it went on to cause friction. */
  caused: boolean;
}

/** A candidate that separates the changes that caused friction from the rest. */
interface Separating<Change extends PastChange = PastChange> extends Candidate {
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

type Judged<Change = PastChange> = { change: Change; held: boolean; applied: boolean };

function judged<Change extends PastChange>(protocol: Protocol, changes: readonly Change[]): Judged<Change>[] {
  return changes.flatMap((change) => {
    const outcome = replay(protocol, change.subject);
    return outcome === "unknown" ? [] : [{ change, held: outcome === "held", applied: outcome !== "exempt" }];
  });
}

function countsOf(changes: readonly Judged[]): Counts {
  const counts = { heldCaused: 0, heldClean: 0, restCaused: 0, restClean: 0 };
  for (const { change, held } of changes) counts[`${held ? "held" : "rest"}${change.caused ? "Caused" : "Clean"}`]++;
  return counts;
}

const bySize = (changes: readonly Judged[], sizeOf: (subject: PullSubject) => number) => [
  ...groupedBy(changes, ({ change }) => [String(Math.floor(Math.log2(sizeOf(change.subject))))]).values(),
];

const inPeriods = (changes: readonly Judged[], periods: number) =>
  Array.from({ length: periods }, (_, nth) =>
    changes.slice((nth * changes.length) / periods, ((nth + 1) * changes.length) / periods),
  );

/**
 * A large change touches more places and causes more friction, and a place may have been busy in a troubled year. So
 * changes are also compared with those of their own size, and of their own time.
 */
function separates({ family, protocol }: Candidate, changes: readonly Judged[], level: number): boolean {
  const { heldCaused, heldClean } = countsOf(changes);
  const held = heldCaused + heldClean;
  if (held > MOST_HELD * changes.length || heldCaused < LEAST_HITS * held) return false;
  const [newer = []] = inPeriods(changes, 2);
  if (liftOf([countsOf(newer)]) < LEAST_LIFT) return false;
  // To ask for a test or another file, the changes that had it must have done better than those that lacked it.
  const applied = countsOf(changes.filter((each) => each.applied));
  const didBetter = applied.restClean >= LEAST_CASES && liftOf([applied]) >= LEAST_LIFT;
  if (protocol.evidence.some(({ kind }) => kind === "changed") && !didBetter) return false;
  const sizes = [bySize(changes, ({ pull }) => pull.lines), bySize(changes, ({ paths }) => paths.length)];
  return [[changes], inPeriods(changes, 4), ...(family === "size" ? [] : sizes)]
    .map((groups) => groups.map(countsOf))
    .every((groups) => liftOf(groups) >= LEAST_LIFT && chanceOf(groups) <= level);
}

function describe({ holds, protocol }: Candidate, counts: Counts, updatesHeld: number): string {
  const { heldCaused, heldClean, restCaused, restClean } = counts;
  const [held, rest] = [heldCaused + heldClean, restCaused + restClean];
  const share = (some: number, all: number) => `${some} (${Math.round((100 * some) / all)}%)`;
  const isAsked = protocol.evidence.some(({ kind }) => kind === "review");
  return [
    `It would have held ${count(held, "change")} that ${holds}${isAsked ? ", with no known review" : ""}.`,
    `Of those, ${share(heldCaused, held)} went on to cause friction, against ${share(restCaused, rest)} of the ${count(rest, "other")}.`,
    ...(updatesHeld > 0
      ? [`It would also have held ${count(updatesHeld, "update or release", "updates and releases")}.`]
      : []),
  ].join(" ");
}

function overlap(some: readonly PastChange[], others: readonly PastChange[]): boolean {
  const all = new Set(some);
  return others.filter((each) => all.has(each)).length > MOST_SHARED * Math.min(some.length, others.length);
}

function withoutOverlap<Each extends { held: PastChange[] }>(bestFirst: readonly Each[]): Each[] {
  const causes = ({ held }: Each) => held.filter(({ caused }) => caused);
  const kept: Each[] = [];
  for (const each of bestFirst)
    if (!kept.some((better) => overlap(better.held, each.held) || overlap(causes(better), causes(each))))
      kept.push(each);
  return kept;
}

/**
 * Replays candidate protocols on one repository's past changes, newest first, and returns those that hold the causes of friction more
 * often than chance or size explains. `reviewer` is the role that reviews and waives in them. A file or
 * a folder is not tried unless it `exists`.
 */
export function findSeparating<Change extends PastChange>(
  history: readonly Change[],
  { reviewer = "writer", exists = () => true }: { reviewer?: string; exists?: (place: string) => boolean } = {},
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
  const candidates = candidatesFor(subjects, reviewer).filter(({ place }) => place === "" || exists(place));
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
