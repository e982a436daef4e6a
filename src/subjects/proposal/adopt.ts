import { originAt } from "../../core/governance/coverage.js";
import { adoptedComment } from "../../core/governance/status/comment.js";
import type { ProposalReview } from "../../core/governance/status/review.js";
import { voters } from "../../core/governance/votes.js";
import { readDefaultTip } from "../../platform/github/charter.js";
import { Lagging } from "../../platform/github/errors.js";
import { readIssue } from "../../platform/github/issues/read.js";
import type { Scope } from "../../platform/scope.js";
import { readFacts } from "../../platform/store/facts.js";
import { readProposals } from "../../platform/store/proposals.js";
import { RulesChanged } from "../../reconciler/current-rules.js";
import { ruleSourceOf } from "../../sources/charter/changes.js";
import { changeRules, recordAct } from "../charter/change-rules.js";
import { type Discussion, readDiscussion } from "./discussion.js";
import { aboutIssue, countRelevant } from "./facts.js";
import type { ProposalRecord } from "./record.js";

/**
 * Leaves out comments without commands and outsiders' comments, or a stream of them could delay an adoption for ever.
 */
function digestOf({ thread, votes, outsiders }: Discussion): string {
  const ballots = thread.ballots.filter(({ by, commands }) => commands.length > 0 && !outsiders.includes(by.id));
  return JSON.stringify([
    { ...thread, ballots },
    { ...votes, outsiders: [] },
  ]);
}

/** A charter push that Relic has not read yet could invalidate the proposal, or undo the adoption once it is read. */
async function requireCurrentCharter(scope: Scope): Promise<void> {
  const source = ruleSourceOf(scope);
  const tip = source && (await readDefaultTip(scope.github, source.home));
  if (tip && tip.commit !== source.commit) throw new RulesChanged();
}

/**
 * Carries out a proposal that needs nothing more. False if something changed meanwhile, so that it must be evaluated
 * again.
 */
export async function adopt(record: ProposalRecord, discussion: Discussion, review: ProposalReview): Promise<boolean> {
  const { scope, repository, issue } = record;
  const { number } = issue;
  if (scope.account.behind) throw new Lagging("The store lacks adoptions that GitHub holds, so none can be added.");

  await requireCurrentCharter(scope);

  // A first backtest can take minutes, so check that the issue has not changed meanwhile.
  const reread = await readIssue(scope.github, repository, number);
  const latest = reread && (await readDiscussion(scope, repository, reread, record.stored));
  if (!latest || digestOf(latest) !== digestOf(discussion)) return false;

  return changeRules(scope, async (change) => {
    const { tx, account, now } = change;
    const facts = await readFacts(tx, repository.id, [aboutIssue(number)]);
    const row = (await readProposals(tx, repository.id, [number])).get(number);
    const hasNewFacts = countRelevant(facts, latest.outsiders) !== countRelevant(latest.facts, latest.outsiders);
    if (account.edition !== scope.account.edition || hasNewFacts || row?.ending) return false;

    const { propose, inherited } = review.proposal;
    const { id } = review.proposal.protocol;
    const protocol = propose === "retire" ? null : review.proposal.protocol;
    const { source = null, hash = null } = protocol ?? {};
    const { votes, score, revision, toppedUp } = review;
    const { scope: governing } = review.electorate;
    const origin = {
      ...originAt(review.validation.location, number, inherited),
      ...(toppedUp > 0 && { toppedUp }),
      ...(governing !== undefined && { scope: governing }),
    };
    const data = {
      revision,
      score,
      supporters: voters(votes.supporters),
      opposers: voters(votes.opposers),
      approvers: voters(votes.approvals),
      ...(toppedUp > 0 && { toppedUp }),
    };
    const { version, ledger } = await recordAct(change, {
      id,
      protocol,
      origin,
      actor: discussion.thread.opener,
      data,
    });
    const comment = adoptedComment(review, { id, version, source, hash, origin, at: now, ledger });
    const ending = { comment, closings: discussion.thread.closings.length };
    await record.saveIn(tx, { state: "adopted", protocolId: id, ending });
    return true;
  });
}
