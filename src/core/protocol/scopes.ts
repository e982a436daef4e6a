import type { z } from "zod";
import { DEFAULT_BRANCH, splitBases } from "./bases.js";
import type { Binding } from "./binding.js";
import type { KeyProblem } from "./clause.js";
import { mapping, section, suggest } from "./fields.js";
import { FREEZE_PROTOCOL } from "./freeze.js";
import { pathGlobs, repositoryGlobs } from "./glob.js";
import { type Governance, governanceOverrides } from "./governance.js";
import { code } from "./markdown.js";

export const scopeFormat = section(
  mapping({
    repos: repositoryGlobs.optional().describe("Globs of its repositories. By default, all that are governed."),
    paths: pathGlobs.optional().describe("Globs of its files. By default, all."),
    governance: section(governanceOverrides).describe(
      "Keys of `governance` for its protocols. The rest are the charter's.",
    ),
  }),
);

/** A part of the account whose protocols a team decides on. */
export type RuleScope = z.output<typeof scopeFormat>;

interface Scoped {
  governance: Governance;
  scopes: ReadonlyMap<string, RuleScope>;
}

/** What a vote takes under a scope, or under the charter if there is no such scope. */
export function governanceOf({ governance, scopes }: Scoped, scope: string | undefined): Governance {
  return { ...governance, ...(scope !== undefined && scopes.get(scope)?.governance) };
}

/** The charter's approvers count in every scope. */
export function approverRolesOf(charter: Scoped, scope: string | undefined): string[] {
  return [...new Set([governanceOf(charter, scope).approver_role, charter.governance.approver_role])];
}

/** What a text may call the default branch, where it is not known which repositories it is for. */
const USUAL_DEFAULTS = ["main", "master"];

/**
 * Finds an undefined scope, and keys that would reach past a scope's `paths`: a ruleset holds a whole branch, and a
 * deployment has no files. `defaults` are the names that `base` may give the default branch.
 */
export function scopeFaults({ scopes }: Scoped, protocol: Binding, defaults = USUAL_DEFAULTS): KeyProblem[] {
  const { scope: name, trigger, environments } = protocol;
  if (name === undefined) return [];
  const scope = scopes.get(name);
  if (!scope) {
    const message = `The scope ${code(name)} is not defined under the charter's \`scopes\`. ${suggest(name, [...scopes.keys()])}`;
    return [{ path: ["scope"], message }];
  }
  // The built-in protocol would get another id in every repository, which voids its waivers.
  if (protocol.id === FREEZE_PROTOCOL)
    return [{ path: ["id"], message: `${code(FREEZE_PROTOCOL)} is a built-in protocol. Choose another id.` }];
  if (!scope.paths) return [];
  const refuse = (key: string, what: string) => ({
    path: ["trigger", key],
    message: `The scope ${code(name)} has \`paths\`, so its protocols cannot name ${what}. Remove ${code(key)}, or \`scope\`.`,
  });
  if (environments) return [refuse("deployment", "a deployment")];
  const bases = [trigger.find(({ kind }) => kind === "base")?.value ?? []].flat().map(String);
  const { patterns, keywords } = splitBases(bases).included;
  const isDefault = [...patterns, ...keywords].every((each) => [DEFAULT_BRANCH, ...defaults].includes(each));
  return isDefault ? [] : [refuse("base", "a branch other than the default")];
}
