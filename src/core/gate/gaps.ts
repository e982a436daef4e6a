import { compileBases, describeBases, splitBases } from "../protocol/bases.js";
import { isGlobSubset } from "../protocol/containment.js";
import { withFolders } from "../protocol/folders.js";
import { splitGlobs } from "../protocol/glob.js";
import { code } from "../protocol/markdown.js";
import { checksFor } from "./branches.js";
import { appliesToBase, type Protocol, triggerGlobs } from "./formats.js";
import type { Repository } from "./repository.js";
import { covers, guardsCharter, type InForce, isGoverned, type Rulebook } from "./rulebook.js";
import type { Listing } from "./snapshot.js";

export interface Branch {
  name: string;
  protected: boolean;
}

export interface RepositoryBranches {
  repository: Repository;
  branches: Listing<Branch>;
}

/** Protocols that cover no branch, and branches that no protocol covers. The texts are Markdown. */
export interface Gaps {
  /** The protocols that can apply to nothing. */
  idle: { id: string; says: string; mend: string }[];
  /** The protected and release branches to which no protocol can apply. */
  uncovered: { repository: Repository; branches: string[] }[];
}

export const COVER_THEM = "To gate a branch, name it under `base` in a blocking protocol.";

/** Such as `release/1.2`, `release-1.2`, `stable`, `v1.2`, `2.x` and `7-1-stable`, but not `release-notes`. */
const RELEASE = /^(releases?|stable|lts|maintenance|support)($|\/|[-_.]v?\d)|^v?\d[\d.-]*(\.\d+|\.x|-stable)$/i;

/** Whether some pull request into a branch could come under the protocol. */
function compileCoverage(rulebook: Rulebook, inForce: InForce) {
  const { protocol } = inForce;
  const liftedOn = protocol.unless.flatMap(([key, other]) =>
    key?.kind === "base" && !other && Array.isArray(key.value) ? [compileBases(key.value.map(String))] : [],
  );
  return (repository: Repository, branch: string) =>
    !protocol.environments &&
    appliesToBase(protocol, branch, repository) &&
    covers(inForce, repository) &&
    !liftedOn.some((lifts) => lifts(branch, repository.defaultBranch)) &&
    checksFor(rulebook, repository, branch).length > 0;
}

function excludesAllPaths(protocol: Protocol): boolean {
  const { included, excluded } = splitGlobs(triggerGlobs(protocol, "paths") ?? []);
  // A link in the place of an excluded folder is still matched, but that is not what such a list was written for.
  const folders = excluded.map((glob) => glob.replace(/\/\*\*$/, ""));
  return excluded.length > 0 && isGlobSubset(withFolders(included), [...excluded, ...folders]);
}

function whyIdle(rulebook: Rulebook, inForce: InForce, governed: readonly RepositoryBranches[]) {
  const { protocol } = inForce;
  const covered = governed.filter(({ repository }) => covers(inForce, repository));
  if (covered.length === 0) {
    const mend = `Correct its \`repos\`${protocol.scope ? ", its scope's" : ""} or the charter's, or add the repository to the App's installation.`;
    return { why: "it covers no repository that Relic governs", mend };
  }
  if (protocol.environments) return undefined;
  if (excludesAllPaths(protocol))
    return { why: "its `paths` excludes all that it includes", mend: "Correct the list." };

  const bases = triggerGlobs(protocol, "base");
  const namesOthers = splitBases(bases ?? []).included.patterns.length > 0;
  if (namesOthers && covered.some(({ branches }) => !branches.complete)) return undefined;
  const matched = covered.flatMap(({ repository, branches }) =>
    [repository.defaultBranch, ...branches.items.map(({ name }) => name)]
      .filter((branch) => appliesToBase(protocol, branch, repository))
      .map((branch) => ({ repository, branch })),
  );
  if (matched.length === 0) {
    const mend = "Correct its `base`, unless the branch is yet to be made. `~DEFAULT_BRANCH` is the default branch.";
    return { why: `no repository that it covers has a branch that matches ${describeBases(bases ?? [])}`, mend };
  }
  const reaches = compileCoverage(rulebook, inForce);
  if (matched.some(({ repository, branch }) => reaches(repository, branch))) return undefined;
  return matched.some(({ repository, branch }) => checksFor(rulebook, repository, branch).length > 0)
    ? { why: "its `unless` lifts it on each of its branches", mend: "Narrow the exemption." }
    : { why: "its branches get no check", mend: "Name them under `base` in a blocking protocol too." };
}

/** `listed` has every repository of the account. Branches that were not listed are never reported as missing. */
export function gapsIn(rulebook: Rulebook, listed: readonly RepositoryBranches[]): Gaps {
  const governed = listed.filter(({ repository }) => isGoverned(rulebook, repository));
  const idle = rulebook.protocols.flatMap((inForce) => {
    const { id } = inForce.protocol;
    const found = whyIdle(rulebook, inForce, governed);
    return found ? [{ id, says: `${code(id)} can apply to nothing: ${found.why}.`, mend: found.mend }] : [];
  });
  const reaches = rulebook.protocols.map((inForce) => compileCoverage(rulebook, inForce));
  const uncovered = governed.flatMap(({ repository, branches }) => {
    const bare = branches.items
      .filter((branch) => branch.protected || RELEASE.test(branch.name))
      .map(({ name }) => name)
      // The built-in protocol covers this one, and Relic's own ruleset protects it.
      .filter((name) => !(name === repository.defaultBranch && guardsCharter(rulebook, repository)))
      .filter((name) => !reaches.some((reach) => reach(repository, name)));
    return bare.length > 0 ? [{ repository, branches: bare }] : [];
  });
  return { idle, uncovered };
}
