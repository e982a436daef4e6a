import { z } from "zod";
import { ACTIONS_APP } from "./evidence/runs.js";
import { actorSchema, type Run, type Snapshot } from "./snapshot.js";

/** What webhooks say of a pull request, its head and its base. */
export const eventSchemas = {
  review: z.object({
    id: z.number(),
    by: actorSchema,
    verdict: z.enum(["approved", "changes_requested"]),
    at: z.number(),
    commit: z.string(),
    /** The pull request's base when it was given. */
    base: z.object({ ref: z.string(), sha: z.string() }).optional(),
  }),
  dismissal: z.object({ id: z.number(), by: actorSchema }),
  run: z.object({
    id: z.number(),
    name: z.string(),
    app: z.string(),
    appId: z.number().nullable(),
    suite: z.number().optional(),
    conclusion: z.string().nullable(),
  }),
  /** A workflow run that was requested or has finished, by its check suite. */
  workflow: z.object({ suite: z.number(), finished: z.boolean() }),
  /** The pull request as a webhook showed it. `at` is its `updated_at`. */
  state: z.object({
    at: z.number(),
    head: z.string(),
    base: z.string(),
    title: z.string(),
    labels: z.array(z.string()),
    open: z.boolean(),
    /** For a push, the head before it. */
    from: z.string().optional(),
    /** Whom that webhook assigned. */
    assigned: actorSchema.optional(),
  }),
  /** A push to the base. `paths` are some of the watched ones that it touched. */
  landing: z.object({ before: z.string().nullable(), after: z.string(), paths: z.array(z.string()) }),
  /** The parts of a snapshot's `data` that a job has just read of the base, or of other pull requests. */
  baseData: z.object({ at: z.number(), data: z.record(z.string(), z.unknown()) }),
};

export type Events = { [Kind in keyof typeof eventSchemas]: z.infer<(typeof eventSchemas)[Kind]>[] };

export function latestStates({ state }: Events): Events["state"] {
  const latest = Math.max(...state.map(({ at }) => at));
  return state.filter(({ at }) => at === latest);
}

type RunEvent = Events["run"][number];
type RunSource = Pick<Run, "workflow" | "event" | "triggeredAt">;

/**
 * The workflows that a run may belong to. Its webhook names only the check suite, so a run in a new suite may be a
 * rerun of any known run with its name.
 */
function sourcesOf(event: RunEvent, known: readonly Run[]): RunSource[] {
  const sameSuite = known.find(({ suite }) => suite !== undefined && suite === event.suite);
  if (sameSuite) return [{ workflow: sameSuite.workflow, event: sameSuite.event, triggeredAt: sameSuite.triggeredAt }];
  // A success that may be another workflow's must hide no failure or rerun.
  const sameName = known.filter(({ app, name }) => app === event.app && name === event.name);
  return sameName.length > 0 && event.conclusion !== "success"
    ? sameName.map(({ workflow, event }) => ({ workflow, event }))
    : [{ workflow: null, event: null }];
}

function predictedRuns(known: readonly Run[], events: Events["run"]): Run[] {
  const keyOf = ({ app, name, id }: RunEvent) => `${app}:${name}:${id}`;
  const runs = new Map(known.map((run) => [keyOf(run), [run]]));
  for (const event of events) {
    const same = runs.get(keyOf(event));
    if (same?.some(({ conclusion }) => conclusion !== null || event.conclusion === null)) continue;
    const fresh = { startedAt: Number.MAX_SAFE_INTEGER, suiteFinished: true };
    const read = known.find((run) => keyOf(run) === keyOf(event));
    const sources = read ? [read] : sourcesOf(event, known);
    const predicted = sources.map((source) => ({ ...fresh, ...source, ...event }));
    runs.set(keyOf(event), predicted);
  }
  return [...runs.values()].flat();
}

/**
 * A snapshot as these events would change it, with no read from GitHub. It is a guess, so it may be used to retract a
 * pass or to skip a read that could change nothing, and never to give a pass.
 */
export function predict(pull: Snapshot, events: Events): Snapshot {
  const unseen = events.review.filter(({ id }) => !pull.reviews.items.some((review) => review.id === id));
  const reviews = [
    ...pull.reviews.items,
    ...unseen.map(({ base, ...review }) => ({ ...review, dismissedBy: null })),
  ].map((review) => ({
    ...review,
    dismissedBy: review.dismissedBy ?? events.dismissal.find(({ id }) => id === review.id)?.by ?? null,
  }));
  const state = latestStates(events).at(-1);
  const runs = predictedRuns(pull.runs.items, events.run);
  const unread = runs.filter((run) => !pull.runs.items.some(({ id, app }) => id === run.id && app === run.app));
  const started = unread.filter(({ conclusion }) => conclusion === null);
  const running = started.some(({ app }) => app === ACTIONS_APP);
  const reopened = ({ suite }: Run) => suite !== undefined && started.some((run) => run.suite === suite);
  const isRead = ({ suite }: Events["workflow"][number]) =>
    pull.runs.items.some((run) => (run.jobless ? run.id : run.suite) === suite);
  const outdated = unread.some(({ app }) => app === ACTIONS_APP) || !events.workflow.every(isRead);
  return {
    ...pull,
    workflows: pull.workflows && {
      ...pull.workflows,
      unfinished: pull.workflows.unfinished || running,
      ...(outdated && { outdated }),
    },
    title: state?.title ?? pull.title,
    labels: state?.labels ?? pull.labels,
    assignees: {
      ...pull.assignees,
      items: [...pull.assignees.items, ...events.state.flatMap(({ assigned }) => assigned ?? [])],
    },
    ...(events.baseData.length > 0 && {
      data: events.baseData.reduce((all, { data }) => Object.assign(all, data), { ...pull.data }),
    }),
    reviews: { ...pull.reviews, items: reviews },
    runs: { ...pull.runs, items: runs.map((run) => (reopened(run) ? { ...run, suiteFinished: false } : run)) },
    behind: {
      ...pull.behind,
      items: [...new Set([...pull.behind.items, ...events.landing.flatMap(({ paths }) => paths)])],
    },
  };
}
