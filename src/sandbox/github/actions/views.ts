import type { Views } from "../api/actions.js";
import type { IssueView } from "../api/values.js";
import { threadUrl } from "../payloads/links.js";
import type { GitDirectories } from "../storage/directories.js";
import { TREE_MODE } from "../storage/objects.js";
import { commitAt, tipOf } from "../world/commits.js";
import type { Issue, Pull } from "../world/model.js";
import { runsOf } from "../world/suites.js";
import { pullsOf } from "../world/threads.js";
import type { World } from "../world/world.js";

export function views(world: World, directories: GitDirectories): Views {
  const issueView = (thread: Issue | Pull): IssueView => ({
    number: thread.number,
    url: threadUrl(world, thread),
    author: thread.author.login,
    title: thread.title,
    body: thread.body,
    state: thread.state,
    stateReason: thread.stateReason,
    labels: thread.labels.map((label) => label.name),
    assignees: thread.assignees.map((assignee) => assignee.login),
    comments: thread.comments.map(({ id, author, body }) => ({ id, author: author.login, body })),
  });

  return {
    checkRuns: (repo, sha) =>
      runsOf(world.repo(repo), sha).map(({ id, name, suite: { app }, status, conclusion, title, summary, text }) => ({
        id,
        name,
        headSha: sha,
        appId: app.id,
        app: app.slug,
        status,
        conclusion,
        title,
        summary,
        text,
      })),

    rulesets: (repo) =>
      [...world.repo(repo).rulesets.values()].map(({ createdAt: _, updatedAt: __, ...ruleset }) =>
        structuredClone(ruleset),
      ),

    issue: (ref) => issueView(world.issue(ref)),

    issues: (repo) => [...world.repo(repo).issues.values()].filter(({ kind }) => kind === "Issue").map(issueView),

    pull(ref) {
      const pull = world.pull(ref);
      const { base, branch, head, heads, draft, merge } = pull;
      return {
        ...issueView(pull),
        base,
        branch,
        head: head.sha,
        heads: [...heads],
        draft,
        target: pull.stack?.base ?? base,
        requested: pull.requested.map(({ login }) => login),
        merged: merge !== undefined,
      };
    },

    branchHead: (repo, branch) => tipOf(world.repo(repo), branch).sha,

    readFile(repo, ref, path) {
      const entry = world.store.entryAt(commitAt(world.repo(repo), ref).tree, path);
      return entry && entry.mode !== TREE_MODE ? world.store.blob(entry.sha).toString() : null;
    },

    gitDirectory(ref) {
      const repo = world.repo(ref);
      return directories.write(String(repo.id), {
        commits: repo.commits.keys(),
        head: `refs/heads/${repo.defaultBranch}`,
        refs: [
          ...[...repo.branches].map(([branch, tip]): [string, string] => [`refs/heads/${branch}`, tip.sha]),
          ...pullsOf(repo).map(({ number, head }): [string, string] => [`refs/pull/${number}/head`, head.sha]),
        ],
      });
    },
  };
}
