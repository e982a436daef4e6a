import { z } from "zod";
import { OUT_OF_PLACE } from "../gate/commands.js";
import type { Repository } from "../gate/repository.js";
import { isGoverned, type Rulebook } from "../gate/rulebook.js";
import { actorSchema } from "../gate/snapshot.js";
import type { Truth } from "../gate/truth.js";
import { commandLinesToAnswer } from "../governance/commands.js";
import { code, truncate } from "../protocol/markdown.js";
import { termsIn } from "./terms.js";

export const FREEZE_VERBS = ["freeze", "thaw"] as const;

/** `/relic freeze` or `/relic thaw`, as its author first posted it. */
export const freezeCommandSchema = z.object({
  issue: z.number(),
  comment: z.number(),
  by: actorSchema,
  at: z.number(),
  verb: z.enum(FREEZE_VERBS),
  /** What follows the verb. */
  text: z.string(),
  place: z.enum(["plain", "adjoining", "misplaced"]),
  /** Relic's reply shows that it counted, before the store was lost. */
  counted: z.literal(true).optional(),
});
export type FreezeCommand = z.infer<typeof freezeCommandSchema>;

export type PostedComment = Pick<FreezeCommand, "by" | "at"> & { number: number; id: number; body: string };

/** A comment's last command. One that is out of place is given only if there is no other, so that it gets an answer. */
export function freezeCommandIn({ number: issue, id: comment, by, at, body }: PostedComment): FreezeCommand | null {
  const commands = commandLinesToAnswer(body).flatMap(({ rest, place }): FreezeCommand[] => {
    const [first = "", ...words] = truncate(rest, 500).split(/\s+/);
    const verb = FREEZE_VERBS.find((each) => each === first.toLowerCase().replace(/[`"'.,:;!*]+$/, ""));
    return verb ? [{ issue, comment, by, at, verb, text: words.join(" "), place }] : [];
  });
  return commands.findLast(({ place }) => place === "plain") ?? commands.at(-1) ?? null;
}

interface Setting {
  rulebook: Rulebook;
  repository: Repository;
  /** When the charter got its `freeze`. */
  since: number;
  /** Whether the command's author holds that role. */
  holds: Truth;
}

/** Why a command does not count, as the end of a sentence. Nothing if it counts. */
export function freezeFault({ verb, text, place, at, by }: FreezeCommand, setting: Setting): string | undefined {
  const { rulebook, repository, since, holds } = setting;
  const role = rulebook.charter.freeze;
  if (place !== "plain") return OUT_OF_PLACE[place];
  if (role === undefined) return "the charter has no `freeze`. Add `freeze: ROLE` to it, for those who may call one";
  if (at < since) return "it is older than the charter's `freeze`. Post it again";
  if (repository.id !== rulebook.homeRepositoryId && !isGoverned(rulebook, repository))
    return "the charter's `repos` leaves this repository out";
  if (holds === "no") return `${code(by.login)} does not hold the role ${code(role)}`;
  if (holds === "unknown") return `GitHub does not show who holds the role ${code(role)}`;
  const terms = verb === "freeze" ? termsIn(text) : undefined;
  return terms && "fault" in terms ? terms.fault : undefined;
}
