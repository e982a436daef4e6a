import { micromark } from "micromark";
import { associationOf } from "../payloads/accounts.js";
import { commentUrl } from "../payloads/issues.js";
import { iso, nodeId, threadUrl } from "../payloads/links.js";
import { sees } from "../world/access.js";
import type { Comment, EditableText, Issue, Label, Pull, Review, TimelineEvent } from "../world/model.js";
import { issuesClosedBy, pullsOf } from "../world/threads.js";
import { connection, type Fields, type Paging, readPull, unimplemented } from "./fields.js";
import { commitNode } from "./objects.js";

/** The kinds of timeline item that the sandbox records. */
const ITEM_TYPES = new Map(
  [
    "AddedToMergeQueueEvent",
    "RemovedFromMergeQueueEvent",
    "AssignedEvent",
    "AutomaticBaseChangeSucceededEvent",
    "BaseRefChangedEvent",
    "ClosedEvent",
    "CommentDeletedEvent",
    "ConvertToDraftEvent",
    "HeadRefForcePushedEvent",
    "IssueComment",
    "LabeledEvent",
    "MergedEvent",
    "PullRequestReview",
    "ReadyForReviewEvent",
    "RenamedTitleEvent",
    "ReopenedEvent",
    "ReviewDismissedEvent",
    "ReviewRequestedEvent",
    "ReviewRequestRemovedEvent",
    // The sandbox never transfers an issue, so an empty list of these is correct.
    "TransferredEvent",
    "UnassignedEvent",
    "UnlabeledEvent",
  ].map((kind) => [kind.replace(/\B[A-Z]/g, "_$&").toUpperCase(), kind]),
);

export const NO_REACTIONS = ["THUMBS_UP", "THUMBS_DOWN", "LAUGH", "HOORAY", "CONFUSED", "HEART", "ROCKET", "EYES"].map(
  (content) => ({ content, users: { totalCount: 0 } }),
);

/** For what nothing in the sandbox can make, such as projects and sub-issues. */
const none = (_: unknown, paging: Paging) => connection([], paging);

const textFields: Fields<EditableText & { kind: string }> = {
  id: (text) => nodeId(text),
  fullDatabaseId: (text) => String(text.id),
  repository: (text) => text.repo,
  author: (text) => text.author,
  authorAssociation: (text) => associationOf(text.repo, text.author),
  reactionGroups: () => NO_REACTIONS,
  includesCreatedEdit: (text) => text.versions.length > 0,
  viewerDidAuthor: (text, _, { world, caller }) =>
    "user" in caller && caller.user === text.author && (caller.kind === "user" || world.faults.appsKnowOwnComments),
  body: (text) => text.body,
  createdAt: (text) => iso(text.createdAt),
  updatedAt: (text) => iso(text.updatedAt),
  lastEditedAt: (text) => iso(text.versions.at(-1)?.at),
  editor: (text) => text.versions.at(-1)?.editor ?? null,
  // Despite its name, `diff` is the whole text of that version.
  userContentEdits: (text, paging: Paging) =>
    connection(
      text.versions.toReversed().map(({ id, body, editor, at }) => ({
        id: nodeId({ kind: "UserContentEdit", id }),
        diff: body,
        editor,
        editedAt: iso(at),
        createdAt: iso(at),
        updatedAt: iso(at),
        deletedAt: null,
      })),
      paging,
    ),
};

export const threadFields: Fields<Issue | Pull> = {
  ...textFields,
  databaseId: (thread) => thread.id,
  number: (thread) => thread.number,
  title: (thread) => thread.title,
  url: (thread, _, { world }) => threadUrl(world, thread),
  closed: (thread) => thread.state === "closed",
  locked: (thread) => thread.locked ?? false,
  closedAt: (thread) => iso(thread.closedAt),
  milestone: ({ milestone, number }) =>
    milestone ? { number, title: `Milestone ${number}`, description: null, dueOn: iso(milestone.dueAt) } : null,
  projectItems: none,
  labels: (thread, paging: Paging) => connection(thread.labels, paging),
  assignees: (thread, paging: Paging) => connection(thread.assignees, paging),
  comments: (thread, paging: Paging) => connection(thread.comments, paging),

  timelineItems(thread, args: Paging & { itemTypes?: string[] | null; since?: string | null }) {
    const kinds = args.itemTypes?.map(
      (type) => ITEM_TYPES.get(type) ?? unimplemented(`timeline items of type ${type}`),
    );
    const since = args.since ? Date.parse(args.since) : 0;
    const all: (TimelineEvent | Comment | Review)[] = [
      ...thread.timeline,
      ...thread.comments,
      ...("reviews" in thread ? thread.reviews : []),
    ];
    const items = all
      .filter(({ kind, createdAt }) => createdAt >= since && (kinds?.includes(kind) ?? true))
      .sort((a, b) => (a.id % 2 ** 32) - (b.id % 2 ** 32))
      .map((item) => ("details" in item ? eventNode(thread, item) : item));
    return { ...connection(items, args), updatedAt: iso(thread.updatedAt) };
  },
};

export const issueFields: Fields<Issue> = {
  ...threadFields,
  state: (issue) => issue.state.toUpperCase(),
  stateReason: (issue) => issue.stateReason?.toUpperCase() ?? null,
  isPinned: () => false,
  issueType: () => null,
  parent: () => null,
  subIssues: none,
  subIssuesSummary: () => ({ total: 0, completed: 0, percentCompleted: 0 }),
  blockedBy: none,
  blocking: none,
  closedByPullRequestsReferences(issue, args: Paging & { includeClosedPrs?: boolean | null }, scope) {
    const { includeClosedPrs } = args;
    const pulls = [...scope.world.repos.values()]
      .filter((repo) => sees(scope.caller, repo))
      .flatMap(pullsOf)
      // Only a pull request that is shown counts as read.
      .filter((pull) =>
        [pull, pull.stale?.pull].some((each) => each && issuesClosedBy(scope.world, each).includes(issue)),
      )
      .map((pull) => readPull(scope, pull))
      .filter((pull) => issuesClosedBy(scope.world, pull).includes(issue))
      .filter(({ state, merge }) => includeClosedPrs || state === "open" || merge);
    return connection(pulls, args);
  },
};

export const commentFields: Fields<Comment> = {
  ...textFields,
  url: (comment, _, { world }) => commentUrl(world, comment),
  lastEditedAt: (comment, _, { world }) =>
    iso(world.faults.commentsShowEdits ? comment.versions.at(-1)?.at : undefined),
  bodyHTML: ({ body }, _, { world }) =>
    micromark(body).replace(/<code[\s\S]*?<\/code>|(?<![\w/])@[\w-]+/g, (found) =>
      found.startsWith("<") && world.faults.codeMentionsNobody
        ? found
        : found.replace(/@([\w-]+)/g, (text, login) =>
            world.findAccount(login) ? `<a class="user-mention" href="${world.url}/${login}">${text}</a>` : text,
          ),
    ),
  isMinimized: () => false,
  minimizedReason: () => null,
};

export const labelFields: Fields<Label> = {
  id: (label) => nodeId(label),
  name: (label) => label.name,
  createdAt: (label) => iso(label.createdAt),
  color: (label) => label.color,
  description: (label) => label.description,
};

function eventNode({ repo }: Issue | Pull, event: TimelineEvent) {
  const { kind, actor, createdAt, details, commits } = event;
  const linked = Object.entries(commits).map(([field, commit]) => [field, commitNode(repo, commit)]);
  return { kind, id: nodeId(event), actor, createdAt: iso(createdAt), ...details, ...Object.fromEntries(linked) };
}
