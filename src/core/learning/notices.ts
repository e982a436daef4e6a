import type { Charter, Protocol } from "../gate/formats.js";
import { code, escapeText } from "../protocol/markdown.js";
import { governanceOf } from "../protocol/scopes.js";
import { type Draft, draftOf } from "./drafts.js";
import type { Diagnosis } from "./health.js";
import { type Gap, loosenProtocol, workAroundGaps } from "./repairs.js";

type NoticeKind = "retirement" | "repair";

export const noticeMarker = (kind: NoticeKind, id: string) => `<!-- relic:${kind} ${id} -->`;

const faultsAmong = (standings: readonly Diagnosis[]) =>
  standings.filter(({ standing }) => standing === "harmful" || standing === "unfillable");

/** An amendment for a harmful or unfillable protocol, if one would help. `faults` says what is wrong with it. */
export function repairFor(
  protocol: Protocol,
  standings: readonly Diagnosis[],
  { gaps, charter }: { gaps: readonly Gap[]; charter: Charter },
): (Draft & { faults: string }) | undefined {
  const faults = faultsAmong(standings).map(({ says }) => says);
  const waiver = governanceOf(charter, protocol.scope).approver_role;
  const repaired = faults.length > 0 ? (workAroundGaps(protocol, gaps) ?? loosenProtocol(protocol, waiver)) : undefined;
  return repaired && { ...draftOf("amend", repaired, [], []), faults: faults.join(" ") };
}

/** The issue to open about a protocol that is idle, harmful or unfillable. */
export function noticeFor(
  protocol: Protocol,
  standings: readonly Diagnosis[],
  { gaps, charter }: { gaps: readonly Gap[]; charter: Charter },
): { kind: NoticeKind; title: string; body: string } | undefined {
  const { id } = protocol;
  const name = `The protocol ${code(id)} (${escapeText(protocol.title)})`;
  const idle = standings.find(({ standing }) => standing === "idle");
  if (idle) {
    const advice =
      "Only a vote can retire it, and Relic does not vote. To keep it, close this issue. To never be asked again, amend it with `retirement: never`.";
    const { title, body } = draftOf("retire", protocol, [], [`${name} is idle. ${idle.says}`, advice]);
    return { kind: "retirement", title, body: `${noticeMarker("retirement", id)}\n\n${body}` };
  }

  const faults = faultsAmong(standings);
  if (faults.length === 0) return undefined;
  // The block is quoted so that this issue is not itself a proposal: only members submit amendments.
  const draft = repairFor(protocol, standings, { gaps, charter })?.body.replace(/^/gm, "> ");
  const body = [
    noticeMarker("repair", id),
    `${name} is ${[...new Set(faults.map(({ standing }) => standing))].join(" and ")}.`,
    faults.map(({ says }) => `- ${says}`).join("\n"),
    gaps.length > 0
      ? "Fix the cause if you can: add to the role, or bring the check back."
      : "These figures do not prove that the protocol is the cause.",
    ...(draft ? ["To propose this amendment, copy it into a new issue here, and edit it as you see fit.", draft] : []),
  ];
  return { kind: "repair", title: `Repair ${id}`, body: body.join("\n\n") };
}
