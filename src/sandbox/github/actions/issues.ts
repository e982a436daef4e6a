import type { By, RepoInput } from "../api/inputs.js";
import { type IssueRef, Refusal } from "../api/values.js";
import { retarget } from "../changes/branches.js";
import { closeThread } from "../changes/queue.js";
import { userJson } from "../payloads/accounts.js";
import { commentJson, issueJson, labelJson, milestoneJson } from "../payloads/issues.js";
import { announceThread, emit } from "../webhooks/events.js";
import { can, repoAndActor, requireAccess } from "../world/access.js";
import { tipOf } from "../world/commits.js";
import type { Account, Comment, EditableText, Issue, Label, Pull } from "../world/model.js";
import { addTimelineEvent, editBody, labelNamed, newText, newThread, touch } from "../world/threads.js";
import { missing, type World } from "../world/world.js";

type IssueInput = By & { issue: IssueRef };
type ThreadFields = { title?: string; body?: string; labels?: string[]; assignees?: string[] };

/** GitHub follows `opened` with an event for each label and assignee that it was opened with. */
export function announceOpening(world: World, thread: Issue | Pull): IssueRef {
  thread.repo.issues.set(thread.number, thread);
  announceThread(world, thread, thread.author, "opened");
  for (const label of thread.labels) announceLabel(world, thread, thread.author, label, true);
  for (const assignee of thread.assignees) announceAssignee(world, thread, thread.author, assignee, true);
  return { repo: thread.repo.id, number: thread.number };
}

