import { type CheckNeed, combineNeeds, type RoleNeed, type Topic } from "../protocol/clause.js";
import { withFolders } from "../protocol/folders.js";
import { compileGlobs } from "../protocol/glob.js";
import { isTeam } from "../protocol/holders.js";
import type { Matcher } from "../protocol/pattern.js";
import { CODEOWNER, isPermissionRole } from "../protocol/roles.js";
import { CODEOWNERS_PATHS } from "./codeowners.js";
import { emergencyNeeds } from "./emergency/pass.js";
import { leavesOf } from "./evidence/evidence.js";
import { mayChangeWorkflows } from "./evidence/own-checks.js";
import { conditionsIn, type Protocol } from "./formats.js";
import { freezeNeeds, freezeRoleIn } from "./freeze.js";
import { protocolContextOf } from "./judge.js";
import { guardsCharter, perRepository, protocolsFor } from "./rulebook.js";
import { type Actor, distinctActors, type Snapshot, UNREAD } from "./snapshot.js";
import { ownerTeamsIn, participantsIn, peopleIn } from "./subject.js";
import { isPerson } from "./teams.js";

type PeopleScope = "nobody" | "participants" | "everyone";

/** What a repository's rules have to know. Nothing else is read, and no other event costs a request. */
export interface Needs {
  topics: readonly Topic[];
  checks: readonly CheckNeed[];
  /** As `org/slug` or `org:NAME`. */
  teams: readonly string[];
  /** Whose permission on the repository can matter. */
  permissions: PeopleScope;
  /** Whose place in a team can matter. A large team is asked only about them. */
  memberships: PeopleScope;
  /** Whether a change to this path on the base can change a verdict. */
  watches: Matcher;
  /** Whether a change to this file's declarations can trigger a protocol. */
  parses: Matcher;
}

/** The topics whose data changes when the base branch moves. */
export const BASE_TOPICS: readonly Topic[] = ["base", "base-interfaces", "owners"];
export const followsBase = (topics: readonly Topic[]) => topics.some((topic) => BASE_TOPICS.includes(topic));

function watchersOf(protocol: Protocol): Matcher[] {
  const own = leavesOf(protocol.evidence).flatMap(({ watches }) =>
    watches ? [watches(protocolContextOf(protocol))] : [],
  );
  return protocol.topics.includes("owners") ? [...own, (path) => CODEOWNERS_PATHS.includes(path)] : own;
}

function parsersOf(protocol: Protocol): Matcher[] {
  if (!protocol.topics.includes("interfaces")) return [];
  return conditionsIn(protocol)
    .filter(({ condition }) => condition.topics.includes("interfaces"))
    .map(({ paths }) => (paths ? compileGlobs(withFolders(paths)) : protocolContextOf(protocol).matchesPaths));
}

function peopleScopeFor(roles: readonly RoleNeed[], matters: (role: string) => boolean): PeopleScope {
  const needed = roles.filter(({ role }) => matters(role) || role === CODEOWNER);
  if (needed.length === 0) return "nobody";
  return needed.every(({ holders }) => holders > 0) ? "participants" : "everyone";
}

export const needsIn = perRepository((rulebook, repository): Needs => {
  const protocols = protocolsFor(rulebook, repository);
  const { approver_role: role, independent } = rulebook.charter.governance;
  const guard = {
    topics: ["files", "contributors", "reviews"],
    roles: [{ role, holders: independent ? 1 : 0 }],
    checks: [],
  } as const;
  const freezeRole = freezeRoleIn(rulebook, repository);
  const { topics, roles, checks } = combineNeeds([
    ...protocols,
    ...(guardsCharter(rulebook, repository) ? [guard] : []),
    ...(freezeRole ? [freezeNeeds(freezeRole)] : []),
    ...emergencyNeeds(rulebook.charter.emergency),
  ]);
  const watchers = protocols.flatMap(watchersOf);
  const parsers = protocols.flatMap(parsersOf);
  return {
    topics: topics.toSorted(),
    checks,
    teams: [...new Set(roles.flatMap((need) => rulebook.charter.roles.get(need.role) ?? []).filter(isTeam))].sort(),
    permissions: peopleScopeFor(roles, (role) => isPermissionRole(role, rulebook.charter.roles)),
    memberships: peopleScopeFor(roles, (role) => rulebook.charter.roles.get(role)?.some(isTeam) === true),
    watches: (path) => watchers.some((watches) => watches(path)),
    parses: (path) => parsers.some((matchesPaths) => matchesPaths(path)),
  };
});

/** The people whose permission on the repository a verdict can depend on. */
export function peopleNeeded({ permissions, checks }: Needs, pull: Snapshot): Actor[] {
  if (permissions === "everyone") return peopleIn(pull);
  if (checks.length > 0 && mayChangeWorkflows(pull)) return distinctActors([pull.opener, ...participantsIn(pull)]);
  return permissions === "nobody" ? [] : participantsIn(pull);
}

/** Those whose membership of a team a verdict can depend on. */
export function peopleForTeams({ memberships, topics }: Needs, pull: Snapshot): Actor[] {
  if (memberships === "nobody") return [];
  // If no rule reads labels, adding one triggers no read, and looking up who added it would cost the next read a
  // request.
  const relevant = topics.includes("labels") ? pull : { ...pull, labelChanges: UNREAD };
  if (memberships === "participants") return participantsIn(relevant).filter(isPerson);
  // A pusher's login comes from a webhook and may be out of date. Fresh logins are listed last, so they replace it.
  const everyone = [...peopleIn(relevant), pull.opener, ...pull.authors.items, ...participantsIn(relevant)];
  return distinctActors(everyone).filter(isPerson);
}

/** The teams that the verdicts on these pull requests can depend on. */
export function teamsNeeded({ teams }: Needs, pulls: readonly Snapshot[], account: string): string[] {
  return [...new Set([...teams, ...pulls.flatMap((pull) => ownerTeamsIn(pull, account))])];
}
