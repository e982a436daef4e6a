import type { Protocol } from "../../core/gate/formats.js";
import { findBlock } from "../../core/governance/block.js";
import { UNKNOWN_COVERAGE } from "../../core/governance/describe-coverage.js";
import { governingScope } from "../../core/governance/governing-scope.js";
import { type CheckedText, checkProposalText, checkProtocolText } from "../../core/governance/offline.js";
import { describeLimit } from "../../core/governance/open-limit.js";
import { describeProtocol } from "../../core/governance/status/changes.js";
import type { Change } from "../../core/governance/status/protocol.js";
import { faultsUnderCharter } from "../../core/protocol/charter.js";
import { describeProblem, type Problem } from "../../core/protocol/yaml.js";
import type { Repo } from "../../platform/accounts.js";
import { readMembers } from "../../sources/roles/members.js";
import { backfill } from "../../subjects/learning/backfill.js";
import { backtest as replayAll } from "../../subjects/learning/backtest.js";
import { validateBlock } from "../../subjects/proposal/evaluate.js";
import { hasFreePlace } from "../../subjects/proposal/places.js";
import { Refusal } from "../api/operations.js";
import { describeChange, proposalRepositoryOf } from "./descriptions.js";
import { iso, pageOf } from "./paging.js";
import { readGitHubFor } from "./posting.js";
import { type Handler, isMemberIn, repositoryNamed, selectedRepositories, type Viewer } from "./viewer.js";

/** GitHub allows 65,536 characters in an issue's body. This leaves room for the code fence around bare YAML. */
const LONGEST_TEXT = 65_000;

export const PROTOCOL_ALONE =
  "This is a protocol alone. To propose it, put it under `protocol:`, below `propose: adopt` and its `grounds`.";

const isProposal = (text: string) => findBlock(text) !== undefined || /^\uFEFF?propose:/m.test(text);

/** What is wrong with a protocol or a proposal under the charter. It costs no request. */
export function checkText({ scope }: Viewer, text: string): CheckedText {
  return (isProposal(text) ? checkProposalText : checkProtocolText)(text, scope.account.rulebook.charter);
}

/** What Relic would find wrong with a proposal if the viewer opened it in this repository now. */
export function testProposal(viewer: Viewer, repository: Repo, body: string): Promise<Problem[]> {
  const { scope, actor: proposer } = viewer;
  return readGitHubFor(viewer, async () => {
    if ([...body].length > LONGEST_TEXT)
      return [{ line: 1, message: "This is too long for an issue. Shorten it to 65,000 characters." }];
    const members = await readMembers(scope, repository, [proposer]);
    const tested = await validateBlock(scope, repository, body, {
      number: 0,
      members,
      proposer,
      writtenAt: scope.clock.now(),
    });
    if ("defects" in tested) return tested.defects.map(({ line, message }) => ({ line, message }));
    const { rulebook } = scope.account;
    const governing = governingScope(tested.context.proposal, rulebook);
    if (await hasFreePlace(scope, proposer, governing)) return [];
    return [{ line: 1, message: `${describeLimit(proposer, rulebook, governing)} Close one, or wait for one to end.` }];
  });
}

export function refuseIfAny(problems: readonly Problem[], ...heading: string[]): void {
  if (problems.length > 0) throw new Refusal(422, [...heading, ...problems.map(describeProblem)].join("\n"));
}

/** A text in plain words, as it would be if it were proposed in this repository. */
export function describeText(viewer: Viewer, { protocol, written }: CheckedText, repository: Repo | undefined): Change {
  const block = written ?? (protocol && { propose: "adopt" as const, grounds: [], protocol });
  if (block && repository) return describeChange(viewer, block, proposalRepositoryOf(viewer, repository));
  if (!block || block.propose === "retire") return {};
  return {
    after: describeProtocol(block.protocol, block.protocol.repos ? undefined : UNKNOWN_COVERAGE[block.propose]),
  };
}

export const validate: Handler<"validate"> = async (viewer, { text, repo }) => {
  const repository = repo === undefined ? undefined : repositoryNamed(viewer, repo);
  const checked = checkText(viewer, text);
  const { after: words = [] } = describeText(viewer, checked, repository);
  const answer = (problems: Problem[], unchecked: string | null) => ({
    valid: problems.length === 0,
    problems,
    words,
    unchecked,
  });
  if (!checked.written) return answer(checked.problems, checked.protocol ? PROTOCOL_ALONE : null);
  if (repository && isMemberIn(viewer, repository)) return answer(await testProposal(viewer, repository, text), null);
  const advice = repository ? `Only a member of ${repository.name} can have that done there.` : "Give `repo` for that.";
  return answer(checked.problems, `Its id, grounds, checks and roles' holders were not looked up. ${advice}`);
};

/** Whether a protocol can be backtested. Its roles must exist, but it needs no grounds. */
export const canReplay = ({ scope }: Viewer, protocol: Protocol) =>
  faultsUnderCharter(scope.account.rulebook.charter, protocol).length === 0;

export const backtest: Handler<"backtest"> = async (viewer, { text, repo, ...paging }) => {
  const repositories = selectedRepositories(viewer, repo);
  const { protocol, problems } = checkText(viewer, text);
  if (!protocol || !canReplay(viewer, protocol)) refuseIfAny(problems);
  const replayable = protocol && !protocol.environments ? protocol : undefined;
  if (replayable) await backfill(viewer.scope, replayable, repositories);
  const [result] = replayable ? await replayAll(viewer.scope, [replayable], { repositories }) : [];
  if (!result)
    throw new Refusal(
      422,
      "Only a protocol about pull requests can be replayed. A retirement, or a protocol about deployments, cannot.",
    );
  const held = result.pulls.filter(({ outcome }) => outcome === "held");
  const causedFriction = held.filter(({ friction }) => friction.length > 0);
  const { items, ...page } = pageOf([...new Set([...causedFriction, ...held, ...result.pulls])], paging);
  return {
    ...{ counts: result.counts, caused_friction: causedFriction.length, ...page },
    pulls: items.map(({ repository, number, title, mergedAt, outcome, friction }) => ({
      ...{ repo: repository.name, number, title, merged_at: iso(mergedAt), friction },
      outcome: outcome === "held" ? outcome : "unknown",
    })),
  };
};
