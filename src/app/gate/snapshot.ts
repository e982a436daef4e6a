import { z } from "zod";
import { reviewedCommit } from "../../gate/provenance.js";
import { guardsCharter } from "../../gate/rulebook.js";
import {
  distinctActors,
  type LabelChange,
  NOBODY,
  pathsOf,
  type Review,
  type Snapshot,
  snapshotSchema,
} from "../../gate/snapshot.js";
import { readCharterAt } from "../../github/charter.js";
import type { Checks } from "../../github/pulls/checks.js";
import type { PullRead } from "../../github/pulls/read.js";
import { CHARTER_PATH } from "../../protocol/charter.js";
import type { Topic } from "../../protocol/clause.js";
import { DAY } from "../../protocol/duration.js";
import type { Repo } from "../accounts.js";
import type { Scope } from "../scope.js";
import { behindOf, type Diff, diffOf, once, retargetOf } from "./diff.js";
import type { Facts } from "./facts.js";
import { provenanceOf, pushersOf } from "./pushers.js";

/** By default GitHub keeps checks and statuses for this long. */
const CHECK_RETENTION_MS = 90 * DAY;
const UNREAD = { items: [], complete: false };

export interface Read {
  pull: PullRead;
  checks: Checks;
  facts: Facts;
}

function reviewsOf({ pull, facts }: Read, until: number, arrivedAt: number | undefined): Review[] {
  const head = { sha: pull.headRefOid, arrivedAt };
  const told = facts.news({ number: pull.number, head: head.sha, base: pull.baseRefName }, 0);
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
        commit: reviewedCommit({ at, commit, announced: announced?.commit }, head),
        dismissedBy: dismissed ? dismisser : null,
      };
    });
}

function labelsOf({ pull }: Read, until: number): Pick<Snapshot, "labels" | "labelChanges"> {
  const labels = new Set(pull.labels.items);
  const items: LabelChange[] = [];
  for (const event of pull.timeline.items.toReversed()) {
    if (event.__typename !== "LabeledEvent" && event.__typename !== "UnlabeledEvent") continue;
    const change = { label: event.label.name, added: event.__typename === "LabeledEvent", by: event.actor };
    if (event.createdAt <= until) items.unshift(change);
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
  topics: readonly Topic[],
): Promise<Snapshot> {
  const { pull, facts } = read;
  const until = pull.mergedAt ?? Number.POSITIVE_INFINITY;
  const wants = (...some: Topic[]) => some.some((topic) => topics.includes(topic));
  let fetching: Promise<Diff> | undefined;
  const diff = () => {
    fetching ??= diffOf(scope, repository, pull);
    return fetching;
  };

  const [listed, provenance] = await Promise.all([
    wants("files") ? diff() : undefined,
    wants("contributors", "reviews") ? provenanceOf(scope, repository, read) : undefined,
  ]);
  const files = listed && {
    ...listed.files,
    items: listed.files.items.map(({ path, previousPath }) => ({ path, previousPath })),
  };
  const assigned = pull.timeline.items.flatMap((event) =>
    event.__typename === "AssignedEvent" ? [event.assignee] : [],
  );
  const mayChangeCharter =
    guardsCharter(scope.account.rulebook, repository) &&
    files &&
    (!files.complete || pathsOf(files.items).includes(CHARTER_PATH));

  return {
    number: pull.number,
    title: pull.title,
    base: pull.baseRefName,
    head: pull.headRefOid,
    opener: pull.author,
    lines: pull.additions + pull.deletions,
    files: files ?? UNREAD,
    authors: {
      items: distinctActors(pull.commits.items.flatMap(({ authors }) => authors.items)),
      complete: pull.commits.complete && pull.commits.items.every(({ authors }) => authors.complete),
    },
    pushers: provenance ? pushersOf(pull, provenance) : UNREAD,
    assignees: { items: distinctActors([...assigned, ...pull.assignees.nodes]), complete: pull.timeline.complete },
    ...labelsOf(read, until),
    reviews: {
      items: reviewsOf(read, until, provenance?.arrivedAt),
      complete: pull.reviews.complete && pull.timeline.complete,
    },
    runs: pull.timeline.complete ? runsOf(read, until, scope.clock.now()) : UNREAD,
    behind: wants("base") ? await behindOf(scope, repository, { pull, facts, diff: await diff() }) : UNREAD,
    retargetedAt: wants("reviews", "checks") ? await retargetOf(scope, repository, { pull, facts, diff }) : null,
    charter: mayChangeCharter ? await charterAt(scope, repository, pull.headRefOid) : undefined,
  };
}

export function charterAt(scope: Scope, repository: Repo, sha: string) {
  const file = snapshotSchema.shape.charter.unwrap();
  return once(scope, repository, `charter:${sha}`, file, () => readCharterAt(scope.github, repository, sha));
}

/** What is kept of an open pull request between two reads. */
export const keptSchema = z.object({
  /** When the read that last changed it began. */
  readAt: z.number(),
  /** Of the rules that it was read for. */
  rules: z.string(),
  snapshot: snapshotSchema,
  teams: z.array(z.tuple([z.string(), z.array(snapshotSchema.shape.opener)])),
  permissions: z.array(z.tuple([z.number(), z.enum(["admin", "write", "read", "none"])])),
});
export type Kept = z.infer<typeof keptSchema>;
