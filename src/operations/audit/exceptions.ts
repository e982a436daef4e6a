import { iso } from "../member/paging.js";
import type { Change } from "./entry.js";
import type { AuditException, AuditRow } from "./shapes.js";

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
    // GitHub does not say who let a deployment past.
    by: deployment?.outcome === "bypassed" ? null : by,
  };
  return [...given.values(), ...(gotPast ? [past] : [])];
}
