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

export function describeProtocol({ id, version, state, consequence }: AuditRow["protocols"][number]): string {
  const outcome = state === "met" || state === "waived" ? state : "not met";
  return `${id}${version === null ? "" : ` v${version}`}: ${outcome}${consequence === "block" ? "" : " (does not block)"}`;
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
  { kind, protocols, by, at, reason }: AuditException,
  row: AuditRow,
  clock: Clock,
): string {
  const ids = series(protocols, "and", 100);
  const when = at ? ` at ${clock(at)}` : "";
  if (kind === "waiver") return `${by} waived ${ids}${when}: ${reason}`;
  if (kind === "emergency") return `${by} called an emergency${when}, which passed ${ids}: ${reason}`;
  if (kind === "observed")
    return ids ? `Would have been held by ${ids}.` : "Would have been refused, as a direct push.";
  if (row.kind === "push") return `${by ?? "Someone"} pushed past the gate. No reason is on record.`;
  const did = row.kind === "merge" ? `${by ?? "Someone"} merged` : "Someone whom GitHub does not name let it run";
  return `${did} ${ids ? `without meeting ${ids}` : "before Relic had judged it"}. No reason is on record.`;
}

/** Only an emergency is reviewed afterwards. */
export function describeReview({ kind, review }: AuditException, clock: Clock): string | undefined {
  if (!review) return kind === "emergency" ? "Not reviewed yet." : undefined;
  return `Reviewed by ${review.by} at ${clock(review.at)}${review.note ? `: ${review.note}` : "."}`;
}

/** The last second of a time that ends before `until`. */
export const lastSecond = (until: string) => new Date(Date.parse(until) - 1).toISOString();

export const describePeriod = ({ from, until, timeZone }: Opening, clock: Clock) =>
  `From ${clock(from)} to ${clock(lastSecond(until))}. Times are in ${timeZone}.`;

export function describeExtent({ wholeAccount, repositories, exceptionsOnly, account }: Opening): string {
  const which = wholeAccount
    ? `Every repository of ${account} that Relic knows (${repositories.length})`
    : `Only ${series(repositories, "and", repositories.length)}`;
  return `${which}.${exceptionsOnly ? " Only the changes that have an exception." : ""}`;
}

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
