import { splitBases } from "../protocol/bases.js";
import { compileGlobs, expandBraces } from "../protocol/glob.js";
import { appliesToBase, triggerGlobs } from "./formats.js";
import { freezeRoleIn } from "./freeze.js";
import type { Repository } from "./repository.js";
import { guardsCharter, isGoverned, perRepository, protocolsFor, type Rulebook } from "./rulebook.js";

export const GATE = "relic";

/** Branches that share a check name. */
export interface GovernedBranches {
  check: string;
  /** Null for the default branch. */
  pattern: string | null;
  excluded: string[];
  /** With `checks: per_protocol`, the further checks that are required there. */
  parts: string[];
  /** Whether a blocking protocol can apply there, so that the check has to be required. */
  blocking: boolean;
}

/** The protocol's id, for a per-protocol check such as `relic/tests`. */
export function protocolOfCheck(check: string): string | undefined {
  return check.startsWith(`${GATE}/`) ? check.slice(GATE.length + 1) : undefined;
}

export const governedBranches = perRepository((rulebook, repository): GovernedBranches[] => {
  if (!isGoverned(rulebook, repository)) return [];
  const blockers = protocolsFor(rulebook, repository)
    .filter(({ consequence }) => consequence === "block")
    .map((protocol) => ({ protocol, ...splitBases(triggerGlobs(protocol, "base") ?? []) }));
  const partsOf = (some: typeof blockers) =>
    rulebook.charter.checks === "per_protocol" ? some.map(({ protocol }) => `${GATE}/${protocol.id}`) : [];

  // A branch is excluded from a pattern only if every protocol that names the pattern excludes it.
  const patterns = new Map<string, string[]>();
  for (const { included, excluded } of blockers) {
    for (const pattern of included.patterns.filter((each) => each !== repository.defaultBranch)) {
      const shared = patterns.get(pattern)?.filter((glob) => excluded.patterns.includes(glob));
      patterns.set(pattern, shared ?? excluded.patterns);
    }
  }
  const onDefault = blockers.filter(({ protocol }) => appliesToBase(protocol, repository.defaultBranch, repository));
  // The check has to be required before a freeze is called.
  const mayFreeze = freezeRoleIn(rulebook, repository) !== undefined;
  const blocking = guardsCharter(rulebook, repository) || mayFreeze || onDefault.length > 0;
  return [
    { check: GATE, pattern: null, excluded: [], parts: partsOf(onDefault), blocking },
    ...[...patterns].map(([pattern, excluded]) => {
      const parts = partsOf(blockers.filter(({ included }) => included.patterns.includes(pattern)));
      return { check: `${GATE} (${pattern})`, pattern, excluded, parts, blocking: true };
    }),
  ];
});

/** The checks that a pull request into this branch gets. Overlapping patterns each have a ruleset, so each gets one. */
export function checksFor(rulebook: Rulebook, repository: Repository, base: string): string[] {
  const isDefault = base === repository.defaultBranch;
  const under = governedBranches(rulebook, repository).filter(({ pattern, excluded }) =>
    pattern === null ? isDefault : !isDefault && compileGlobs([pattern, ...excluded.map((glob) => `!${glob}`)])(base),
  );
  if (under.length === 0) return isDefault && guardsCharter(rulebook, repository) ? [GATE] : [];
  return [...new Set([...under.map(({ check }) => check), ...under.flatMap(({ parts }) => parts)])];
}

/** GitHub matches with Ruby's fnmatch: no braces, and `**` crosses slashes only when a slash follows it. */
function toRefPatterns(glob: string): string[] {
  return expandBraces(glob).map((each) => `refs/heads/${each.replace(/(^|\/)\*\*$/, "$1**/*").replaceAll("[^", "[!")}`);
}

export function refConditions({ pattern, excluded }: GovernedBranches, repository: Repository) {
  if (pattern === null) return { include: ["~DEFAULT_BRANCH"], exclude: [] };
  const own = compileGlobs([pattern])(repository.defaultBranch) ? [`refs/heads/${repository.defaultBranch}`] : [];
  return { include: toRefPatterns(pattern), exclude: [...own, ...excluded.flatMap(toRefPatterns)] };
}
