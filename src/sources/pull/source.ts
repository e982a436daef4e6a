import { type Events, latestStates } from "../../core/gate/events.js";
import { MINUTE } from "../../core/protocol/duration.js";
import { labelsOn } from "../labels/source.js";
import { cutoffOf, type ReadContext, type Source, wants } from "../source.js";
import type { PullRead } from "./read.js";
import { PULL_ROUTES } from "./webhooks.js";

type State = Events["state"][number];

const showsPlace = (pull: PullRead, state: State) =>
  state.head === pull.headRefOid && state.base === pull.baseRefName && state.open === (pull.state === "OPEN");

/** Whether these events put it at another head or base than the read did, or have it closed. */
export function hasMoved(pull: PullRead, events: Events): boolean {
  return latestStates(events).some((state) => state.at >= pull.updatedAt && !showsPlace(pull, state));
}

/** Whether the read has it at the head and base that a webhook gave, or shows that it has moved on from there. */
function showsOrLeft(pull: PullRead, state: State): boolean {
  const { commits, timeline } = pull;
  const replaced = timeline.forcePushes.map(({ before }) => before);
  // A reset leads to one of the read's own commits, so only its force push shows that the read came after it.
  const isPushedFrom = state.from === pull.headRefOid;
  if (isPushedFrom && !timeline.forcePushes.some(({ at }) => at >= state.at - MINUTE)) return false;
  const heads = [pull.headRefOid, ...commits.items.map(({ sha }) => sha), ...replaced];
  const bases = [pull.baseRefName, ...timeline.retargets.map(({ from }) => from)];
  return state.open && heads.includes(state.head) && bases.includes(state.base);
}

async function showsLatestState(read: ReadContext, events: Events): Promise<boolean> {
  const { pull } = read;
  const latest = latestStates(events);
  const at = latest[0]?.at ?? 0;
  if (pull.updatedAt !== at) return pull.updatedAt > at;
  // Within one second, the time cannot tell which came first.
  if (pull.state === "OPEN" && !latest.every((state) => showsOrLeft(pull, state))) return false;
  const labels = (await labelsOn(read)).items.toSorted().join("\n");
  return latest.some(
    (state) => showsPlace(pull, state) && state.title === pull.title && state.labels.toSorted().join("\n") === labels,
  );
}

/** The pull request itself: where it is, its title and its description. */
export const pullSource: Source = {
  supply(read) {
    const { pull } = read;
    return {
      branch: { name: pull.headRefName, fork: pull.isCrossRepository },
      // People's text is stored only where a rule reads it.
      body: wants(read, "body") && (pull.lastEditedAt ?? 0) <= cutoffOf(read) ? pull.body : null,
      draft: pull.isDraft,
      ...(pull.isInMergeQueue && pull.state === "OPEN" && { queued: true }),
    };
  },
  fromClone: ({ head }) => (head.branch ? { branch: { name: head.branch, fork: false } } : {}),
  routes: PULL_ROUTES,
  lagIn: async (read, events) =>
    (await showsLatestState(read, events)) ? undefined : "the pull request's last change",
};
