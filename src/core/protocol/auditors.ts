import { code } from "./markdown.js";
import { BUILT_IN_ROLES, roleReference } from "./roles.js";

const isNameable = (role: string) => role === "writer" || role === "admin" || !BUILT_IN_ROLES.includes(role);

export const auditorsRole = roleReference
  .refine(isNameable, {
    error: ({ input }) => `${code(String(input))} names no fixed group of people. Write one of the charter's roles.`,
  })
  .optional()
  .describe("The role that may read the audit of every repository. It gives no other right.");
