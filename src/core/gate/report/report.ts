import { hashOf } from "../../protocol/hash.js";
import { truncate } from "../../protocol/markdown.js";
import { count } from "../../protocol/words.js";
import { emergencyIn } from "../emergency/pass.js";
import { mostUrgent } from "../evidence/groups.js";
import { MAX_PLACES } from "../lines/question.js";
import { isMet, unmetBlockers, type Verdict } from "../verdict.js";
import { jsonBlock } from "./json.js";
import { type Annotation, annotationsOf } from "./places.js";
import { type ReportContext, summaryOf } from "./summary.js";

/** Never `neutral` or `skipped`, which GitHub counts as a pass. */
export type GateState = "success" | "failure" | "action_required" | "in_progress";

/** All that a check run shows. */
export interface Report {
  state: GateState;
  title: string;
  summary: string;
  text: string | undefined;
  annotations?: Annotation[];
  /** Equal for two reports that read the same. */
  digest: string;
}

export function plainReport(state: GateState, title: string, summary: string, text?: string): Report {
  const shown = {
    state,
    title: truncate(title.replace(/\p{Cc}+/gu, " "), 200),
    summary: Buffer.from(summary).toString(),
    text,
  };
  return { ...shown, digest: hashOf(JSON.stringify(shown)).slice(0, 32) };
}

/** The digest then ends with that of the annotations, so a run's digest tells which annotations it has. */
function withAnnotations(report: Report, annotations: Annotation[] = []): Report {
  if (annotations.length === 0) return report;
  return { ...report, annotations, digest: `${report.digest}+${hashOf(JSON.stringify(annotations)).slice(0, 16)}` };
}

/** Whether the reports with these two digests have the same annotations. */
export const annotateAlike = (one: string | null, other: string) => one?.split("+")[1] === other.split("+")[1];

/** The strictest of the verdicts of the pull requests that share a head. */
export function gateStateOf(verdicts: readonly Verdict[]): GateState {
  const pressing = mostUrgent(verdicts.flatMap(unmetBlockers).flatMap(({ evidence }) => evidence));
  if (!pressing) return verdicts.every(isMet) ? "success" : "action_required";
  if (pressing.state === "contrary") return "failure";
  return pressing.waiting ? "in_progress" : "action_required";
}

/**
 * The check is not rewritten when a pull request becomes a draft or gets a conflict, so it cannot say "ready to merge".
 */
export const PASSED = "Passed:";

function titleOf(verdicts: readonly Verdict[]): string {
  const unmet = verdicts.flatMap((verdict) =>
    unmetBlockers(verdict).flatMap(({ evidence }) =>
      evidence.filter((item) => !isMet(item)).map((item) => ({ ...item, verdict })),
    ),
  );
  const pressing = mostUrgent(unmet);
  if (pressing) {
    const others = new Set(unmet.map(({ next }) => next)).size - 1;
    // Checks run on the commit that the pull requests share, so a wait for one names none of them.
    const onPull = verdicts.length > 1 && !pressing.waiting ? ` on #${pressing.verdict.number}` : "";
    return `${pressing.next}${onPull}${others > 0 ? `, and ${count(others, "more step")}` : ""}`;
  }
  const shown = verdicts.flatMap(({ protocols }) => protocols).filter(({ consequence }) => consequence !== "shadow");
  const emergency = emergencyIn({ protocols: shown });
  if (emergency) {
    const skipped = count(new Set(emergency.passed).size, "protocol");
    return `${PASSED} an emergency, called by ${emergency.by.login}, with ${skipped} unmet`;
  }
  const [met = 0, waived = 0] = ["met", "waived"].map(
    (wanted) => new Set(shown.filter(({ state }) => state === wanted).map(({ id }) => id)).size,
  );
  const advice = new Set(shown.filter((protocol) => !isMet(protocol)).map(({ id }) => id)).size;
  if (shown.length === 0) return `${PASSED} no protocol applies`;
  const parts = [
    met > 0 && `${count(met, "protocol")} met`,
    waived > 0 && `${count(waived, "protocol")} waived`,
    advice > 0 && `${count(advice, "piece", "pieces")} of advice`,
  ];
  return `${PASSED} ${parts.filter(Boolean).join(", ")}`;
}

export function reportOf(head: string, verdicts: readonly Verdict[], surroundings: ReportContext): Report {
  const state = gateStateOf(verdicts);
  const onlyObserved = surroundings.observing && state !== "success";
  const title = onlyObserved ? `Observing only. It would hold: ${titleOf(verdicts)}` : titleOf(verdicts);
  const { annotations, leftOut } = annotationsOf(verdicts, surroundings.observing);
  const unannotated =
    leftOut > 0
      ? `Only the first ${MAX_PLACES} lines are annotated, which leaves out ${count(leftOut, "line")}.\n\n`
      : "";
  const summary = summaryOf(verdicts, { ...surroundings, footer: unannotated + surroundings.footer });
  const report = plainReport(onlyObserved ? "success" : state, title, summary, jsonBlock(head, verdicts));
  return withAnnotations(report, annotations);
}

export const RECHECKING = plainReport(
  "in_progress",
  "Waiting for a fresh read from GitHub",
  "Something may have changed, and Relic could not yet confirm the verdict. It tries again by itself.",
);

export const NO_OPEN_PULL = plainReport(
  "action_required",
  "This commit is not the head of an open pull request",
  "Its pull request was closed or has a newer commit, so an earlier result here no longer counts. Relic judges this commit again if it becomes the head of an open pull request.",
);

export const LOCKED_NOTE =
  "The conversation is locked, so Relic cannot comment there. Unlock it to get replies to commands.";

/** `summaryOf` leaves enough room for this note. */
export const withLockedNote = ({ state, title, summary, text, annotations }: Report): Report =>
  withAnnotations(plainReport(state, title, `${summary}\n\n${LOCKED_NOTE}`, text), annotations);

/** GitHub documents no limit for a check's link. This stays under the usual one for a short text. */
const LONGEST_LINK = 255;

/**
 * Of a check run, `gh pr checks` prints the name, the state and the link, and never the title. So the link of a check
 * that holds a pull request ends with the title's words, as a fragment.
 */
export function linkWithReason(link: string, { state, title }: Report): string {
  const words = title
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/\w+(?:[./]\w+)*/g);
  if (state === "success" || !words || link.length >= LONGEST_LINK) return link;
  return `${link}#${words.join("-")}`.slice(0, LONGEST_LINK);
}
