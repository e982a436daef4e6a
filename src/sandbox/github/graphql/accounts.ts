import { accountUrl } from "../payloads/accounts.js";
import { childTeams, isMemberOf, mayReadMembers, membersOf, NOT_ACCESSIBLE } from "../world/access.js";
import type { Account, App, Team } from "../world/model.js";
import { connection, type Fields, idFields, type Paging, type Scope, TypedError, unimplemented } from "./fields.js";

/** GraphQL also gives a bot as a `User` when it is a commit's author. Its login then keeps `[bot]`. */
export const userFields: Fields<Account> = {
  ...idFields,
  login: (account) => account.login,
  name: () => null,
  email: ({ email }) => (email?.public ? email.address : ""),
  url: (account, _, { world }) => accountUrl(world, account),
};

export const botFields: Fields<Account> = { ...userFields, login: (bot) => bot.app?.slug };

export const organizationFields: Fields<Account> = {
  ...userFields,
  team: (org, { slug }: { slug: string }, scope) => teamsOf(org, scope).get(slug.toLowerCase()) ?? null,
  membersWithRole(org, paging: Paging, { world, caller }) {
    // Without the permission GitHub lists only public members, and the sandbox has none.
    const people = mayReadMembers(caller, org) ? [...world.accounts.values()] : [];
    return connection(
      people.filter((user) => isMemberOf(org, user)),
      paging,
    );
  },
  teams(org, args: Paging & { userLogins?: string[] | null; rootTeamsOnly?: boolean | null }, scope) {
    const { userLogins, rootTeamsOnly } = args;
    // Only direct members match (diggerhq/digger#2718), and a login that nobody has filters nothing.
    const users = (userLogins ?? []).flatMap((login) => scope.world.findAccount(login) ?? []);
    const matches = (team: Team) =>
      !(rootTeamsOnly && team.parent) && (users.length === 0 || users.some((user) => team.members.has(user)));
    return connection([...teamsOf(org, scope).values()].filter(matches), args);
  },
};

interface MemberFilter extends Paging {
  membership: "ALL" | "IMMEDIATE" | "CHILD_TEAM" | null;
  query?: string | null;
  orderBy?: { field: string; direction: string } | null;
}

export const teamFields: Fields<Team> = {
  ...idFields,
  slug: (team) => team.slug,
  name: (team) => team.slug,
  members(team, args: MemberFilter) {
    const members = {
      ALL: membersOf(team),
      IMMEDIATE: [...team.members],
      CHILD_TEAM: [...new Set(childTeams(team).flatMap(membersOf))],
    };
    const { membership, query, orderBy } = args;
    // `query` matches any part of a login. GitHub also searches names, which sandbox users do not have.
    const part = query?.toLowerCase() ?? "";
    const found = members[membership ?? "ALL"].filter(({ login }) => login.toLowerCase().includes(part));
    if (orderBy && (orderBy.field !== "LOGIN" || orderBy.direction !== "ASC")) unimplemented("that order of members");
    if (orderBy) found.sort((a, b) => (a.login.toLowerCase() < b.login.toLowerCase() ? -1 : 1));
    return connection(found, args);
  },
};

export const appFields: Fields<App> = {
  ...idFields,
  slug: (app) => app.slug,
  name: (app) => app.name,
};

function teamsOf(org: Account, { caller }: Scope): Map<string, Team> {
  if (!mayReadMembers(caller, org)) throw new TypedError("FORBIDDEN", NOT_ACCESSIBLE);
  // Only an organization's members see its teams.
  return caller.kind === "user" && !isMemberOf(org, caller.user) ? new Map() : org.teams;
}
