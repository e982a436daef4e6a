import type { By, CommitInput, RepoInput } from "../api/inputs.js";
import { type FileEdits, Refusal, type RepoRef } from "../api/values.js";
import { moveBranch, removeBranch } from "../changes/queue.js";
import { importCommit } from "../storage/import.js";
import { emit } from "../webhooks/events.js";
import { covers, repoAndActor, requireOwner } from "../world/access.js";
import { commitAt, tipOf, writeCommit } from "../world/commits.js";
import type { Account, ProtectedCheck, Repo } from "../world/model.js";
import { enforceRules } from "../world/rules.js";
import { repoKey, type World } from "../world/world.js";
import { announceRepositories } from "./installations.js";
import { rulesetActions } from "./rulesets.js";

interface NewRepository extends By {
  repo: string;
  private?: boolean;
  defaultBranch?: string;
  files?: FileEdits;
  empty?: boolean;
}

/** The user's fork, made on first need. */
export function forkOf(world: World, parent: Repo, user: Account): Repo {
  const known = parent.forks.get(user);
  if (known) return known;
  let name = parent.name;
  for (let n = 1; world.repos.has(repoKey(user, name)); n++) name = `${parent.name}-${n}`;
  const fork = newRepo(world, user, name, parent.private, parent.defaultBranch);
  Object.assign(fork, { parent, commits: parent.commits });
  fork.branches.set(parent.defaultBranch, tipOf(parent));
  parent.forks.set(user, fork);
  return fork;
}

