import { isTeam } from "../protocol/charter.js";
import { type CheckNeed, needsOf, type Topic } from "../protocol/clause.js";
import { compileGlobs } from "../protocol/glob.js";
import type { Matcher } from "../protocol/pattern.js";
import { peopleIn } from "./case.js";
import { watchedGlobs } from "./evidence/check.js";
import type { Evidence } from "./evidence/evidence.js";
import { type Protocol, triggerGlobs } from "./formats.js";
import { guardsCharter, protocolsFor, type Repository, type Rulebook } from "./rulebook.js";
import { type Actor, distinctActors, type Snapshot } from "./snapshot.js";

/** What a repository's rules have to know. Nothing else is read, and no other event costs a request. */
export interface Needs {
  topics: readonly Topic[];
  checks: readonly CheckNeed[];
  /** As `org/slug`. */
  teams: readonly string[];
  /** Whose permission on the repository can matter. */
  permissions: "nobody" | "reviewers" | "everyone";
  /** Whether a change to this path on the base can make evidence stale. */
  watches: Matcher;
}

export const ALL_TOPICS: readonly Topic[] = ["files", "contributors", "reviews", "checks", "labels", "title", "base"];

function watchersOf(protocol: Protocol, items: readonly Evidence[] = protocol.evidence): Matcher[] {
  return items.flatMap((item) => {
    if (item.items.length > 0) return watchersOf(protocol, item.items);
    return item.topics.includes("base")
      ? [compileGlobs(watchedGlobs(item) ?? triggerGlobs(protocol, "paths") ?? [])]
      : [];
  });
}

function workOut(rulebook: Rulebook, repository: Repository): Needs {
  const protocols = protocolsFor(rulebook, repository);
  const { topics, roles, checks } = needsOf(protocols);
  const { governance } = rulebook.charter;
  const guarded = guardsCharter(rulebook, repository);
  const asked = guarded
    ? [...roles, { role: governance.approver_role, holders: governance.independent ? 1 : 0 }]
    : roles;
  const byPermission = asked.filter(({ role }) => role === "writer" || role === "admin");
  const watchers = protocols.flatMap((protocol) => watchersOf(protocol));
  return {
    topics: [
      ...new Set<Topic>([...topics, ...(guarded ? (["files", "contributors", "reviews"] as const) : [])]),
    ].sort(),
    checks,
    teams: [...new Set(asked.flatMap(({ role }) => rulebook.charter.roles.get(role) ?? []).filter(isTeam))].sort(),
    permissions:
      byPermission.length === 0
        ? "nobody"
        : byPermission.every(({ holders }) => holders > 0)
          ? "reviewers"
          : "everyone",
    watches: (path) => watchers.some((watches) => watches(path)),
  };
}

const worked = new WeakMap<Rulebook, WeakMap<Repository, Needs>>();

export function needsIn(rulebook: Rulebook, repository: Repository): Needs {
  const known = worked.get(rulebook) ?? new WeakMap<Repository, Needs>();
  const needs = known.get(repository) ?? workOut(rulebook, repository);
  worked.set(rulebook, known.set(repository, needs));
  return needs;
}

/** Those whose permission on the repository a verdict can rest on. */
export function peopleNeeded({ permissions }: Needs, pull: Snapshot): Actor[] {
  if (permissions === "nobody") return [];
  return permissions === "everyone" ? peopleIn(pull) : distinctActors(pull.reviews.items.map(({ by }) => by));
}
