import { Members } from "../../gate/members.js";
import { distinctActors } from "../../gate/snapshot.js";
import type { Issue } from "../../github/issues/read.js";
import { readRoster } from "../../github/roster.js";
import { Electorate } from "../../governance/electorate.js";
import { type Entitlements, entitlementsOf } from "../../governance/rejection.js";
import { type Roll, rollOf } from "../../governance/roll.js";
import type { Thread } from "../../governance/thread.js";
import { type Tally, tally } from "../../governance/votes.js";
import { teamsOf } from "../../protocol/charter.js";
import type { StoredProposal } from "../../store/proposals.js";
import type { Repo } from "../accounts.js";
import type { Scope } from "../scope.js";
import { threadOf } from "./thread.js";

/** A proposal's thread, counted by the roles as they are now. */
export interface Debate {
  thread: Thread;
  electorate: Electorate;
  roll: Roll;
  entitlements: Entitlements;
  votes: Tally;
  /** How many lasting facts it rests on. */
  facts: number;
}

/** Nothing, for an issue with no block. */
export async function readDebate(
  scope: Scope,
  repository: Repo,
  issue: Issue,
  last: StoredProposal,
): Promise<Debate | undefined> {
  const read = await threadOf(scope, repository, issue);
  if (!read) return undefined;
  const { thread } = read;
  const people = distinctActors([
    ...thread.ballots.filter(({ commands }) => commands.length > 0).map(({ by }) => by),
    ...thread.unread.map(({ author }) => author),
    thread.current.by,
    thread.opener,
  ]);
  const { charter, pins } = scope.account.rulebook;
  const roster = await readRoster(scope.github, repository, { teams: teamsOf(charter), people });
  const electorate = new Electorate(charter, new Members(charter, pins, roster), thread);
  const known = { entitlements: last.entitlements, approvers: last.roll?.approvers ?? null };
  const entitlements = entitlementsOf(thread, electorate, known, scope.clock.now());
  const roll = rollOf(electorate, roster, people);
  return { ...read, electorate, roll, entitlements, votes: tally(thread, electorate, entitlements) };
}
