import { z } from "zod";
import { actorSchema, type Run, type Snapshot } from "./snapshot.js";

/** What webhooks have told of a pull request, its head and its base. */
export const newsSchemas = {
  review: z.object({
    id: z.number(),
    by: actorSchema,
    verdict: z.enum(["approved", "changes_requested"]),
    at: z.number(),
    commit: z.string(),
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
  /** The pull request as a webhook showed it. `at` is its `updated_at`. */
  state: z.object({
    at: z.number(),
    head: z.string(),
    base: z.string(),
    title: z.string(),
    labels: z.array(z.string()),
    open: z.boolean(),
  }),
  /** A push to the base. `paths` are some of the watched ones that it touched. */
  landing: z.object({ before: z.string().nullable(), after: z.string(), paths: z.array(z.string()) }),
};

export type News = { [Kind in keyof typeof newsSchemas]: z.infer<(typeof newsSchemas)[Kind]>[] };

export function latestStates({ state }: News): News["state"] {
  const latest = Math.max(...state.map(({ at }) => at));
  return state.filter(({ at }) => at === latest);
}

function foreseenRuns(known: readonly Run[], news: News["run"]): Run[] {
  const runs = new Map(known.map((run) => [`${run.app}:${run.name}:${run.id}`, run]));
  for (const told of news) {
    const key = `${told.app}:${told.name}:${told.id}`;
    const same = runs.get(key);
    if (same && (same.conclusion !== null || told.conclusion === null)) continue;
    // A webhook does not name the workflow, so a new run is taken for a rerun of its namesake.
    const source = same ?? known.findLast(({ app, name }) => app === told.app && name === told.name);
    const fresh = { workflow: null, event: null, startedAt: Number.MAX_SAFE_INTEGER, suiteFinished: true };
    runs.set(key, { ...fresh, ...source, triggeredAt: same?.triggeredAt, ...told });
  }
  return [...runs.values()];
}

/**
 * A snapshot as the news would change it. It is a guess: good for taking a pass back before any read, and for seeing
 * that a read could change nothing, and never for giving a pass.
 */
export function foresee(pull: Snapshot, news: News): Snapshot {
  const unseen = news.review.filter(({ id }) => !pull.reviews.items.some((review) => review.id === id));
  const reviews = [...pull.reviews.items, ...unseen.map((review) => ({ ...review, dismissedBy: null }))].map(
    (review) => ({
      ...review,
      dismissedBy: review.dismissedBy ?? news.dismissal.find(({ id }) => id === review.id)?.by ?? null,
    }),
  );
  const state = latestStates(news).at(-1);
  const runs = foreseenRuns(pull.runs.items, news.run);
  const unread = runs.filter((run) => !pull.runs.items.some(({ id, app }) => id === run.id && app === run.app));
  const started = unread.filter(({ conclusion }) => conclusion === null);
  const running = started.some(({ app }) => app === "github-actions");
  const reopened = ({ suite }: Run) => suite !== undefined && started.some((run) => run.suite === suite);
  return {
    ...pull,
    workflows: pull.workflows && { ...pull.workflows, unfinished: pull.workflows.unfinished || running },
    title: state?.title ?? pull.title,
    labels: state?.labels ?? pull.labels,
    reviews: { ...pull.reviews, items: reviews },
    runs: { ...pull.runs, items: runs.map((run) => (reopened(run) ? { ...run, suiteFinished: false } : run)) },
    behind: {
      ...pull.behind,
      items: [...new Set([...pull.behind.items, ...news.landing.flatMap(({ paths }) => paths)])],
    },
  };
}
