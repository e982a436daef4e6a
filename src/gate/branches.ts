import { alternativesOf, compileGlobs, splitGlobs } from "../protocol/glob.js";
import { triggerGlobs } from "./formats.js";
import { guardsCharter, isGoverned, protocolsFor, type Repository, type Rulebook } from "./rulebook.js";

export const GATE = "relic";

/** Branches that share a check name. */
export interface GovernedBranches {
  check: string;
  /** Null for the default branch. */
  pattern: string | null;
  excluded: string[];
  /** Whether a blocking protocol can apply there, so that the check has to be required. */
  blocking: boolean;
}

export function governedBranches(rulebook: Rulebook, repository: Repository): GovernedBranches[] {
  if (!isGoverned(rulebook, repository)) return [];
  const bases = protocolsFor(rulebook, repository)
    .filter(({ consequence }) => consequence === "block")
    .map((protocol) => triggerGlobs(protocol, "base"));

  // A branch is left out from under a pattern only if every protocol that names the pattern leaves it out.
  const patterns = new Map<string, string[]>();
  for (const { included, excluded } of bases.map((globs) => splitGlobs(globs ?? []))) {
    for (const pattern of included.filter((each) => each !== repository.defaultBranch)) {
      patterns.set(pattern, patterns.get(pattern)?.filter((glob) => excluded.includes(glob)) ?? excluded);
    }
  }
  const blocking =
    guardsCharter(rulebook, repository) || bases.some((globs) => compileGlobs(globs ?? [])(repository.defaultBranch));
  return [
    { check: GATE, pattern: null, excluded: [], blocking },
    ...[...patterns].map(([pattern, excluded]) => ({
      check: `${GATE} (${pattern})`,
      pattern,
      excluded,
      blocking: true,
    })),
  ];
}

/** The checks that a pull request into this branch gets. Overlapping patterns each have a ruleset, so each gets one. */
export function checksFor(rulebook: Rulebook, repository: Repository, base: string): string[] {
  if (base === repository.defaultBranch) {
    return isGoverned(rulebook, repository) || guardsCharter(rulebook, repository) ? [GATE] : [];
  }
  return governedBranches(rulebook, repository)
    .filter(({ pattern, excluded }) => pattern && compileGlobs([pattern, ...excluded.map((glob) => `!${glob}`)])(base))
    .map(({ check }) => check);
}

/** GitHub matches with Ruby's fnmatch: no braces, and `**` crosses slashes only when a slash follows it. */
function toRefPatterns(glob: string): string[] {
  return alternativesOf(glob).map(
    (each) => `refs/heads/${each.replace(/(^|\/)\*\*$/, "$1**/*").replaceAll("[^", "[!")}`,
  );
}

export function refConditions({ pattern, excluded }: GovernedBranches, repository: Repository) {
  if (pattern === null) return { include: ["~DEFAULT_BRANCH"], exclude: [] };
  const own = compileGlobs([pattern])(repository.defaultBranch) ? [`refs/heads/${repository.defaultBranch}`] : [];
  return { include: toRefPatterns(pattern), exclude: [...own, ...excluded.flatMap(toRefPatterns)] };
}
