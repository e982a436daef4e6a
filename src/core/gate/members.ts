import type { Charter } from "../protocol/charter.js";
import { isAtLeast, isLogin, isTeam, type Permission, permissionIn } from "../protocol/holders.js";
import { isPermissionRole, permissionFor } from "../protocol/roles.js";
import { isDependencyBot, toolWithLogin } from "./agents.js";
import { type Actor, distinctActors, type Listing, NOBODY } from "./snapshot.js";
import { isIn, isLarge, type Teams } from "./teams.js";
import { some, type Truth, truthOf } from "./truth.js";

export type Collaborators = Listing<{ actor: Actor; permission: Permission }>;

/** Who is in which team, and who may do what in one repository, as GitHub answered just now. */
export interface Roster {
  /** By `org/slug`, child teams included. A team that GitHub does not show is absent. */
  teams: Teams;
  /** By id. Someone who was not asked about is absent. */
  permissions: ReadonlyMap<number, Permission>;
  /** By id. All that a trial may know of someone who is absent from `permissions`. */
  canPush?: ReadonlyMap<number, boolean>;
  /** Given only where a signed-in member asks who can supply what. No verdict depends on it. */
  collaborators?: Collaborators;
}

/** The id that each of the charter's logins had when the charter first named it. */
export type Pins = ReadonlyMap<string, number>;

export const isApp = (actor: Actor) => actor.login.endsWith("[bot]");

/** Says who holds a role, and which person is responsible for an agent. */
export class Members {
  constructor(
    private readonly charter: Charter,
    private readonly pins: Pins,
    readonly roster: Roster,
  ) {}

  /** For every role but `author` and `codeowner`, which only a pull request can answer. */
  holds(actor: Actor, role: string): Truth {
    if (role === "agent" || role === "human") return truthOf(this.isAgent(actor) === (role === "agent"));
    if (role === "writer" || role === "admin") return this.hasPermission(actor, role === "writer" ? "write" : "admin");
    const entries = this.charter.roles.get(role);
    return entries ? some(entries.map((entry) => this.isNamed(actor, entry))) : "unknown";
  }

  /** Unlike the role `writer`, this includes machine users. */
  canWrite(actor: Actor): Truth {
    if (isApp(actor) || actor.id === NOBODY.id) return "no";
    return this.hasAccess(actor, "write");
  }

  /** Whether some permission on the repository gives the role. If so, `holders` does not list everyone. */
  isByPermission(role: string): boolean {
    return isPermissionRole(role, this.charter.roles);
  }

  /** Those of a repository's collaborators whose permission gives them the role. */
  holdersByPermission(role: string, collaborators: Collaborators["items"]): Actor[] {
    const least = permissionFor(role, this.charter.roles);
    return collaborators
      .filter(({ actor, permission }) => least && isAtLeast(permission, least) && !this.isAgent(actor))
      .map(({ actor }) => actor);
  }

  /** Nobody, for a team that is not listed whole. */
  team(entry: string): readonly Actor[] {
    const team = this.roster.teams.get(entry);
    return team && !isLarge(team) ? team : [];
  }

  /** Whether everyone that an entry means is known. Not so for a permission, a large team or a hidden one. */
  isFullyListed(entry: string): boolean {
    const team = this.roster.teams.get(entry);
    return isLogin(entry) || (team !== undefined && !isLarge(team));
  }

  /** The teams that are too large to list, of a role or of a line of CODEOWNERS. With one, its people cannot be counted. */
  largeTeamsOf(role: string, owners?: readonly string[]): string[] {
    return (owners ?? this.charter.roles.get(role) ?? []).filter((entry) => isLarge(this.roster.teams.get(entry)));
  }

  /** Some of a large team's members: the first that GitHub lists, and those that it was asked about. */
  knownMembersOf(entry: string): readonly Actor[] {
    const team = this.roster.teams.get(entry);
    return isLarge(team) ? team.members : [];
  }

  /** The account that a login in the charter was pinned to. */
  pinned(login: string): Actor | undefined {
    const id = this.pins.get(login);
    return id === undefined ? undefined : { id, login };
  }

  /** Whether an entry of the charter's means this actor. */
  isNamed(actor: Actor, entry: string): Truth {
    const least = permissionIn(entry);
    if (least) return this.hasPermission(actor, least);
    if (!isTeam(entry)) return truthOf(this.pins.get(entry) === actor.id);
    return isIn(this.roster.teams.get(entry), actor);
  }

  /** The entries that the charter gives a role. None for a built-in one. */
  entriesOf(role: string): string[] {
    return [...(this.charter.roles.get(role) ?? [])];
  }

  /** The holders of one of the charter's roles. Built-in roles, permissions and large teams list nobody. */
  holders(role: string): Actor[] {
    return distinctActors(
      (this.charter.roles.get(role) ?? []).flatMap((entry) => {
        const id = this.pins.get(entry);
        return id === undefined ? this.team(entry) : [{ id, login: entry }];
      }),
    );
  }

  /** Equal for two members exactly when one person is responsible for both, as for an agent and its operator. */
  principal(actor: Actor): string {
    const operator = this.declared(actor)?.operator;
    return String(operator === undefined ? actor.id : (this.pins.get(operator) ?? operator));
  }

  /** The login of the person whom the charter makes answer for an agent. */
  operatorOf(actor: Actor): string | undefined {
    return this.declared(actor)?.operator;
  }

  isAgent(actor: Actor): boolean {
    return isApp(actor) || toolWithLogin(actor.login) !== undefined || this.declared(actor) !== undefined;
  }

  /** Whether the charter lists it under `agents`. */
  isDeclaredAgent(actor: Actor): boolean {
    return [...this.charter.agents.keys()].some((name) => this.pins.get(name) === actor.id);
  }

  /**
   * Whether its assignees and requester count as contributors. By default they do for every app but a dependency bot.
   */
  actsForAssignees(actor: Actor): boolean {
    const { operator, on_behalf_of } = this.declared(actor) ?? {};
    if (operator !== undefined || on_behalf_of !== undefined) return on_behalf_of === "assignee";
    const login = actor.login.toLowerCase();
    return (isApp(actor) && !isDependencyBot(login)) || toolWithLogin(login)?.apps.includes(login) === true;
  }

  /** Whether the charter itself says that it acts for its assignees. */
  isDeclaredToActForAssignees(actor: Actor): boolean {
    return this.declared(actor)?.on_behalf_of === "assignee";
  }

  /** A permission gives an agent no role, since a machine user needs one merely to do its work. */
  private hasPermission(actor: Actor, least: Permission): Truth {
    if (this.isAgent(actor) || actor.id === NOBODY.id) return "no";
    return this.hasAccess(actor, least);
  }

  private hasAccess({ id }: Actor, least: Permission): Truth {
    const permission = this.roster.permissions.get(id);
    if (permission) return truthOf(isAtLeast(permission, least));
    const canPush = this.roster.canPush?.get(id);
    if (canPush && isAtLeast("write", least)) return "yes";
    return canPush === false && isAtLeast(least, "write") ? "no" : "unknown";
  }

  /**
   * The charter's entry for an agent. An entry only restricts, so it is safe to match by login if it has no pinned id.
   */
  private declared(actor: Actor) {
    for (const [name, agent] of this.charter.agents) {
      const id = this.pins.get(name);
      if (id === undefined ? name === actor.login.toLowerCase() : id === actor.id) return agent;
    }
    return undefined;
  }
}
