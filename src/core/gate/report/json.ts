import { type ItemVerdict, isMet, type Verdict } from "../verdict.js";
import { placesJson } from "./places.js";

/** GitHub counts a check's summary and text in bytes. */
export const MAX_BYTES = 65_535;

function itemOf({ kind, state, says, who = [], items }: ItemVerdict): object {
  return { kind, state, says, who, ...(items && { evidence: items.map(itemOf) }) };
}

/**
 * The verdicts as JSON, for the check's `text`. If it is too long, level 1 drops the evidence and the lines, level 2 the protocols
 * that are met, and level 3 all protocols.
 */
export function jsonBlock(head: string, verdicts: readonly Verdict[]): string {
  const render = (level: number) => {
    const pulls = verdicts.map(({ number, state, protocols }) => ({
      number,
      state,
      protocols: protocols
        .filter((protocol) => protocol.consequence !== "shadow" && (level < 2 || (level < 3 && !isMet(protocol))))
        .map(({ id, consequence, state, evidence, places = [], waiver }) => ({
          id,
          consequence,
          state,
          ...(waiver?.emergency && { emergency: true }),
          ...(level < 1 && { evidence: evidence.map(itemOf), ...placesJson({ places }) }),
        })),
    }));
    const json = JSON.stringify({ version: 1, head, pulls, ...(level > 0 && { truncated: true }) });
    // The JSON is on one line, so no backtick can close the fence. `<` is escaped, so no text can imitate one of
    // Relic's hidden markers.
    return `\`\`\`json\n${json.replaceAll("<", "\\u003c")}\n\`\`\``;
  };
  let level = 0;
  while (level < 3 && Buffer.byteLength(render(level)) > MAX_BYTES) level += 1;
  return render(level);
}
