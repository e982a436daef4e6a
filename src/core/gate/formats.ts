import { type BaseMatcher, compileBases, DEFAULT_BRANCH } from "../protocol/bases.js";
import { type Binding, bindingSchema } from "../protocol/binding.js";
import { type Charter as CharterOf, charterSchema } from "../protocol/charter.js";
import { foreignFault } from "../protocol/holders.js";
import { type Parsed, parseYaml } from "../protocol/yaml.js";
import type { Condition } from "./conditions/condition.js";
import { exemption, trigger } from "./conditions/format.js";
import { leavesIn, pathsAmong } from "./conditions/groups.js";
import { incompatibleKeys } from "./deployment/incompatible-keys.js";
import { type Evidence, leavesOf } from "./evidence/evidence.js";
import { evidence } from "./evidence/index.js";
import { inScope } from "./scopes.js";

/** A protocol, compiled into something that can judge a pull request. */
export type Protocol = Binding<Condition, Evidence>;
export type Charter = CharterOf<Protocol>;

const conditionsAmong = (items: readonly Evidence[]) =>
  leavesOf(items).flatMap(({ condition }) => (condition ? leavesIn([condition], "helps") : []));

function unhashedIn(clause: Condition | Evidence): unknown[] {
  const leaves = "items" in clause ? conditionsAmong([clause]) : leavesIn([clause], "holds");
  return leaves.map(({ condition }) => condition.unhashed);
}

export const { format: protocolFormat, written: protocolKeys } = bindingSchema({
  trigger,
  exemption,
  evidence,
  findProblems: incompatibleKeys,
  unhashedIn,
});
export const charterFormat = charterSchema(protocolFormat).transform(
  (charter): Charter => ({ ...charter, protocols: charter.protocols.map((each) => inScope(each, charter.scopes)) }),
);

export const DEFAULT_CHARTER: Charter = charterFormat.parse({ version: 1 });

/** Leaves its packs unread. With the `account` whose charter it is, a team of any other is an error too. */
export function parseCharter(text: string, account?: string, personal = false): Parsed<Charter> {
  const parsed = parseYaml(text, charterFormat);
  if (!parsed.ok || account === undefined) return parsed;
  const lists = [
    ...[...parsed.value.roles].map(([role, entries]) => ({ path: ["roles", role], entries })),
    { path: ["bypass"], entries: parsed.value.bypass },
  ];
  const problems = lists.flatMap(({ path, entries }) =>
    entries.flatMap((entry, index) => {
      const message = foreignFault(entry, account, personal);
      return message ? [{ line: parsed.lineOf([...path, index]), message }] : [];
    }),
  );
  return problems.length > 0 ? { ok: false, problems } : parsed;
}

/** Each of a protocol's conditions that is no group, wherever it stands. */
export const conditionsIn = ({ trigger, unless, evidence }: Protocol) => [
  ...leavesIn(trigger, "holds"),
  ...unless.flatMap((keys) => leavesIn(keys, "helps")),
  ...conditionsAmong(evidence),
];

/** The globs of a trigger key that takes them, if the protocol has that key. */
export function triggerGlobs(protocol: Protocol, key: "base" | "paths"): string[] | undefined {
  if (key === "paths") return pathsAmong(protocol.trigger);
  const value = protocol.trigger.find(({ kind }) => kind === key)?.value;
  return Array.isArray(value) ? value.map(String) : undefined;
}

const baseMatchers = new WeakMap<Protocol, BaseMatcher>();

/** Whether the protocol's `base` matches a branch. With no `base`, only the default branch does. */
export function appliesToBase(protocol: Protocol, branch: string, repository: { defaultBranch: string }): boolean {
  const matches = baseMatchers.get(protocol) ?? compileBases(triggerGlobs(protocol, "base") ?? [DEFAULT_BRANCH]);
  baseMatchers.set(protocol, matches);
  return matches(branch, repository.defaultBranch);
}
