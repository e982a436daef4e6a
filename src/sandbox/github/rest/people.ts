import { type Access, Refusal } from "../api/values.js";
import { membershipJson, organizationJson, profileJson, teamJson, userJson } from "../payloads/accounts.js";
import { can, isMemberOf, mayReadMembers, membersOf, NOT_ACCESSIBLE, shownAccessOf } from "../world/access.js";
import type { Account, Repo } from "../world/model.js";
import type { Routes } from "./call.js";

function abilitiesOf(repo: Repo, user: Account) {
  const has = (access: Access) => user.kind === "User" && can(repo, user, access);
  return {
    pull: has("read"),
    triage: has("triage"),
    push: has("write"),
    maintain: has("maintain"),
    admin: has("admin"),
  };
}

export const peopleRoutes: Routes = {
  "GET /user"({ world, caller }) {
    if (caller.kind !== "user") throw new Refusal(403, NOT_ACCESSIBLE);
    return { body: profileJson(world, caller.user) };
  },
  "GET /users/{username}": {
    credential: "none",
    answer: (call) => ({ body: profileJson(call.world, call.world.account(call.param("username"))) }),
  },
  "GET /orgs/{org}/members"(call) {
    const { world, caller } = call;
    const org = world.findAccount(call.param("org"));
    if (org?.kind !== "Organization") throw new Refusal(404, "Not Found");
    if (call.query("role") !== "admin") throw new Refusal(501, "The sandbox lists only an organization's owners.");
    // Without that permission GitHub lists only public members, and the sandbox has none.

    return call.list(mayReadMembers(caller, org) ? [...org.owners] : [], (owner) => userJson(world, owner));
  },
  "GET /orgs/{org}/teams/{team_slug}/members"(call) {
    const org = call.world.account(call.param("org"));
    if (!mayReadMembers(call.caller, org)) throw new Refusal(403, NOT_ACCESSIBLE);
    const team = org.teams.get(call.param("team_slug").toLowerCase());
    if (!team) throw new Refusal(404, "Not Found");
    return call.list(membersOf(team), (member) => userJson(call.world, member));
  },
  "GET /orgs/{org}/teams/{team_slug}/memberships/{username}"(call) {
    const { world, caller } = call;
    const org = world.account(call.param("org"));

    if (!mayReadMembers(caller, org)) throw new Refusal(403, NOT_ACCESSIBLE);
    const team = org.teams.get(call.param("team_slug").toLowerCase());
    const user = world.account(call.param("username"));
    if (!team || !membersOf(team).includes(user)) throw new Refusal(404, "Not Found");
    const url = `${world.apiUrl}/organizations/${org.id}/team/${team.id}/memberships/${user.login}`;
    return { body: { url, role: org.owners.has(user) ? "maintainer" : "member", state: "active" } };
  },
  "GET /orgs/{org}/memberships/{username}"(call) {
    const { world, caller } = call;
    const [org, user] = [world.account(call.param("org")), world.account(call.param("username"))];
    if (!mayReadMembers(caller, org)) throw new Refusal(403, NOT_ACCESSIBLE);
    if (!isMemberOf(org, user)) throw new Refusal(404, "Not Found");
    return { body: { ...membershipJson(world, org, user), organization: organizationJson(world, org) } };
  },
  "GET /user/memberships/orgs/{org}"(call) {
    const { world, caller } = call;
    if (caller.kind !== "user") throw new Refusal(403, NOT_ACCESSIBLE);
    const org = world.account(call.param("org"));
    if (!isMemberOf(org, caller.user)) throw new Refusal(404, "Not Found");
    return { body: { ...membershipJson(world, org, caller.user), organization: organizationJson(world, org) } };
  },
  "GET /repos/{owner}/{repo}/teams"(call) {
    const repo = call.repo("administration");
    const teams = [...repo.owner.teams.values()].filter(({ access }) => (access.get(repo) ?? "none") !== "none");
    return call.list(teams, (team) => {
      const access = team.access.get(repo);
      const permission = access === "write" ? "push" : access === "read" ? "pull" : access;
      return { ...teamJson(call.world, team), permission };
    });
  },
  "GET /repos/{owner}/{repo}/collaborators"(call) {
    const { world, caller } = call;
    const repo = call.repo("metadata");
    if (caller.kind === "user" && !can(repo, caller.user, "write"))
      throw new Refusal(403, "Must have push access to view repository collaborators.");
    const collaborators = [...world.accounts.values()].filter((user) => shownAccessOf(world, repo, user) !== "none");
    return call.list(collaborators, (user) => ({
      ...userJson(world, user),
      permissions: abilitiesOf(repo, user),
      role_name: repo.customRoles.get(user) ?? shownAccessOf(world, repo, user),
    }));
  },
  "GET /repos/{owner}/{repo}/collaborators/{username}/permission"(call) {
    const repo = call.repo("metadata");
    const user = call.world.account(call.param("username"));
    const granted = shownAccessOf(call.world, repo, user);
    const role = granted === "none" && !repo.private && user.kind === "User" ? "read" : granted;
    const permission = role === "maintain" ? "write" : role === "triage" ? "read" : role;
    const role_name = repo.customRoles.get(user) ?? (role === "none" ? "" : role);
    const permissions = abilitiesOf(repo, user);
    return { body: { permission, role_name, user: { ...userJson(call.world, user), permissions, role_name } } };
  },
};
