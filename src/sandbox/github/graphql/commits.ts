import { iso, repoUrl } from "../payloads/links.js";
import { ancestry, contains } from "../storage/history.js";
import type { Commit, Signature } from "../storage/objects.js";
import { accountOf, authorsOf, commitsOfPull } from "../world/commits.js";
import { pullsOf } from "../world/threads.js";
import type { World } from "../world/world.js";
import { commitCheckFields } from "./checks.js";
import { connection, type Fields, type Paging, readPull, requireRead, TypedError } from "./fields.js";
import { type CommitNode, commitConnection, entryNode } from "./objects.js";
import { type Ordered, ordered } from "./repositories.js";

export const commitFields: Fields<CommitNode> = {
  ...commitCheckFields,
  oid: ({ commit }) => commit.sha,
  url: ({ repo, commit }, _, { world }) => `${repoUrl(world, repo)}/commit/${commit.sha}`,
  repository: ({ repo }) => repo,
  message: ({ commit }) => commit.message,
  messageHeadline: ({ commit }) => commit.message.split("\n")[0],
  messageBody: ({ commit }) => commit.message.split("\n").slice(1).join("\n").trim(),
  authoredDate: ({ commit }) => iso(commit.author.at),
  committedDate: ({ commit }) => iso(commit.committer.at),
  committedViaWeb: ({ commit }) => commit.committer.email === "noreply@github.com",
  tree: ({ repo, commit }) => ({ kind: "Tree", repo, sha: commit.tree, path: "" }),
  file: ({ repo, commit }, { path }: { path: string }, { world }) =>
    entryNode(world, repo, path, world.store.entryAt(commit.tree, path) ?? unresolvedFile(path)),
  // GitHub signs the commits that it makes itself.
  signature({ commit }) {
    const wasSignedByGitHub = commit.committer.email === "noreply@github.com";
    return commit.signed || wasSignedByGitHub ? { kind: "GpgSignature", isValid: true, wasSignedByGitHub } : null;
  },
  author: ({ commit }, _, { world }) => gitActor(world, commit.author),
  committer: ({ commit }, _, { world }) => gitActor(world, commit.committer),
  authors: ({ commit }, paging: Paging, { world }) =>
    connection(
      authorsOf(commit).map((each) => gitActor(world, each)),
      paging,
    ),
  parents: ({ repo, commit }, paging: Paging) => commitConnection(repo, commit.parents, paging),

  history({ repo, commit }, args: Paging & { path?: string | null; author?: { emails: string[] } | null }, { world }) {
    const { path, author } = args;
    const shaAt = ({ tree }: Commit) => world.store.entryAt(tree, path ?? "")?.sha;
    const touches = (each: Commit) =>
      each.parents.length > 0
        ? each.parents.every((parent) => shaAt(parent) !== shaAt(each))
        : shaAt(each) !== undefined;
    const commits = ancestry(commit)
      .filter((each) => !path || touches(each))
      .filter((each) => !author || author.emails.includes(each.author.email));
    return commitConnection(repo, commits, args);
  },

  /** For a commit on the default branch, the merged pull requests that contain it. For any other, the open ones too. */
  associatedPullRequests({ repo, commit }, args: Paging & Ordered, scope) {
    requireRead(scope, repo, "pull_requests");
    const main = repo.branches.get(repo.defaultBranch);
    const landed = main !== undefined && contains(main, commit);
    const pulls = pullsOf(repo)
      .filter((pull) => pull.merge || (!landed && pull.state === "open"))
      .filter((pull) => {
        const merged = pull.merge ? commitsOfPull({ ...pull, head: pull.merge.commit }) : [];
        const named = scope.world.faults.rebasedCommitsHavePull ? merged : merged.slice(-1);
        return named.includes(commit) || commitsOfPull(pull).includes(commit);
      });
    return connection(
      ordered(
        pulls.map((pull) => readPull(scope, pull)),
        args,
      ),
      args,
    );
  },
};

function gitActor(world: World, signature: Signature) {
  return {
    name: signature.name,
    email: signature.email,
    date: iso(signature.at),
    user: accountOf(world, signature) ?? null,
  };
}

function unresolvedFile(path: string): never {
  throw new TypedError("NOT_FOUND", `Could not resolve file for path '${path}'.`);
}
