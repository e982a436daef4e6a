import { z } from "zod";
import type { Binding, Bounds } from "../protocol/binding.js";
import { compileGlobs } from "../protocol/glob.js";
import type { Condition } from "./conditions/condition.js";
import { trigger } from "./conditions/format.js";
import type { Evidence } from "./evidence/evidence.js";

type Protocol = Binding<Condition, Evidence>;

/**
 * Limits a protocol to the repositories and the files of its scope. The files become a key of its trigger, so whatever
 * reads a trigger keeps to them. Its text and hashes stay as written.
 */
export function inScope(protocol: Protocol, scopes: ReadonlyMap<string, Bounds>): Protocol {
  const bounds = protocol.scope === undefined ? undefined : scopes.get(protocol.scope);
  if (!bounds || protocol.within) return protocol;
  const { repos, paths, since, reposSince } = bounds;
  const within = { repos, paths, since, reposSince, coversName: compileGlobs(repos ?? []) };
  if (!paths || protocol.environments) return { ...protocol, within };
  return {
    ...{ ...protocol, within },
    // In a group, so that it does not replace the `paths` that the protocol's other keys look at.
    trigger: [...trigger.parse({ all_of: [{ paths }] }), ...protocol.trigger],
    topics: [...new Set([...protocol.topics, "files" as const])],
  };
}

const keys = z.record(z.string(), z.unknown());

/** Its text with the scope's files written into the trigger, for a reader who lacks the charter. */
export function sourceWithoutScope({ source, within, environments }: Protocol): Record<string, unknown> {
  const written = keys.parse(source);
  if (!within) return written;
  const { scope: _, ...rest } = written;
  if (!within.paths || environments) return rest;
  const own = keys.parse(rest.trigger ?? {});
  return { ...rest, trigger: { ...own, all_of: [{ paths: within.paths }, ...[own.all_of ?? []].flat()] } };
}
