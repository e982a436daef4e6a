import { type Actor, distinctActors } from "../gate/snapshot.js";
import { code } from "../protocol/markdown.js";
import { names } from "../protocol/words.js";
import type { Command, Verb } from "./commands.js";
import type { Electorate } from "./electorate.js";
import type { Entitlements } from "./rejection.js";
import { ERASED, revisionAt } from "./revisions.js";
import { type Ballot, inOrder, type Thread, votingSince } from "./thread.js";

const SHORTEST_REVISION = 4;
/** The shortest prefix accepted once an earlier text is erased, since its revision may have started the same way. */
const SHORTEST_REVISION_IF_ERASED = 7;

export interface Vote {
  by: Actor;
  verb: Verb;
  reason?: string | undefined;
}

/** A command that does not count. `why` is Markdown. */
interface Uncounted {
  by: Actor;
  verb?: Verb;
  why: string;
}

export interface Tally {
  supporters: Vote[];
  opposers: Vote[];
  approvals: Vote[];
  changeRequests: Vote[];
  /** Members who may have objected in a comment that somebody deleted before Relic saw it. */
  silenced: Actor[];
  uncounted: Uncounted[];
  /** How many votes a change to the block has voided. */
  voided: number;
  /** Those who tried to vote, and are not members. */
  outsiders: Actor[];
  /** The ids of the members who have voted on this revision, and when the last of them did. */
  voterIds: number[];
  lastAt: number | null;
}

export const voters = (votes: readonly Vote[]) => votes.map(({ by }) => by);
export const voterLogins = (votes: readonly Vote[]) => votes.map(({ by }) => by.login);

export const countedVotes = ({ supporters, opposers, approvals, changeRequests }: Tally): Vote[] =>
  [supporters, opposers, approvals, changeRequests].flat();

/** Counts the votes on the current revision. */
export function tally(thread: Thread, electorate: Electorate, entitlements: Entitlements): Tally {
  const since = votingSince(thread);
  const supportVotes = new Map<number, Vote>();
  const approverVotes = new Map<number, Vote>();
  const lastVotedAt = new Map<number, number>();
  const uncounted: Uncounted[] = [];
  const outsiders: Actor[] = [];
  let voided = 0;
  // A Map keeps a key at its first position, so it is deleted first to keep the votes in order of time.
  const put = (votes: Map<number, Vote>, vote: Vote) => {
    votes.delete(vote.by.id);
    votes.set(vote.by.id, vote);
  };

  const { opener, current } = thread;
  const isOwnWork = current.by.id === opener.id && !thread.byRelic;
  if (isOwnWork && electorate.isMember(opener)) put(supportVotes, { by: opener, verb: "support" });

  for (const ballot of inOrder(thread.ballots)) {
    const { by, at } = ballot;
    for (const command of ballot.commands) {
      if (!electorate.isMember(by)) {
        if ("verb" in command && revisionAt(thread.changes, at) !== null) outsiders.push(by);
        continue;
      }
      if (at < since) {
        if ("verb" in command && command.verb !== "withdraw") voided += 1;
        continue;
      }
      if ("fault" in command) {
        uncounted.push({ by, why: command.fault });
        continue;
      }
      const { verb, reason } = command;
      const entitled = verb === "reject" ? entitlements[ballot.id] : undefined;
      const why =
        faultOf(command, ballot, thread, electorate) ?? (entitled === "no" ? notApproverThen(electorate) : undefined);
      if (why) {
        uncounted.push({ by, verb, why });
        continue;
      }
      if (entitled === "perhaps") uncounted.push({ by, verb, why: maybeApproverThen(electorate) });
      lastVotedAt.set(by.id, at);
      if (verb === "withdraw") for (const votes of [supportVotes, approverVotes]) votes.delete(by.id);
      else put(verb === "support" || verb === "oppose" ? supportVotes : approverVotes, { by, verb, reason });
    }
  }

  const counted = onePerPrincipal([...supportVotes.values()], electorate, uncounted);
  const reviews = [...approverVotes.values()];
  const approved = reviews.filter(({ verb }) => verb === "approve");
  const silenced = thread.deletedUnseen
    .filter(({ author, at }) => at >= since && electorate.isMember(author) && (lastVotedAt.get(author.id) ?? 0) <= at)
    .map(({ author }) => author);
  return {
    supporters: counted.filter(({ verb }) => verb === "support"),
    opposers: counted.filter(({ verb }) => verb === "oppose"),
    approvals: independentApprovals(approved, electorate, uncounted),
    // A rejection here is from someone whose role is in doubt. It blocks adoption, but does not end the proposal.
    changeRequests: reviews.filter(({ verb }) => verb !== "approve"),
    silenced: distinctActors(silenced),
    uncounted,
    voided,
    outsiders: distinctActors(outsiders),
    voterIds: [...lastVotedAt.keys()],
    lastAt: lastVotedAt.size > 0 ? Math.max(...lastVotedAt.values()) : null,
  };
}

