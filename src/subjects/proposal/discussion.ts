import type { Members } from "../../core/gate/members.js";
import { type Actor, distinctActors } from "../../core/gate/snapshot.js";
import { Electorate, isMemberOf } from "../../core/governance/electorate.js";
import { governingScope } from "../../core/governance/governing-scope.js";
import { parseProposal } from "../../core/governance/proposal.js";
import { entitlementsOf } from "../../core/governance/rejection.js";
import { roleSnapshotOf } from "../../core/governance/role-snapshot.js";
import { tally } from "../../core/governance/votes.js";
import type { Repo } from "../../platform/accounts.js";
import type { Issue } from "../../platform/github/issues/read.js";
import type { Scope } from "../../platform/scope.js";
import type { StoredProposal } from "../../platform/store/proposals.js";
import { readMembers } from "../../sources/roles/members.js";
import { threadOf } from "./thread.js";

/** A proposal's thread, with its votes counted by the current roles, and the stored facts that it was built from. */
export type Discussion = NonNullable<Awaited<ReturnType<typeof readDiscussion>>>;

/**
 * Undefined for an issue with no block. The roles of `newcomers`, who may not have taken part yet, are read too.
 * `openerRoles` was just read for the issue's opener, and saves a request if nobody else has taken part.
 */
export async function readDiscussion(
  scope: Scope,
  repository: Repo,
  issue: Issue,
  last: StoredProposal,
  newcomers: readonly Actor[] = [],
  openerRoles?: Members,
) {
  const { rulebook } = scope.account;
  const { charter } = rulebook;
  const approvers = last.roll?.approvers ?? null;
  const read = await threadOf(scope, repository, issue, async (participants) => {
    const people = distinctActors([...participants, ...newcomers]);
    const onlyOpener = people.every(({ id }) => id === issue.author.id);
    const members = (onlyOpener && openerRoles) || (await readMembers(scope, repository, people));
    // A former approver's comments are still parsed: a rejection counts if its author held the role when posting it.
    const canVote = (actor: Actor) => isMemberOf(charter, members, actor) || approvers?.includes(actor.id) === true;
    return { participants, members, canVote };
  });
  if (!read) return undefined;
  const { thread, facts } = read;
  const { participants, members, canVote } = read.people;
  const parsed = charter.scopes.size > 0 ? parseProposal(issue.body) : undefined;
  const governing = governingScope(parsed?.ok ? parsed.value : undefined, rulebook);
  const electorate = new Electorate(charter, members, thread, governing);
  // Those who approved for another scope had no say in this one.
  const previous = { entitlements: last.entitlements, approvers: last.roll?.scope === governing ? approvers : null };
  const entitlements = entitlementsOf(thread, electorate, previous, scope.clock.now());
  const roles = roleSnapshotOf(members, charter, participants, governing);
  /** The ids of those who took part and cannot vote. */
  const outsiders = participants.filter((actor) => !canVote(actor)).map(({ id }) => id);
  return { thread, facts, outsiders, electorate, roles, entitlements, votes: tally(thread, electorate, entitlements) };
}
