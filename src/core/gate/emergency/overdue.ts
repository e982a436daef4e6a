import { z } from "zod";
import { describeTime } from "../../protocol/duration.js";
import { defineData } from "../data.js";
import type { GateCommand, Snapshot } from "../snapshot.js";

const overdueSchema = z.object({
  /** The id of the comment that called an emergency while that review was overdue. */
  call: z.number(),
  dueAt: z.number(),
  reviewed: z.boolean(),
  /** Such as `#12` or `acme/app#12`. Null where this repository's readers may not know of it. */
  issue: z.string().nullable(),
});
export type Overdue = z.infer<typeof overdueSchema>;

/** Supplied only for a pull request on which someone has called an emergency. */
export const emergencyData = defineData(
  "emergency",
  z.object({
    /** The callers' earlier emergencies whose review was overdue at a call. */
    overdue: z.array(overdueSchema),
    /** The charter's, kept because it may change before the merge is recorded. */
    terms: z.object({ review: z.string(), within: z.number() }),
  }),
);

export const callsOn = ({ commands }: Pick<Snapshot, "commands">): GateCommand[] =>
  commands.items.filter(({ verb }) => verb === "emergency");

/** Why its author could call no emergency when they posted this, as the end of a sentence. */
export function overdueFault(pull: Snapshot, { id }: GateCommand): string | undefined {
  const known = emergencyData.in(pull);
  if (!known) return "Relic has not read whether their earlier emergencies were reviewed";
  const first = known.overdue.find(({ call }) => call === id);
  if (!first) return undefined;
  if (first.reviewed)
    return "the review of their earlier emergency was overdue then. It has been given, so call this one again";
  const where = first.issue ?? "it is in a private repository, and Relic's dashboard lists it";
  return `the review of their earlier emergency has been overdue since ${describeTime(first.dueAt)} (${where}). Call this one again once that is reviewed`;
}
