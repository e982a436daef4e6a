import { z } from "zod";
import { freezeCommandIn, freezeCommandSchema, type PostedComment } from "../../core/freezes/commands.js";
import { DAY } from "../../core/protocol/duration.js";
import { defineFact } from "../facts.js";

/** The subject of these facts, for all of a repository's issues. What counted is on the ledger for good. */
export const FREEZES = "freezes";
const KEEP_MS = 30 * DAY;

// Each is keyed by the comment's id.

/** Null for a comment that only looked like a command, or was an outsider's, so that it is not parsed again. */
export const freezeCommandFact = defineFact("freeze-command", freezeCommandSchema.nullable(), KEEP_MS);
/** It outlives the command, so that none is ruled on twice. */
export const freezeRulingFact = defineFact(
  "freeze-ruling",
  z.object({ comment: z.number(), fault: z.string().optional() }),
  2 * KEEP_MS,
);
export const freezeReplyFact = defineFact("freeze-reply", z.number(), KEEP_MS);

export function freezeFactOf(comment: PostedComment, known?: { counted: true }) {
  const command = freezeCommandIn(comment);
  return freezeCommandFact.about(FREEZES, command && { ...command, ...known }, comment.id);
}
