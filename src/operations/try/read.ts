import { GATE } from "../../core/gate/branches.js";
import { olderOverlaps } from "../../core/gate/conditions/overlaps.js";
import { addedAndDeleted, ignoredLines } from "../../core/gate/lines/files.js";
import { matchingLines } from "../../core/gate/lines/question.js";
import { isApp } from "../../core/gate/members.js";
import { needsIn } from "../../core/gate/needs.js";
import { groupAtMerge } from "../../core/gate/queue.js";
import type { ReadFailure, Run, Snapshot } from "../../core/gate/snapshot.js";
import { LOCK_FILES, LOST_ASSERTIONS } from "../../core/learning/candidates.js";
import type { Topic } from "../../core/protocol/clause.js";
import { linesOf } from "../../platform/github/diffs.js";
import { Lagging } from "../../platform/github/errors.js";
import { notingForbidden } from "../../platform/github/forbidden.js";
import { fieldsOf } from "../../platform/github/query.js";
import type { Scope } from "../../platform/scope.js";
import type { Checks } from "../../sources/checks/read.js";
import { commentsOn } from "../../sources/comments/source.js";
import { filesWithPatches } from "../../sources/diff/patches.js";
import { groupOf } from "../../sources/merge-groups/groups.js";
import { withReports } from "../../sources/merge-groups/merged.js";
import { withChecks } from "../../sources/merge-groups/read.js";
import { failuresIn } from "../../sources/read-failures.js";
import { snapshotOf } from "../../sources/snapshot.js";
import { cutoffOf, type ReadContext } from "../../sources/source.js";
import { changedLinesOf } from "../../subjects/learning/changed-lines.js";
import { readPull, saveMerged } from "../../subjects/pull-request/history.js";
import type { WasQueued } from "./pushes.js";
import type { Listed, Overview } from "./repository.js";
import { REVIEWERS, type Reviewer, reviewersIn } from "./writers.js";

/** As `collectingFailures`. Unlike the App, a token may lack the right to read checks, and still tell of the rest. */
export function toleratingGaps(scope: Scope): Scope {
  const readFailures: ReadFailure[] = [];
  const note = notingForbidden(readFailures);
  const github = scope.github.tolerating((field) =>
    note(field.permission === "checks" ? { ...field, nulled: "node.object.checkSuites.nodes.*" } : field),
  );
  return { ...scope, readFailures, github };
}

/** Where Relic is installed, a token shows its checks as any other App's. */
function withoutRelics(checks: Checks): Checks {
  const isGate = ({ name, workflow, appId }: Run) =>
    name.split(" (")[0] === GATE && workflow === null && appId !== null;
  const apps = new Set(checks.runs.items.filter(isGate).map(({ appId }) => appId));
  return { ...checks, runs: { ...checks.runs, items: checks.runs.items.filter(({ appId }) => !apps.has(appId)) } };
}

/** A queue merges its group's own commit, so that has the group's checks. */
async function inQueue(read: ReadContext, snapshot: Snapshot, wasQueued?: WasQueued): Promise<Partial<Snapshot>> {
  const { scope, repository, pull } = read;
  const { mergeCommit, mergedAt } = pull;
  if (!mergeCommit || mergedAt === null || !wasQueued?.(mergeCommit.oid, mergedAt)) return {};
  const matters = needsIn(scope.account.rulebook, repository).checks.length > 0 && snapshot.runs.complete;
  const [checked] = matters ? await withChecks(scope, repository, [{ head: mergeCommit.oid }]) : [];
  if (!checked) return { queued: true };
  const group = groupOf({ ...checked, seenAt: pull.createdAt, checks: withoutRelics(checked.checks) }, mergedAt);
  return { group: await withReports(read, snapshot, groupAtMerge(group, mergedAt)) };
}

/** What the search for friction and the drafts need, which costs no request beyond the diff. */
const ALWAYS_READ: readonly Topic[] = [
  ...(["files", "contributors", "reviews", "checks", "commands", "body"] as const),
  addedAndDeleted.topic,
  ...ignoredLines.about(LOCK_FILES).topics,
  ...matchingLines.about(LOST_ASSERTIONS).topics,
];
/** Nobody is asked to review, and overlaps are found among what only the App stores. */
const NEVER_READ: readonly Topic[] = ["requests", olderOverlaps.topic];

/** Puts in doubt what the App would have known from webhooks, where there is a sign that it matters. */
async function doubtsAbout(read: ReadContext, { pushers, commands }: Snapshot, { unmerged }: Overview) {
  const { number, author, commits } = read.pull;
  const wasOffered = unmerged.some(
    (other) =>
      other.number !== number &&
      other.createdAt <= cutoffOf(read) &&
      (other.opener.id !== author.id || isApp(author)) &&
      commits.items.some(({ sha }) => sha === other.head),
  );
  const comments = (await commentsOn(read))?.items ?? [];
  const wasEdited = comments.some(({ edited, by, body }) => edited && !isApp(by) && /\/relic\b/i.test(body));
  return {
    ...(wasOffered && { pushers: { ...pushers, complete: false } }),
    ...(wasEdited && { commands: { ...commands, complete: false } }),
  };
}

export interface ReadPull {
  snapshot: Snapshot;
  reviewers: Reviewer[];
}

/** A merged pull request as it stood at its merge, and an open one as it stands. */
export async function readSnapshot(
  outer: Scope,
  overview: Overview,
  listed: Listed,
  wasQueued?: WasQueued,
): Promise<ReadPull> {
  const { repository } = overview;
  const scope = toleratingGaps(outer);
  const asked = needsIn(scope.account.rulebook, repository).topics;
  const topics = [...new Set([...ALWAYS_READ, ...asked])].filter((topic) => !NEVER_READ.includes(topic));
  const read = await readPull(scope, repository, listed, topics, [REVIEWERS]);
  if (!read) throw new Lagging("GitHub no longer shows the pull request.");
  read.checks = withoutRelics(read.checks);
  const snapshot = await snapshotOf(read);
  Object.assign(
    snapshot,
    failuresIn(scope),
    await doubtsAbout(read, snapshot, overview),
    await inQueue(read, snapshot, wasQueued),
  );
  if (listed.mergedAt !== undefined) {
    await saveMerged(scope, repository, read.pull, { snapshot, topics });
    await changedLinesOf(scope, repository, snapshot, async () => linesOf(await filesWithPatches(read)));
  }
  return { snapshot, reviewers: reviewersIn(fieldsOf(REVIEWERS, read.pull.answer)) };
}
