import { accountUrl } from "../payloads/accounts.js";
import { nodeId } from "../payloads/links.js";
import { childTeams, grants, membersOf, NOT_ACCESSIBLE } from "../world/access.js";
import type { Account, App, Team } from "../world/model.js";
import { connection, type Fields, type Paging, type Scope, TypedError } from "./fields.js";

/** As a commit's author a bot is a `User` too, and then keeps its `[bot]`. */
export const userFields: Fields<Account> = {
  id: (account) => nodeId(account),
  databaseId: (account) => account.id,
  login: (account) => account.login,
  name: () => null,
  email: ({ email }) => (email?.public ? email.address : ""),
  url: (account, _, { world }) => accountUrl(world, account),
};

export const botFields: Fields<Account> = { ...userFields, login: (bot) => bot.app?.slug };

export const organizationFields: Fields<Account> = {
  ...userFields,
  team: (org, { slug }: { slug: string }, scope) => teamsOf(org, scope).get(slug.toLowerCase()) ?? null,
  teams: (org, paging: Paging, scope) => connection([...teamsOf(org, scope).values()], paging),
};

export const teamFields: Fields<Team> = {
  id: (team) => nodeId(team),
  databaseId: (team) => team.id,
  slug: (team) => team.slug,
  name: (team) => team.slug,
  combinedSlug: (team) => `${team.org.login}/${team.slug}`,
  members(team, args: Paging & { membership: "ALL" | "IMMEDIATE" | "CHILD_TEAM" | null }) {
    const members = {
      ALL: membersOf(team),
      IMMEDIATE: [...team.members],
      CHILD_TEAM: [...new Set(childTeams(team).flatMap(membersOf))],
    };
    return connection(members[args.membership ?? "ALL"], args);
  },
};

export const appFields: Fields<App> = {
  id: (app) => nodeId(app),
  databaseId: (app) => app.id,
  slug: (app) => app.slug,
  name: (app) => app.name,
};

function teamsOf(org: Account, { caller }: Scope): Map<string, Team> {
  const allowed =
    caller.kind !== "installation" ||
    (caller.installation.account === org && grants(caller.permissions, "members", "read"));
  if (!allowed) throw new TypedError("FORBIDDEN", NOT_ACCESSIBLE);
  return org.teams;
}
