import { z } from "zod";
import { hiddenRecord } from "../../protocol/hidden-record.js";
import { actorSchema } from "../snapshot.js";

/** The review that a merge in an emergency is owed. */
export const followUpSchema = z.object({
  repository: z.number(),
  pull: z.number(),
  title: z.string(),
  head: z.string(),
  by: actorSchema,
  reason: z.string(),
  /** The ids of the protocols that the emergency passed. */
  passed: z.array(z.string()),
  contributors: z.array(actorSchema),
  mergedAt: z.number(),
  dueAt: z.number(),
  /** The charter's `emergency.review` at the merge. */
  role: z.string(),
  issue: z.object({ number: z.number(), openedAt: z.number() }).optional(),
  /** The repository takes no issues, so the review is given on the pull request. */
  onPull: z.literal(true).optional(),
  review: z.object({ by: actorSchema, note: z.string(), at: z.number(), comment: z.number() }).optional(),
});
export type FollowUp = z.infer<typeof followUpSchema>;

/** The last line of an issue that awaits its review. */
export const followUpRecord = hiddenRecord(
  "follow-up",
  followUpSchema.omit({ issue: true, onPull: true, review: true }),
);

/** The number of the issue or the pull request on which it is reviewed. */
export const threadOf = ({ pull, issue, onPull }: FollowUp) => (issue && !onPull ? issue.number : pull);

/** The first line of the issue, or of the comment that takes its place. */
export const followUpMarker = (pull: number) => `<!-- relic:emergency ${pull} -->`;

export function pullMarkedIn(body: string): number | undefined {
  const found = /^<!-- relic:emergency (\d{1,9}) -->/.exec(body);
  return found ? Number(found[1]) : undefined;
}
