import { fullName, iso, repoUrl } from "../payloads/links.js";
import { repoJson } from "../payloads/repositories.js";
import { accessOf, can, hasFirstLevelAccess, shownAccessOf } from "../world/access.js";
import { codeownersAt } from "../world/codeowners.js";
import type { Account, Repo, Thread } from "../world/model.js";
import { queueRuleOn } from "../world/rules.js";
import { entriesOf, pullsOf } from "../world/threads.js";
import {
  connection,
  type Fields,
  idFields,
  type Paging,
  readPull,
  requireRead,
  type Scope,
  TypedError,
  unimplemented,
  unresolved,
} from "./fields.js";
import { commitNode, objectAt, refAt } from "./objects.js";
import { pullState } from "./pulls.js";
import { isNamed, mentions } from "./search.js";

export interface Ordered {
  orderBy?: { field: "CREATED_AT" | "UPDATED_AT" | "COMMENTS"; direction: "ASC" | "DESC" } | null;
}

interface Filtered extends Paging, Ordered {
  states?: string[] | null;
  labels?: string[] | null;
}

type IssueFilter = Pick<Filtered, "states"> &
  Partial<Record<"since" | "assignee" | "createdBy" | "mentioned", string | null>>;

export const repositoryFields: Fields<Repo> = {
  ...idFields,
  name: (repo) => repo.name,
  url: (repo, _, { world }) => repoUrl(world, repo),
  nameWithOwner: fullName,
  description: () => null,
  sshUrl: (repo, _, { world }) => repoJson(world, repo).ssh_url,
  parent: (repo) => repo.parent ?? null,
  isFork: (repo) => repo.parent !== undefined,
  isArchived: (repo) => repo.archived,
  pushedAt: (repo) => iso(repo.pushedAt),
  hasIssuesEnabled: (repo) => !repo.issuesOff,
  hasWikiEnabled: () => false,
  isPrivate: (repo) => repo.private,
  visibility: (repo) => (repo.private ? "PRIVATE" : "PUBLIC"),
  viewerPermission(repo, _, { caller }) {
    if (caller.kind !== "user") return null;
    const access = accessOf(repo, caller.user);
    return (access === "none" ? "read" : access).toUpperCase();
  },
  mergeCommitAllowed: () => true,
  squashMergeAllowed: () => true,
  rebaseMergeAllowed: () => true,
  createdAt: (repo) => iso(repo.createdAt),
  owner: (repo) => repo.owner,
  defaultBranchRef: (repo, _, scope) => refAt(scope, repo, repo.defaultBranch),
  ref: (repo, { qualifiedName }: { qualifiedName: string }, scope) =>
    refAt(scope, repo, qualifiedName.replace(/^refs\/heads\//, "")),
  object: (repo, { oid, expression }: { oid?: string; expression?: string }, scope) =>
    objectAt(scope, repo, oid ?? expression ?? ""),
  mergeQueue: (repo, { branch }: { branch?: string | null }, scope) =>
    mergeQueueOf(scope, repo, branch ?? repo.defaultBranch),
  codeowners(repo, { refName }: { refName?: string | null }, { world }) {
    const tip = repo.branches.get(refName ?? repo.defaultBranch);
    return tip ? codeownersAt(world, repo, tip) : null;
  },
  label: (repo, { name }: { name: string }) => repo.labels.get(name.toLowerCase()) ?? null,
  labels(repo, args: Paging & { query?: string | null; orderBy?: { field: string; direction: string } | null }) {
    const { query, orderBy } = args;
    const labels = [...repo.labels.values()].filter(({ name, description }) =>
      `${name}\n${description ?? ""}`.toLowerCase().includes(query?.toLowerCase() ?? ""),
    );
    if (orderBy?.field === "NAME") labels.sort((a, b) => a.name.localeCompare(b.name, "en"));
    return connection(orderBy?.direction === "DESC" ? labels.reverse() : labels, args);
  },
  assignableUsers: (repo, paging: Paging, { world }) =>
    connection(
      [...world.accounts.values()].filter((user) => accessOf(repo, user) !== "none"),
      paging,
    ),

  collaborators(repo, args: Paging & { login?: string | null }, { world, caller }) {
    if (caller.kind === "user" && !can(repo, caller.user, "write"))
      throw new TypedError("FORBIDDEN", "Must have push access to view repository collaborators.");
    const people =
      typeof args.login === "string" ? [world.findAccount(args.login) ?? []].flat() : [...world.accounts.values()];
    // Unlike REST, it leaves out the members of child teams (peter-evans/slash-command-dispatch#120).
    const collaborators = people.filter(
      (user) => hasFirstLevelAccess(repo, user) && shownAccessOf(world, repo, user) !== "none",
    );
    const shown = (user: Account) =>
      repo.customRoles.has(user) && !world.faults.customRolesShowBase ? "read" : shownAccessOf(world, repo, user);
    return connection(collaborators, args, (user) => ({ permission: shown(user).toUpperCase() }));
  },

  pullRequest(repo, { number }: { number: number }, scope) {
    const pull = repo.issues.get(number);
    return pull?.kind === "PullRequest"
      ? readPull(scope, pull)
      : unresolved(`a PullRequest with the number of ${number}`);
  },

  pullRequests(repo, args: Filtered & { baseRefName?: string | null; headRefName?: string | null }, scope) {
    requireRead(scope, repo, "pull_requests");
    const { states, baseRefName, headRefName } = args;
    const pulls = pullsOf(repo)
      .map((pull) => readPull(scope, pull))
      .filter((pull) => states?.includes(pullState(pull)) ?? true)
      .filter((pull) => (!baseRefName || pull.base === baseRefName) && (!headRefName || pull.branch === headRefName));
    return connection(ordered(labelled(pulls, args), args), args);
  },

  issue(repo, { number }: { number: number }, scope) {
    requireRead(scope, repo, "issues");
    const issue = repo.issues.get(number);
    return issue?.kind === "Issue" ? issue : unresolved(`an Issue with the number of ${number}`);
  },

  issues(repo, args: Filtered & { filterBy?: IssueFilter | null }, scope) {
    requireRead(scope, repo, "issues");
    const { since, assignee, createdBy, mentioned, states: alsoStates, ...others } = args.filterBy ?? {};
    for (const [name, value] of Object.entries(others)) if (value) unimplemented(`the issue filter "${name}"`);
    const states = args.states ?? alsoStates;
    const issues = [...repo.issues.values()]
      .filter(({ kind, state }) => kind === "Issue" && (states?.includes(state.toUpperCase()) ?? true))
      .filter(({ author }) => !createdBy || isNamed(author, createdBy, scope))
      .filter(
        ({ assignees }) => !assignee || assignees.some((each) => assignee === "*" || isNamed(each, assignee, scope)),
      )
      .filter((issue) => !mentioned || mentions(issue, mentioned, scope))
      .filter(({ updatedAt }) => !since || updatedAt >= Date.parse(since));
    return connection(ordered(labelled(issues, args), args), args);
  },

  issueOrPullRequest(repo, { number }: { number: number }, scope) {
    const thread = repo.issues.get(number) ?? unresolved(`an issue or pull request with the number of ${number}`);
    if (thread.kind === "PullRequest") return readPull(scope, thread);
    requireRead(scope, repo, "issues");
    return thread;
  },
};

export function ordered<T extends Thread>(threads: T[], { orderBy }: Ordered): T[] {
  if (!orderBy) return threads;
  const key = ({ createdAt, updatedAt, comments }: T) =>
    ({ CREATED_AT: createdAt, UPDATED_AT: updatedAt, COMMENTS: comments.length })[orderBy.field];
  const sorted = threads.toSorted((a, b) => key(a) - key(b));
  return orderBy.direction === "ASC" ? sorted : sorted.reverse();
}

/** GraphQL matches any one of the labels, whereas REST requires all of them. */
function labelled<T extends Thread>(threads: T[], { labels }: Filtered): T[] {
  const wanted = labels?.map((name) => name.toLowerCase());
  return wanted
    ? threads.filter((thread) => thread.labels.some(({ name }) => wanted.includes(name.toLowerCase())))
    : threads;
}

function mergeQueueOf(scope: Scope, repo: Repo, branch: string) {
  requireRead(scope, repo, "merge_queues");
  const rule = queueRuleOn(scope.world, repo, branch);
  if (!rule) return null;
  const entries = entriesOf(repo, branch).map(({ pull, group }, index) => ({
    position: index + 1,
    pullRequest: () => readPull(scope, pull),
    baseCommit: group ? commitNode(repo, group.parent) : null,
    headCommit: group ? commitNode(repo, group.commit) : null,
  }));
  return {
    configuration: { mergeMethod: rule.merge_method, mergingStrategy: rule.grouping_strategy },
    entries: (paging: Paging) => connection(entries, paging),
  };
}
