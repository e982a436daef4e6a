import { distinctActors } from "../../gate/snapshot.js";
import type { Issue } from "../../github/issues/read.js";
import { Electorate } from "../../governance/electorate.js";
import type { Thread } from "../../governance/thread.js";
import { type Tally, tally } from "../../governance/votes.js";
import type { Repo } from "../accounts.js";
import { readMembers } from "../roster.js";
import type { Scope } from "../scope.js";
import { threadOf } from "./thread.js";

/** A proposal's thread, counted by the roles as they are now. */
export interface Debate {
  thread: Thread;
  electorate: Electorate;
  votes: Tally;
  /** How many lasting facts it rests on. */
  facts: number;
}

/** Nothing, for an issue with no block. */
export async function readDebate(scope: Scope, repository: Repo, issue: Issue): Promise<Debate | undefined> {
  const read = await threadOf(scope, repository, issue);
  if (!read) return undefined;
  const { thread } = read;
  const people = distinctActors([
    ...thread.ballots.filter(({ commands }) => commands.length > 0).map(({ by }) => by),
    ...thread.unread.map(({ author }) => author),
    thread.current.by,
    thread.opener,
  ]);
  const members = await readMembers(scope, repository, people);
  const electorate = new Electorate(scope.account.rulebook.charter, members, thread);
  return { ...read, electorate, votes: tally(thread, electorate) };
}
