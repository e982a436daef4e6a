import { count, series, shortSha } from "../../core/protocol/words.js";
import type { AuditException, AuditRow, Freeze, Opening } from "./shapes.js";

// Plain text, the same in CSV, in HTML and on the dashboard.

/** Writes a time in the audit's zone. */
export type Clock = (at: string) => string;

const NOT_COUNTED: Record<string, string> = {
  role: "does not hold the role",
  contributor: "not independent",
  principal: "counts as one with another approver",
  stale: "of an earlier commit",
  retargeted: "before a retarget",
  dismissed: "dismissed",
  superseded: "replaced by a later review",
  unasked: "no protocol needed it",
};

export const describeContributor = ({ login, agent, actsFor }: AuditRow["contributors"][number]) =>
  agent ? `${login} (agent, for ${series(actsFor, "and", 100) || "nobody named"})` : login;

export function describeProtocol({ id, title, version, state, consequence }: AuditRow["protocols"][number]): string {
  const outcome = state === "met" || state === "waived" ? state : "not met";
  return `${id}${version === null ? "" : ` v${version}`} (${title}): ${outcome}${consequence === "block" ? "" : " (does not block)"}`;
}

export function describeApproval(approval: AuditRow["approvals"][number], clock: Clock): string {
  const { by, how, name, commit, at, counted, countedFor, why = "" } = approval;
  const did = how === "attestation" ? `attested ${name} on` : "approved";
  const outcome = counted ? `for ${series(countedFor, "and", 100)}` : `not counted: ${NOT_COUNTED[why] ?? "in doubt"}`;
  return `${by} ${did} ${commit ? shortSha(commit) : "an unknown commit"}${how === "comment" ? " by comment" : ""} at ${clock(at)} (${outcome})`;
}

export const describeChecks = ({ checks }: AuditRow) =>
  checks.map(({ name, conclusion, commit }) => `${name}: ${conclusion ?? "unfinished"} on ${shortSha(commit)}`);

export const describeTests = ({ tests }: AuditRow) =>
  tests.map(({ artifact, passed, commit }) => `${artifact}: ${count(passed, "test")} passed on ${shortSha(commit)}`);

export function describeAction({ kind, branch, forced, queued, deployment }: AuditRow): string {
  if (kind === "push") return `${forced ? "Force-pushed" : "Pushed"} to ${branch ?? "a branch"}`;
  if (!deployment) return `Merged into ${branch ?? "a branch"}${queued ? " by the queue" : ""}`;
  const { environment, outcome, attempt } = deployment;
  return `Deployment to ${environment}${attempt > 1 ? `, attempt ${attempt}` : ""}: ${outcome}`;
}

export function describeException(
  { kind, protocols, by, at, reason, unmet }: AuditException,
  row: AuditRow,
  clock: Clock,
): string {
  const ids = series(protocols, "and", 100);
  const when = at ? ` at ${clock(at)}` : "";
  if (kind === "waiver") return `${by} waived ${ids}${when}: ${reason}`;
  if (kind === "emergency") return `${by} called an emergency${when}, which passed ${ids}: ${reason}`;
  const why = unmet.join(", and ");
  if (kind === "observed")
    return `Relic was only observing. It would have ${ids ? `held this: ${why}` : "refused a direct push"}.`;
  if (row.kind === "push")
    return `${by ?? "Someone"} pushed directly, so no protocol was checked. No reason is on record.`;
  const did = row.kind === "merge" ? `${by ?? "Someone"} merged` : "Someone whom GitHub does not name let it run";
  return `${did} ${ids ? `while ${why}` : "before Relic had judged it"}. No reason is on record.`;
}

/** An emergency must be reviewed afterwards. A bypass can be accepted, by a waiver for a deployment that holds it. */
export function describeReview({ kind, review }: AuditException, clock: Clock): string | undefined {
  if (!review) return kind === "emergency" ? "Not reviewed yet." : undefined;
  const did = review.environment ? `Accepted for a deployment to ${review.environment}` : "Reviewed";
  return `${did} by ${review.by} at ${clock(review.at)}${review.note ? `: ${review.note}` : "."}`;
}

/** The last second of a time that ends before `until`. */
export const lastSecond = (until: string) => new Date(Date.parse(until) - 1).toISOString();

export const describePeriod = ({ from, until, timeZone, madeAt }: Opening, clock: Clock) =>
  `From ${clock(from)} to ${clock(lastSecond(until))}${until > madeAt ? ", a period that is not over yet" : ""}. Times are in ${timeZone}.`;

export function describeExtent({ wholeAccount, repositories, exceptionsOnly, account }: Opening): string {
  const which = wholeAccount
    ? `Every repository of ${account} that Relic knows (${repositories.length})`
    : `Only ${series(repositories, "and", repositories.length)}`;
  return `${which}.${exceptionsOnly ? " Only the changes that have an exception." : ""}`;
}

export const TERMS =
  "A protocol is a rule that a change must meet before it reaches a governed branch or is deployed. A waiver excuses one protocol, and an emergency several, with a review afterwards. A bypass went past them with neither. The ledger is Relic's record, in which each entry holds the hash of the one before.";

export const describeLedger = ({ ledger: { ok, head, problem } }: Opening) =>
  ok
    ? `The ledger is verified up to entry ${head.seq}, whose hash is ${head.hash}.`
    : `The ledger is broken. ${problem} Rows from that entry on cannot be relied on.`;

export function describeFreeze({ kind, repo, until, by, issue, reason }: Freeze, clock: Clock): string {
  const who = `${by ? ` by ${by}` : ""}${issue ? ` in ${issue}` : ""}`;
  const what = `${repo ?? "The account"} was ${kind === "thaw" ? "thawed" : "frozen"}${who}`;
  return `${what}${until ? `, until ${clock(until)}` : ""}${reason ? `: ${reason}` : "."}`;
}

export const describeEnd = (total: number) => `End of the audit: ${count(total, "row")}.`;
