import { type Input, type Output, Refusal } from "../../api/operations.js";
import { type Protocol, protocolFormat } from "../../gate/formats.js";
import { findBlock } from "../../governance/block.js";
import { parseProposal } from "../../governance/proposal.js";
import { describeBinding } from "../../protocol/binding.js";
import { faultsUnder } from "../../protocol/charter.js";
import { describeProblem, type Problem, parseYaml } from "../../protocol/yaml.js";
import { backtest as replayAll } from "../learning/backtest.js";
import { iso, pageOf } from "./pages.js";
import { narrowed, type Viewer } from "./viewer.js";

export const isProposal = (text: string) => findBlock(text) !== undefined || /^\uFEFF?propose:/m.test(text);

/** The protocol in a text, which a retirement has none of, and what is wrong with it under the charter. */
export function examine({ scope }: Viewer, text: string): { protocol?: Protocol; problems: Problem[] } {
  const parsed = isProposal(text) ? parseProposal(text) : parseYaml(text, protocolFormat);
  if (!parsed.ok) return parsed;
  const { value, lineOf } = parsed;
  const [protocol, within] = "propose" in value ? [value.protocol, ["protocol"]] : [value, []];
  if (!("evidence" in protocol)) return { problems: [] };
  const faults = faultsUnder(scope.account.rulebook.charter, protocol);
  return { protocol, problems: faults.map(({ path, message }) => ({ line: lineOf([...within, ...path]), message })) };
}

export function refuseIfAny(problems: readonly Problem[]): void {
  if (problems.length > 0) throw new Refusal(422, problems.map(describeProblem).join("\n"));
}

export async function validate(viewer: Viewer, { text }: Input<"validate">): Promise<Output<"validate">> {
  const { protocol, problems } = examine(viewer, text);
  return { valid: problems.length === 0, problems, words: protocol ? describeBinding(protocol) : [] };
}

export async function backtest(
  viewer: Viewer,
  { text, repo, ...paging }: Input<"backtest">,
): Promise<Output<"backtest">> {
  const repositories = narrowed(viewer, repo);
  const { protocol, problems } = examine(viewer, text);
  refuseIfAny(problems);
  const [result] =
    protocol && !protocol.environments
      ? await replayAll(viewer.scope, viewer.scope.account, [protocol], { repositories })
      : [];
  if (!result)
    throw new Refusal(
      422,
      "Only a protocol on pull requests can be replayed: not a retirement, nor one on deployments.",
    );
  const held = result.pulls.filter(({ outcome }) => outcome === "held");
  const troubled = held.filter(({ friction }) => friction.length > 0);
  const { items, ...page } = pageOf([...new Set([...troubled, ...held, ...result.pulls])], paging);
  return {
    ...{ counts: result.counts, caused_friction: troubled.length, ...page },
    pulls: items.map(({ repository, number, title, mergedAt, outcome, friction }) => ({
      ...{ repo: repository.name, number, title, merged_at: iso(mergedAt), friction },
      outcome: outcome === "held" ? outcome : "unknown",
    })),
  };
}
