import { z } from "zod";
import { commentJson, issueJson } from "../payloads/issues.js";
import { can, type Level } from "../world/access.js";
import type { Comment, Issue, Pull, Thread } from "../world/model.js";
import { refOf } from "../world/threads.js";
import { missing } from "../world/world.js";
import type { Call, Routes } from "./call.js";

export const labelNames = z.array(
  z.union([z.string().min(1).max(50), z.object({ name: z.string().min(1).max(50) }).transform(({ name }) => name)]),
);

const creation = z.object({
  title: z.string().min(1).max(256),
  body: z.string().optional(),
  labels: labelNames.optional(),
  assignees: z.array(z.string()).optional(),
});

const update = creation.partial().extend({
  state: z.enum(["open", "closed"]).optional(),
  state_reason: z.enum(["completed", "not_planned", "reopened"]).nullish(),
});

const commentBody = z.object({ body: z.string().min(1) });

/** The issue routes also serve pull requests, which need the `pull_requests` permission instead of `issues`. */
export function threadIn(call: Call, level: Level = "read"): Issue | Pull {
  const thread = call.repo("metadata").issues.get(Number(call.param("issue_number"))) ?? missing("issue");
  call.repo(permissionFor(thread), level);
  return thread;
}

/** Applies the query parameters `state`, `sort` and `direction`. */
export function filterAndSort<T extends Thread>(call: Call, threads: T[]): T[] {
  const state = call.query("state") ?? "open";
  const key = (thread: T) => (call.query("sort") === "updated" ? thread.updatedAt : thread.number);
  const sorted = threads.filter((thread) => state === "all" || thread.state === state).sort((a, b) => key(a) - key(b));
  return call.query("direction") === "asc" ? sorted : sorted.reverse();
}

export const issueRoutes: Routes = {
  "GET /repos/{owner}/{repo}/issues"(call) {
    const labels = call.query("labels")?.toLowerCase().split(",") ?? [];
    const creator = call.query("creator")?.toLowerCase();
    const threads = updatedSince(call, [...call.repo("issues").issues.values()]).filter(
      (thread) =>
        labels.every((wanted) => thread.labels.some(({ name }) => name.toLowerCase() === wanted)) &&
        (!creator || thread.author.login.toLowerCase() === creator),
    );
    return call.list(filterAndSort(call, threads), (thread) => issueJson(call.world, thread));
  },
  "POST /repos/{owner}/{repo}/issues": {
    creates: "content",
    answer(call) {
      const repo = call.repo("issues", "write");
      const issue = call.actions.openIssue({ ...call.body(creation), by: call.by, repo: repo.id });
      return { status: 201, body: issueJson(call.world, call.world.issue(issue)) };
    },
  },
  "GET /repos/{owner}/{repo}/issues/comments"(call) {
    const all = [...call.repo("issues").issues.values()].flatMap(({ comments }) => comments);
    const sort = call.query("sort");
    const key = (comment: Comment) => (sort === "updated" ? comment.updatedAt : comment.createdAt);
    const sorted = updatedSince(call, all).sort((a, b) => key(a) - key(b) || a.id - b.id);
    if (sort && call.query("direction") !== "asc") sorted.reverse();
    return call.list(sorted, (comment) => commentJson(call.world, comment));
  },
  "PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}"(call) {
    const comment = commentIn(call, Number(call.param("comment_id")));
    call.actions.editComment({ ...call.body(commentBody), by: call.by, comment: comment.id });
    return { body: commentJson(call.world, comment) };
  },
  "DELETE /repos/{owner}/{repo}/issues/comments/{comment_id}"(call) {
    call.actions.deleteComment({ by: call.by, comment: commentIn(call, Number(call.param("comment_id"))).id });
    return { status: 204 };
  },
  "GET /repos/{owner}/{repo}/issues/{issue_number}": (call) => ({ body: issueJson(call.world, threadIn(call)) }),
  "PATCH /repos/{owner}/{repo}/issues/{issue_number}"(call) {
    const thread = threadIn(call, "write");
    const { state, state_reason, ...changes } = call.body(update);
    const target = { by: call.by, issue: refOf(thread) };
    if (Object.keys(changes).length > 0) call.actions.edit({ ...target, ...changes });
    if (state === "open") call.actions.reopenIssue(target);
    if (state === "closed")
      call.actions.closeIssue({ ...target, reason: state_reason === "not_planned" ? state_reason : "completed" });
    return { body: issueJson(call.world, thread) };
  },
  "POST /repos/{owner}/{repo}/issues/{issue_number}/assignees"(call) {
    const { world, by } = call;
    const thread = threadIn(call, "write");
    const { assignees } = call.body(z.object({ assignees: z.array(z.string()).default([]) }));
    // GitHub silently ignores those who cannot be assigned, and a caller who cannot push.
    const added = assignees.flatMap((login) => world.findAccount(login) ?? []).filter(({ kind }) => kind === "User");
    const logins = [...new Set([...thread.assignees, ...added])].map(({ login }) => login);
    if (can(thread.repo, world.account(by), "write"))
      call.actions.edit({ by, issue: refOf(thread), assignees: logins });
    return { status: 201, body: issueJson(world, thread) };
  },
  "GET /repos/{owner}/{repo}/issues/{issue_number}/comments": (call) =>
    call.list(updatedSince(call, threadIn(call).comments), (comment) => commentJson(call.world, comment)),
  "POST /repos/{owner}/{repo}/issues/{issue_number}/comments": {
    creates: "content",
    answer(call) {
      const issue = refOf(threadIn(call, "write"));
      const id = call.actions.comment({ ...call.body(commentBody), by: call.by, issue });
      return { status: 201, body: commentJson(call.world, commentIn(call, id)) };
    },
  },
};

function permissionFor(thread: Issue | Pull): string {
  return thread.kind === "Issue" ? "issues" : "pull_requests";
}

function commentIn(call: Call, id: number): Comment {
  const comment = call.world.nodes.get(id);
  if (comment?.kind !== "IssueComment" || comment.repo !== call.repo("metadata")) missing("comment");
  call.repo(permissionFor(comment.issue), "write");
  return comment;
}

function updatedSince<T extends { updatedAt: number }>(call: Call, items: T[]): T[] {
  const since = Date.parse(call.query("since") ?? "") || 0;
  return items.filter(({ updatedAt }) => updatedAt >= since);
}
