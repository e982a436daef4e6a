import { z } from "zod";
import { duration } from "./duration.js";
import { flag, fraction, integer, mapping, refineWith } from "./fields.js";
import { approverFault, CODEOWNER, roleReference } from "./roles.js";

export const governance = mapping({
  approver_role: roleReference
    .superRefine(refineWith(approverFault))
    .refine((role) => role !== CODEOWNER, "A proposal has no files to own. Write another role.")
    .default("admin")
    .describe("The role that approves proposals and changes to the charter."),
  supporters: integer(1, 100).default(2).describe("How many members must support a proposal."),
  approvers: integer(1, 100).default(2).describe("How many holders of `approver_role` must approve."),
  review_steps: integer(0, 10_000).default(3).describe("How many steps a proposal must stay in review."),
  step: duration.prefault("1h").describe("The length of one step, such as `30m` or `2d`."),
  min_score: fraction.default(0.6).describe("The lowest score at which a proposal is adopted."),
  stall_steps: integer(1, 10_000).default(24).describe("Steps with no vote before Relic uses `top_up`."),
  top_up: integer(0, 100).default(1).describe("How many missing approvals Relic may supply for a stalled adoption."),
  max_open: integer(1, 1000).default(5).describe("How many proposals one principal may have in review."),
  independent: flag.default(true).describe("With `false`, a proposer may approve their own proposal."),
});

export type Governance = z.output<typeof governance>;

const withoutDefaults = Object.entries(governance.shape).map(([key, schema]) => [
  key,
  z.optional(schema.unwrap()).describe(`In place of \`governance.${key}\`.`),
]);

/** The same keys, each of which may be left out. */
export const governanceOverrides: z.ZodType<Partial<Governance>> = mapping(Object.fromEntries(withoutDefaults));
