import { z } from "zod";
import type { Needs } from "../../gate/needs.js";
import { type Push, reviewedCommit } from "../../gate/provenance.js";
import {
  distinctActors,
  type LabelChange,
  NOBODY,
  type Review,
  type Snapshot,
  snapshotSchema,
  UNREAD,
} from "../../gate/snapshot.js";
import type { Checks } from "../../github/pulls/checks.js";
import { hintOf, type PullRead } from "../../github/pulls/read.js";
import { TOPICS, type Topic } from "../../protocol/clause.js";
import { DAY } from "../../protocol/duration.js";
import type { Repo } from "../accounts.js";
import type { Scope } from "../scope.js";
import { proposedCharter } from "./charter-files.js";
import { contributorsOf } from "./contributors.js";
import { behindOf } from "./diff.js";
import { changedFilesOf } from "./edits.js";
import { extrasOf } from "./extras.js";
import type { Facts } from "./facts.js";
import { Heritage } from "./heritage.js";
import { type Provenance, provenanceOf } from "./pushers.js";
import { Retargets } from "./retargets.js";
import { Diffs } from "./same-diff.js";

/** By default GitHub keeps checks and statuses for this long. */
const CHECK_RETENTION_MS = 90 * DAY;

export interface Read {
  pull: PullRead;
  checks: Checks;
  facts: Facts;
}

function reviewsOf({ pull, facts }: Read, until: number, provenance: Provenance | undefined): Review[] {
  const told = facts.news(hintOf(pull), 0);
  const dismissals = pull.timeline.items.filter((event) => event.__typename === "ReviewDismissedEvent");
  return pull.reviews.items
    .filter(({ submittedAt }) => submittedAt <= until)
    .map(({ fullDatabaseId: id, author, state, submittedAt: at, commit }) => {
      const announced = told.review.find((review) => review.id === id);
      const dismissal = dismissals.find(({ review }) => review?.fullDatabaseId === id);
      const dismissed = state === "DISMISSED" && (dismissal?.createdAt ?? 0) <= until;
      // A dismissed review of which nothing else is known is taken for a change request that a contributor dismissed.
      const given = state === "DISMISSED" ? (dismissal?.previousReviewState ?? announced?.verdict) : state;
      const dismisser = dismissal?.actor ?? told.dismissal.find((each) => each.id === id)?.by ?? NOBODY;
      return {
        id,
        by: author,
        verdict: given?.toLowerCase() === "approved" ? "approved" : "changes_requested",
        at,
        commit: reviewedCommit(
          { at, commit, announced: announced?.commit },
          { sha: pull.headRefOid, arrivedAt: provenance?.arrivedAt },
        ),
        dismissedBy: dismissed ? dismisser : null,
        ...(!announced && { unheard: true }),
      };
    });
}

/** Whether a commit is still the pull request's, as itself or as the last rebase left it. */
async function survives(commit: string, pull: PullRead, pushes: readonly Push[], diffs: Diffs): Promise<boolean> {
  const isListed = (sha: string) => pull.commits.items.some((each) => each.sha === sha);
  if (isListed(commit)) return true;
  const rebase = pushes.toSorted((a, b) => a.at - b.at).findLast(({ forced, after }) => forced && isListed(after));
  return rebase !== undefined && (await diffs.same(commit, rebase.after)) === true;
}

/** Says of each person's last approval of an earlier commit what retargets, pushes and rewrites have made of it. */
async function withHistory(
  reviews: readonly Review[],
  pull: PullRead,
  { diffs, retargets, pushes }: { diffs: Diffs | undefined; retargets: Retargets | undefined; pushes: Push[] },
): Promise<Review[]> {
  const compared: Review[] = [];
  for (const review of reviews) {
    const last = reviews.findLast(({ by }) => by.id === review.by.id)?.id === review.id;
    const commit = last && review.verdict === "approved" && !review.dismissedBy ? review.commit : null;
    const sameDiff = commit === null ? undefined : await diffs?.same(commit, pull.headRefOid);
    const dropped = commit !== null && diffs && !sameDiff && !(await survives(commit, pull, pushes, diffs));
    const retargeted = commit !== null && (await retargets?.movedSince(review.at, commit));
    compared.push({
      ...review,
      ...(sameDiff !== undefined && { sameDiff }),
      ...(dropped && { dropped }),
      ...(retargeted && { retargeted }),
    });
  }
  return compared;
}

