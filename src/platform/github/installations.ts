import { isOrganization, organizationOf } from "../../core/protocol/holders.js";
import { required } from "./answers.js";
import type { Client } from "./client.js";
import { orMissing } from "./errors.js";
import type { Installation } from "./installation.js";
import { ORGANIZATION_ID } from "./organization.js";
import { fieldsOf, graphql, objectAt, Query } from "./query.js";
import type { Data } from "./request.js";

function installationOf(found: Data<"GET /app/installations/{installation_id}">) {
  const { id, account, suspended_at, events, html_url: url } = found;
  const permissions: Record<string, string> = found.permissions;
  // An installation on an enterprise has a slug and no login, and no repositories.
  const owner =
    account && "login" in account
      ? { id: Number(account.id), login: account.login, personal: account.type === "User" }
      : null;
  return { id, account: owner, suspended: Boolean(suspended_at), permissions, events, url };
}

export async function listInstallations(app: Client) {
  return (await app.all("GET /app/installations", {})).map(installationOf);
}

/** The installations that are not suspended. `chosen` has all of them, or only the one on this account. */
export async function activeInstallations(app: Client, login?: string) {
  const active = (await listInstallations(app)).flatMap(({ id, account, suspended }) =>
    account && !suspended ? [{ id, account }] : [],
  );
  const isChosen = (each: string) => login === undefined || each.toLowerCase() === login.toLowerCase();
  return { active, chosen: active.filter(({ account }) => isChosen(account.login)) };
}

export function readInstallation(app: Client, id: number) {
  return orMissing(app.rest("GET /app/installations/{installation_id}", { installation_id: id }).then(installationOf));
}

/** The installation that has this repository, if one does. */
export function installationOn(app: Client, repository: { owner: string; repo: string }) {
  return orMissing(app.rest("GET /repos/{owner}/{repo}/installation", repository).then(installationOf));
}

export async function listRepositories(github: Installation) {
  const all = [];
  for await (const { page } of github.pages("GET /installation/repositories", {})) {
    for (const { id, name, node_id: nodeId, default_branch: defaultBranch, ...flags } of page.repositories)
      all.push({ id: Number(id), name, private: flags.private, nodeId, defaultBranch, present: !flags.archived });
  }
  return all;
}

/** Null where nobody has this login. */
export async function findUserId(github: Installation, login: string): Promise<number | null> {
  const user = await orMissing(github.rest("GET /users/{username}", { username: login }));
  return user && Number(user.id);
}

const TEAM_ID = graphql(`fragment TeamId on Team { databaseId }`);

/** By `org/slug` or `org:NAME`. A team that GitHub does not show is absent. */
export async function findTeamIds(github: Installation, teams: readonly string[]): Promise<Map<string, number>> {
  const [first] = teams;
  if (!first) return new Map();
  const query = new Query();
  const fields = teams.map((entry, index) =>
    isOrganization(entry)
      ? query.spread(ORGANIZATION_ID)
      : `team${index}: team(slug: ${query.variable("String!", entry.split("/")[1])}) { ${query.spread(TEAM_ID)} }`,
  );
  const selection = `organization(login: ${query.variable("String!", organizationOf(first))}) { ${fields.join(" ")} }`;
  const answer = objectAt(await github.send(query, selection), "organization");
  return new Map(
    teams.flatMap((entry, index) => {
      const team = isOrganization(entry)
        ? fieldsOf(ORGANIZATION_ID, answer)
        : fieldsOf(TEAM_ID, answer?.[`team${index}`]);
      return team ? [[entry, required(team.databaseId, "a team's id")]] : [];
    }),
  );
}
