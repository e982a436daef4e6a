import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { isApp, Members } from "../../core/gate/members.js";
import type { Actor } from "../../core/gate/snapshot.js";
import { memberRoles } from "../../core/protocol/charter.js";
import { MINUTE, SECOND } from "../../core/protocol/duration.js";
import type { Permission } from "../../core/protocol/holders.js";
import { type Account, presentRepositories, type Repo } from "../../platform/accounts.js";
import type { Access, Caller } from "../../platform/github/callers.js";
import { hasStatus } from "../../platform/github/errors.js";
import { type Runtime, type Scope, scopeFor } from "../../platform/scope.js";
import { activeAccountId } from "../../platform/store/accounts.js";
import { bucketsIn } from "../../platform/store/buckets.js";
import { type Input, type OperationName, type Output, Refusal } from "../api/operations.js";
import { ViewerTeams } from "./viewer-teams.js";

/** How long a token's access is cached. */
const ACCESS_MS = MINUTE;
const RATE = { intervalMs: MINUTE / 600, burst: 300 };

/** A caller, and the part of one account that GitHub lets them see. Operations read nothing else. */
export interface Viewer {
  scope: Scope;
  actor: Actor;
  /** GitHub, with their own token. */
  caller: Caller;
  /** The repositories that Relic acts in and that they can read. */
  repositories: Repo[];
  /** The repositories whose records they may read. This adds archived ones and, for an owner, deleted ones. */
  recorded: Repo[];
  isOwner: boolean;
  /** Their permission on each repository, by its id. */
  permissions: ReadonlyMap<number, Permission>;
  /** Answers questions about roles. For large teams and permissions, it knows only about this caller. */
  members(repositoryId: number): Members;
}

/** Carries out one operation for a viewer. */
export type Handler<Name extends OperationName> = (viewer: Viewer, input: Input<Name>) => Promise<Output<Name>>;

/** The same 404 for what does not exist and for what the caller may not see, so that it reveals nothing. */
export const notFound = (what: string) =>
  new Refusal(
    404,
    `Relic has no such ${what} that this token can see. It answers members, about the repositories that they can read.`,
  );

/**
 * For someone with read access and no role. They know that the account exists, so they are told why they are refused.
 */
export class NotAMember extends Refusal {
  constructor(
    { login }: Actor,
    readonly account: Pick<Account, "login" | "personal">,
  ) {
    super(
      403,
      `${login} has only read access in ${account.login}, and Relic answers members: those who can write to one of its repositories, or hold a role in its charter. Ask ${account.personal ? "" : "an owner of "}${account.login} for either.`,
    );
  }
}

/** The repositories with this name. If there are none, those that used to have it, the most recent first. */
export function findByName(repositories: readonly Repo[], name: string): Repo[] {
  const matches = (each: { name: string }) => each.name.toLowerCase() === name.toLowerCase();
  const hadUntil = ({ formerNames }: Repo) => formerNames.findLast(matches)?.until ?? 0;
  const now = repositories.filter(matches);
  return now.length > 0 ? now : repositories.filter(hadUntil).sort((a, b) => hadUntil(b) - hadUntil(a));
}

/**
 * The repositories whose records they may read: all, or those with this name. A deleted repository and a new one can
 * share a name.
 */
export function selectedRecordedRepositories({ recorded }: Viewer, name: string | undefined): Repo[] {
  if (name === undefined) return recorded;
  const found = findByName(recorded, name);
  if (found.length === 0) throw notFound("repository");
  return found;
}

/** The repository with this name, for reading its records. It may be archived or deleted. */
export function recordedRepositoryNamed({ recorded }: Viewer, name: string): Repo {
  const called = findByName(recorded, name);
  const found = called.find(({ present }) => present) ?? called.at(-1);
  if (!found) throw notFound("repository");
  return found;
}

/** Refuses a repository that Relic no longer acts in. */
export function requirePresent(repository: Repo): Repo {
  if (repository.present) return repository;
  throw new Refusal(
    409,
    `The repository ${repository.name} is archived, deleted or no longer among the App's, so Relic does not act in it. Its entries are still in the dashboard's ledger.`,
  );
}

/** The repository with this name, which Relic must still act in. */
export const repositoryNamed = (viewer: Viewer, name: string) => requirePresent(recordedRepositoryNamed(viewer, name));

/** All the repositories that they can see, or only the one with this name. */
export const selectedRepositories = (viewer: Viewer, name: string | undefined) =>
  name === undefined ? viewer.repositories : [repositoryNamed(viewer, name)];

/** The roles that they hold in any of these repositories. */
export function rolesOf({ scope, actor, members }: Viewer, repositories: readonly Repo[]): string[] {
  const roles = [...scope.account.rulebook.charter.roles.keys(), "admin", "writer", "agent", "human"];
  return roles.filter((role) => repositories.some(({ id }) => members(id).holds(actor, role) === "yes"));
}

