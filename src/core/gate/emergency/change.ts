import { describeDuration } from "../../protocol/duration.js";
import { hashOf } from "../../protocol/hash.js";
import { code } from "../../protocol/markdown.js";
import type { Charter } from "../formats.js";

/** What a new charter does to `emergency`, as a sentence if it does anything. */
export function describeEmergencyChange(charter: Charter, { emergency, roles }: Charter): string[] {
  const before = charter.emergency;
  if (hashOf(before) === hashOf(emergency)) {
    const redefined = before && hashOf(roles.get(before.by)) !== hashOf(charter.roles.get(before.by));
    return redefined ? ["It changes who can call an emergency."] : [];
  }
  if (!emergency) return ["It drops `emergency`, so nobody can call one."];
  const { by, review, within } = emergency;
  return [
    `It ${before ? "changes" : "adds"} \`emergency\`: the role ${code(by)} can call one, and the role ${code(review)} reviews it within ${describeDuration(within)}.`,
  ];
}
