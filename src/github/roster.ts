import { z } from "zod";
import { isApp, type Permission, type Roster } from "../gate/members.js";
import { type Actor, NOBODY } from "../gate/snapshot.js";
import { actor, chunks, connection, followPages, nodesOf, PAGE, Variables } from "./graphql.js";
import type { Installation, Place } from "./installation.js";

const PERMISSIONS: Record<string, Permission> = { ADMIN: "admin", MAINTAIN: "write", WRITE: "write" };
export const PEOPLE_PER_QUERY = 50;

const team = z.object({ members: connection(actor) }).nullable();
const collaborators = z
  .object({ edges: nodesOf(z.object({ permission: z.string(), node: z.object({ databaseId: z.number() }) })) })
  .nullable();
export const aliased = z.record(z.string(), z.unknown());

export const canHavePermission = (person: Actor) => person.id !== NOBODY.id && !isApp(person);

/** Goes inside a selection on a repository. */
export function selectPermissions(variables: Variables, people: readonly Actor[]): string {
  return people
    .map(({ login }, index) => {
      const field = `collaborators(login: ${variables.add("String!", login)}, first: 1)`;
      return `person${index}: ${field} { edges { permission node { databaseId } } }`;
    })
    .join(" ");
}

export function parsePermissions(
  repository: Record<string, unknown>,
  people: readonly Actor[],
): [number, Permission][] {
  return people.flatMap(({ id }, index): [number, Permission][] => {
    const edges = collaborators.parse(repository[`person${index}`])?.edges;
    const edge = edges?.find(({ node }) => node.databaseId === id);
    return [[id, edge ? (PERMISSIONS[edge.permission] ?? "read") : "none"]];
  });
}

/** Goes at a query's root. A personal account has no organization, and so no teams. */
export function selectTeams(variables: Variables, teams: readonly string[], after?: string): string {
  const organization = teams[0]?.split("/")[0];
  if (!organization) return "";
  const cursor = after ? `, after: ${variables.add("String!", after)}` : "";
  const fields = teams.map((entry, index) => {
    const members = `members(first: 100, membership: ALL${cursor}) { ${PAGE} nodes { databaseId login } }`;
    return `team${index}: team(slug: ${variables.add("String!", entry.split("/")[1])}) { ${members} }`;
  });
  return `organization(login: ${variables.add("String!", organization)}) { ${fields.join(" ")} }`;
}

export const withTeams = z.object({ organization: aliased.nullish() });

/** Reads the further pages of what `selectTeams` asked for. A team that is cut short is left out, as unknown. */
export async function parseTeams(
  github: Installation,
  organization: Record<string, unknown> | null | undefined,
  teams: readonly string[],
): Promise<Map<string, Actor[]>> {
  const found = new Map<string, Actor[]>();
  for (const [index, entry] of teams.entries()) {
    const first = team.parse(organization?.[`team${index}`] ?? null);
    if (!first) continue;
    const members = await followPages(first.members, async (after) => {
      const variables = new Variables();
      const page = await github.graphql(
        variables.query(selectTeams(variables, [entry], after)),
        variables.values,
        withTeams,
      );
      return team.unwrap().parse(page.organization?.team0).members;
    });
    if (members.complete) found.set(entry, members.items);
  }
  return found;
}

/** Teams, as `org/slug`, and people's permissions on a repository. */
export async function readRoster(
  github: Installation,
  place: Place,
  wanted: { teams: readonly string[]; people: readonly Actor[] },
): Promise<Roster> {
  const groups = chunks(wanted.people.filter(canHavePermission), PEOPLE_PER_QUERY);
  const permissions = new Map<number, Permission>();
  let teams = new Map<string, Actor[]>();
  for (const [index, people] of (groups.length === 0 && wanted.teams.length > 0 ? [[]] : groups).entries()) {
    const variables = new Variables();
    const asked = index === 0 ? wanted.teams : [];
    const repository = `node(id: ${variables.add("ID!", place.nodeId)}) { ... on Repository { id ${selectPermissions(variables, people)} } }`;
    const query = variables.query(`${repository} ${selectTeams(variables, asked)}`);
    const answer = await github.graphql(query, variables.values, withTeams.extend({ node: aliased }));
    for (const [id, permission] of parsePermissions(answer.node, people)) permissions.set(id, permission);
    if (index === 0) teams = await parseTeams(github, answer.organization, asked);
  }
  return { teams, permissions };
}
