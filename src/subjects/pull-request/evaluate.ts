import { checksFor } from "../../core/gate/branches.js";
import { judge, pullSubjectOf } from "../../core/gate/judge.js";
import { needsIn } from "../../core/gate/needs.js";
import { isGoverned } from "../../core/gate/rulebook.js";
import type { Actor } from "../../core/gate/snapshot.js";
import type { PullSubject } from "../../core/gate/subject.js";
import type { Verdict } from "../../core/gate/verdict.js";
import type { Topic } from "../../core/protocol/clause.js";
import type { Repo } from "../../platform/accounts.js";
import { Lagging } from "../../platform/github/errors.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { type GateReading, requireCurrent } from "../../reconciler/reconcile.js";
import { ruleSourceOf } from "../../sources/charter/changes.js";
import { rulesDigest } from "../../sources/charter/digest.js";
import { UNREAD_CHECKS } from "../../sources/checks/read.js";
import { answeredFact, commandsFact } from "../../sources/comments/commands.js";
import { topicsToQuery } from "../../sources/comments/source.js";
import { mindingEmergencies } from "../../sources/emergencies/source.js";
import { eventsAbout } from "../../sources/events.js";
import { aboutPull, type Facts, LAG_MS } from "../../sources/facts.js";
import type { PullRead } from "../../sources/pull/read.js";
import { queryHead } from "../../sources/read.js";
import { collectingFailures, failuresIn } from "../../sources/read-failures.js";
import { namesHolders, withoutAccess } from "../../sources/roles/access.js";
import { completeRoster, type Lookups, likelyLookups } from "../../sources/roles/lookups.js";
import { lagIn, snapshotOf } from "../../sources/snapshot.js";
import type { ReadContext } from "../../sources/source.js";
import { factsAbout, type KnownPull, type StoredSnapshot } from "../../sources/stored.js";

/** A head commit and the pull requests that were thought, or found, to be at it, as GitHub has just answered. */
export interface HeadReading extends GateReading {
  readAt: number;
  /** The pull requests that are open at this head, into a branch that gets a check. */
  open: ReadContext[];
  merged: PullRead[];
  /** Closed, moved to another head, or into a branch that gets no check. */
  departed: PullRead[];
  vanished: number[];
  known: readonly KnownPull[];
  facts: Facts;
  answer: Awaited<ReturnType<typeof queryHead>>;
  lookups: Lookups;
}

export interface Evaluation {
  read: ReadContext;
  /** The names of the checks that show its verdict. */
  checks: string[];
  stored: StoredSnapshot;
  /** The people whose access or teams the verdict depends on. */
  people: Actor[];
  subject: PullSubject;
  verdict: Verdict;
}

/** Adds the topics needed to reply to an unanswered command, even where no rule takes commands. */
function topicsFor(topics: readonly Topic[], known: readonly KnownPull[], facts: Facts): readonly Topic[] {
  const owed = known.some(({ number }) => {
    const answered = answeredFact.in(facts, aboutPull(number));
    return commandsFact
      .in(facts, aboutPull(number))
      .some((commands) => commands.some(({ id }) => !answered.includes(id)));
  });
  return owed ? [...new Set<Topic>([...topics, "commands", "contributors"])] : topics;
}

