import { z } from "zod";
import { actorSchema } from "../gate/snapshot.js";

/** A `/relic freeze` that counted. */
export const freezeSchema = z.object({
  /** Where it was called. */
  repositoryId: z.number(),
  issue: z.number(),
  comment: z.number(),
  /** It was called in the home repository, and so holds all the others. */
  everywhere: z.boolean(),
  by: actorSchema,
  at: z.number(),
  reason: z.string(),
  until: z.number().nullable(),
});
export type Freeze = z.infer<typeof freezeSchema>;

/** Whose freeze it is: a repository's, or the account's. */
export type FreezePlace = Pick<Freeze, "repositoryId" | "everywhere">;

/** `comment` is null where a charter ended the freeze, by dropping the key. */
export type Thaw = FreezePlace & { at: number; comment: number | null };

/** All that was ever called in an account, in any order. */
export interface FreezeHistory {
  freezes: readonly Freeze[];
  thaws: readonly Thaw[];
}

type Moment = Pick<Thaw, "at" | "comment">;

/** GitHub's times are whole seconds, so comments' ids break a tie. */
export const inOrder = (a: Moment, b: Moment) =>
  a.at - b.at || (a.comment ?? Number.MAX_SAFE_INTEGER) - (b.comment ?? Number.MAX_SAFE_INTEGER);

export const isSamePlace = (a: FreezePlace, b: FreezePlace) =>
  a.everywhere === b.everywhere && (a.everywhere || a.repositoryId === b.repositoryId);

/** A freeze lasts until its own end or the next thaw. Another freeze neither ends nor shortens it. */
function endOf(freeze: Freeze, thaws: readonly Thaw[]): number {
  const later = thaws.filter((thaw) => isSamePlace(thaw, freeze) && inOrder(thaw, freeze) > 0);
  return later.reduce((end, { at }) => Math.min(end, at), freeze.until ?? Number.POSITIVE_INFINITY);
}

/** Oldest first. GitHub's clock may be ahead of this one, and every command that it shows has happened. */
export function freezesInForce({ freezes, thaws }: FreezeHistory, now: number): Freeze[] {
  const isThawed = (freeze: Freeze) => Number.isFinite(endOf({ ...freeze, until: null }, thaws));
  return freezes.filter((freeze) => (freeze.until === null || now < freeze.until) && !isThawed(freeze)).sort(inOrder);
}

/** Those that were on at a time of GitHub's. One that began or ended in that very second counts only with `ties`. */
export function freezesAt({ freezes, thaws }: FreezeHistory, at: number, { ties = false } = {}): Freeze[] {
  const precedes = (a: number, b: number) => (ties ? a <= b : a < b);
  return freezes.filter((freeze) => precedes(freeze.at, at) && precedes(at, endOf(freeze, thaws))).sort(inOrder);
}

/** When the last of these ends. Null if only a thaw can end it. */
export const lastEnd = (freezes: readonly Freeze[]) =>
  freezes.some(({ until }) => until === null) ? null : Math.max(...freezes.map(({ until }) => until ?? 0));
