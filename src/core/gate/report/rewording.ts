import { type ItemVerdict, isMet, type ProtocolVerdict } from "../verdict.js";

// Rewords the verdict of a waived protocol or a closed pull request, so that it asks nobody to act.

function reworded(items: readonly ItemVerdict[], says: (unmet: ItemVerdict) => string): ItemVerdict[] {
  return items.map((item) => ({
    ...item,
    ...(!isMet(item) && { says: says(item), who: undefined, othersCould: undefined }),
    items: item.items && reworded(item.items, says),
  }));
}

export function afterWaiver(protocol: ProtocolVerdict): ProtocolVerdict {
  if (protocol.state !== "waived") return protocol;
  const says = `The ${protocol.waiver?.emergency ? "emergency" : "waiver"} covers it.`;
  return { ...protocol, evidence: reworded(protocol.evidence, () => says) };
}

export function afterEnd(protocol: ProtocolVerdict, end: "merged" | "closed"): ProtocolVerdict {
  const when = end === "merged" ? "at the merge" : "when the pull request was closed";
  const says = ({ state }: ItemVerdict) => `It ${state === "contrary" ? "had failed" : "was missing"} ${when}.`;
  return { ...protocol, evidence: reworded(protocol.evidence, says), notes: isMet(protocol) ? protocol.notes : [] };
}
