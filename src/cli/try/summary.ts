import type { Replay } from "../../core/gate/judge.js";
import { NOUNS } from "../../core/learning/episode.js";
import type { Counts } from "../../core/learning/exact-test.js";
import { groupedBy } from "../../core/learning/group-by.js";
import { code } from "../../core/protocol/markdown.js";
import { count, series } from "../../core/protocol/words.js";
import type { Trial, TriedPull } from "../../operations/try/result.js";

// What the terminal and the HTML file both say. Sentences are Markdown.

const share = (some: number, all: number, what: string) =>
  `${all && Math.round((100 * some) / all)}% of ${what} (${some} of ${all})`;

const compared = ({ heldCaused, heldClean, restCaused, restClean }: Counts, held: string, rest: string) =>
  `followed ${share(heldCaused, heldCaused + heldClean, held)}, and ${share(restCaused, restCaused + restClean, rest)}`;

function tally(outcomes: readonly (Replay | undefined)[]): Record<Replay, number> {
  const counts = { held: 0, passed: 0, exempt: 0, unknown: 0 };
  for (const outcome of outcomes) counts[outcome ?? "unknown"]++;
  return counts;
}

const overall = (pulls: readonly TriedPull[]) => tally(pulls.map(({ outcome }) => outcome));
const causedFriction = ({ friction }: TriedPull) => friction.length > 0;

function headline({ merges, open }: Trial): string[] {
  const doubt = (unknown: number) => (unknown > 0 ? ` It cannot tell for ${unknown}.` : "");
  const [past, now] = [overall(merges), overall(open)];
  return [
    ...(merges.length > 0
      ? [`Relic would have held ${past.held} of the last ${count(merges.length, "merge")}.${doubt(past.unknown)}`]
      : ["Nothing has been merged yet."]),
    ...(open.length > 0
      ? [`It would hold ${now.held} of ${count(open.length, "open pull request")} now.${doubt(now.unknown)}`]
      : []),
  ];
}

/** Those that held the most come first. Merges that caused friction make the best examples. */
function byProtocol({ protocols, merges, open }: Trial) {
  const pulls = [...merges.filter(causedFriction), ...merges.filter((each) => !causedFriction(each)), ...open];
  const examplesOf = (id: string, outcome: Replay) =>
    pulls
      .filter((pull) => pull.read && pull.protocols[id] === outcome)
      .map((pull) => ({ pull, says: pull.why[id] ?? "" }));
  return protocols
    .map(({ id, title, consequence }) => ({
      ...{ id, title, blocks: consequence === "block" },
      merges: tally(merges.map((pull) => pull.protocols[id])),
      open: tally(open.map((pull) => pull.protocols[id])),
      examples: examplesOf(id, "held"),
      doubts: examplesOf(id, "unknown").slice(0, 1),
    }))
    .sort((a, b) => Number(b.blocks) - Number(a.blocks) || b.merges.held - a.merges.held);
}

function frictionLines({ merges, friction }: Trial): string[] {
  const causes = merges.filter(causedFriction);
  if (causes.length === 0) return ["No revert, quick fix or broken default branch was traced to these merges."];
  const episodes = causes.flatMap((pull) => pull.friction);
  const kinds = [...new Set(episodes.map(({ kind }) => kind))].map((kind) =>
    count(episodes.filter((each) => each.kind === kind).length, ...NOUNS[kind]),
  );
  const compares = friction.heldCaused + friction.heldClean > 0 && friction.restCaused + friction.restClean > 0;
  return [
    `${count(causes.length, "merge")} went on to cause friction: ${series(kinds)}.`,
    ...(compares ? [`It ${compared(friction, "the merges that would have been held", "those that passed")}.`] : []),
  ];
}

function agentLines({ merges, open }: Trial): string[] {
  const [read, readOpen] = [merges.filter(({ read }) => read), open.filter(({ read }) => read)];
  const theirs = (pulls: readonly TriedPull[]) => pulls.filter(({ agents }) => agents.length > 0);
  const [past, now] = [theirs(read), theirs(readOpen)];
  if (past.length + now.length === 0) return ["None of these pull requests shows an agent's work."];
  const agents = [...groupedBy([...past, ...now], ({ agents }) => agents)]
    .sort(([, some], [, others]) => others.length - some.length)
    .map(([name, pulls]) => `${code(name)} in ${pulls.length}`);
  const ofOpen = readOpen.length > 0 ? ` and ${now.length} of ${readOpen.length} open pull requests` : "";
  return [
    `Agents had a part in ${share(past.length, read.length, "the merges")}${ofOpen}: ${series(agents, "and", 4)}.`,
    ...(past.length > 0
      ? [
          `Of their merges, ${overall(past).held} would have been held, and ${past.filter(causedFriction).length} caused friction.`,
        ]
      : []),
  ];
}

function bestLines({ best }: Trial): string[] {
  return best.map(({ id, counts, drafted, mayBeChance }) => {
    const origin = drafted ? ", drafted from this history" : "";
    const caveat = mayBeChance ? " So few cases may be chance." : "";
    return `${code(id)}${origin}: friction ${compared(counts, "the merges that it held", "the rest")}.${caveat}`;
  });
}

export function summarize(trial: Trial) {
  const causes = trial.merges.filter(causedFriction);
  const days = trial.merges.flatMap(({ mergedAt }) => mergedAt?.slice(0, 10) ?? []);
  return {
    /** Whether there is anything to show beside its message. */
    found: [...trial.merges, ...trial.open].some(({ read }) => read),
    period: days.length > 0 ? `Merges from ${days.at(-1)} to ${days[0]}, in UTC.` : "",
    headline: headline(trial),
    merges: overall(trial.merges),
    open: overall(trial.open),
    protocols: byProtocol(trial),
    friction: frictionLines(trial),
    causes: [
      ...causes.filter(({ outcome }) => outcome === "held"),
      ...causes.filter(({ outcome }) => outcome !== "held"),
    ],
    agents: agentLines(trial),
    best: bestLines(trial),
    whyNone:
      causes.length === 0
        ? "None, as no friction was found to weigh them by."
        : "None. No protocol held merges that caused friction twice as often as the rest.",
    keep: "To keep them, save this as `.github/relic.yml` in the home repository. In `observe` mode it holds nothing.",
    cost: `It made ${count(trial.requests, "request")}, and wrote nothing to GitHub.`,
  };
}
