import { DAY, HOUR } from "../../protocol/duration.js";
import { code } from "../../protocol/markdown.js";
import { count, series } from "../../protocol/words.js";
import type { Need } from "../blockers.js";
import { type Candidate, isOneOf } from "../candidate.js";
import type { Work } from "../state.js";
import { type Features, upTo } from "./feature.js";

const DEADLINE_WINDOW_MS = 14 * DAY;
const LONG_WAIT_MS = 7 * DAY;

/** As in `P1`, `priority: high`, `priority/critical` or `high priority`. */
const PRIORITIES: [RegExp, number][] = [
  [/^(p0|critical|urgent|blocker)$/, 1],
  [/^(p1|high|important)$/, 2 / 3],
  [/^(p2|medium)$/, 1 / 3],
];

/** A pull request is as pressing as the issues that it closes. */
function withClosedIssues({ work, blockers, view }: Candidate): Work[] {
  const closed = blockers?.pull.closes.flatMap((number) => view.issues.get(number) ?? []) ?? [];
  return work ? [work, ...closed] : [];
}

function priorityOf(label: string): number {
  if (label === "") return 0;
  const words = label.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  const others = words.filter((word) => !/^(priority|prio|p)$/.test(word));
  // `effort: high` is no priority.
  if (others.length > 1 && others.length === words.length) return 0;
  return PRIORITIES.find(([level]) => others.some((word) => level.test(word)))?.[1] ?? 0;
}

const topLabel = (candidate: Candidate) =>
  withClosedIssues(candidate)
    .flatMap(({ labels }) => labels)
    .sort((a, b) => priorityOf(b) - priorityOf(a))[0] ?? "";

const dueAt = (candidate: Candidate) => Math.min(...withClosedIssues(candidate).map((work) => work.dueAt ?? Infinity));

const waited = ({ work, proposal, view }: Candidate) =>
  view.now - (work?.openedAt ?? proposal?.summary.openedAt ?? view.now);

/** Of the unmet items that pass a test, the share that an action would meet. */
function shareSupplied({ blockers, supplies = [] }: Candidate, test: (need: Need) => boolean): number {
  if (!blockers || supplies.length === 0) return 0;
  const roots = new Map(blockers.needs.filter(test).map(({ root }) => [root, 0]));
  for (const { need, part } of supplies) {
    if (test(need)) roots.set(need.root, Math.min(1, (roots.get(need.root) ?? 0) + need.weight * part));
  }
  return [...roots.values()].reduce((sum, share) => sum + share, 0) / (roots.size || 1);
}

const dependants = ({ blockers, view }: Candidate) => (blockers ? view.dependants(blockers.pull) : []);
const isOneCall = (candidate: Candidate) =>
  isOneOf(candidate, "merge", "rerun_check", "update_branch") && !candidate.blockers?.pull.conflicts;

export const PROGRESS = {
  lands_work: {
    measure: (candidate) =>
      candidate.kind === "merge" ? 1 : shareSupplied(candidate, ({ blocking }) => blocking) === 1 ? 0.25 : 0,
    says: ({ kind }) => (kind === "merge" ? "It lands finished work." : "It is the last thing that the gate lacks."),
  },
  supplies_evidence: {
    measure: (candidate) => (candidate.kind === "merge" ? 1 : shareSupplied(candidate, () => true)),
    says: (candidate) =>
      candidate.kind === "merge"
        ? "It lacks nothing that it needs."
        : `It supplies ${Math.round(100 * shareSupplied(candidate, () => true))}% of the missing evidence.`,
  },
  frees_dependants: {
    measure: (candidate) => upTo(dependants(candidate).length, 3),
    says: (candidate) => `It holds up ${series(dependants(candidate).map(({ number }) => `#${number}`))}.`,
  },
  priority: {
    measure: (candidate) => priorityOf(topLabel(candidate)),
    says: (candidate) => `It has the label ${code(topLabel(candidate))}.`,
  },
  deadline: {
    measure: (candidate) => upTo(candidate.view.now + DEADLINE_WINDOW_MS - dueAt(candidate), DEADLINE_WINDOW_MS),
    says: (candidate) => {
      const left = dueAt(candidate) - candidate.view.now;
      return `${candidate.kind === "review_emergency" ? "The review" : "Its milestone"} is ${left > 0 ? `due in ${count(Math.ceil(left / DAY), "day")}` : "overdue"}.`;
    },
  },
  waited: {
    measure: (candidate) => upTo(Math.floor(waited(candidate) / HOUR) * HOUR, LONG_WAIT_MS),
    says: (candidate) => {
      const [unit, noun] = waited(candidate) < DAY ? [HOUR, "hour"] : [DAY, "day"];
      return `It has been open for ${count(Math.floor(waited(candidate) / unit), noun)}.`;
    },
  },
  small_effort: {
    measure: (candidate) =>
      isOneCall(candidate) || (candidate.blockers && 100 / (100 + candidate.blockers.pull.snapshot.lines)),
    says: (candidate) =>
      isOneCall(candidate)
        ? "It takes one call."
        : `It changes ${count(candidate.blockers?.pull.snapshot.lines ?? 0, "line")}.`,
  },
} satisfies Features;
