import { z } from "zod";
import { describeTime } from "../../protocol/duration.js";
import { defineData } from "../data.js";
import type { Actor, Snapshot } from "../snapshot.js";

const overdueSchema = z.object({
  /** The id of whoever called that emergency. */
  caller: z.number(),
  dueAt: z.number(),
  /** Such as `#12` or `acme/app#12`. Null where this repository's readers may not know of it. */
  issue: z.string().nullable(),
});
export type Overdue = z.infer<typeof overdueSchema>;

/** Supplied only for a pull request on which someone has called an emergency. */
export const emergencyData = defineData(
  "emergency",
  z.object({
    /** The callers' earlier emergencies whose review is overdue. */
    overdue: z.array(overdueSchema),
    /** The charter's, kept because it may change before the merge is recorded. */
    terms: z.object({ review: z.string(), within: z.number() }),
  }),
);

export const callersOn = ({ commands }: Pick<Snapshot, "commands">): number[] =>
  commands.items.filter(({ verb }) => verb === "emergency").map(({ by }) => by.id);

/** Why this person can call no emergency now, as the end of a sentence. */
export function overdueFault(pull: Snapshot, caller: Actor): string | undefined {
  const known = emergencyData.in(pull);
  if (!known) return "Relic has not read whether their earlier emergencies were reviewed";
  const first = known.overdue.find((each) => each.caller === caller.id);
  if (!first) return undefined;
  const where = first.issue ?? "it is in a private repository, and Relic's dashboard lists it";
  return `the review of their earlier emergency has been overdue since ${describeTime(first.dueAt)} (${where}). This one counts once that is reviewed`;
}
