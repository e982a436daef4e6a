import { type IssueRef, Refusal } from "../api/values.js";
import type { Account, EditableText, Issue, Label, Pull, Repo, Thread } from "./model.js";
import type { World } from "./world.js";

const MAX_BODY_BYTES = 262_144;

export function newThread(world: World, repo: Repo, author: Account, title: string, body: string): Thread {
  return {
    ...newText(world, repo, author, body),
    id: world.nextId(),
    number: repo.issues.size + (repo.deletedIssues ?? 0) + 1,
    title,
    state: "open",
    stateReason: null,
    closedAt: null,
    labels: [],
    assignees: [],
    comments: [],
    timeline: [],
  };
}

export function newText(world: World, repo: Repo, author: Account, body: string): Omit<EditableText, "id"> {
  requireBodyFits(body);
  return { repo, author, body, createdAt: world.now(), updatedAt: world.now(), versions: [] };
}

export function editBody(world: World, text: EditableText, editor: Account, body: string): void {
  requireBodyFits(body);
  const original = { id: world.nextId(), body: text.body, editor: text.author, at: text.createdAt };
  const earlier = text.versions.length > 0 ? text.versions : [original];
  text.versions = [...earlier, { id: world.nextId(), body, editor, at: world.now() }];
  text.body = body;
  text.updatedAt = world.now();
}

/** Call before each change. Sets `updatedAt` and, if read lag is on, saves the old state for the API to show. */
export function touch(world: World, thread: Issue | Pull): void {
  const { lagReads, lagMs } = world.faults;
  if (thread.kind === "PullRequest" && (lagReads > 0 || lagMs > 0)) {
    const pull: Pull = {
      ...thread,
      stale: undefined,
      reviews: thread.reviews.map((review) => ({ ...review })),
      reviewThreads: thread.reviewThreads.map((each) => ({ ...each })),
      comments: thread.comments.map((comment) => ({ ...comment })),
      timeline: [...thread.timeline],
    };
    thread.stale = { pull, reads: lagReads, until: world.clock() + lagMs };
  }
  thread.updatedAt = world.now();
}

/** What one API read sees: the state before the last change while read lag lasts, and then the current one. */
export function withReadLag(world: World, pull: Pull): Pull {
  const { stale } = pull;
  const lagging = world.faults.lagReads > 0 || world.faults.lagMs > 0;
  if (stale && lagging && (stale.reads-- > 0 || world.clock() < stale.until)) return stale.pull;
  pull.stale = undefined;
  return pull;
}

export function addTimelineEvent(
  world: World,
  thread: Thread,
  kind: string,
  actor: Account,
  details = {},
  commits = {},
): void {
  thread.timeline.push({ kind, id: world.nextId(), actor, createdAt: world.now(), details, commits });
}

/** Using a label that does not exist creates it. */
export function labelNamed(world: World, repo: Repo, name: string): Label {
  const key = name.toLowerCase();
  const label = repo.labels.get(key) ?? {
    kind: "Label",
    id: world.nextId(),
    name,
    color: "ededed",
    description: null,
    createdAt: world.now(),
  };
  repo.labels.set(key, label);
  return label;
}

export function refOf({ repo, number }: Thread): IssueRef {
  return { repo: repo.id, number };
}

export function pullsOf(repo: Repo): Pull[] {
  return [...repo.issues.values()].filter((thread) => thread.kind === "PullRequest");
}

export function openPullsOf(repo: Repo): Pull[] {
  return pullsOf(repo).filter((pull) => pull.state === "open");
}

const CLOSING = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +([\w.-]+\/[\w.-]+)?#(\d+)/gi;

/** Closing keywords link an issue only from a pull request into the default branch. */
export function issuesClosedBy(world: World, pull: Pull): Issue[] {
  if ((pull.stack?.base ?? pull.base) !== pull.repo.defaultBranch) return [];
  const named = [...pull.body.matchAll(CLOSING)].map(([, repo, number]) =>
    (repo ? world.findRepo(repo) : pull.repo)?.issues.get(Number(number)),
  );
  return [...new Set(named.filter((thread) => thread?.kind === "Issue"))];
}

function requireBodyFits(body: string): void {
  if (Buffer.byteLength(body) <= MAX_BODY_BYTES) return;
  const message = "Body is too long (maximum is 65536 characters)";
  throw new Refusal(422, "Validation Failed", [{ code: "unprocessable", field: "body", message }]);
}

export const entriesOf = (repo: Repo, branch: string) => repo.queue.filter((entry) => entry.branch === branch);

export const entryOf = ({ repo, number }: Pull) => repo.queue.find(({ pull }) => pull.number === number);
