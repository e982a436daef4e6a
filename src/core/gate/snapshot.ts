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

export const changedFileSchema = z.object({
  path: z.string(),
  previousPath: z.string().optional(),
  /** It was added, or its contents changed. Absent where that is not known. */
  edited: z.boolean().optional(),
});
export type ChangedFile = z.infer<typeof changedFileSchema>;

export const reviewSchema = z.object({
  id: z.number(),
  by: actorSchema,
  verdict: z.enum(["approved", "changes_requested"]),
  at: z.number(),
  /** The commit that it named when it was submitted. Null where that cannot be known. */
  commit: z.string().nullable(),
  dismissedBy: actorSchema.nullable(),
  /** For an approval of an earlier commit, whether its diff was the head's. Absent where that is not known. */
  sameDiff: z.boolean().optional(),
  /** The commit that it approved was rewritten away, and no rebase of it with the same diff is left. */
  dropped: z.boolean().optional(),
  /** The base commit at the time of the review, if `sameDiff` was computed from that. */
  base: z.string().optional(),
  /** A later retarget moved the merge base of the commit that it approved. */
  retargeted: z.boolean().optional(),
  /** Its webhook was missed, so it can count for no commit but the head. */
  unheard: z.boolean().optional(),
});
export type Review = z.infer<typeof reviewSchema>;

/** A check run, or a commit status, whose app is `status`. */
const runSchema = z.object({
  id: z.number(),
  name: z.string(),
  app: z.string(),
  appId: z.number().nullable(),
  workflow: z.string().nullable(),
  event: z.string().nullable(),
  startedAt: z.number(),
  /** When a pull request's event started its workflow. Every job and re-run of that gets the base as it was then. */
  triggeredAt: z.number().optional(),
  /** Null while it runs. */
  conclusion: z.string().nullable(),
  suite: z.number().optional(),
  suiteFinished: z.boolean(),
  /**
   * The attempt of its workflow run. Looked up only if runs of this name there ended differently, or a rule names the
   * workflow.
   */
  attempt: z.number().optional(),
  /** A workflow posted it through the API, and it is no job. Known only where `attempt` would be. */
  posted: z.literal(true).optional(),
  /**
   * This is a placeholder for a workflow run that ended with no job. Its name is the file's, and its id the suite's.
   */
  jobless: z.literal(true).optional(),
  /** It was skipped in a workflow run that began while the pull request was a draft, or before it was opened. */
  skippedDraft: z.literal(true).optional(),
});
export type Run = z.infer<typeof runSchema>;

/** A check run or a commit status that failed on some commit with the judged commit's tree. */
export const failureSchema = runSchema.pick({ id: true, name: true, app: true, appId: true, suite: true }).extend({
  conclusion: z.string(),
  at: z.number(),
  /** Absent where only its webhook is known, as when its workflow run was deleted. */
  origin: runSchema.pick({ workflow: true, event: true }).optional(),
});
export type Failure = z.infer<typeof failureSchema>;

const labelChange = z.object({ label: z.string(), added: z.boolean(), by: actorSchema, at: z.number().default(0) });
export type LabelChange = z.infer<typeof labelChange>;

export const GATE_VERBS = ["attest", "waive", "emergency", "reviewed"] as const;

/** A command such as `/relic waive`, as its author first posted it. A part that its verb does not take is empty. */
export const gateCommandSchema = z.object({
  /** The comment's. */
  id: z.number(),
  by: actorSchema,
  at: z.number(),
  verb: z.enum(GATE_VERBS),
  name: z.string(),
  /** As it was written. */
  sha: z.string(),
  note: z.string(),
  /** Set if it is not plain text on a line of its own. It may then be a quotation, so it never counts. */
  place: z.enum(["adjoining", "misplaced"]).optional(),
});
const command = gateCommandSchema.extend({
  /** The commit that `sha` meant when it was posted, if it meant one. */
  commit: z.string().nullable(),
});
export type GateCommand = z.infer<typeof command>;