function labelsOf({ pull }: Read, until: number): Pick<Snapshot, "labels" | "labelChanges"> {
  const labels = new Set(pull.labels.items);
  const items: LabelChange[] = [];
  for (const event of pull.timeline.items.toReversed()) {
    if (event.__typename !== "LabeledEvent" && event.__typename !== "UnlabeledEvent") continue;
    const { label, actor: by, createdAt: at } = event;
    const change = { label: label.name, added: event.__typename === "LabeledEvent", by, at };
    if (at <= until) items.unshift(change);
    else if (change.added) labels.delete(change.label);
    else labels.add(change.label);
  }
  return { labels: [...labels], labelChanges: { items, complete: pull.timeline.complete && pull.labels.complete } };
}

function runsOf({ checks }: Read, until: number, now: number): Snapshot["runs"] {
  const items = checks.runs.items
    .filter(({ startedAt }) => startedAt <= until)
    .map(({ finishedAt, ...run }) => ((finishedAt ?? 0) > until ? { ...run, conclusion: null } : run));
  const expired = now - until > CHECK_RETENTION_MS && checks.runs.items.length === 0;
  return { items, complete: checks.runs.complete && !expired };
}

/** Joins GitHub's answer to the facts, and fetches what `topics` need. A merged pull request is shown as it stood. */
export async function snapshotOf(
  scope: Scope,
  repository: Repo,
  read: Read,
  { topics, parses }: Pick<Needs, "topics" | "parses">,
): Promise<Snapshot> {
  const { pull, facts } = read;
  const until = pull.mergedAt ?? Number.POSITIVE_INFINITY;
  const wants = (...some: Topic[]) => some.some((topic) => topics.includes(topic));
  const diffs = new Diffs(scope, repository, pull, facts);
  const diff = () => diffs.at();

  const [listed, provenance] = await Promise.all([
    wants("files") ? diff() : undefined,
    wants("contributors", "reviews", "workflows") ? provenanceOf(scope, repository, read) : undefined,
  ]);
  const files =
    listed && (await changedFilesOf(scope, repository, listed, { head: pull.headRefOid, lookUp: wants("edits") }));
  const assigned = pull.timeline.items.flatMap((event) =>
    event.__typename === "AssignedEvent" ? [event.assignee] : [],
  );
  const assignees = distinctActors([...assigned, ...pull.assignees.nodes]);
  const inherited =
    provenance && wants("contributors")
      ? await new Heritage(scope, repository, { pull, provenance, assignees, diffs }).trace()
      : undefined;
  const retargets = wants("reviews", "checks", "commands", "labels")
    ? new Retargets(scope, repository, { pull, facts, diffs })
    : undefined;
  const pushes = provenance?.own ?? [];
  const retargetedAt = (await retargets?.lastMove(pushes)) ?? null;
  const reviews = await withHistory(reviewsOf(read, until, provenance), pull, {
    diffs: wants("diffs") ? diffs : undefined,
    retargets,
    pushes,
  });

  return {
    number: pull.number,
    title: pull.title,
    base: pull.target,
    head: pull.headRefOid,
    opener: pull.author,
    lines: pull.additions + pull.deletions,
    files: files ?? UNREAD,
    ...(provenance && inherited
      ? await contributorsOf(pull, provenance, inherited, diffs)
      : { authors: UNREAD, pushers: UNREAD }),
    assignees: {
      items: distinctActors([...assignees, ...(inherited?.assignees ?? [])]),
      complete: pull.timeline.complete,
    },
    ...labelsOf(read, until),
    reviews: {
      items: reviews,
      complete: pull.reviews.complete && pull.timeline.complete,
    },
    runs: pull.timeline.complete ? runsOf(read, until, scope.clock.now()) : UNREAD,
    behind: wants("base") ? await behindOf(scope, repository, { pull, facts, diff: await diff() }) : UNREAD,
    retargetedAt,
    ...(pull.isInMergeQueue && pull.state === "OPEN" && { queued: true }),
    ...(await extrasOf(scope, repository, { ...read, topics, diffs, provenance, retargetedAt, parses })),
    ...(files && (await proposedCharter(scope, repository, pull, files))),
  };
}

/** What is kept of an open pull request between two reads. */
export const keptSchema = z.object({
  /** When the read that last changed it began. */
  readAt: z.number(),
  /** Of the rules that it was read for. */
  rules: z.string(),
  /** For a merged one, what it was read for. */
  topics: z.array(z.enum(TOPICS)).optional(),
  snapshot: snapshotSchema,
  /** So that a merge of some of them finds it. */
  commits: z.array(z.string()).optional(),
  teams: z.array(z.tuple([z.string(), z.array(snapshotSchema.shape.opener)])),
  permissions: z.array(z.tuple([z.number(), z.enum(["admin", "write", "read", "none"])])),
});
export type Kept = z.infer<typeof keptSchema>;
