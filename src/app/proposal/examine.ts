import { readCollaborators } from "../../github/issues/collaborators.js";
import type { Issue } from "../../github/issues/read.js";
import { earliestAdoption, type Lapse, lapseAfter, needsOf } from "../../governance/adoption.js";
import { coveredBy, type Venue } from "../../governance/coverage.js";
import { type Proposal, parseProposal } from "../../governance/proposal.js";
import { BACKTEST_DEPTH, backtestOf, scoreOf } from "../../governance/score.js";
import type { Defect } from "../../governance/status/comment.js";
import type { Review } from "../../governance/status/review.js";
import { votingSince } from "../../governance/thread.js";
import { type Survey, validate } from "../../governance/validation.js";
import { goesByPermission } from "../../protocol/roles.js";
import { presentRepositories, type Repo } from "../accounts.js";
import { recentMerges } from "../history.js";
import type { Scope } from "../scope.js";
import type { Debate } from "./debate.js";
import { readGrounds } from "./grounds.js";
import { findDirectPushers } from "./pushers.js";
import { replayAll } from "./replays.js";
import { findSilences } from "./silences.js";

export interface Invalid {
  defects: Defect[];
  /** Absent where the block cannot be read. */
  parsed?: { protocol: Proposal["protocol"]; venue: Venue };
}

/** Validates an open proposal against the account as it is now, and scores one that passes. */
export async function examine(
  scope: Scope,
  repository: Repo,
  issue: Issue,
  debate: Debate,
  lapse: Lapse | null,
): Promise<Invalid | { review: Review; lapse: Lapse | null }> {
  const parsed = parseProposal(issue.body);
  if (!parsed.ok) return { defects: parsed.problems.map((problem) => ({ ...problem, test: "Well formed" })) };
  const proposal = parsed.value;
  const { protocol } = proposal;
  const { rulebook } = scope.account;
  const { thread, electorate, votes } = debate;
  const { members } = electorate;
  const venue = { rulebook, repository, repositories: presentRepositories(scope.account) };
  const covered = coveredBy(protocol, venue);

  const staffed = [
    ...(goesByPermission(rulebook.charter.governance.approver_role) ? [repository] : []),
    ...(protocol.roles.some(({ role, holders }) => holders > 0 && goesByPermission(role)) ? covered : []),
  ];
  const asked = { venue, covered, members, number: issue.number, proposer: thread.current.by };
  const survey: Survey = {
    venue,
    covered,
    grounding: await readGrounds(scope, proposal, asked),
    staff: { members, collaborators: await readCollaborators(scope.github, [...new Set(staffed)]) },
    silences: await findSilences(scope, protocol, covered),
    superseded: scope.account.acts.some(({ protocolId, at }) => protocolId === protocol.id && at > votingSince(thread)),
  };
  const defects = validate(proposal, survey).map(({ test, path, message }) => ({
    test,
    message,
    line: parsed.lineOf(path),
  }));
  if (defects.length > 0) return { defects, parsed: { protocol, venue } };

  const { grounds } = survey.grounding;
  const merged = protocol.environments ? [] : await recentMerges(scope, covered, protocol.topics, BACKTEST_DEPTH);
  const backtest = backtestOf(await replayAll(scope, protocol, members, merged), grounds);
  const score = scoreOf(protocol.consequence, grounds, backtest, votes);
  const pushers = await findDirectPushers(scope, protocol, asked);

  const now = scope.clock.now();
  const thresholds = rulebook.charter.governance;
  const ended = lapseAfter(lapse, thread, true, now);
  const earliest = earliestAdoption(thread, ended, thresholds);
  const needs = needsOf(votes, score, thresholds, earliest, now);
  const { revision } = thread.current;
  const review = {
    proposal,
    revision,
    survey,
    electorate,
    thresholds,
    votes,
    backtest,
    score,
    earliest,
    needs,
    pushers,
  };
  return { review, lapse: ended };
}
