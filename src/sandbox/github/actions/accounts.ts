import { randomBytes } from "node:crypto";
import type { AccountInput, By } from "../api/inputs.js";
import { type Access, type AppPermissions, Refusal, type RepoRef } from "../api/values.js";
import { membershipJson, teamJson, userJson } from "../payloads/accounts.js";
import { emit } from "../webhooks/events.js";
import { accessOf, childTeams, requireAccess, requireOwner } from "../world/access.js";
import type { Account, Installation, Repo, Team } from "../world/model.js";
import { missing, type World } from "../world/world.js";

/** What a coding agent's App asks for. */
const WORKING: AppPermissions = {
  ...{ metadata: "read", statuses: "write", actions: "write", checks: "write" },
  ...{ contents: "write", issues: "write", pull_requests: "write" },
};

type OrgInput = By & { org: string };
type Grant = { login: string; access: Access; repo?: RepoRef; customRole?: string };
type TeamChange = { team: string; add?: string[]; remove?: string[] };
type TokenScope = { account?: string; repos?: RepoRef[]; permissions?: AppPermissions };

export function accountActions(world: World) {
  const announceTeam = (team: Team, by: Account, action: string, extra = {}) =>
    emit(world, "team", team.org, by, () => ({ action, ...extra, team: teamJson(world, team) }));

  function ownedOrganization(login: string, by: string): [Account, Account] {
    const [org, actor] = [world.account(login), world.account(by)];
    if (org.kind !== "Organization") missing(`organization ${login}`);
    requireOwner(org, actor);
    return [org, actor];
  }

  function teamNamed(org: Account, name: string, by: Account): Team {
    const slug = name.toLowerCase();
    const known = org.teams.get(slug);
    if (known) return known;
    const team: Team = {
      kind: "Team",
      id: world.nextId(),
      org,
      slug,
      members: new Set(),
      parent: undefined,
      access: new Map(),
    };
    org.teams.set(slug, team);
    announceTeam(team, by, "created");
    return team;
  }

  function setMembership(team: Team, member: Account, by: Account, action: "added" | "removed"): void {
    if (member.kind !== "User") throw new Refusal(422, `Only people can be in a team, and ${member.login} is not one.`);
    if (team.members.has(member) === (action === "added")) return;
    if (action === "added") team.members.add(member);
    else team.members.delete(member);
    emit(world, "membership", team.org, by, () => ({
      action,
      scope: "team",
      member: userJson(world, member),
      team: teamJson(world, team),
    }));
  }

  function setParent(child: Team, parent: Team | undefined, by: Account): void {
    for (let above = parent; above; above = above.parent) {
      if (above === child) throw new Refusal(422, `The team ${child.slug} cannot be its own ancestor.`);
    }
    child.parent = parent;
    announceTeam(child, by, "edited", { changes: {} });
  }

  function changeAccess(repos: Repo[], user: Account, by: Account, change: () => void): void {
    const before = new Map<Repo, Access>(repos.map((repo) => [repo, accessOf(repo, user)]));
    change();
    for (const [repo, from] of before) {
      const to = accessOf(repo, user);
      if (to === from) continue;
      const action = from === "none" ? "added" : to === "none" ? "removed" : "edited";
      const changes = {
        added: { changes: { permission: { to: to === "maintain" ? "write" : to === "triage" ? "read" : to } } },
        edited: { changes: { permission: { from, to } } },
        removed: {},
      };
      emit(world, "member", repo, by, () => ({ action, member: userJson(world, user), ...changes[action] }));
    }
  }

  function deleteTeam(team: Team, by: Account): void {
    for (const child of childTeams(team)) deleteTeam(child, by);
    team.org.teams.delete(team.slug);
    announceTeam(team, by, "deleted");
  }

  return {
    /** Returns the id. A login that a renamed user gave up can be claimed by a new account. */
    createUser: ({ login, email }: { login: string; email?: { address: string; public: boolean } }) =>
      Object.assign(world.createAccount(login), { email }).id,

    createOrganization({ login, owner }: { login: string; owner: string }) {
      const first = world.account(owner);
      const org = world.createAccount(login, "Organization");
      org.owners.add(first);
      return org.id;
    },

    renameUser({ login, to }: { login: string; to: string }) {
      const user = world.account(login);
      const from = user.login;
      world.requireFreeLogin(to);
      world.accounts.delete(from.toLowerCase());
      world.releasedLogins.add(from.toLowerCase());
      world.accounts.set(to.toLowerCase(), user);
      user.login = to;
      emit(world, "installation_target", user, user, () => ({
        action: "renamed",
        target_type: user.kind,
        account: userJson(world, user),
        changes: { login: { from } },
      }));
      if (user.kind === "Organization")
        emit(world, "organization", user, user, () => ({ action: "renamed", changes: { login: { from } } }));
    },

    /** On one repository or, without `repo`, on all of the account's. Logins that were never set are writers. */
    setAccess({ by, account: accountLogin, login, access, repo: ref, customRole }: AccountInput & Grant) {
      const [account, actor, user] = [world.account(accountLogin), world.account(by), world.account(login)];
      const repo = ref === undefined ? undefined : world.repo(ref);
      if (repo) requireAccess(repo, actor, "admin");
      else requireOwner(account, actor);
      if (customRole) repo?.customRoles.set(user, customRole);
      else repo?.customRoles.delete(user);
      changeAccess(repo ? [repo] : [...account.repos], user, actor, () => (repo ?? account).access.set(user, access));
    },

    /** Their `author_association` then shows them as a contributor. */
    concealMembership({ by, org }: OrgInput) {
      const account = world.account(org);
      account.concealed = new Set(account.concealed).add(world.account(by));
    },

    addOwner({ by, org: orgLogin, login }: OrgInput & { login: string }) {
      const [org, actor] = ownedOrganization(orgLogin, by);
      const user = world.account(login);
      org.owners.add(user);
      emit(world, "organization", org, actor, () => ({
        action: "member_added",
        membership: membershipJson(world, org, user),
      }));
    },

    /** Also takes them out of every team. */
    removeMember({ by, org: orgLogin, login }: OrgInput & { login: string }) {
      const [org, actor] = ownedOrganization(orgLogin, by);
      const user = world.account(login);
      const membership = membershipJson(world, org, user);
      for (const team of org.teams.values()) setMembership(team, user, actor, "removed");
      for (const repo of org.repos) repo.access.delete(user);
      org.owners.delete(user);
      org.access.set(user, "none");
      emit(world, "organization", org, actor, () => ({ action: "member_removed", membership }));
    },

    /** Creates the team if need be, and returns its id. A member written `@org/slug` is a child team. */
    changeTeam({ by, org: orgLogin, team: slug, add = [], remove = [] }: OrgInput & TeamChange) {
      const [org, actor] = ownedOrganization(orgLogin, by);
      const team = teamNamed(org, slug, actor);
      for (const [action, names] of [
        ["added", add],
        ["removed", remove],
      ] as const) {
        for (const name of names) {
          const childSlug = name.split("/")[1];
          const child = childSlug === undefined ? undefined : teamNamed(org, childSlug, actor);
          if (!child) setMembership(team, world.account(name.replace(/^@/, "")), actor, action);
          else if (action === "added") setParent(child, team, actor);
          else if (child.parent === team) setParent(child, undefined, actor);
        }
      }
      return team.id;
    },

    /** Its members, and those of its child teams, get this access where their own is less. */
    setTeamAccess({ by, team: slug, repo: ref, access }: By & { team: string; repo: RepoRef; access: Access }) {
      const [repo, actor] = [world.repo(ref), world.account(by)];
      requireAccess(repo, actor, "admin");
      const team = repo.owner.teams.get(slug.toLowerCase()) ?? missing(`team ${slug}`);
      const had = team.access.has(repo);
      if (access === "none") team.access.delete(repo);
      else team.access.set(repo, access);
      const action = access === "none" ? "removed_from_repository" : had ? "edited" : "added_to_repository";
      const changes = action === "edited" && { changes: {} };
      emit(world, "team", repo, actor, () => ({ action, ...changes, team: teamJson(world, team) }));
    },

    deleteTeam({ by, org: orgLogin, team }: OrgInput & { team: string }) {
      const [org, actor] = ownedOrganization(orgLogin, by);
      deleteTeam(org.teams.get(team.toLowerCase()) ?? missing(`team ${team}`), actor);
    },

    /**
     * A person's access token or, for a bot, an installation token. By default that is for the first account that has the
     * sandbox's App installed.
     */
    tokenFor(login: string, { account: owner, repos, permissions: given }: TokenScope = {}) {
      const permissions = given ?? WORKING;
      const user = world.account(login);
      const token = `${user.app ? "ghs" : "ghp"}_${randomBytes(18).toString("hex")}`;
      if (!user.app) world.tokens.set(token, { kind: "user", user, permissions: given });
      else {
        const account = owner
          ? world.account(owner)
          : ([...world.installations.values()][0]?.account ?? missing("account"));
        const installation: Installation = {
          id: world.nextId(),
          account,
          repos: "all",
          permissions,
          createdAt: world.now(),
          suspended: undefined,
        };
        const only = repos && new Set(repos.map((repo) => world.repo(repo)));
        world.tokens.set(token, {
          kind: "installation",
          user,
          installation,
          permissions,
          only,
          expiresAt: Number.POSITIVE_INFINITY,
        });
      }
      return token;
    },

    userId: (login: string) => world.account(login).id,
  };
}
