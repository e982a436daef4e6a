import type { Protocol } from "../../core/gate/formats.js";
import { isApp } from "../../core/gate/members.js";
import { covers, isGoverned } from "../../core/gate/rulebook.js";
import type { Actor } from "../../core/gate/snapshot.js";
import { holdersIn, holdersOfAny, type RoleHolders, roleHolderFaults } from "../../core/governance/attachable.js";
import { memberRoles, teamsOf } from "../../core/protocol/charter.js";
import { code } from "../../core/protocol/markdown.js";
import { approverRolesOf, governanceOf } from "../../core/protocol/scopes.js";
import { count, names } from "../../core/protocol/words.js";
import { type Account, presentRepositories, type Repo } from "../../platform/accounts.js";
import { findTeamIds } from "../../platform/github/installations.js";
import { readCollaborators } from "../../platform/github/issues/collaborators.js";
import type { Scope } from "../../platform/scope.js";
import { homeOf } from "../../sources/charter/changes.js";
import { readMembers } from "../../sources/roles/members.js";
import { unknownIn } from "../../subjects/charter/apply.js";
import { type Diagnosis, problemsOrOk, warning, wrong } from "./diagnosis.js";

const countPrincipals = ({ members }: RoleHolders, actors: readonly Actor[]) =>
  new Set(actors.map((actor) => members.principal(actor))).size;

/** How many principals hold a role and can open the repository. Infinite where GitHub does not list them all. */
function countHolders(staff: RoleHolders, role: string, repository: Repo): number {
  const holders = holdersIn(staff, role, repository);
  if (!holders) return Number.POSITIVE_INFINITY;
  const listed = staff.collaborators.get(repository.id);
  const sees = (holder: Actor) =>
    isApp(holder) ||
    !repository.private ||
    !listed?.complete ||
    listed.items.some(({ actor }) => actor.id === holder.id);
  return countPrincipals(staff, holders.filter(sees));
}

function diagnoseVotes(
  { rulebook: { charter, pins } }: Account,
  staff: RoleHolders,
  home: Repo,
): (Diagnosis | false)[] {
  const { approver_role: role, approvers, supporters, independent } = charter.governance;
  const holders = countHolders(staff, role, home);
  const asks = `A proposal or a change to the charter needs ${count(approvers, "approval")} from the role ${code(role)}, which has ${count(holders, "holder")}`;
  const mend =
    "Add to the role or, under `governance`, lower `approvers`. A lone holder needs `independent: false` too.";

  const writers = holdersIn(staff, "writer", home);
  const agents = [...charter.agents.keys()].map((login) => ({ login, id: pins.get(login) ?? 0 }));
  const named = memberRoles(charter).flatMap((each) => holdersIn(staff, each, home) ?? []);
  const hasLargeTeam = [...charter.roles.keys()].some((each) => staff.members.largeTeamsOf(each).length > 0);
  const voters = writers && !hasLargeTeam ? countPrincipals(staff, [...writers, ...named, ...agents]) : supporters;
  return [
    holders < approvers && wrong("roles", `${asks}.`, mend),
    holders === approvers && independent && warning("roles", `${asks}, so a holder's own can never pass.`, mend),
    voters < supporters &&
      wrong(
        "roles",
        `A proposal needs ${count(supporters, "supporter")}, and the home repository has ${count(voters, "member")}.`,
        "Lower `governance.supporters`.",
      ),
  ];
}

function diagnoseScopes({ rulebook: { charter } }: Account, staff: RoleHolders, home: Repo): (Diagnosis | false)[] {
  return [...charter.scopes.keys()].flatMap((scope) => {
    const { approver_role: role, approvers } = governanceOf(charter, scope);
    const roles = approverRolesOf(charter, scope);
    const holders = holdersOfAny(staff, roles, home);
    const mend = "Add to the role, or change the scope's `governance`.";
    if (holders && countPrincipals(staff, holders) < approvers) {
      const says = `A proposal for the scope ${code(scope)} needs ${count(approvers, "approval")} from the role ${names(roles, "or")}, and there are too few holders.`;
      return [wrong("roles", says, mend)];
    }
    const says = `Nobody holds the role ${code(role)}, which approves for the scope ${code(scope)}.`;
    return [holdersIn(staff, role, home)?.length === 0 && warning("roles", says, mend)];
  });
}

function diagnoseEmergency({ rulebook }: Account, staff: RoleHolders, governed: readonly Repo[]): Diagnosis[] {
  const { emergency } = rulebook.charter;
  if (!emergency) return [];
  const { by, review } = emergency;
  const people = (role: string, repository: Repo) =>
    holdersIn(staff, role, repository)?.filter((holder) => !staff.members.isAgent(holder));
  const lacksCallers = (repository: Repo) =>
    countHolders(staff, by, repository) === 0 || people(by, repository)?.length === 0;
  const lacksReviewers = (repository: Repo) => {
    const callsToo = people(review, repository)?.some((holder) => staff.members.holds(holder, by) !== "no");
    return countHolders(staff, review, repository) < (callsToo ? 2 : 1);
  };
  const findings = [
    [lacksCallers, `No person who holds the role ${code(by)} can call an emergency`],
    [lacksReviewers, `Too few hold the role ${code(review)} for every emergency to get an independent review`],
  ] as const;
  return findings.flatMap(([lacks, says]) => {
    const where = governed.filter(lacks).map(({ name }) => name);
    return where.length > 0
      ? [warning("roles", `${says} in ${names(where)}.`, "Add to the role, or give its holders access.")]
      : [];
  });
}

