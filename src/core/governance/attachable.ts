import { BASE_DEPTH } from "../gate/conditions/base-check.js";
import { canAssignApprovers } from "../gate/evidence/assign-approvers.js";
import type { Evidence } from "../gate/evidence/evidence.js";
import type { Protocol } from "../gate/formats.js";
import type { Collaborators, Members } from "../gate/members.js";
import type { Repository } from "../gate/repository.js";
import { type Actor, distinctActors } from "../gate/snapshot.js";
import type { Fault } from "../protocol/charter.js";
import { code } from "../protocol/markdown.js";
import { count, names, series } from "../protocol/words.js";
import { mayName, type ProposalLocation } from "./coverage.js";

/** Who holds each role. `collaborators` is by repository id, and has only the repositories that were needed. */
export interface RoleHolders {
  members: Members;
  collaborators: ReadonlyMap<number, Collaborators>;
}

/** A check that has not reported on the recent pull requests of these repositories. */
export interface MissingCheck {
  check: string;
  repositories: Repository[];
  /** It has reported on them, but not in the merge queue. */
  inQueue?: boolean;
  /** For a `base_check`: it is this branch that it has no result on. */
  onBranch?: string;
}

/** An artifact that no recent pull request of these repositories has uploaded. */
export interface MissingArtifact {
  artifact: string;
  repositories: Repository[];
}

/** The holders of a role in a repository. Undefined if GitHub does not list them all. */
export function holdersIn(
  { members, collaborators }: RoleHolders,
  role: string,
  repository: Repository,
): Actor[] | undefined {
  if (members.largeTeamsOf(role).length > 0) return undefined;
  if (!members.isByPermission(role)) return members.holders(role);
  const listed = collaborators.get(repository.id);
  if (!listed?.complete) return undefined;
  return distinctActors([...members.holders(role), ...members.holdersByPermission(role, listed.items)]);
}

/** The holders of any of these roles. Undefined if GitHub does not list them all. */
export function holdersOfAny(known: RoleHolders, roles: readonly string[], repository: Repository) {
  const lists = roles.map((role) => holdersIn(known, role, repository));
  return lists.every((list) => list !== undefined) ? distinctActors(lists.flat()) : undefined;
}

/** The items that must be met, leaving out those inside an `any_of`. */
function requiredOf(items: readonly Evidence[]): Evidence[] {
  return items.flatMap((item) =>
    item.kind === "any_of" ? [] : item.items.length > 0 ? requiredOf(item.items) : [item],
  );
}

function describeRepositories(location: ProposalLocation, repositories: readonly Repository[]): string {
  const named = repositories.filter((each) => mayName(location, each)).map(({ name }) => code(name));
  const hidden = repositories.length - named.length;
  return series([...named, ...(hidden > 0 ? [count(hidden, "private repository", "private repositories")] : [])]);
}

export function roleHolderFaults(
  protocol: Protocol,
  location: ProposalLocation,
  covered: readonly Repository[],
  roleHolders: RoleHolders,
): Fault[] {
  const path = ["protocol", "evidence"];
  const principalsIn = (role: string, repository: Repository) => {
    const holders = holdersIn(roleHolders, role, repository);
    return holders && [...new Set(holders.map((actor) => roleHolders.members.principal(actor)))];
  };
  const isDefined = (role: string) =>
    roleHolders.members.isByPermission(role) || location.rulebook.charter.roles.has(role);
  const needs = protocol.roles.filter(({ role, holders }) => holders > 0 && isDefined(role));

  const faults = needs.flatMap(({ role, holders }) => {
    const lacking = covered.filter((each) => (principalsIn(role, each)?.length ?? holders) < holders);
    const [first] = lacking;
    if (!first) return [];
    const has = roleHolders.members.isByPermission(role)
      ? `too few holders in ${describeRepositories(location, lacking)}`
      : `${count(principalsIn(role, first)?.length ?? 0, "holder")}, counting those who share a principal once`;
    const message = `It asks for ${count(holders, "approval")} from the role ${code(role)}, which has ${has}. Ask for fewer, or add to the role.`;
    return [{ path, message }];
  });
  if (faults.length > 0) return faults;

  const required = requiredOf(protocol.evidence)
    .filter(({ kind }) => kind === "review")
    .flatMap(({ roles }) => roles.filter(({ role }) => isDefined(role)));
  const hasEnoughReviewers = (repository: Repository) =>
    canAssignApprovers(
      required.flatMap(({ role, holders }) => {
        const principals = principalsIn(role, repository);
        return principals ? [{ count: holders, principals }] : [];
      }),
    );
  if (covered.every(hasEnoughReviewers)) return [];
  const roles = names([...new Set(required.map(({ role }) => role))]);
  const message = `A reviewer fills only one item, and there are too few holders of ${roles} to fill them all. Ask for fewer, or add to a role.`;
  return [{ path, message }];
}

function describeMissing({ check, repositories, inQueue, onBranch }: MissingCheck, location: ProposalLocation): string {
  const where = describeRepositories(location, repositories);
  if (onBranch)
    return `The check ${code(check)} has no result on the last ${BASE_DEPTH} commits of ${code(onBranch)} in ${where}, so \`base_check\` would stay in doubt there. Check its name and \`app\`, have it run on a push to that branch, or narrow \`repos\`.`;
  return inQueue
    ? `The check ${code(check)} has not reported in the merge queue of ${where}, so nothing could merge there. Have its workflow run on \`merge_group\` and merge one pull request, or narrow \`repos\`.`
    : `The check ${code(check)} has not reported on a recent pull request in ${where}, so nothing could merge there. Check its name, \`app\` and \`workflow\`, or narrow \`repos\`.`;
}

export function missingCheckFaults(missingChecks: readonly MissingCheck[], location: ProposalLocation): Fault[] {
  return missingChecks.map((missing) => ({
    path: missing.onBranch ? ["protocol"] : ["protocol", "evidence"],
    message: describeMissing(missing, location),
  }));
}

export function missingArtifactFaults(missing: readonly MissingArtifact[], location: ProposalLocation): Fault[] {
  return missing.map(({ artifact, repositories }) => ({
    path: ["protocol", "evidence"],
    message: `No recent pull request in ${describeRepositories(location, repositories)} has uploaded the artifact ${code(artifact)}, so nothing could merge there. Check its name and \`workflow\`, or narrow \`repos\`.`,
  }));
}
