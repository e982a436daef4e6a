import { createHash } from "node:crypto";
import { LRUCache } from "lru-cache";
import { Refusal } from "../../api/operations.js";
import { isApp, Members, type Permission } from "../../gate/members.js";
import type { Actor } from "../../gate/snapshot.js";
import type { Caller } from "../../github/callers.js";
import { hasStatus } from "../../github/errors.js";
import { MINUTE, SECOND } from "../../protocol/duration.js";
import { activeAccountId } from "../../store/accounts.js";
import { bucketsIn } from "../../store/buckets.js";
import { presentRepositories, type Repo } from "../accounts.js";
import { scopeFor } from "../dispatch.js";
import type { Runtime, Scope } from "../scope.js";
import { ViewerTeams } from "./viewer-teams.js";

/** How long GitHub's word on a token's access is believed. */
const ACCESS_MS = MINUTE;
const RATE = { intervalMs: MINUTE / 600, burst: 300 };

/** A member, and as much of one account as GitHub lets them see. Every answer is made from this alone. */
export interface Viewer {
  scope: Scope;
  actor: Actor;
  /** GitHub, with their own token. */
  caller: Caller;
  repositories: Repo[];
  /** Theirs, by repository id. */
  permissions: ReadonlyMap<number, Permission>;
  /** It knows the charter's teams. Of large teams and of permissions, it knows only about them. */
  members(repositoryId: number): Members;
}

/** One answer for what does not exist and for what the caller may not see, so that neither gives the other away. */
export const notFound = (what: string) =>
  new Refusal(
    404,
    `Relic has no such ${what} that this token can see. It answers members, about the repositories that they can read.`,
  );

export function repositoryNamed({ repositories }: Viewer, name: string): Repo {
  const found = repositories.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!found) throw notFound("repository");
  return found;
}

/** All that they can see, or the one that is named. */
export const narrowed = (viewer: Viewer, name: string | undefined) =>
  name === undefined ? viewer.repositories : [repositoryNamed(viewer, name)];

/** The roles that they hold in any of these repositories. */
export function rolesOf({ scope, actor, members }: Viewer, repositories: readonly Repo[]): string[] {
  const roles = [...scope.account.rulebook.charter.roles.keys(), "admin", "writer", "agent", "human"];
  return roles.filter((role) => repositories.some(({ id }) => members(id).holds(actor, role) === "yes"));
}

/** One who could propose and vote in this repository. */
export function isMemberIn(viewer: Viewer, repository: Repo): boolean {
  const declared = viewer.members(repository.id).isDeclaredAgent(viewer.actor);
  return declared || rolesOf(viewer, [repository]).some((role) => role !== "agent" && role !== "human");
}

type Access = Awaited<ReturnType<Caller["access"]>>;

/** Finds out whose a token is. It keeps the answer for a minute, under the token's hash, and never the token. */
export class Viewers {
  private readonly known = new LRUCache<string, { access: Promise<Access | undefined>; at: number }>({ max: 5000 });
  private readonly teams = new ViewerTeams();

  constructor(private readonly runtime: Runtime) {}

  async admit(token: string, login: string): Promise<Viewer> {
    const { database, app, clock } = this.runtime;
    const id = await activeAccountId(database.prisma, login);
    const scope = id === undefined ? undefined : await scopeFor(this.runtime, id, "live");
    const all = scope ? presentRepositories(scope.account) : [];
    const caller = app.as(token);
    const access = await this.accessOf(`${createHash("sha256").update(token).digest("hex")}:${id}`, caller, all);
    if (!access) throw new Refusal(401, "GitHub does not accept this token. It may have expired.");

    const { actor, permissions } = access;
    const repositories = all.filter((each) => permissions.has(each.id));
    // A stranger's app has the same id as this account's own, and must not spend its allowance.
    const turn = await bucketsIn(database).take(
      `api:${actor.id}:${repositories.length > 0 ? id : 0}`,
      RATE,
      1,
      clock.now(),
    );
    if (turn !== null)
      throw new Refusal(
        429,
        "This is over the limit of 600 requests a minute.",
        Math.ceil((turn - clock.now()) / SECOND),
      );
    if (!scope || repositories.length === 0) throw notFound("account");

    const { charter, pins } = scope.account.rulebook;
    const teams = await this.teams.of(scope, actor);
    const members = (repositoryId: number) =>
      new Members(charter, pins, {
        teams,
        permissions: new Map([[actor.id, permissions.get(repositoryId) ?? "none"]]),
      });
    const viewer = { scope, actor, caller, repositories, permissions, members };
    // An app that the account has installed may read, as its CI must for `relic check`.
    if (isApp(actor) || repositories.some((each) => isMemberIn(viewer, each))) return viewer;
    throw notFound("account");
  }

  /** Undefined for a token that GitHub refuses. */
  private accessOf(key: string, caller: Caller, repositories: readonly Repo[]): Promise<Access | undefined> {
    const now = this.runtime.clock.now();
    const kept = this.known.get(key);
    if (kept && now - kept.at < ACCESS_MS) return kept.access;
    const access = caller.access(repositories).catch((error) => {
      if (hasStatus(error, 401)) return undefined;
      this.known.delete(key);
      throw error;
    });
    this.known.set(key, { access, at: now });
    return access;
  }
}
