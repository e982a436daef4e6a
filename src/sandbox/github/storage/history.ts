import type { Commit } from "./objects.js";

const BASE = 1;
const HEAD = 2;
const BOTH = BASE | HEAD;

export interface Divergence {
  mergeBase: Commit | undefined;
  /** In the head and not in the base, oldest first. */
  ahead: Commit[];
  behind: number;
}

/** Walks back from both commits, newest first, only as far as they differ. */
export function diverge(base: Commit, head: Commit): Divergence {
  const frontier = new Map<Commit, number>([[base, BASE]]);
  frontier.set(head, (frontier.get(head) ?? 0) | HEAD);
  const result: Divergence = { mergeBase: undefined, ahead: [], behind: 0 };
  while (frontier.size > 0) {
    const [commit, sides] = [...frontier].reduce((a, b) => (a[0].order > b[0].order ? a : b));
    frontier.delete(commit);
    if (sides === BOTH) result.mergeBase ??= commit;
    else if (sides === HEAD) result.ahead.push(commit);
    else result.behind += 1;
    for (const parent of commit.parents) frontier.set(parent, (frontier.get(parent) ?? 0) | sides);
    if (result.mergeBase && [...frontier.values()].every((reached) => reached === BOTH)) break;
  }
  result.ahead.reverse();
  return result;
}

export function contains(tip: Commit, commit: Commit): boolean {
  return commit.order <= tip.order && diverge(tip, commit).ahead.length === 0;
}

/** The commit and all of its ancestors, newest first. */
export function ancestry(tip: Commit): Commit[] {
  const found = new Set([tip]);
  for (const commit of found) for (const parent of commit.parents) found.add(parent);
  return [...found].sort((a, b) => b.order - a.order);
}
