import type { Replay } from "../gate/judge.js";
import type { Repository } from "../gate/rulebook.js";
import type { Consequence } from "../protocol/binding.js";
import type { Tally } from "./votes.js";

export const BACKTEST_DEPTH = 100;
export const WEIGHTS = { relevance: 0.4, backing: 0.35, ease: 0.25 } as const;
const RELEVANCE: Record<Replay, number> = { held: 1, passed: 0.5, unknown: 0.5, exempt: 0 };
const NEUTRAL = 0.5;
/** Sums of tenths are not exact in binary, and a score that is 0.6 on paper must reach 0.6. */
const ROUNDING = 1e-9;

/** What the proposed protocol would have made of a pull request. */
export interface Replayed {
  repository: Repository;
  number: number;
  outcome: Replay;
}

/** Something cited that exists, and that the proposer can read. */
export type Ground =
  | ({ kind: "pull" } & Replayed)
  | { kind: "issue"; repository: Repository; number: number }
  | { kind: "commit"; repository: Repository; sha: string }
  | { kind: "report"; repository: Repository; id: string };

export interface Backtest {
  /** The merged pull requests that could be judged, the grounds aside. */
  judged: number;
  held: Replayed[];
  unknowable: number;
}

export interface Score {
  value: number;
  relevance: number;
  backing: number;
  burden: number;
}

export function keyOf(thing: Ground | Replayed): string {
  return `${thing.repository.id}:${"sha" in thing ? thing.sha : "id" in thing ? thing.id : thing.number}`;
}

export function backtestOf(merged: readonly Replayed[], grounds: readonly Ground[]): Backtest {
  const cited = new Set(grounds.map(keyOf));
  const others = merged.filter((pull) => !cited.has(keyOf(pull)));
  const judged = others.filter(({ outcome }) => outcome !== "unknown");
  const held = judged.filter(({ outcome }) => outcome === "held");
  return { judged: judged.length, held, unknowable: others.length - judged.length };
}

export function scoreOf(
  consequence: Consequence,
  grounds: readonly Ground[],
  backtest: Backtest,
  { supporters, opposers }: Pick<Tally, "supporters" | "opposers">,
): Score {
  const share = (part: number, whole: number, otherwise: number) => (whole === 0 ? otherwise : part / whole);
  const worth = grounds.reduce((sum, each) => sum + (each.kind === "pull" ? RELEVANCE[each.outcome] : NEUTRAL), 0);
  const relevance = share(worth, grounds.length, NEUTRAL);
  const backing = share(supporters.length, supporters.length + opposers.length, 0);
  const burden = consequence === "block" ? share(backtest.held.length, backtest.judged, 0) : 0;
  const value = WEIGHTS.relevance * relevance + WEIGHTS.backing * backing + WEIGHTS.ease * (1 - burden);
  return { value, relevance, backing, burden };
}

export const reaches = (score: Score, least: number) => score.value + ROUNDING >= least;

export const toPlaces = (value: number, places = 2) => (value + ROUNDING).toFixed(places);
