import { z } from "zod";

/** A person or an app. An app's login ends in `[bot]`. Id 0 is someone whom GitHub cannot name. */
export const actorSchema = z.object({ id: z.number(), login: z.string() });
export type Actor = z.infer<typeof actorSchema>;

export const NOBODY: Actor = { id: 0, login: "ghost" };

/** A list that GitHub may have cut short. */
export interface Listing<Item> {
  items: Item[];
  complete: boolean;
}

export function listing<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), complete: z.boolean() });
}

export const changedFileSchema = z.object({ path: z.string(), previousPath: z.string().optional() });
export type ChangedFile = z.infer<typeof changedFileSchema>;

const review = z.object({
  id: z.number(),
  by: actorSchema,
  verdict: z.enum(["approved", "changes_requested"]),
  at: z.number(),
  /** The commit that it named when it was submitted. Null where that cannot be known. */
  commit: z.string().nullable(),
  dismissedBy: actorSchema.nullable(),
});
export type Review = z.infer<typeof review>;

/** A check run, or a commit status, whose app is `status`. */
export const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  app: z.string(),
  appId: z.number().nullable(),
  workflow: z.string().nullable(),
  event: z.string().nullable(),
  startedAt: z.number(),
  /** Null while it runs. */
  conclusion: z.string().nullable(),
  suiteFinished: z.boolean(),
});
export type Run = z.infer<typeof runSchema>;

const labelChange = z.object({ label: z.string(), added: z.boolean(), by: actorSchema });
export type LabelChange = z.infer<typeof labelChange>;

/** All that the gate may know of a pull request. What was not read is an incomplete list, and so holds the gate. */
export const snapshotSchema = z.object({
  number: z.number(),
  title: z.string(),
  base: z.string(),
  head: z.string(),
  opener: actorSchema,
  /** Added plus deleted. */
  lines: z.number(),
  files: listing(changedFileSchema),
  /** The authors and co-authors of its commits. */
  authors: listing(actorSchema),
  /** Whoever pushed a change to its diff. */
  pushers: listing(actorSchema),
  /** Everyone who was ever assigned. */
  assignees: listing(actorSchema),
  labels: z.array(z.string()),
  /** Oldest first. */
  labelChanges: listing(labelChange),
  reviews: listing(review),
  /** On the head, Relic's own aside. */
  runs: listing(runSchema),
  /** The paths touched by the base's commits that the head lacks. */
  behind: listing(z.string()),
  /** When it was last retargeted in a way that moved the merge base. */
  retargetedAt: z.number().nullable(),
  /** The charter as its head has it. Only for a change to the charter. */
  charter: z.union([z.object({ text: z.string() }), z.object({ fault: z.string() })]).optional(),
});
export type Snapshot = z.infer<typeof snapshotSchema>;

/** Every name that a change touches: a rename has two. */
export function pathsOf(files: readonly ChangedFile[]): string[] {
  return files.flatMap(({ path, previousPath }) => (previousPath === undefined ? [path] : [path, previousPath]));
}

export function distinctActors(actors: readonly Actor[]): Actor[] {
  return [...new Map(actors.map((actor) => [actor.id, actor])).values()];
}