export function repositoryActions(world: World) {
  const announce = (repo: Repo, by: Account, action: string, extra = {}) =>
    emit(world, "repository", repo, by, () => ({ action, ...extra }));

  return {
    ...rulesetActions(world),

    /** Returns the id. Private, on `main`, and with a README.md beside `files`, unless told otherwise. */
    createRepository({ defaultBranch: branch = "main", ...input }: NewRepository) {
      const [login = "", name = ""] = input.repo.split("/");
      const [owner, by] = [world.account(login), world.account(input.by)];
      if (owner.kind !== "Organization") requireOwner(owner, by);
      const repo = newRepo(world, owner, name, input.private ?? true, branch);
      if (owner.installation?.repos === "all") announceRepositories(world, owner.installation, by, "added", [repo]);
      announce(repo, by, "created");
      if (!input.empty) {
        const files = { "README.md": `# ${name}\n`, ...input.files };
        const to = writeCommit(world, repo, by, { parent: undefined, branch }, { files, message: "Initial commit" });
        moveBranch(world, { repo, branch, to, by });
      }
      return repo.id;
    },

    /** Starts the default branch of an empty repository at a commit of a bare git directory. */
    importRepository({ directory, sha, ...input }: RepoInput & { directory: string; sha: string }) {
      const [repo, by] = repoAndActor(world, input, "admin");
      const to = importCommit(world.store, directory, repo.commits, sha);
      moveBranch(world, { repo, branch: repo.defaultBranch, to, by });
    },

    renameRepository(input: RepoInput & { to: string }) {
      const [repo, by] = repoAndActor(world, input, "admin");
      const from = repo.name;
      requireFreeName(world, repo.owner, input.to);
      repo.name = input.to;
      world.repos.set(repoKey(repo.owner, repo.name), repo);
      announce(repo, by, "renamed", { changes: { repository: { name: { from } } } });
    },

    deleteRepository(input: RepoInput) {
      const [repo, by] = repoAndActor(world, input, "admin");
      const { installation } = repo.owner;
      announce(repo, by, "deleted");
      if (installation && covers(installation, repo)) {
        if (installation.repos !== "all") installation.repos.delete(repo);
        announceRepositories(world, installation, by, "removed", [repo]);
      }
      repo.owner.repos.delete(repo);
      world.nodes.delete(repo.id);
    },

    archiveRepository(input: RepoInput) {
      const [repo, by] = repoAndActor(world, input, "admin");
      repo.archived = true;
      announce(repo, by, "archived");
    },

    unarchiveRepository(input: RepoInput) {
      const [repo, by] = [world.repo(input.repo), world.account(input.by)];
      requireOwner(repo.owner, by);
      repo.archived = false;
      announce(repo, by, "unarchived");
    },

    setDefaultBranch(input: RepoInput & { branch: string }) {
      const [repo, by] = repoAndActor(world, input, "admin");
      const from = repo.defaultBranch;
      tipOf(repo, input.branch);
      repo.defaultBranch = input.branch;
      announce(repo, by, "edited", { changes: { default_branch: { from } } });
    },

    /** `from` is a branch or a SHA; by default, the default branch. */
    createBranch({ branch, from = "HEAD", ...input }: RepoInput & { branch: string; from?: string }) {
      const [repo, by] = repoAndActor(world, input, "write");
      if (repo.branches.has(branch)) throw new Refusal(422, "Reference already exists");
      const to = commitAt(repo, from);
      enforceRules(world, repo, branch, by, { kind: "create", sha: to.sha });
      moveBranch(world, { repo, branch, to, by });
    },

    /** Pushes a commit that exists, by force if need be. It bypasses every rule. */
    pushCommit({ sha, ...input }: RepoInput & { branch?: string; sha: string }) {
      const [repo, by] = repoAndActor(world, input, "write");
      moveBranch(world, { repo, branch: input.branch ?? repo.defaultBranch, to: commitAt(repo, sha), by });
    },

    deleteBranch(input: RepoInput & { branch: string }) {
      const [repo, by] = repoAndActor(world, input, "write");
      enforceRules(world, repo, input.branch, by, { kind: "delete" });
      removeBranch(world, repo, input.branch, by);
    },

    /** Classic branch protection that requires these checks of everyone but admins. */
    protectBranch({ branch, checks, ...input }: RepoInput & { branch: string; checks: ProtectedCheck[] }) {
      const [repo] = repoAndActor(world, input, "admin");
      tipOf(repo, branch);
      repo.protections.set(branch, checks);
    },

    /** Pushes a commit straight to a branch and returns its SHA. It bypasses every rule unless `enforce` is set. */
    land(input: CommitInput & { repo: RepoRef; branch?: string; enforce?: boolean }) {
      const [repo, by] = repoAndActor(world, input, "write");
      const branch = input.branch ?? repo.defaultBranch;
      const tip = repo.branches.get(branch);
      const to = writeCommit(world, repo, by, { parent: tip ?? repo.branches.get(repo.defaultBranch), branch }, input);
      if (input.enforce) enforceRules(world, repo, branch, by, { kind: tip ? "push" : "create", sha: to.sha });
      moveBranch(world, { repo, branch, to, by });
      return to.sha;
    },
  };
}

function requireFreeName(world: World, owner: Account, name: string): void {
  if (!/^[\w.-]{1,100}$/.test(name)) throw new Refusal(422, `"${name}" is not a valid repository name.`);
  const holder = world.findRepo(`${owner.login}/${name}`);
  if (holder?.name.toLowerCase() === name.toLowerCase())
    throw new Refusal(422, `${owner.login}/${name} already exists.`);
}

function newRepo(world: World, owner: Account, name: string, isPrivate: boolean, defaultBranch: string): Repo {
  requireFreeName(world, owner, name);
  const repo = world.register<Repo>({
    kind: "Repository",
    id: world.nextId(),
    owner,
    name,
    private: isPrivate,
    archived: false,
    createdAt: world.now(),
    pushedAt: world.now(),
    defaultBranch,
    branches: new Map(),
    tags: new Map(),
    commits: new Map(),
    parent: undefined,
    forks: new Map(),
    access: new Map(),
    customRoles: new Map(),
    issues: new Map(),
    labels: new Map(),
    rulesets: new Map(),
    protections: new Map(),
    queue: [],
    activity: [],
    suites: new Map(),
    statuses: new Map(),
    environments: new Map(),
    workflowRuns: new Map(),
    artifacts: [],
  });
  owner.repos.add(repo);
  world.repos.set(repoKey(owner, name), repo);
  return repo;
}
