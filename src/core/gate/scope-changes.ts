import type { Bounds } from "../protocol/binding.js";
import { hashOf } from "../protocol/hash.js";
import { code } from "../protocol/markdown.js";
import { scopeFaults } from "../protocol/scopes.js";
import { names } from "../protocol/words.js";
import type { Charter, Protocol } from "./formats.js";

const KEYS = ["repos", "paths", "governance"] as const;
const isSame = (one: unknown, other: unknown) => hashOf(one ?? null) === hashOf(other ?? null);
const idsIn = (protocols: readonly Protocol[], name: string) =>
  protocols.filter(({ scope }) => scope === name).map(({ id }) => id);

/** What a new charter does to the scopes, as phrases. `staying` are the protocols that it leaves in force. */
export function scopeChanges(before: Charter, next: Charter, staying: readonly Protocol[]): string[] {
  return [...new Set([...before.scopes.keys(), ...next.scopes.keys()])].flatMap((name) => {
    const [old, now] = [before.scopes.get(name), next.scopes.get(name)];
    if (!old || !now) return [`${now ? "adds" : "drops"} the scope ${code(name)}`];
    const changed = KEYS.filter((key) => !isSame(old[key], now[key]));
    const ids = idsIn(staying, name);
    const reach = ids.length > 0 ? ` (and so of ${names(ids, "and", 30)})` : "";
    return changed.length > 0 ? [`changes the ${names(changed)} of the scope ${code(name)}${reach}`] : [];
  });
}

/** Each scope that a new charter drops, or changes so that a protocol which stays in force could not be written. */
export function scopesBroken(before: Charter, next: Charter, staying: readonly Protocol[]) {
  return [...before.scopes].flatMap(([scope, { paths }]) => {
    const isDropped = !next.scopes.has(scope);
    const broken = staying.filter((each) => isDropped || (!paths && scopeFaults(next, each).length > 0));
    const ids = idsIn(broken, scope);
    const subject = `${names(ids, "and", 30)} ${ids.length > 1 ? "name" : "names"}`;
    const says = isDropped
      ? `${subject} the scope ${code(scope)}, which this charter drops.`
      : `${subject} another branch or a deployment, and this charter gives the scope ${code(scope)} \`paths\`, which forbid that.`;
    return ids.length > 0 ? [{ scope, says }] : [];
  });
}

/**
 * The bounds of every scope once a charter is in force. One that an admin's push drops keeps its last, so that its
 * protocols neither lapse nor spread.
 */
export function boundsAfter(
  known: ReadonlyMap<string, Bounds>,
  next: Charter,
  { pushedAt, readAt }: { pushedAt: number; readAt: number },
): [string, Bounds][] {
  const all = new Map(known);
  for (const [name, { repos, paths }] of next.scopes) {
    const old = known.get(name);
    const kept = old && isSame(old.repos, repos) ? old : undefined;
    if (!kept || !isSame(kept.paths, paths))
      all.set(name, { repos, paths, since: readAt, reposSince: kept?.reposSince ?? pushedAt });
  }
  return [...all];
}