export const interfaceChangeSchema = z.object({
  path: z.string(),
  previousPath: z.string().optional(),
  name: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  /** Why the whole file counts as changed, such as "cannot be parsed". */
  fault: z.string().optional(),
});
export type InterfaceChange = z.infer<typeof interfaceChangeSchema>;

const linkedIssue = z.object({ issueId: z.number(), number: z.number(), local: z.boolean(), assigned: z.boolean() });
export type LinkedIssue = z.infer<typeof linkedIssue>;

const ownersSchema = z.object({
  file: z.string().nullable(),
  /**
   * Logins, `org/team`s and emails, in lower case, with how many changed files they own and the first few. None, for
   * files whose owners have all gone.
   */
  groups: listing(z.object({ owners: z.array(z.string()), paths: z.array(z.string()), files: z.number() })),
  skipped: z.array(z.object({ line: z.number(), why: z.string() })),
  /** The owners of changed files who do not exist or cannot write, according to GitHub. */
  unknown: z.array(z.string()).optional(),
  /** Why the file could not be read. */
  fault: z.string().optional(),
});
export type Owners = z.infer<typeof ownersSchema>;

/**
 * For checks that may never report: whether the wait for them is over (`settled`), and whether a workflow still runs.
 */
const workflowsSchema = z.object({
  settlesAt: z.number(),
  settled: z.boolean(),
  /** Set only during the commit's first minute. */
  firstMinuteEndsAt: z.number().optional(),
  unfinished: z.boolean(),
  /** One of the unfinished workflows has no running job. */
  betweenJobs: z.boolean().optional(),
  awaitingPermission: z.boolean(),
  skipped: z.boolean(),
  /** Only in a prediction: a webhook has told of a job or a workflow run that the read did not show. */
  outdated: z.boolean().optional(),
});
export type Workflows = z.infer<typeof workflowsSchema>;

/** Why GitHub withheld a part of what was read. */
const readFailure = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("forbidden"), permission: z.string() }),
  z.object({ kind: z.literal("comparison"), status: z.number() }),
  z.object({ kind: z.literal("download") }),
]);
export type ReadFailure = z.infer<typeof readFailure>;

const mergeGroupSchema = z.object({
  head: z.string(),
  runs: listing(runSchema),
  workflows: workflowsSchema,
  failures: listing(failureSchema).optional(),
  readFailures: z.array(readFailure).optional(),
  /** As the snapshot's, but about the group's commit. */
  data: z.record(z.string(), z.unknown()).optional(),
});
export type MergeGroup = z.infer<typeof mergeGroupSchema>;

export const completeList = <Item>(items: Item[] = []): Listing<Item> => ({ items, complete: true });
export const UNREAD = { items: [], complete: false };

/** The parts of a snapshot that no source has supplied. What was not read is in doubt, and so holds the gate. */
export const UNREAD_PARTS = {
  files: UNREAD,
  authors: UNREAD,
  pushers: UNREAD,
  assignees: UNREAD,
  labels: [],
  labelChanges: UNREAD,
  reviews: UNREAD,
  runs: UNREAD,
  behind: UNREAD,
  retargetedAt: null,
  body: null,
  draft: false,
  asked: [],
  requested: [],
  openThreads: null,
  linkedIssues: UNREAD,
  unsigned: UNREAD,
  commands: UNREAD,
  workflows: null,
  owners: { file: null, groups: UNREAD, skipped: [] },
  interfaces: UNREAD,
  baseInterfaces: UNREAD,
} satisfies Partial<Snapshot>;

/** A charter's or a pack's text, or why there is none. */
export const ruleFileSchema = z.union([z.object({ text: z.string() }), z.object({ fault: z.string() })]);
export type RuleFile = z.infer<typeof ruleFileSchema>;

