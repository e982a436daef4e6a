import {
  earliestAdoption,
  type InvalidPeriod,
  inReviewSince,
  needsOf,
  nextInvalidPeriod,
  thresholdsOf,
} from "../../core/governance/adoption.js";
import { coverageOf, resolveProposal } from "../../core/governance/amendment.js";
import { coveredBy, type ProposalLocation } from "../../core/governance/coverage.js";
import { governingScope } from "../../core/governance/governing-scope.js";
import { type Proposal, parseProposal } from "../../core/governance/proposal.js";
import { type Ground, retirementScore, scoreOf } from "../../core/governance/score.js";
import { stallOf, topUpOf } from "../../core/governance/stall.js";
import type { Defect } from "../../core/governance/status/comment.js";
import type { ProposalReview } from "../../core/governance/status/review.js";
import { votingSince } from "../../core/governance/thread.js";
import { type Failure, type ValidationContext, validate } from "../../core/governance/validation.js";
import type { Tally } from "../../core/governance/votes.js";
import { approverRolesOf } from "../../core/protocol/scopes.js";
import { presentRepositories, type Repo } from "../../platform/accounts.js";
import { readCollaborators } from "../../platform/github/issues/collaborators.js";
import type { Scope } from "../../platform/scope.js";
import { evaluateGrounds, runBacktest } from "./backtest.js";
import { findDirectPushers, NO_PUSHERS } from "./direct-pushers.js";
import type { Discussion } from "./discussion.js";
import type { ProposalContext } from "./grounds.js";
import { findMissingArtifacts } from "./missing-artifacts.js";
import { findMissingBaseChecks } from "./missing-base-checks.js";
import { findMissingChecks } from "./missing-checks.js";
import type { ProposalRecord } from "./record.js";

export interface Invalid {
  defects: Defect[];
  /** Absent if the block cannot be parsed, or names a protocol that it may not adopt, amend or retire. */
  parsed?: { proposal: Proposal; location: ProposalLocation };
}

async function readValidation(scope: Scope, context: ProposalContext, writtenAt: number): Promise<ValidationContext> {
  const { proposal, location, members } = context;
  const { protocol } = proposal;
  const covered = [...context.covered];
  const attached = proposal.propose === "retire" ? [] : covered;
  const approvers = approverRolesOf(location.rulebook.charter, governingScope(proposal, location.rulebook));
  const needCollaborators = [
    ...(approvers.some((role) => members.isByPermission(role)) ? [location.repository] : []),
    ...(protocol.roles.some(({ role, holders }) => holders > 0 && members.isByPermission(role)) ? attached : []),
  ];
  return {
    location,
    covered,
    resolvedGrounds: await evaluateGrounds(scope, context),
    roleHolders: { members, collaborators: await readCollaborators(scope.github, [...new Set(needCollaborators)]) },
    missingChecks: [
      ...(await findMissingChecks(scope, protocol, attached)),
      ...(await findMissingBaseChecks(scope, protocol, attached)),
    ],
    missingArtifacts: await findMissingArtifacts(scope, protocol, attached),
    superseded: scope.account.acts.some(({ protocolId, at }) => protocolId === protocol.id && at > writtenAt),
  };
}

async function scoreProposal(scope: Scope, context: ProposalContext, grounds: Ground[], votes: Tally) {
  const { proposal } = context;
  if (proposal.propose === "retire") return { backtest: undefined, score: retirementScore(votes), pushers: NO_PUSHERS };
  const backtest = await runBacktest(scope, context, grounds);
  const score = scoreOf(proposal.protocol.consequence, grounds, backtest, votes);
  return { backtest, score, pushers: await findDirectPushers(scope, context) };
}

/** Runs every validation test on a block. */
export async function validateBlock(
  scope: Scope,
  repository: Repo,
  body: string,
  { writtenAt, ...given }: Pick<ProposalContext, "number" | "members" | "proposer"> & { writtenAt: number },
): Promise<Invalid | { context: ProposalContext; validation: ValidationContext }> {
  const parsed = parseProposal(body);
  if (!parsed.ok) return { defects: parsed.problems.map((problem) => ({ ...problem, test: "Well formed" })) };
  const defectOf = ({ test, path, message }: Failure) => ({ test, message, line: parsed.lineOf(path) });
  const location = { rulebook: scope.account.rulebook, repository, repositories: presentRepositories(scope.account) };
  const resolved = resolveProposal(parsed.value, location);
  if ("fault" in resolved) return { defects: [defectOf({ ...resolved.fault, test: "Well formed" })] };

  const { proposal } = resolved;
  const { propose, protocol, before, inherited } = proposal;
  const covered = coveredBy(protocol, location, propose === "retire" && before ? coverageOf(before) : inherited);
  const context = { ...given, proposal, location, covered };
  const validation = await readValidation(scope, context, writtenAt);
  const defects = validate(proposal, validation).map(defectOf);
  return defects.length > 0 ? { defects, parsed: { proposal, location } } : { context, validation };
}

/** Validates an open proposal against the account as it is now, and scores one that passes. */
export async function evaluateProposal(
  { scope, repository, issue, stored: { lapse } }: ProposalRecord,
  { thread, electorate, votes }: Discussion,
): Promise<Invalid | { review: ProposalReview; lapse: InvalidPeriod | null }> {
  const author = { members: electorate.members, proposer: thread.current.by, writtenAt: votingSince(thread) };
  const validated = await validateBlock(scope, repository, issue.body, { ...author, number: issue.number });
  if ("defects" in validated) return validated;
  const { context, validation } = validated;
  const { proposal } = context;
  const { propose, before } = proposal;
  const scored = await scoreProposal(scope, context, validation.resolvedGrounds.grounds, votes);

  const now = scope.clock.now();
  const { governance } = electorate;
  const thresholds = thresholdsOf(governance, before?.protocol.amendment);
  const invalidPeriod = nextInvalidPeriod(lapse, thread, true, now);
  const earliest = earliestAdoption(thread, invalidPeriod, thresholds);
  const needs = needsOf(votes, scored.score, thresholds, earliest, now);
  const stall = stallOf(
    { propose, votes, needs, earliest, inReviewSince: inReviewSince(thread, invalidPeriod) },
    governance,
  );
  const toppedUp = topUpOf(stall, now);
  const review = {
    ...{ proposal, revision: thread.current.revision, validation, electorate, thresholds, votes, ...scored },
    ...{ earliest, needs: toppedUp > 0 ? [] : needs, stall, toppedUp },
  };
  return { review, lapse: invalidPeriod };
}
