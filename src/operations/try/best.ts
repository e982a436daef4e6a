import type { Charter, Protocol } from "../../core/gate/formats.js";
import type { Replay } from "../../core/gate/judge.js";
import { asText, toYaml } from "../../core/gate/packs/export.js";
import { sourceWithoutScope } from "../../core/gate/scopes.js";
import { type Counts, chanceOf, liftOf } from "../../core/learning/exact-test.js";
import { findSeparating, type PastChange } from "../../core/learning/separation.js";
import { outcomeOf } from "./outcomes.js";

const MOST = 3;
const LEAST_LIFT = 2;
const CHANCE = 0.05;

export interface Paying {
  protocol: Protocol;
  counts: Counts;
  /** Whether it is drafted from this history, and is not the charter's. */
  drafted: boolean;
  /** The history is too short to tell its result from chance. */
  mayBeChance: boolean;
}

/** Leaves out those whose outcome is unknown. */
export function countsOf(changes: readonly { outcome: Replay; caused: boolean }[]): Counts {
  const counts = { heldCaused: 0, heldClean: 0, restCaused: 0, restClean: 0 };
  for (const { outcome, caused } of changes)
    if (outcome !== "unknown") counts[`${outcome === "held" ? "held" : "rest"}${caused ? "Caused" : "Clean"}`]++;
  return counts;
}

/**
 * Of these protocols and of drafts, those whose held merges caused friction at least twice as often as the rest. One
 * whose result may be chance is given only where there is no better.
 */
export function bestPaying(protocols: readonly Protocol[], history: readonly PastChange[], charter: Charter): Paying[] {
  const reviewer = charter.roles.get("reviewer")?.length ? "reviewer" : "writer";
  const drafts = findSeparating(history, { reviewer })
    .found.map(({ protocol }) => protocol)
    .filter(({ id }) => !protocols.some((each) => each.id === id));
  const paying = [...protocols, ...drafts]
    .map((protocol) => {
      const counts = countsOf(
        history.map(({ subject, caused }) => ({ outcome: outcomeOf(protocol, subject), caused })),
      );
      return { protocol, counts, drafted: drafts.includes(protocol), mayBeChance: chanceOf([counts]) > CHANCE };
    })
    .filter(({ counts }) => liftOf([counts]) >= LEAST_LIFT)
    .sort((a, b) => chanceOf([a.counts]) - chanceOf([b.counts]));
  const sure = paying.filter(({ mayBeChance }) => !mayBeChance);
  return (sure.length > 0 ? sure : paying).slice(0, MOST);
}

/** Its text without what rests on the rest of its charter: its scope, and the votes that amend it. */
function standingAlone(protocol: Protocol) {
  const { amendment: _, ...rest } = sourceWithoutScope(protocol);
  return { ...rest, repos: rest.repos ?? protocol.within?.repos };
}

/** A charter of these protocols alone, with the roles and the agents that they were judged by. */
export function charterToKeep(protocols: readonly Protocol[], { roles, agents }: Charter): string {
  const named = new Set(
    protocols.flatMap((protocol) => [protocol.responsible, ...protocol.roles.map(({ role }) => role)]),
  );
  const written = (entry: string) => (entry.includes("/") ? `@${entry}` : entry);
  const kept = [...roles].filter(([role]) => named.has(role)).map(([role, entries]) => [role, entries.map(written)]);
  const charter = {
    ...{ version: 1, mode: "observe" },
    ...(kept.length > 0 && { roles: Object.fromEntries(kept) }),
    ...(agents.size > 0 && { agents: Object.fromEntries(agents) }),
    protocols: protocols.map(standingAlone),
  };
  return toYaml(asText(charter), "");
}
