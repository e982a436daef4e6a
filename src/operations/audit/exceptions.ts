import { type ItemVerdict, isMet } from "../../core/gate/verdict.js";
import { series } from "../../core/protocol/words.js";
import { iso } from "../member/paging.js";
import type { Change } from "./entry.js";
import type { AuditException, AuditRow } from "./shapes.js";

/** By the kind of evidence. A verdict's own sentences can name paths, which an auditor may not see. */
const NEEDS: Record<string, string> = {
  review: "an approval",
  check: "a passing check",
  tests: "passing tests",
  attest: "an attestation",
  no_objection: "the withdrawal of an objection",
  gated_history: "a history with no bypass",
  freeze: "the end of the freeze",
};

function needsOf(items: readonly ItemVerdict[], conjunction: "and" | "or" = "and"): string {
  const needs = items
    .filter((item) => !isMet(item))
    .map(({ kind, items }) =>
      items ? needsOf(items, kind === "any_of" ? "or" : "and") : (NEEDS[kind] ?? "other evidence"),
    );
  return series([...new Set(needs)], conjunction, 100) || "evidence";
}

/** Each waiver and emergency of a change, and how it got past what it did not meet. No review is filled in. */
export function exceptionsOf(change: Change, { kind, at, by, mode, deployment }: Omit<AuditRow, "exceptions">) {
  const protocols = change.verdict?.protocols ?? [];
  const waivedAt = new Map(change.evidence?.waivedAt);
  const given = new Map<string, AuditException>();
  for (const { id, waiver } of protocols) {
    if (!waiver) continue;
    // One emergency passes several protocols.
    const key = waiver.emergency ? `comment ${waiver.comment}` : id;
    const time = waivedAt.get(id);
    given.set(key, {
      kind: waiver.emergency ? "emergency" : "waiver",
      protocols: [...(given.get(key)?.protocols ?? []), id],
      ...{ by: waiver.by.login, at: time === undefined ? null : iso(time), reason: waiver.reason, review: null },
      unmet: [],
    });
  }

  const blocking = protocols.filter(
    ({ consequence, state }) => consequence === "block" && !["met", "waived"].includes(state),
  );
  const unmet = change.unmet ?? blocking.map(({ id }) => id);
  const gotPast =
    kind === "push"
      ? change.guarded !== false
      : deployment?.outcome === "bypassed" || (unmet.length > 0 && deployment?.outcome !== "rejected");
  const past: AuditException = {
    ...{ kind: mode === "observe" ? "observed" : "bypass", protocols: unmet, at, reason: null, review: null },
    unmet: unmet.map((id) => `${id} still needed ${needsOf(protocols.find((each) => each.id === id)?.evidence ?? [])}`),
    // GitHub does not say who let a deployment past.
    by: deployment?.outcome === "bypassed" ? null : by,
  };
  return [...given.values(), ...(gotPast ? [past] : [])];
}
