import { z } from "zod";
import type { Evidence } from "../gate/evidence/evidence.js";
import type { Protocol } from "../gate/formats.js";
import { covers, type Repository, type Rulebook } from "../gate/rulebook.js";
import type { Fault } from "../protocol/charter.js";
import type { Clause } from "../protocol/clause.js";
import { hashOf } from "../protocol/hash.js";
import { code } from "../protocol/markdown.js";

const checkItem = z.object({
  check: z.string(),
  app: z.string().optional(),
  workflow: z.string().optional(),
  accept: z.array(z.string()),
});

const keysOf = (clauses: readonly Clause[]) =>
  [...new Set(clauses.map(({ kind, value }) => hashOf([kind, value])))].sort();

/** What a protocol does, wherever it does it. */
function conductOf({ trigger, unless, evidence, consequence, waiver }: Protocol): string {
  return hashOf([keysOf(trigger), unless.map(keysOf).sort(), keysOf(evidence), consequence, waiver ?? null]);
}

/** Whether `wide` is sure to apply to the pull requests that `narrow` applies to. */
function appliesWherever(wide: Protocol, narrow: Protocol): boolean {
  const hasBase = ({ trigger }: Protocol) => trigger.some(({ kind }) => kind === "base");
  const [keys, exemptions] = [keysOf(narrow.trigger), narrow.unless.map((each) => keysOf(each).join())];
  return (
    hasBase(wide) === hasBase(narrow) &&
    !wide.environments === !narrow.environments &&
    keysOf(wide.trigger).every((key) => keys.includes(key)) &&
    wide.unless.every((each) => exemptions.includes(keysOf(each).join()))
  );
}

/** Whether every run that meets `narrow` is one that `wide` looks at, and refuses. */
function refuses(wide: Evidence, narrow: Evidence): boolean {
  if (wide.kind !== "check" || narrow.kind !== "check") return false;
  const [mine, theirs] = [checkItem.parse(wide.value), checkItem.parse(narrow.value)];
  const run = { name: theirs.check, app: theirs.app ?? "", workflow: theirs.workflow ?? null, event: null };
  return wide.checks.some((need) => need.matches(run)) && !mine.accept.some((each) => theirs.accept.includes(each));
}

/** Whether `one` forbids exactly what `other` asks for. */
function negates(one: Evidence, other: Evidence): boolean {
  if (one.kind === "not") return hashOf(one.value) === hashOf({ kind: other.kind, value: other.value });
  const globs = ({ value }: Evidence) => hashOf(Object.values(z.looseObject({}).parse(value)));
  return one.kind === "unchanged" && other.kind === "changed" && globs(one) === globs(other);
}

/** Whether no pull request can meet both. */
function clash(one: Evidence, other: Evidence): boolean {
  if (one.kind === "any_of") return one.items.every((item) => clash(item, other));
  if (one.items.length > 0) return one.items.some((item) => clash(item, other));
  return other.items.length > 0
    ? clash(other, one)
    : [refuses, negates].some((rules) => rules(one, other) || rules(other, one));
}

const contradicts = (one: Protocol, other: Protocol) =>
  one.evidence.some((mine) => other.evidence.some((theirs) => clash(mine, theirs)));

export function noveltyFaults(protocol: Protocol, rulebook: Rulebook, covered: readonly Repository[]): Fault[] {
  const path = ["protocol", "evidence"];
  const conduct = conductOf(protocol);
  const faults = rulebook.protocols.flatMap((inForce): Fault[] => {
    const other = inForce.protocol;
    const shared = covered.filter((repository) => covers(inForce, repository));
    if (other.id === protocol.id || shared.length === 0) return [];
    if (shared.length === covered.length && conductOf(other) === conduct) {
      const message = `${code(other.id)} is in force with the same binding, so this would add nothing. Change what it asks, or close this issue.`;
      return [{ path: ["protocol"], message }];
    }
    const bothBlock = other.consequence === "block" && protocol.consequence === "block";
    const overlap = appliesWherever(other, protocol) || appliesWherever(protocol, other);
    if (!bothBlock || !overlap || !contradicts(protocol, other)) return [];
    const message = `${code(other.id)} is in force and asks for the opposite, such as the same check ending another way, so it is impossible to meet both. Change what this one asks.`;
    return [{ path, message }];
  });
  if (!contradicts(protocol, protocol)) return faults;
  return [...faults, { path, message: "Two items ask for opposite things, which is impossible. Keep one." }];
}
