import type { z } from "zod";
import { duration } from "./duration.js";
import { mapping, refineWith } from "./fields.js";
import { approverFault, CODEOWNER, roleReference } from "./roles.js";

const role = roleReference
  .superRefine(refineWith(approverFault))
  .refine((name) => name !== CODEOWNER, "An emergency is about a whole change, and not its files. Write another role.");

/** The charter's `emergency`. */
export const emergencySchema = mapping({
  by: role.describe("The role whose people may pass one commit with `/relic emergency`."),
  review: role.describe("The role that reviews the change after it has merged."),
  within: duration.prefault("24h").describe("How long after the merge the review is due."),
});

export type EmergencyTerms = z.output<typeof emergencySchema>;
