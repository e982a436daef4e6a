import { isIn } from "../../../../core/gate/teams.js";
import { isAtLeast, PERMISSION_LEVELS, type Permission } from "../../../../core/protocol/holders.js";
import { count } from "../../../../core/protocol/words.js";
import { userOf } from "../../../../platform/github/answers.js";
import { repoParams } from "../../../../platform/github/installation.js";
import { permissionBy } from "../../../../platform/github/permissions.js";
import { readRoster } from "../../../../platform/github/roster.js";
import { ok, type Probe, refusedIfInvalid, type Trial, untested, wrong } from "./probe.js";

const MAX_TEAMS = 3;
const MAX_PEOPLE = 10;
/** By REST's names for a team's access. Every member of an organization may have less than these without a team. */
const TEAM_ACCESS: Record<string, Permission> = { push: "write", maintain: "maintain", admin: "admin" };

/** Teams and permissions, as a verdict reads them. */
const rosterOf = ({ github, repository, pace }: Trial, wanted: Parameters<typeof readRoster>[2]) =>
  pace.retry(() => readRoster(github, repository, wanted)).catch(refusedIfInvalid);

export const ownAccessIsListed: Probe = {
  id: "access",
  claim: "The App reads the access that the token's owner has.",
  risk: "Approvals and votes by `writer` and `admin` would count wrongly.",
  async run(trial) {
    const { user } = trial;
    const read = (await rosterOf(trial, { teams: [], people: [user] })).permissions.get(user.id) ?? "none";
    return read === user.permission ? ok() : wrong(`They have ${user.permission}, and Relic reads ${read}.`);
  },
};

export const teamAccessIsListed: Probe = {
  id: "teams",
  claim: "The App reads a team's members, and the access that they have through it.",
  risk: "Approvals by people who have their access through a team would not count.",
  async run(trial) {
    const { github, rulesetWriter, repository, account } = trial;
    if (account.personal) return untested("A personal account has no teams.");
    const listed = await rulesetWriter.all("GET /repos/{owner}/{repo}/teams", repoParams(repository));
    const teams = listed.filter(({ permission }) => TEAM_ACCESS[permission]).slice(0, MAX_TEAMS);
    const how = "Give a team write access to the repository. It needs a member who is not an owner.";
    if (teams.length === 0) return untested(how);
    // An owner has every access without a team.
    const owners = (await github.all("GET /orgs/{org}/members", { org: account.login, role: "admin" })).map(userOf);
    let checked = 0;
    for (const { slug, permission } of teams) {
      const asked = { org: account.login, team_slug: slug, per_page: 100 };
      const all = await github.rest("GET /orgs/{org}/teams/{team_slug}/members", asked).catch(refusedIfInvalid);
      const people = all
        .map(userOf)
        .filter(({ id }) => !owners.some((owner) => owner.id === id))
        .slice(0, MAX_PEOPLE);
      const team = `${account.login}/${slug}`.toLowerCase();
      const roster = await rosterOf(trial, { teams: [team], people });
      if (people.some((each) => isIn(roster.teams.get(team), each) !== "yes")) return wrong("A member is missing.");
      if (people.some(({ id }) => !isAtLeast(roster.permissions.get(id) ?? "none", TEAM_ACCESS[permission] ?? "write")))
        return wrong("A member has less access than their team.");
      checked += people.length;
    }
    return checked > 0 ? ok(`It compared ${count(checked, "member")}.`) : untested(how);
  },
};

export const customRolesHaveBase: Probe = {
  id: "custom-roles",
  claim: "The holder of a custom role is read as having its base role.",
  risk: "Their approvals and votes would count wrongly.",
  async run(trial) {
    const { github, repository } = trial;
    const listed = await github.rest("GET /repos/{owner}/{repo}/collaborators", {
      ...repoParams(repository),
      per_page: 100,
    });
    const holders = listed
      .filter(({ role_name }) => role_name && !PERMISSION_LEVELS.some((each) => each === role_name))
      .slice(0, MAX_PEOPLE);
    if (holders.length === 0)
      return untested("Give someone a custom role in the repository. That takes an Enterprise plan.");
    const { permissions } = await rosterOf(trial, { teams: [], people: holders.map(userOf) });
    const agree = holders.every((each) => permissions.get(Number(each.id)) === permissionBy(each.permissions));
    return agree ? ok() : wrong("REST and GraphQL give them different access.");
  },
};
