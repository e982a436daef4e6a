import { suggest } from "./fields.js";
import { code } from "./markdown.js";

export const CODEOWNER = "codeowner";
export const BUILT_IN_ROLES: readonly string[] = ["writer", "admin", CODEOWNER, "author", "agent", "human"];

export const goesByPermission = (role: string) => role === "writer" || role === "admin";

/** What is wrong with naming this role under a charter that defines these, if anything is. */
export function roleFault(role: string, defined: ReadonlyMap<string, unknown>): string | undefined {
  const known = [...defined.keys(), ...BUILT_IN_ROLES];
  if (known.includes(role)) return undefined;
  return `The role ${code(role)} is not defined under the charter's \`roles\`. ${suggest(role, known)}`;
}

/** What is wrong with asking this role for an approval, if anything is. */
export function approverFault(role: string): string | undefined {
  if (!["agent", "human", "author"].includes(role)) return undefined;
  return `${code(role)} describes contributors, and cannot be asked to approve. Write \`writer\`, or one of the charter's roles.`;
}