/** Each of these takes a pull request as well as an issue. */
export function issueActions(world: World) {
  /** Writers may change anyone's text, and everyone their own. */
  function editorOf(text: EditableText, login: string): Account {
    const by = world.account(login);
    requireAccess(text.repo, by, by === text.author ? "read" : "write");
    return by;
  }

  function commentWithId(id: number): Comment {
    const comment = world.nodes.get(id);
    return comment?.kind === "IssueComment" ? comment : missing(`comment ${id}`);
  }

  const announceComment = (comment: Comment, by: Account, action: string, extra = {}) =>
    emit(world, "issue_comment", comment.repo, by, () => ({
      action,
      ...extra,
      issue: issueJson(world, comment.issue),
      comment: commentJson(world, comment),
    }));

  return {
    openIssue({ title = "An issue", body = "", labels = [], assignees = [], ...input }: RepoInput & ThreadFields) {
      const [repo, by] = repoAndActor(world, input, "read");
      if (repo.issuesOff) throw new Refusal(410, "Issues are disabled for this repo");
      // GitHub silently drops the labels and assignees of someone who cannot push.
      const mayTriage = can(repo, by, "write");
      const issue = world.register<Issue>({
        ...newThread(world, repo, by, title, body),
        kind: "Issue",
        labels: mayTriage ? [...new Set(labels.map((name) => labelNamed(world, repo, name)))] : [],
        assignees: mayTriage ? [...new Set(assignees.map((login) => world.account(login)))] : [],
      });
      return announceOpening(world, issue);
    },

    /** Changes what it names. Lists are replaced. */
    edit({ base, title, body, ...input }: IssueInput & ThreadFields & { base?: string }) {
      const thread = world.issue(input.issue);
      const by = editorOf(thread, input.by);
      if (input.labels || input.assignees) requireAccess(thread.repo, by, "write");
      if (base !== undefined) tipOf(world.pull(input.issue).repo, base);
      const labels = input.labels?.map((name) => labelNamed(world, thread.repo, name)) ?? thread.labels;
      const assignees = input.assignees?.map((login) => world.account(login)) ?? thread.assignees;
      touch(world, thread);

      const changes: Record<string, object> = {};
      if (body !== undefined && body !== thread.body) {
        changes.body = { from: thread.body };
        editBody(world, thread, by, body);
      }
      if (title !== undefined && title !== thread.title) {
        changes.title = { from: thread.title };
        addTimelineEvent(world, thread, "RenamedTitleEvent", by, { previousTitle: thread.title, currentTitle: title });
        thread.title = title;
      }
      if (thread.kind === "PullRequest" && base !== undefined && base !== thread.base) {
        addTimelineEvent(world, thread, "BaseRefChangedEvent", by, {
          previousRefName: thread.base,
          currentRefName: base,
        });
        changes.base = retarget(thread, base);
      }
      if (Object.keys(changes).length > 0) announceThread(world, thread, by, "edited", { changes });

      for (const [label, added, list] of listEdits(thread.labels, labels)) {
        thread.labels = list;
        announceLabel(world, thread, by, label, added);
      }
      for (const [assignee, added, list] of listEdits(thread.assignees, assignees)) {
        thread.assignees = list;
        announceAssignee(world, thread, by, assignee, added);
      }
    },

    /** Puts it in a new milestone. */
    setMilestone({ dueAt, ...input }: IssueInput & { dueAt: number }) {
      const [thread, by] = [world.issue(input.issue), world.account(input.by)];
      requireAccess(thread.repo, by, "write");
      touch(world, thread);
      thread.milestone = { id: world.nextId(), dueAt, by, at: world.now() };
      announceThread(world, thread, by, "milestoned", { milestone: milestoneJson(world, thread) });
    },

    closeIssue(input: IssueInput & { reason?: "completed" | "not_planned" }) {
      const thread = world.issue(input.issue);
      const by = editorOf(thread, input.by);
      if (thread.state === "open") closeThread(world, thread, by, input.reason);
    },

    reopenIssue(input: IssueInput) {
      const thread = world.issue(input.issue);
      const by = editorOf(thread, input.by);
      if (thread.state === "open") return;
      if (
        thread.kind === "PullRequest" &&
        (thread.merge || thread.headRepo.branches.get(thread.branch) !== thread.head)
      ) {
        throw new Refusal(422, "The pull request was merged, or its branch has changed, so it cannot be reopened.");
      }
      touch(world, thread);
      if (thread.kind === "Issue") thread.stateReason = "reopened";
      else thread.baseCommit = tipOf(thread.repo, thread.base);
      thread.state = "open";
      thread.closedAt = null;
      addTimelineEvent(world, thread, "ReopenedEvent", by);
      announceThread(world, thread, by, "reopened");
    },

    deleteIssue(input: IssueInput) {
      const [issue, by] = [world.issue(input.issue), world.account(input.by)];
      requireAccess(issue.repo, by, "admin");
      announceThread(world, issue, by, "deleted");
      issue.repo.issues.delete(issue.number);
      issue.repo.deletedIssues = (issue.repo.deletedIssues ?? 0) + 1;
      world.nodes.delete(issue.id);
    },

    setIssuesEnabled({ enabled, ...input }: RepoInput & { enabled: boolean }) {
      const [repo] = repoAndActor(world, input, "admin");
      repo.issuesOff = !enabled;
    },

    /** Locks or unlocks its conversation. */
    setLocked({ locked, ...input }: IssueInput & { locked: boolean }) {
      const [thread, by] = [world.issue(input.issue), world.account(input.by)];
      requireAccess(thread.repo, by, "write");
      touch(world, thread);
      thread.locked = locked;
      announceThread(world, thread, by, locked ? "locked" : "unlocked");
    },

    /** Returns the comment's id. */
    comment(input: IssueInput & { body: string }) {
      const [issue, by] = [world.issue(input.issue), world.account(input.by)];
      requireAccess(issue.repo, by, "read");
      // Only collaborators may comment on a locked issue, and an app is never a collaborator.
      if (issue.locked && (by.kind === "Bot" || !can(issue.repo, by, "write")))
        throw new Refusal(403, "Unable to create comment because issue is locked.");
      const text = newText(world, issue.repo, by, input.body);
      const id = world.faults.commentIdsRise ? world.nextLongId() : 2 ** 33 - world.nextId();
      const comment = world.register<Comment>({ ...text, kind: "IssueComment", id, issue });
      touch(world, issue);
      issue.comments.push(comment);
      announceComment(comment, by, "created");
      return comment.id;
    },

    editComment(input: By & { comment: number; body: string }) {
      const comment = commentWithId(input.comment);
      const by = editorOf(comment, input.by);
      const from = comment.body;
      if (from === input.body) return;
      touch(world, comment.issue);
      editBody(world, comment, by, input.body);
      announceComment(comment, by, "edited", { changes: { body: { from } } });
    },

    deleteComment(input: By & { comment: number }) {
      const comment = commentWithId(input.comment);
      const by = editorOf(comment, input.by);
      const { issue } = comment;
      touch(world, issue);
      issue.comments = issue.comments.filter((other) => other !== comment);
      world.nodes.delete(comment.id);
      // Deleting one's own comment leaves nothing on the timeline.
      if (by !== comment.author)
        addTimelineEvent(world, issue, "CommentDeletedEvent", by, { deletedCommentAuthor: comment.author });
      announceComment(comment, by, "deleted");
    },
  };
}

/** The removals and additions that turn one list into another, each with the list that it leaves. */
function* listEdits<T>(from: T[], to: T[]): Generator<[item: T, added: boolean, list: T[]]> {
  let list = from;
  for (const item of new Set([...from, ...to])) {
    const added = to.includes(item);
    if (added === from.includes(item)) continue;
    list = added ? [...list, item] : list.filter((other) => other !== item);
    yield [item, added, list];
  }
}

function announceLabel(world: World, thread: Issue | Pull, by: Account, label: Label, added: boolean): void {
  addTimelineEvent(world, thread, added ? "LabeledEvent" : "UnlabeledEvent", by, { label });
  announceThread(world, thread, by, added ? "labeled" : "unlabeled", { label: labelJson(world, thread.repo, label) });
}

function announceAssignee(world: World, thread: Issue | Pull, by: Account, assignee: Account, added: boolean): void {
  addTimelineEvent(world, thread, added ? "AssignedEvent" : "UnassignedEvent", by, { assignee });
  announceThread(world, thread, by, added ? "assigned" : "unassigned", { assignee: userJson(world, assignee) });
}