/** All that the gate may know of a pull request. */
export const snapshotSchema = z.object({
  number: z.number(),
  title: z.string(),
  /** The base branch or, for a stacked pull request, the stack's base. */
  base: z.string(),
  head: z.string(),
  /** The head's branch, and whether that is in a fork. */
  branch: z.object({ name: z.string(), fork: z.boolean() }).optional(),
  opener: actorSchema,
  /** Added plus deleted. */
  lines: z.number(),
  files: listing(changedFileSchema),
  /** The authors and co-authors of its commits, but for `tools` and for reviewers whose suggestions were accepted. */
  authors: listing(actorSchema),
  /** The coding tools that are named only as co-authors. */
  tools: z.array(actorSchema).optional(),
  /** The names of the coding tools that left another mark, such as a branch's name or a link to a task. */
  marks: z.array(z.string()).optional(),
  /**
   * Whoever pushed a change to its diff, here or elsewhere, and whoever opened an earlier pull request of its commits.
   */
  pushers: listing(actorSchema),
  /** Everyone who was ever assigned to it or to such an earlier one and, for an app's work, the requester. */
  assignees: listing(actorSchema),
  labels: z.array(z.string()),
  /** Oldest first. */
  labelChanges: listing(labelChange),
  reviews: listing(reviewSchema),
  /** On the head, Relic's own aside. */
  runs: listing(runSchema),
  /** Read only where a rule has `attempts`. */
  failures: listing(failureSchema).optional(),
  /** The paths touched by the base's commits that the head lacks. */
  behind: listing(z.string()),
  /** When it was last retargeted in a way that moved the merge base. */
  retargetedAt: z.number().nullable(),
  body: z.string().nullable(),
  draft: z.boolean(),
  /** Everyone whose review was ever requested, and the ids of those whose still is. */
  asked: z.array(actorSchema),
  requested: z.array(z.number()),
  /** When each of those was last asked, by id. */
  requestedAt: z.array(z.tuple([z.number(), z.number()])).optional(),
  openThreads: z.number().nullable(),
  linkedIssues: listing(linkedIssue),
  unsigned: listing(z.string()),
  /** Oldest first. */
  commands: listing(command),
  workflows: workflowsSchema.nullable(),
  /** It is in a merge queue, which will test it on the base's tip. */
  queued: z.literal(true).optional(),
  /** The merge group that it is judged in, or was merged by. */
  group: mergeGroupSchema.optional(),
  readFailures: z.array(readFailure).optional(),
  /**
   * The ids of the roles' holders who could not open the repository when this head was first read. Nobody is told to
   * ask them.
   */
  withoutAccess: z.array(z.number()).optional(),
  owners: ownersSchema,
  /** The exported declarations that it changes, and those that the base has changed since the branch left it. */
  interfaces: listing(interfaceChangeSchema),
  baseInterfaces: listing(interfaceChangeSchema),
  /** The charter and the packs that it names, as the merge would leave them. Only for a change to one of them. */
  charter: ruleFileSchema.optional(),
  packs: z.array(z.tuple([z.string(), ruleFileSchema])).optional(),
  /** What `defineData` declares, by name. */
  data: z.record(z.string(), z.unknown()).optional(),
});
export type Snapshot = z.infer<typeof snapshotSchema>;

/** The part of a snapshot that a deployment has too. */
export type JudgedCommit = Pick<Snapshot, "head" | "runs" | "failures" | "workflows" | "commands" | "readFailures">;

/**
 * Whether something was done before a change of base branch changed the diff, and so was about another diff.
 * GitHub's times are whole seconds, so a tie counts as before.
 */
export const predatesRetarget = ({ retargetedAt }: Pick<Snapshot, "retargetedAt">, at: number) =>
  retargetedAt !== null && at <= retargetedAt;

/** Every name that a change touches: a rename has two. */
export function pathsOf(files: readonly ChangedFile[]): string[] {
  return files.flatMap(({ path, previousPath }) => (previousPath === undefined ? [path] : [path, previousPath]));
}

export function distinctActors(actors: readonly Actor[]): Actor[] {
  return [...new Map(actors.map((actor) => [actor.id, actor])).values()];
}
