import { type Access, type AppPermissions, Refusal } from "../api/values.js";
import type { Account, Caller, Installation, Repo, Team } from "./model.js";

export type Level = "read" | "write";

export const NOT_ACCESSIBLE = "Resource not accessible by integration";
const RANK: Record<Access, number> = { none: 0, read: 1, write: 2, admin: 3 };

/** What a person was granted. An app is never a collaborator, whatever it may do. */
export function accessOf(repo: Repo, user: Account): Access {
  let best = ownAccessOf(repo, user);
  for (const team of repo.owner.teams.values()) {
    const granted = team.access.get(repo) ?? "none";
    if (RANK[granted] > RANK[best] && membersOf(team).includes(user)) best = granted;
  }
  return best;
}

/** Whether they have access other than through a child of a team that was granted it. */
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

/** Other apps are taken to have whatever permission a story needs of them. */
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
  if (caller.kind !== "user") return holds(caller, repo);
  const { installation } = repo.owner;
  return (
    can(repo, caller.user, "read") && (!caller.viaApp || (installation !== undefined && covers(installation, repo)))
  );
}

/** Whether a token's permissions cover a call. What a person may write is checked by the action itself. */
export function permits(caller: Caller, repo: Repo, permission: string, level: Level): boolean {
  if (level === "read" && !repo.private) return true;
  if (caller.kind === "user") return true;
  return caller.kind === "installation" && holds(caller, repo) && grants(caller.permissions, permission, level);
}

export function childTeams(team: Team): Team[] {
  return [...team.org.teams.values()].filter((other) => other.parent === team);
}

export function membersOf(team: Team): Account[] {
  return [...new Set([...team.members, ...childTeams(team).flatMap(membersOf)])];
}

function holds(caller: Caller, repo: Repo): boolean {
  return caller.kind === "installation" && covers(caller.installation, repo) && (caller.only?.has(repo) ?? true);
}

/** GitHub names the permission that would have done in a header, as `actions=read`. */
export class NotPermitted extends Refusal {
  constructor(readonly accepted: string) {
    super(403, NOT_ACCESSIBLE);
  }
}
