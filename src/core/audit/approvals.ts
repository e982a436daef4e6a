import { z } from "zod";
import { approvingComments, revocableComments } from "../gate/approving-comments.js";
import { OR_A_COMMENT } from "../gate/evidence/review.js";
import type { Actor, GateCommand, Snapshot } from "../gate/snapshot.js";
import { type ItemVerdict, isMet, type ProtocolVerdict } from "../gate/verdict.js";
import { code } from "../protocol/markdown.js";

export const approvalSchema = z.object({
  by: z.string(),
  how: z.enum(["review", "comment", "attestation"]),
  /** What was attested. */
  name: z.string().optional(),
  /** Null where GitHub does not tell. */
  commit: z.string().nullable(),
  at: z.number(),
  /** The ids of the protocols that it counted for. */
  countedFor: z.array(z.string()),
  /** Why it counted for none: `superseded`, `dismissed`, `unasked`, or the `why` of a `Discounted`. */
  why: z.string().optional(),
});
export type Approval = z.infer<typeof approvalSchema>;

export const leafVerdicts = (items: readonly ItemVerdict[]): ItemVerdict[] =>
  items.flatMap((item) => (item.items ? leafVerdicts(item.items) : [item]));

/** A verdict of release 0.1.0 has no `approvers`, and names them only in its sentence. */
function counts(item: ItemVerdict, { login }: Actor): boolean {
  if (item.approvers) return item.approvers.includes(login);
  if (item.discounted?.some((each) => each.login === login)) return false;
  return isMet(item) ? item.says.includes(code(login)) : item.kind === "review" && item.discounted !== undefined;
}

type Items = { id: string; item: ItemVerdict }[];

function outcome(items: Items, by: Actor): Pick<Approval, "countedFor" | "why"> {
  const countedFor = [...new Set(items.filter(({ item }) => counts(item, by)).map(({ id }) => id))];
  if (countedFor.length > 0) return { countedFor };
  const discounted = items.flatMap(({ item }) => item.discounted ?? []).find(({ login }) => login === by.login);
  return { countedFor, why: discounted?.why ?? "unasked" };
}

const notCounted = (why: string) => ({ countedFor: [], why });

function reviewsIn(pull: Snapshot, items: Items): Approval[] {
  const commented = [...approvingComments.allIn(pull), ...revocableComments.allIn(pull)].flat();
  // As in `withApprovingComments`, a comment never replaces a review of its own second.
  const comments = [...new Map(commented.map((each) => [each.id, { ...each, id: -each.id }])).values()];
  const all = [...pull.reviews.items, ...comments].sort((a, b) => a.at - b.at || a.id - b.id);
  return all.flatMap((review, index): Approval[] => {
    const { by, commit, at, dismissedBy, verdict } = review;
    if (verdict !== "approved") return [];
    const how = comments.includes(review) ? "comment" : "review";
    const later = all.slice(index + 1).filter((each) => each.by.id === by.id);
    const asked = items.filter(({ item }) =>
      item.asks.includes(OR_A_COMMENT)
        ? later.length === 0
        : how === "review" && later.every((each) => comments.includes(each)),
    );
    const lapsed = dismissedBy ? "dismissed" : asked.length === 0 && later.length > 0 && "superseded";
    return [{ by: by.login, how, commit, at, ...(lapsed ? notCounted(lapsed) : outcome(asked, by)) }];
  });
}

function attestationsIn(commands: readonly GateCommand[], head: string, items: Items): Approval[] {
  return commands
    .filter(({ verb, place }) => verb === "attest" && !place)
    .map(({ by, name, commit, at }) => {
      const asked = items.filter(({ item }) => item.asks.startsWith(`the attestation ${code(name)}`));
      const result = commit === head ? outcome(asked, by) : notCounted("stale");
      return { by: by.login, how: "attestation", name, commit, at, ...result };
    });
}

/** Every approval and attestation that was given, oldest first, with what the verdict made of it. */
export function approvalsIn(
  protocols: readonly ProtocolVerdict[],
  commit: Pick<Snapshot, "head" | "commands">,
  pull: Snapshot | undefined,
): Approval[] {
  const items = protocols.flatMap(({ id, evidence }) => leafVerdicts(evidence).map((item) => ({ id, item })));
  const ofKind = (kind: string) => items.filter(({ item }) => item.kind === kind);
  return [
    ...(pull ? reviewsIn(pull, ofKind("review")) : []),
    ...attestationsIn(commit.commands.items, commit.head, ofKind("attest")),
  ].sort((a, b) => a.at - b.at);
}
