import type { Actor } from "../../core/gate/snapshot.js";
import type { Permission } from "../../core/protocol/holders.js";
import { isAtLeast } from "../../core/protocol/holders.js";
import { required } from "./answers.js";
import type { Client } from "./client.js";
import { orMissing } from "./errors.js";
import { type Installation, type RepoRef, repoParams } from "./installation.js";
import { type Answer, fieldsOf, graphql, objectAt, type Query } from "./query.js";

/** By GraphQL's names. Any other is `read`. */
export const PERMISSIONS: Record<string, Permission> = {
  ADMIN: "admin",
  MAINTAIN: "maintain",
  WRITE: "write",
  TRIAGE: "triage",
};

/** To confirm more people than this, a list of the collaborators is likely to take fewer requests. */
const MAX_CONFIRMED_SINGLY = 10;

const OWNER = graphql(`fragment RepositoryVisibility on Repository { isPrivate owner { __typename } }`);
const GRANTS = graphql(
  `fragment Grants on RepositoryCollaboratorConnection { edges { permission node { databaseId } } }`,
);
const TEAM_COUNT = graphql(`fragment TeamCount on TeamConnection { totalCount }`);

/** REST's `permission` has only these. It gives `maintain` as `write`, and `triage` as `read`. */
const REST_PERMISSIONS = ["admin", "write", "read", "none"] as const;

type Abilities = Partial<Record<"admin" | "maintain" | "push" | "triage", boolean>>;

/** For a custom role, these flags are those of the role that it is based on. */
export function permissionBy({ admin, maintain, push, triage }: Abilities = {}): Permission {
  if (admin) return "admin";
  if (maintain) return "maintain";
  if (push) return "write";
  return triage ? "triage" : "read";
}

/** Without this, a query that asks about an organization's teams is refused. */
export const seesTeams = async (github: Installation) => "members" in (await github.permissions());

/** REST's list, which has the members of child teams. */
export async function listCollaborators(github: Client, repository: { owner: string; repo: string }, maxPages = 1) {
  const items: { actor: Actor; permission: Permission }[] = [];
  let left = maxPages;
  const route = "GET /repos/{owner}/{repo}/collaborators";
  for await (const { page, more } of github.pages(route, repository)) {
    for (const { id, login, permissions: may } of page)
      items.push({ actor: { id: Number(id), login }, permission: permissionBy(may) });
    if (more && --left <= 0) return { items, complete: false };
  }
  return { items, complete: true };
}

/**
 * Goes inside a selection on a repository. GraphQL's `collaborators` leaves out whoever has access only through a
 * child team (peter-evans/slash-command-dispatch#120). To tell those from strangers, it also asks who is in any team.
 */
export function selectPermissions(query: Query, people: readonly Actor[], withTeams: boolean): string {
  if (people.length === 0) return "";
  const logins = people.map(({ login }) => query.variable("String!", login));
  const permissions = logins.map(
    (login, index) => `person${index}: collaborators(login: ${login}, first: 1) { ${query.spread(GRANTS)} }`,
  );
  const selectCount = (login: string, index: number) =>
    `person${index}: teams(userLogins: [${login}], first: 1) { ${query.spread(TEAM_COUNT)} }`;
  const teams = withTeams ? `owner { ... on Organization { ${logins.map(selectCount).join(" ")} } }` : "";
  return `${permissions.join(" ")} ${query.spread(OWNER)} ${teams}`;
}

/** Reads what `selectPermissions` asked for, and confirms with REST whoever it omits and may be in a child team. */
export async function parsePermissions(
  github: Installation,
  place: RepoRef,
  repository: Answer,
  people: readonly Actor[],
): Promise<Map<number, Permission>> {
  const found = new Map<number, Permission>();
  if (people.length === 0) return found;
  const { isPrivate, owner } = required(fieldsOf(OWNER, repository), "the repository");
  const omitted: Actor[] = [];
  for (const [index, person] of people.entries()) {
    const edges = fieldsOf(GRANTS, repository[`person${index}`])?.edges;
    const edge = edges?.find((each) => each?.node.databaseId === person.id);
    const isWhole = edges?.every((each) => each?.node.databaseId);
    const teams = fieldsOf(TEAM_COUNT, objectAt(repository, "owner")?.[`person${index}`]);
    const inNoTeam = owner.__typename !== "Organization" || teams?.totalCount === 0;
    found.set(person.id, edge ? (PERMISSIONS[edge.permission] ?? "read") : "none");
    if (!edge && !(isWhole && inNoTeam)) omitted.push(person);
  }

  const listed =
    omitted.length > MAX_CONFIRMED_SINGLY
      ? (await listCollaborators(github, repoParams(place), omitted.length / 2)).items
      : [];
  for (const person of omitted) {
    const known = listed.find(({ actor }) => actor.id === person.id)?.permission;
    found.set(person.id, known ?? (await confirmPermission(github, place, person, isPrivate)));
  }
  return found;
}

async function confirmPermission(github: Installation, place: RepoRef, person: Actor, isPrivate: boolean) {
  const route = "GET /repos/{owner}/{repo}/collaborators/{username}/permission";
  const answer = await orMissing(github.rest(route, { ...repoParams(place), username: person.login }));
  // The login may have passed to someone else. And everyone reads a public repository, which makes no collaborator.
  if (!answer || (answer.user && Number(answer.user.id) !== person.id)) return "none";
  const coarse = required(
    REST_PERMISSIONS.find((each) => each === answer.permission),
    "a known permission",
  );
  const exact = permissionBy(answer.user?.permissions ?? { [answer.role_name]: true });
  const known = coarse === "none" || isAtLeast(coarse, exact) ? coarse : exact;
  return known === "read" && !isPrivate ? "none" : known;
}
