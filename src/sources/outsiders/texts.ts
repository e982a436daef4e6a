import { z } from "zod";
import { type Actor, actorSchema } from "../../core/gate/snapshot.js";
import { DAY } from "../../core/protocol/duration.js";
import type { Db } from "../../platform/store/database.js";
import { factsOfKind, type NewFact, readFacts } from "../../platform/store/facts.js";
import { namedCommitSchema } from "../comments/approvals.js";

const textSchema = z.object({
  /**
   * A comment on a proposal, a comment on a pull request or a deployment's issue, a proposal's body, a comment or
   * review that may approve a pull request, or a comment that may claim an issue or freeze a repository.
   */
  kind: z.enum(["ballot", "commands", "version", "approval", "claim", "freeze"]),
  number: z.number(),
  /** The comment's id, or the time of the body's edit. */
  id: z.number(),
  by: actorSchema,
  at: z.number(),
  body: z.string(),
  review: namedCommitSchema.optional(),
});

/** A text as a webhook gave it. It is stored unparsed until Relic knows whether its author is a member. */
export type UnparsedText = z.infer<typeof textSchema>;

export const textsOf = ({ id }: Actor) => `texts:${id}`;
export const textKey = ({ kind, number, id }: UnparsedText) => `text:${kind}:${number}:${id}`;

export const textFact = (text: UnparsedText): NewFact => ({
  subject: textsOf(text.by),
  key: textKey(text),
  data: text,
  keepMs: 8 * DAY,
});

export async function readUnparsedTexts(
  db: Db,
  repositoryId: number,
  people: readonly Actor[],
): Promise<UnparsedText[]> {
  if (people.length === 0) return [];
  const facts = await readFacts(db, repositoryId, people.map(textsOf));
  return factsOfKind(facts, "text", textSchema).map(({ data }) => data);
}
