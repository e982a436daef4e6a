import { z } from "zod";
import { type Evidence, leavesOf } from "../gate/evidence/evidence.js";
import type { Charter, Protocol } from "../gate/formats.js";
import type { Repository } from "../gate/repository.js";
import { covers, type InForce, isGoverned, type Rulebook } from "../gate/rulebook.js";
import { type Consequence, THRESHOLD_KEYS } from "../protocol/binding.js";
import type { Fault } from "../protocol/charter.js";
import type { Clause } from "../protocol/clause.js";
import { isGlobSubset } from "../protocol/containment.js";
import { withFolders } from "../protocol/folders.js";
import { expandBraces } from "../protocol/glob.js";
import { hashOf } from "../protocol/hash.js";
import { code } from "../protocol/markdown.js";
import { compileWildcard } from "../protocol/pattern.js";
import { governanceOf } from "../protocol/scopes.js";
import { thresholdsOf } from "./adoption.js";
import type { ProposalLocation } from "./coverage.js";
import { isRoleWithin } from "./fact-implication.js";
import { type Formula, texts, unordered, whenApplies, whenMet } from "./formula.js";
import { implies } from "./implication.js";

/** Every glob is compared with every other, and a few braces can expand to thousands. */
const MAX_PAIRS = 10_000;

const checkItem = z.object({
  check: z.string(),
  app: z.string().optional(),
  workflow: z.string().optional(),
  accept: z.array(z.string()),
});
const labelItem = z.object({ label: z.string(), by: z.string().optional() });
const negated = z.object({ kind: z.string(), value: z.unknown() });
const filesOf = ({ kind, value }: Evidence) => texts(z.looseObject({}).parse(value)[kind]);

const keyOf = ({ kind, value }: Pick<Clause, "kind" | "value">) => hashOf([kind, unordered(value)]);

const formulas = new WeakMap<Protocol, { applies: Formula; met: Formula }>();

function formulasOf(protocol: Protocol) {
  const known = formulas.get(protocol) ?? { applies: whenApplies(protocol), met: whenMet(protocol) };
  formulas.set(protocol, known);
  return known;
}

/** Whether `wide` surely applies to every pull request that `narrow` applies to. Their `repos` are not compared. */
function appliesWherever(wide: Protocol, narrow: Protocol, when = formulasOf(narrow).applies): boolean {
  return !wide.environments === !narrow.environments && implies(when, formulasOf(wide).applies);
}

/** Whether a pull request that meets `narrow` surely triggers `wide`, perhaps through the files that it must change. */
function triggers(narrow: Protocol, wide: Protocol): boolean {
  const changes = narrow.evidence.filter(({ kind }) => kind === "changed").map(filesOf);
  return appliesWherever(wide, narrow, whenApplies(narrow, changes));
}

const STRENGTH: Record<Consequence, number> = { shadow: 0, advise: 1, block: 2 };

/** Whether, where both apply, `strict` asks all that `other` does, is as binding, and is no easier to waive. */
function asksAsMuch(strict: Protocol, other: Protocol): boolean {
  return (
    STRENGTH[strict.consequence] >= STRENGTH[other.consequence] &&
    (strict.waiver === undefined || isRoleWithin(strict.waiver, other.waiver)) &&
    (!strict.emergency || other.emergency) &&
    implies(formulasOf(strict).met, formulasOf(other).met)
  );
}

const subsumes = (one: Protocol, other: Protocol) => asksAsMuch(one, other) && appliesWherever(one, other);

/** Whether `protocol` asks reviewers where `other` does not, or takes more votes or time to retire. */
function addsProcedure(protocol: Protocol, other: Protocol, charter: Charter): boolean {
  const toChange = ({ scope, amendment }: Protocol) => thresholdsOf(governanceOf(charter, scope), amendment);
  const [mine, theirs] = [toChange(protocol), toChange(other)];
  const asksSooner = (protocol.reassign ?? Number.POSITIVE_INFINITY) < (other.reassign ?? Number.POSITIVE_INFINITY);
  const asksMore =
    protocol.requestReview && protocol.requestReview !== other.requestReview && other.requestReview !== "all";
  return asksMore || asksSooner || THRESHOLD_KEYS.some((key) => mine[key] > theirs[key]);
}

/** Why a protocol adds nothing to `other`, which covers all of its repositories, if that is so. */
function repetitionOf(protocol: Protocol, other: Protocol, charter: Charter, isAdoption: boolean): string | undefined {
  // A scope can retire its protocol at will, so nobody else has to rely on it.
  if (other.scope !== undefined && other.scope !== protocol.scope) return undefined;
  if (!subsumes(other, protocol)) return undefined;
  const advice = "Change what it asks, or drop the proposal.";
  if (subsumes(protocol, other))
    return `${code(other.id)} is in force with the same binding, so this would add nothing. ${advice}`;
  if (!isAdoption || addsProcedure(protocol, other, charter)) return undefined;
  return `${code(other.id)} is in force, and already asks at least as much wherever this would apply, so this would add nothing. ${advice} To relax ${code(other.id)}, amend it.`;
}

