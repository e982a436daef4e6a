import { suggest } from "./fields.js";
import { code } from "./markdown.js";

export const BUILT_IN_ROLES = ["writer", "admin", "author", "agent", "human"] as const;
export const RESERVED_ROLES: readonly string[] = [...BUILT_IN_ROLES, "codeowner"];

/** What is wrong with naming this role under a charter that defines these, if anything is. */
export function roleFault(role: string, defined: ReadonlyMap<string, unknown>): string | undefined {
  const known = [...defined.keys(), ...BUILT_IN_ROLES];
  if (known.includes(role)) return undefined;
  if (role === "codeowner") return "This version of Relic does not support the role `codeowner`. Name another.";
  return `The role ${code(role)} is not defined under the charter's \`roles\`. ${suggest(role, known)}`;
}

/** What is wrong with asking this role for an approval, if anything is. */
export function approverFault(role: string): string | undefined {
  if (!["agent", "human", "author"].includes(role)) return undefined;
  return `${code(role)} describes contributors, and cannot be asked to approve. Write \`writer\`, or one of the charter's roles.`;
}