/** Whether the viewer may propose and vote in this repository. */
export function isMemberIn(viewer: Viewer, repository: Repo): boolean {
  const declared = viewer.members(repository.id).isDeclaredAgent(viewer.actor);
  const roles = ["admin", "writer", ...memberRoles(viewer.scope.account.rulebook.charter)];
  return declared || rolesOf(viewer, [repository]).some((role) => roles.includes(role));
}

export const secondsUntil = ({ clock }: Runtime, at: number) => Math.max(Math.ceil((at - clock.now()) / SECOND), 1);

/** Refuses a request that is over a limit. `perMinute` is that limit in words. */
export async function limitRate(runtime: Runtime, key: string, rate: typeof RATE, perMinute: string): Promise<void> {
  const retryAt = await bucketsIn(runtime.database).take(key, rate, 1, runtime.clock.now());
  const message = `This is over the limit of ${perMinute} a minute. Try again in a moment.`;
  if (retryAt !== null) throw new Refusal(429, message, secondsUntil(runtime, retryAt));
}

type Rights = Access & { isOwner: boolean };

/**
 * Reads a token's access. An owner is an admin of every repository, so only such a caller costs the extra request that
 * confirms ownership.
 */
async function rightsOf(caller: Caller, account: Account | undefined): Promise<Rights> {
  const access = await caller.access([...(account?.repositories.values() ?? [])]);
  const { actor, permissions } = access;
  const mayBeOwner =
    account && !isApp(actor) && presentRepositories(account).every(({ id }) => permissions.get(id) === "admin");
  if (!mayBeOwner) return { ...access, isOwner: false };
  return { ...access, isOwner: account.personal ? actor.id === account.id : await caller.owns(account.login) };
}

/** Finds out whose a token is. The answer is cached for a minute under the token's hash. The token is not stored. */
export class Viewers {
  private readonly cache = new LRUCache<string, { access: Promise<Rights | undefined>; at: number }>({ max: 5000 });
  private readonly teams = new ViewerTeams();

  constructor(readonly runtime: Runtime) {}

  /** Whose a token is. It says nothing of whether they may see the account, which is undefined if Relic has none such. */
  async identify(token: string, login: string) {
    const { database, app } = this.runtime;
    const id = await activeAccountId(database.prisma, login);
    const scope = id === undefined ? undefined : await scopeFor(this.runtime, id, "live");
    const caller = app.as(token);
    const key = `${createHash("sha256").update(token).digest("hex")}:${id}`;
    const access = await this.accessOf(key, caller, scope?.account);
    if (!access) throw new Refusal(401, "GitHub does not accept this token. It may have expired, so get a new one.");
    return { id, scope, caller, access };
  }

  /** `signedIn` is for a token from the dashboard's sign-in, with which GitHub lists the App's installations. */
  async authenticate(token: string, login: string, { signedIn = false } = {}): Promise<Viewer> {
    const { id, scope, caller, access } = await this.identify(token, login);
    const { actor, isOwner, owners } = access;
    // If a repository was transferred away, its new owner grants access to it. That access gives no right to this
    // account's records.
    const recorded = [...(scope?.account.repositories.values() ?? [])].filter(({ id, present, owner }) =>
      present ? owners.has(id) : isOwner || owners.get(id) === owner,
    );
    const repositories = recorded.filter(({ present }) => present);
    const permissions = new Map(repositories.map(({ id }) => [id, access.permissions.get(id) ?? "none"]));
    // An app has the same id in every account. A caller who can read nothing here must not use up this account's limit.
    await limitRate(this.runtime, `api:${actor.id}:${recorded.length > 0 ? id : 0}`, RATE, "600 requests");
    if (!scope || recorded.length === 0) throw notFound("account");

    const { charter, pins } = scope.account.rulebook;
    const teams = await this.teams.of(scope, actor);
    const members = (repositoryId: number) =>
      new Members(charter, pins, {
        teams,
        permissions: new Map([[actor.id, access.permissions.get(repositoryId) ?? "none"]]),
      });
    const viewer = { scope, actor, caller, repositories, recorded, isOwner, permissions, members };
    // An app that the account has installed may read, as its CI must for `relic check`.
    if (isApp(actor) || isOwner || recorded.some((each) => isMemberIn(viewer, each))) return viewer;
    // Anyone can read a public repository, so such a reader is not told whether Relic serves the account.
    const wasGivenAccess =
      recorded.some((each) => each.private) ||
      (signedIn && (await caller.installations()).has(scope.account.installationId));
    throw wasGivenAccess ? new NotAMember(actor, scope.account) : notFound("account");
  }

  /** Undefined for a token that GitHub refuses. */
  private accessOf(key: string, caller: Caller, account: Account | undefined): Promise<Rights | undefined> {
    const now = this.runtime.clock.now();
    const cached = this.cache.get(key);
    if (cached && now - cached.at < ACCESS_MS) return cached.access;
    const access = rightsOf(caller, account).catch((error) => {
      if (hasStatus(error, 401)) return undefined;
      this.cache.delete(key);
      throw error;
    });
    this.cache.set(key, { access, at: now });
    return access;
  }
}
