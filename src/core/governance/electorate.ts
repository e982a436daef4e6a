import type { Charter } from "../gate/formats.js";
import type { Members } from "../gate/members.js";
import { type Actor, distinctActors, NOBODY } from "../gate/snapshot.js";
import { some } from "../gate/truth.js";
import { memberRoles } from "../protocol/charter.js";
import type { Governance } from "../protocol/governance.js";
import { approverRolesOf, governanceOf } from "../protocol/scopes.js";
import type { Verb } from "./commands.js";
import { authorsOf } from "./revisions.js";
import type { Thread } from "./thread.js";

const APPROVERS_VERBS: readonly Verb[] = ["approve", "request-changes", "reject"];

export const HOW_TO_JOIN =
  "A member has write access to this repository, holds one of the charter's roles, or is listed under its `agents`. An owner can arrange any of these.";

export function isMemberOf(charter: Charter, members: Members, actor: Actor): boolean {
  if (actor.id === NOBODY.id) return false;
  const roles = ["writer", ...memberRoles(charter)];
  return members.isDeclaredAgent(actor) || roles.some((role) => members.holds(actor, role) === "yes");
}

/** Who may do what on one proposal, by the roles as they are now. `scope` is its `governingScope`. */
export class Electorate {
  readonly proposers: Actor[];
  readonly governance: Governance;
  readonly approverRoles: string[];
  /** Any writer can move another's proposal into a scope, so a scope can reject only a block that the opener wrote. */
  readonly onlyCharterRejects: boolean;

  constructor(
    readonly charter: Charter,
    readonly members: Members,
    thread: Pick<Thread, "opener" | "changes" | "assignees">,
    readonly scope?: string,
  ) {
    this.governance = governanceOf(charter, scope);
    this.approverRoles = approverRolesOf(charter, scope);
    this.onlyCharterRejects = scope !== undefined && thread.changes.at(-1)?.by.id !== thread.opener.id;
    const authors = authorsOf(thread.opener, thread.changes);
    const delegated = authors.some((actor) => members.actsForAssignees(actor));
    this.proposers = distinctActors(delegated ? [...authors, ...thread.assignees] : authors);
  }

  isMember(actor: Actor): boolean {
    return isMemberOf(this.charter, this.members, actor);
  }

  /** The roles whose holders may use one of the approvers' verbs. */
  rolesFor(verb: Verb): string[] {
    return verb === "reject" && this.onlyCharterRejects ? [this.charter.governance.approver_role] : this.approverRoles;
  }

  holdsRoleFor(actor: Actor, verb: Verb) {
    return some(this.rolesFor(verb).map((role) => this.members.holds(actor, role)));
  }

  may(actor: Actor, verb: Verb): boolean {
    return this.isMember(actor) && (!APPROVERS_VERBS.includes(verb) || this.holdsRoleFor(actor, verb) === "yes");
  }

  /** The proposer who shares a principal with this approver, if any. Such an approver is not independent. */
  relatedProposer(actor: Actor): Actor | undefined {
    if (!this.governance.independent) return undefined;
    const tied = this.proposers.filter((other) => this.members.principal(other) === this.members.principal(actor));
    return tied.find(({ id }) => id === actor.id) ?? tied[0];
  }

  /** One actor for each principal. */
  oncePerPrincipal(actors: readonly Actor[]): Actor[] {
    return [...new Map(actors.map((actor) => [this.members.principal(actor), actor])).values()];
  }
}
