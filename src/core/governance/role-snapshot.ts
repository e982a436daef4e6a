import { z } from "zod";
import type { Charter } from "../gate/formats.js";
import type { Members, Roster } from "../gate/members.js";
import { type Actor, actorSchema, distinctActors } from "../gate/snapshot.js";
import { isIn, isLarge, largeAmong, largeTeamSchema, membershipOf, type Team } from "../gate/teams.js";
import { teamsOf } from "../protocol/charter.js";
import { hashOf } from "../protocol/hash.js";
import { permissionSchema } from "../protocol/holders.js";
import { approverRolesOf } from "../protocol/scopes.js";
import { holdersOfAny } from "./attachable.js";
import type { ValidationContext } from "./validation.js";

/** The roles by which a proposal's votes were last counted. The sweep recounts when they change. */
export const roleSnapshotSchema = z.object({
  teams: z.string(),
  /** The people whose permission on the repository affects the count. */
  people: z.array(z.object({ actor: actorSchema, permission: permissionSchema })),
  /** Which of those people are in each of the charter's large teams. */
  largeTeams: z.array(z.tuple([z.string(), largeTeamSchema])).optional(),
  /** The approvers' ids. Null if GitHub did not list them all. */
  approvers: z.array(z.number()).nullable(),
  /** The scope whose approvers those are. */
  scope: z.string().optional(),
});
export type RoleSnapshot = z.infer<typeof roleSnapshotSchema>;

export function digestOfTeams(charter: Charter, teams: Roster["teams"]): string {
  const idsIn = (team: Team | undefined) => (isLarge(team) ? "large" : (team?.map(({ id }) => id).sort() ?? null));
  return hashOf(Object.fromEntries(teamsOf(charter).map((entry) => [entry, idsIn(teams.get(entry))]))).slice(0, 32);
}

/** Whether anyone in the snapshot is known to have joined or left a large team since. */
export function hasJoinedOrLeft({ largeTeams = [] }: RoleSnapshot, teams: Roster["teams"]): boolean {
  return largeTeams.some(
    ([entry, { members, nonMembers }]) =>
      members.some((actor) => isIn(teams.get(entry), actor) === "no") ||
      nonMembers.some((actor) => isIn(teams.get(entry), actor) === "yes"),
  );
}

/** `members` must have been read for the people in `people`. */
export function roleSnapshotOf(
  members: Members,
  charter: Charter,
  people: readonly Actor[],
  scope?: string,
): RoleSnapshot {
  const { roster } = members;
  const roles = approverRolesOf(charter, scope);
  const isListed = roles.every((role) => charter.roles.get(role)?.every((entry) => members.isFullyListed(entry)));
  return {
    teams: digestOfTeams(charter, roster.teams),
    people: people.flatMap((actor) => {
      const permission = roster.permissions.get(actor.id);
      return permission ? [{ actor, permission }] : [];
    }),
    largeTeams: largeAmong(roster.teams).map((entry) => [entry, membershipOf(roster.teams.get(entry), people)]),
    approvers: isListed ? distinctActors(roles.flatMap((role) => members.holders(role))).map(({ id }) => id) : null,
    ...(scope !== undefined && { scope }),
  };
}

/** If a permission gives the approver role, adds its holders from the repository's list of collaborators. */
export function withApprovers(
  snapshot: RoleSnapshot,
  { roleHolders, location: { rulebook, repository } }: ValidationContext,
): RoleSnapshot {
  const roles = approverRolesOf(rulebook.charter, snapshot.scope);
  const isByPermission = roles.some((role) => roleHolders.members.isByPermission(role));
  const holders = isByPermission ? holdersOfAny(roleHolders, roles, repository) : undefined;
  if (!holders) return snapshot;
  const items = roleHolders.collaborators.get(repository.id)?.items ?? [];
  const known = new Set(snapshot.people.map(({ actor }) => actor.id));
  const approvers = holders.map(({ id }) => id);
  const more = items.filter(({ actor }) => approvers.includes(actor.id) && !known.has(actor.id));
  return { ...snapshot, people: [...snapshot.people, ...more], approvers };
}