/** A protocol in force that asks the same as this one, on fewer pull requests or in fewer of `repositories`. */
export function narrowerInForce(
  protocol: Protocol,
  { rulebook, repositories }: ProposalLocation,
  covered: readonly Repository[],
): { inForce: InForce; coversMore: boolean } | undefined {
  for (const inForce of rulebook.protocols) {
    const other = inForce.protocol;
    if (other.scope !== protocol.scope) continue;
    const own = repositories.filter((each) => covers(inForce, each) && isGoverned(rulebook, each));
    const shared = covered.filter((each) => covers(inForce, each)).length;
    const coversMore = shared < covered.length;
    // An amendment must not take a repository away from it.
    if (shared === 0 || (coversMore && shared < own.length)) continue;
    if (!subsumes(protocol, other) || !asksAsMuch(other, protocol)) continue;
    if (coversMore || !appliesWherever(other, protocol)) return { inForce, coversMore };
  }
  return undefined;
}

/** Whether `narrow` requires a check run, and `wide` rejects every run that would meet it. */
function rejectsRunsOf(wide: Evidence, narrow: Evidence): boolean {
  if (wide.kind !== "check" || narrow.kind !== "check" || narrow.checks.some(({ optional }) => optional)) return false;
  const [mine, theirs] = [checkItem.parse(wide.value), checkItem.parse(narrow.value)];
  const run = { name: theirs.check, app: theirs.app ?? "", workflow: theirs.workflow ?? null, event: null };
  return wide.checks.some((need) => need.matches(run)) && !mine.accept.some((each) => theirs.accept.includes(each));
}

/** Whether `one` forbids every way to meet `other`. */
function negates(one: Evidence, other: Evidence): boolean {
  if (one.kind === "unchanged")
    return other.kind === "changed" && isGlobSubset(filesOf(other), withFolders(filesOf(one)));
  if (one.kind !== "not") return false;
  const { kind, value } = negated.parse(one.value);
  if (kind !== "label" || other.kind !== "label") return keyOf({ kind, value }) === keyOf(other);
  const [banned, asked] = [labelItem.parse(value), labelItem.parse(other.value)];
  return compileWildcard(banned.label)(asked.label) && (banned.by === undefined || banned.by === asked.by);
}

/** Whether no pull request can meet both. */
function conflicts(one: Evidence, other: Evidence): boolean {
  if (one.kind === "any_of") return one.items.every((item) => conflicts(item, other));
  if (one.items.length > 0) return one.items.some((item) => conflicts(item, other));
  return other.items.length > 0
    ? conflicts(other, one)
    : [rejectsRunsOf, negates].some((rules) => rules(one, other) || rules(other, one));
}

function patternsIn({ evidence }: Protocol): number {
  const lists = leavesOf(evidence).filter(({ kind }) => kind === "changed" || kind === "unchanged");
  return lists.flatMap(filesOf).flatMap(expandBraces).length;
}

const contradicts = (one: Protocol, other: Protocol) =>
  patternsIn(one) * patternsIn(other) <= MAX_PAIRS &&
  one.evidence.some((mine) => other.evidence.some((theirs) => conflicts(mine, theirs)));

/** An amendment may ask less than another protocol does, since it replaces a rule and adds none. */
export function noveltyFaults(
  protocol: Protocol,
  rulebook: Pick<Rulebook, "charter" | "protocols">,
  covered: readonly Repository[],
): Fault[] {
  const path = ["protocol", "evidence"];
  const isAdoption = !rulebook.protocols.some((each) => each.protocol.id === protocol.id);
  const faults = rulebook.protocols.flatMap((inForce): Fault[] => {
    const other = inForce.protocol;
    const shared = covered.filter((repository) => covers(inForce, repository));
    if (other.id === protocol.id || shared.length === 0) return [];
    const repeats = shared.length === covered.length && repetitionOf(protocol, other, rulebook.charter, isAdoption);
    if (repeats) return [{ path: ["protocol"], message: repeats }];
    // No scope may keep the whole account from adopting a rule.
    if (other.scope !== undefined && protocol.scope === undefined) return [];
    const bothBlock = other.consequence === "block" && protocol.consequence === "block";
    if (!bothBlock || !contradicts(protocol, other)) return [];
    if (!triggers(protocol, other) && !triggers(other, protocol)) return [];
    const message = `${code(other.id)} is in force and asks for the opposite, such as no change to those files or a different result of that check, so it is impossible to meet both. Change what this one asks.`;
    return [{ path, message }];
  });
  return [...faults, ...contradictionFaults(protocol)];
}

export function contradictionFaults(protocol: Protocol): Fault[] {
  const message = "Two items ask for opposite things, which is impossible. Keep one.";
  return contradicts(protocol, protocol) ? [{ path: ["protocol", "evidence"], message }] : [];
}
