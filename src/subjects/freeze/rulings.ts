import { type FreezeCommand, freezeFault } from "../../core/freezes/commands.js";
import { inOrder } from "../../core/freezes/replay.js";
import { termsIn } from "../../core/freezes/terms.js";
import { distinctActors } from "../../core/gate/snapshot.js";
import type { Repo } from "../../platform/accounts.js";
import { Query } from "../../platform/github/query.js";
import type { Scope } from "../../platform/scope.js";
import { RulesChanged } from "../../reconciler/current-rules.js";
import { parseRuleChanges, ruleSourceOf, selectRuleChanges } from "../../sources/charter/changes.js";
import { loadFacts, storeNewFact } from "../../sources/facts.js";
import { FREEZES, freezeCommandFact, freezeRulingFact } from "../../sources/freezes/facts.js";
import { readMembers } from "../../sources/roles/members.js";
import { changeRules, type RuleChange } from "../charter/change-rules.js";
import { recordFreeze, recordThaw } from "./history.js";
import { updateFreezes } from "./state.js";

/** A repository's stored commands in GitHub's order, each with its ruling if it has one. */
export async function loadCommands(scope: Scope, repository: Repo) {
  const facts = await loadFacts(scope, repository, FREEZES);
  const rulings = new Map(freezeRulingFact.in(facts, FREEZES).map((ruling) => [ruling.comment, ruling]));
  const commands = freezeCommandFact.in(facts, FREEZES).filter((command) => command !== null);
  return { facts, commands: commands.sort(inOrder).map((each) => ({ ...each, ruling: rulings.get(each.comment) })) };
}

/** A ruling is final, so it must not rest on a charter that has been replaced. */
async function requireCurrentCharter(scope: Scope): Promise<void> {
  const source = ruleSourceOf(scope);
  const query = new Query();
  const answer = source && (await scope.github.send(query, selectRuleChanges(query, source)));
  if (answer && parseRuleChanges(answer)?.changed) throw new RulesChanged();
}

function record({ tx, account }: RuleChange, { id: repositoryId }: Repo, command: FreezeCommand): Promise<void> {
  const called = { ...command, repositoryId, everywhere: repositoryId === account.rulebook.homeRepositoryId };
  const terms = command.verb === "freeze" ? termsIn(command.text) : undefined;
  // A thaw is recorded even if nothing is frozen, since the webhook of an earlier freeze may be late.
  if (!terms || "fault" in terms) return recordThaw(tx, account, called, command.comment);
  return recordFreeze(tx, account, { ...called, ...terms, until: terms.lasts && command.at + terms.lasts });
}

/** Rules once on each stored command with one of these verbs, and puts those that count into effect. False if there was none. */
export async function ruleOnCommands(scope: Scope, repository: Repo, verbs: readonly FreezeCommand["verb"][]) {
  const { commands: stored } = await loadCommands(scope, repository);
  const commands = stored.filter(({ ruling, verb }) => !ruling && verbs.includes(verb));
  if (commands.length === 0) return false;
  const { rulebook, charterState } = scope.account;
  const role = rulebook.charter.freeze;
  const [members] = await Promise.all([
    role === undefined ? undefined : readMembers(scope, repository, distinctActors(commands.map(({ by }) => by))),
    requireCurrentCharter(scope),
  ]);
  await changeRules(scope, async (change) => {
    if (change.account.charterState?.charter?.commit !== charterState?.charter?.commit) throw new RulesChanged();
    for (const command of commands) {
      const holds = command.counted ? "yes" : role && members ? members.holds(command.by, role) : "no";
      const fault = freezeFault(command, { rulebook, repository, holds, since: charterState?.freezes?.since ?? 0 });
      const ruling = freezeRulingFact.about(FREEZES, { comment: command.comment, fault }, command.comment);
      if ((await storeNewFact(scope, repository, ruling, change.tx)) && !fault)
        await record(change, repository, command);
    }
    await updateFreezes(scope, change);
  });
  return true;
}
