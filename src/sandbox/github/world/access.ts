import { type Access, type AppPermissions, type IssueRef, Refusal, type RepoRef } from "../api/values.js";
import type { Account, Caller, Installation, Pull, Repo, Team } from "./model.js";
import type { World } from "./world.js";

export type Level = "read" | "write";

export const NOT_ACCESSIBLE = "Resource not accessible by integration";
const RANK: Record<Access, number> = { none: 0, read: 1, triage: 2, write: 3, maintain: 4, admin: 5 };

/** The access that a person has, directly or through a team. An app is never a collaborator, so it gets `none`. */
export function accessOf(repo: Repo, user: Account): Access {
  let best = ownAccessOf(repo, user);
  for (const team of repo.owner.teams.values()) {
    const granted = team.access.get(repo) ?? "none";
    if (RANK[granted] > RANK[best] && membersOf(team).includes(user)) best = granted;
  }
  return best;
}

/** The access that the API shows someone to have. */
export function shownAccessOf({ faults }: World, repo: Repo, user: Account): Access {
  if (!faults.ownersAreCollaborators && repo.owner.owners.has(user)) return "none";
  return faults.teamAccessIsListed ? accessOf(repo, user) : ownAccessOf(repo, user);
}

/** Whether the user has access of their own or as a direct member of a team. Child teams do not count. */
export function hasFirstLevelAccess(repo: Repo, user: Account): boolean {
  const grantsIt = (team: Team) => team.members.has(user) && (team.access.get(repo) ?? "none") !== "none";
  return ownAccessOf(repo, user) !== "none" || [...repo.owner.teams.values()].some(grantsIt);
}

function ownAccessOf(repo: Repo, user: Account): Access {
  if (user.kind !== "User") return "none";
  if (repo.owner.owners.has(user)) return "admin";
  if (repo.parent) return accessOf(repo.parent, user);
  return repo.access.get(user) ?? repo.owner.access.get(user) ?? "write";
}

/** A bot always passes here. An app's permissions are checked on its token, by `permits`. */
export function can(repo: Repo, user: Account, access: Access): boolean {
  if (user.kind === "Bot" || (access === "read" && !repo.private)) return true;
  return RANK[accessOf(repo, user)] >= RANK[access];
}

export function requireAccess(repo: Repo, user: Account, access: Access): void {
  if (!can(repo, user, access)) {
    throw new Refusal(403, `${user.login} needs ${access} access to ${repo.owner.login}/${repo.name}.`);
  }
  if (repo.archived) throw new Refusal(403, "Repository was archived so is read-only.");
}

export function requireOwner(account: Account, user: Account): void {
  if (!account.owners.has(user)) throw new Refusal(403, `${user.login} does not own ${account.login}.`);
}

export function covers(installation: Installation, repo: Repo): boolean {
  return repo.owner === installation.account && (installation.repos === "all" || installation.repos.has(repo));
}

export function reposOf(installation: Installation): Repo[] {
  return [...(installation.repos === "all" ? installation.account.repos : installation.repos)];
}

export function grants(permissions: AppPermissions, permission: string, level: Level): boolean {
  return permissions[permission] === "write" || permissions[permission] === level;
}

export function sees(caller: Caller, repo: Repo): boolean {
  if (!repo.private) return true;
  if (caller.kind !== "user") return installationReaches(caller, repo);
  const { installation } = repo.owner;
  return (
    can(repo, caller.user, "read") && (!caller.viaApp || (installation !== undefined && covers(installation, repo)))
  );
}

/** Whether a token's permissions cover a call. What a person may write is checked by the action itself. */
export function permits(caller: Caller, repo: Repo, permission: string, level: Level): boolean {
  if (level === "read" && !repo.private) return true;
  if (caller.kind === "user")
    return !caller.permissions || grants({ metadata: "read", ...caller.permissions }, permission, level);
  return (
    caller.kind === "installation" && installationReaches(caller, repo) && grants(caller.permissions, permission, level)
  );
}

/** Someone with no more than read access to all of its repositories is an outside collaborator, unless in a team. */
export function isMemberOf(org: Account, user: Account): boolean {
  if (org.kind !== "Organization" || user.kind !== "User") return false;
  const inTeam = [...org.teams.values()].some(({ members }) => members.has(user));
  return org.owners.has(user) || inTeam || RANK[org.access.get(user) ?? "write"] > RANK.read;
}

export function childTeams(team: Team): Team[] {
  return [...team.org.teams.values()].filter((other) => other.parent === team);
}

export function membersOf(team: Team): Account[] {
  return [...new Set([...team.members, ...childTeams(team).flatMap(membersOf)])];
}

function installationReaches(caller: Caller, repo: Repo): boolean {
  return caller.kind === "installation" && covers(caller.installation, repo) && (caller.only?.has(repo) ?? true);
}

/** GitHub names the permission that would have done in a header, as `actions=read`. */
export class NotPermitted extends Refusal {
  constructor(readonly accepted: string) {
    super(403, NOT_ACCESSIBLE);
  }
}

export function mayReadMembers(caller: Caller, org: Account): boolean {
  if (caller.kind !== "installation") return true;
  return caller.installation.account === org && grants(caller.permissions, "members", "read");
}

/** Looks up the repository and the account that an action names, and refuses an account without this access. */
export function repoAndActor(world: World, input: { repo: RepoRef; by: string }, access: Access): [Repo, Account] {
  const [repo, by] = [world.repo(input.repo), world.account(input.by)];
  requireAccess(repo, by, access);
  return [repo, by];
}

/** As `repoAndActor`, for an action on a pull request. */
export function pullAndActor(world: World, input: { pull: IssueRef; by: string }, access: Access): [Pull, Account] {
  return [world.pull(input.pull), repoAndActor(world, { repo: input.pull.repo, by: input.by }, access)[1]];
}
