import { refineWith } from "./fields.js";
import { code } from "./markdown.js";
import { approverFault, CODEOWNER, roleReference } from "./roles.js";

export const FREEZE_PROTOCOL = "freeze";

const freezerFault = (role: string) =>
  role === CODEOWNER || approverFault(role)
    ? `${code(role)} cannot call a freeze. Write \`admin\`, \`writer\`, or one of the charter's roles.`
    : undefined;

export const freezeRole = roleReference
  .superRefine(refineWith(freezerFault))
  .optional()
  .describe("The role that may call, waive and end a freeze.");