/** Usually one query. `known` are the pull requests that the store has at this head. */
export async function readHead(
  outer: Scope,
  repository: Repo,
  sha: string,
  known: readonly KnownPull[],
  knownFacts: Facts,
): Promise<HeadReading> {
  const scope = collectingFailures(mindingEmergencies(outer, known, knownFacts));
  const { rulebook, installationId } = scope.account;
  const needs = needsIn(rulebook, repository);
  const readAt = scope.clock.now();
  const lookups = likelyLookups(scope, needs, known, knownFacts);
  const topics = topicsFor(needs.topics, known, knownFacts);
  const query = (numbers: number[]) =>
    queryHead(scope.github, repository, {
      ...{ sha, numbers, ...lookups, checks: needs.checks, rules: ruleSourceOf(scope) },
      topics: topicsToQuery(scope, topics, known, knownFacts),
      commits: Math.max(0, ...known.map(({ stored }) => stored?.commits?.length ?? 0)),
      access: namesHolders(rulebook, repository) && known.every(({ stored }) => stored?.snapshot.head !== sha),
    });
  let answer = await query(known.map(({ number }) => number));
  while (answer.sharing.some((number) => !answer.pulls.has(number)))
    answer = await query([...new Set([...answer.pulls.keys(), ...answer.sharing])].sort((a, b) => a - b));
  if (answer.name !== repository.name || answer.defaultBranch !== repository.defaultBranch) {
    await scope.queue.enqueue([jobFor({ kind: "installation", installation: installationId })]);
    throw new Lagging("The repository's name or default branch has changed.");
  }

  const hints = [...answer.pulls.values()].flatMap((pull) => pull?.hint ?? []);
  const asKnown = hints.every((hint) =>
    known.some(({ number, base, branch }) => number === hint.number && base === hint.base && branch === hint.branch),
  );
  const facts = asKnown ? knownFacts : await factsAbout(scope, repository, sha, hints);
  const reading: HeadReading = {
    ...{ readAt, known, facts, answer, lookups, rules: answer.rules, lag: undefined },
    ...{ open: [], merged: [], departed: [], vanished: [] },
  };
  for (const [number, pull] of answer.pulls) {
    const events = eventsAbout(facts, { number, head: sha, base: pull?.target ?? "" }, readAt - LAG_MS);
    if (!pull) {
      reading.vanished.push(number);
      if (events.state.length > 0) reading.lag ??= `#${number}`;
      continue;
    }
    const checks = (pull.headRefOid === sha && answer.checks) || UNREAD_CHECKS;
    const read = { scope, repository, pull, checks, facts, topics, parses: needs.parses };
    const gated = checksFor(rulebook, repository, pull.target).length > 0;
    const departed = pull.headRefOid !== sha || pull.state === "CLOSED" || (pull.state === "OPEN" && !gated);
    if (departed) reading.departed.push(pull);
    else if (pull.state === "MERGED") reading.merged.push(pull);
    else reading.open.push(read);
    const lag = (await lagIn(read, events)) ?? (departed ? undefined : lagInHead(read));
    if (lag) reading.lag ??= `${lag} on #${number}`;
  }
  return reading;
}

function lagInHead({ checks, pull }: ReadContext): string | undefined {
  const { state, commits, commitCount, headRefOid } = pull;
  const unlisted =
    state === "OPEN" && commits.complete && commitCount > 0 && !commits.items.some(({ sha }) => sha === headRefOid);
  return checks === UNREAD_CHECKS || unlisted ? "the head commit" : undefined;
}

/** Judges each open pull request of a reading that `requireCurrent` has accepted. */
export async function evaluate({ open, answer, lookups, known, readAt }: HeadReading): Promise<Evaluation[]> {
  const evaluations: Evaluation[] = [];
  for (const read of open) {
    const { scope, repository, pull, checks } = read;
    const { rulebook } = scope.account;
    const snapshot = await snapshotOf(read);
    const needs = needsIn(rulebook, repository);
    const { roster, people } = await completeRoster(read, needs, snapshot, answer.roster, lookups);
    const earlier = known.find(({ number }) => number === pull.number)?.stored?.snapshot;
    Object.assign(snapshot, failuresIn(scope), withoutAccess(rulebook, roster, answer.withAccess, earlier));
    const verdict = judge(rulebook, repository, snapshot, roster);
    const rules = rulesDigest(scope.account, repository);
    const commits = pull.commits.items.map(({ sha }) => sha);
    const stored = { readAt, rules, snapshot, commits, teams: [...roster.teams], permissions: [...roster.permissions] };
    // A home repository that the charter does not govern gets a check only for a change to the charter.
    const names = checksFor(rulebook, repository, pull.target);
    const shown =
      isGoverned(rulebook, repository) ||
      verdict.protocols.length > 0 ||
      checks.own.some(({ name }) => names.includes(name));
    const subject = pullSubjectOf(rulebook, repository, snapshot, roster);
    evaluations.push({ read, checks: shown ? names : [], stored, people, subject, verdict });
  }
  return evaluations;
}

/** Reads and judges one pull request, and writes nothing. `evaluation` is undefined if it has left that head. */
export async function evaluatePull(scope: Scope, repository: Repo, pull: KnownPull, head = pull.head) {
  const facts = await factsAbout(scope, repository, head, [pull]);
  const reading = requireCurrent(await readHead(scope, repository, head, [pull], facts));
  return { reading, evaluation: (await evaluate(reading)).find(({ verdict }) => verdict.number === pull.number) };
}