const roleOf = (electorate: Electorate, verb: Verb = "reject") => names(electorate.rolesFor(verb), "or");
const notApproverThen = (electorate: Electorate) =>
  `they did not hold the role ${roleOf(electorate)} when they posted it. To reject, post it again`;
const maybeApproverThen = (electorate: Electorate) =>
  `Relic cannot tell whether they already held the role ${roleOf(electorate)}, so it took it as a request for changes. To reject, post it again`;

/** Why a vote that names this revision may not be for the current one. */
function revisionFault(named: string, { changes, current }: Thread): string | undefined {
  if (!current.revision.startsWith(named)) return `it names the revision ${code(named)}, which is not the current one`;
  const others = changes.map(({ revision }) => revision).filter((revision) => revision !== current.revision);
  const least = others.includes(ERASED) ? SHORTEST_REVISION_IF_ERASED : SHORTEST_REVISION;
  if (named.length >= least && !others.some((revision) => revision?.startsWith(named))) return undefined;
  return `${code(named)} is too short to tell which revision it names. Copy the revision from this comment`;
}

function faultOf(
  { verb, revision, hints = [] }: Extract<Command, { verb: Verb }>,
  { by, at }: Ballot,
  thread: Thread,
  electorate: Electorate,
): string | undefined {
  const role = roleOf(electorate, verb);
  if (!electorate.may(by, verb)) {
    const isRevised = verb === "reject" && electorate.onlyCharterRejects;
    const when = isRevised ? " to a block that the opener did not write. A scope's approver can request changes" : "";
    if (electorate.holdsRoleFor(by, verb) === "no") return `only a holder of the role ${role} can do that${when}`;
    return verb === "approve" ? `GitHub does not show who holds the role ${role}` : undefined;
  }
  const earlier = thread.changes.filter((change) => change.revision !== thread.current.revision);
  const named = revision ?? hints.find((hint) => earlier.some((change) => change.revision?.startsWith(hint)));
  if (named !== undefined) return revisionFault(named, thread);
  // GitHub's times are in whole seconds, so this vote may have been meant for the text before.
  const isChanged = thread.changes.length > 1 || thread.transferredAt !== null;
  if (isChanged && at === votingSince(thread) && (verb === "support" || verb === "approve")) {
    return "it was posted in the same second as a change to the block. Post it again";
  }
  return undefined;
}

/** Keeps each principal's newest vote, except that an agent cannot overrule its operator's opposition. */
function onePerPrincipal(supportVotes: readonly Vote[], { members }: Electorate, uncounted: Uncounted[]): Vote[] {
  const chosen = new Map<string, Vote>();
  for (const vote of supportVotes) {
    const earlier = chosen.get(members.principal(vote.by));
    const prevails =
      earlier && (earlier.verb === vote.verb || (earlier.verb === "oppose" && !members.isAgent(earlier.by)));
    const [winner, dropped] = earlier && prevails ? [earlier, vote] : [vote, earlier];
    chosen.set(members.principal(vote.by), winner);
    if (dropped) uncounted.push({ by: dropped.by, verb: dropped.verb, why: countsAsOne(winner.by) });
  }
  return [...chosen.values()];
}

function independentApprovals(approvals: readonly Vote[], electorate: Electorate, uncounted: Uncounted[]): Vote[] {
  const counted = new Map<string, Vote>();
  for (const vote of approvals) {
    const principal = electorate.members.principal(vote.by);
    const proposer = electorate.relatedProposer(vote.by);
    const samePrincipal = counted.get(principal);
    const refuse = (why: string) => uncounted.push({ by: vote.by, verb: vote.verb, why });
    if (proposer?.id === vote.by.id) refuse("a proposer or co-proposer is not independent, and cannot approve");
    else if (proposer)
      refuse(`they share a principal with the proposer ${code(proposer.login)}, so are not independent`);
    else if (samePrincipal) refuse(countsAsOne(samePrincipal.by));
    else counted.set(principal, vote);
  }
  return [...counted.values()];
}

const countsAsOne = (other: Actor) => `they share a principal with ${code(other.login)}, so the two count once`;