function diagnoseAuditors({ rulebook }: Account, staff: RoleHolders, repository: Repo): Diagnosis | false {
  const role = rulebook.charter.auditors;
  if (role === undefined || holdersIn(staff, role, repository)?.length !== 0) return false;
  const says = `Nobody holds the role ${code(role)}, so only an owner can read the whole audit.`;
  return warning("roles", says, "Add to the role, or take `auditors` out of the charter.");
}

function diagnoseProtocols(account: Account, staff: RoleHolders, governed: readonly Repo[]): Diagnosis[] {
  const { rulebook } = account;
  return rulebook.protocols.flatMap((inForce) => {
    const { protocol } = inForce;
    const covered = governed.filter((repository) => covers(inForce, repository));
    const [first] = covered;
    if (!first) return [];
    const severity = protocol.consequence === "block" ? wrong : warning;
    // A proposal's readers are not told the names of private repositories, but the operator is.
    const nameable = covered.map((each) => ({ ...each, private: false }));
    const faults = roleHolderFaults(protocol, { rulebook, repository: first, repositories: governed }, nameable, staff);
    if (faults.length > 0)
      return faults.map(({ message }) =>
        severity("roles", `${code(protocol.id)} has a role that cannot be filled.`, message),
      );

    const countable = ({ role }: { role: string }) =>
      staff.members.isByPermission(role) || rulebook.charter.roles.has(role);
    /** A finding for each of these roles that has too few holders, counting `spare` more than it asks for. */
    const shortages = (roles: Protocol["roles"], spare: number, describe: (role: string, where: string) => Diagnosis) =>
      roles.filter(countable).flatMap(({ role, holders }) => {
        const short = covered.filter((each) => countHolders(staff, role, each) < holders + spare);
        return short.length > 0 ? [describe(code(role), names(short.map(({ name }) => name)))] : [];
      });
    const lackingAccess = shortages(protocol.roles, 0, (role, where) => {
      const says = `${code(protocol.id)} needs the role ${role}, and too few of its holders can open ${where}.`;
      return severity("roles", says, "Give them access, add to the role, or narrow `repos`.");
    });
    const dependsOnOpener = protocol.trigger.some(({ kind }) => kind === "opener");
    if (lackingAccess.length > 0 || protocol.consequence !== "block" || dependsOnOpener) return lackingAccess;

    const reviews = protocol.evidence.filter(({ kind }) => kind === "review").flatMap(({ roles }) => roles);
    return shortages(reviews, 1, (role, where) => {
      const says = `${code(protocol.id)} needs every holder of ${role} in ${where}, so a holder's own pull request cannot meet it.`;
      return warning("roles", says, "Add to the role, or ask for fewer approvals.");
    });
  });
}

function diagnoseFreeze({ rulebook }: Account, staff: RoleHolders, repository: Repo): Diagnosis | false {
  const role = rulebook.charter.freeze;
  if (role === undefined || holdersIn(staff, role, repository)?.length !== 0) return false;
  const says = `Nobody holds the role ${code(role)}, so nobody can call or end a freeze.`;
  return (rulebook.freezes?.length ? wrong : warning)(
    "roles",
    says,
    "Add to the role, or take `freeze` out of the charter.",
  );
}

export async function examineRoles(scope: Scope): Promise<Diagnosis[]> {
  const { account, github } = scope;
  const { charter, pins } = account.rulebook;
  const home = homeOf(scope);
  const governed = presentRepositories(account).filter((each) => isGoverned(account.rulebook, each));
  const somewhere = home ?? governed[0];
  if (!somewhere) return [];
  const staff = {
    members: await readMembers(scope, somewhere, []),
    collaborators: await readCollaborators(github, [...new Set([somewhere, ...governed])]),
  };
  const unknownNames = unknownIn(charter, pins, await findTeamIds(github, teamsOf(charter)));
  const mend = "Check the spelling in the charter. A team goes by the slug in its URL.";
  const problems = [
    unknownNames.length > 0 && wrong("roles", `GitHub does not know ${names(unknownNames, "or", 30)}.`, mend),
    ...(home ? [...diagnoseVotes(account, staff, home), ...diagnoseScopes(account, staff, home)] : []),
    ...diagnoseProtocols(account, staff, governed),
    diagnoseFreeze(account, staff, somewhere),
    ...diagnoseEmergency(account, staff, governed),
    diagnoseAuditors(account, staff, somewhere),
  ];
  return problemsOrOk(problems, "roles", "There are enough holders for every vote and protocol.");
}
