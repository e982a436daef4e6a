import { type Case, caseOf, contributors, predatesRetarget, type View } from "./case.js";
import { standingRuns, stateOfRuns } from "./checks.js";
import { excusesFor } from "./exceptions.js";
import { FREEZE, freezesOn } from "./freeze.js";
import {
  type Account,
  ahead,
  type Branch,
  charterAt,
  diff,
  type Evidence,
  type Excuse,
  type Freshness,
  isQueued,
  latest,
  MAINTAINERS,
  type Protocol,
  type Pull,
  principal,
  type Review,
  second,
  told,
  upTo,
} from "./history.js";
import { inForce } from "./proposal.js";
import { type State, strictest } from "./states.js";

export const CHECK_NAMES: Record<Branch, string | undefined> = {
  main: "relic",
  release: "relic (release)",
  scratch: undefined,
};

export interface Finding {
  protocol: string;
  item: Evidence | { thawed: true };
  state: State;
  /** The state that it would have without `excuses`. */
  unexcused: State;
  /** The waivers and emergencies that cover its protocol. */
  excuses: Excuse[];
  /** The approvals that count for it. */
  approvals?: Review[];
}

export function excused(finding: Omit<Finding, "state">): Finding {
  return { ...finding, state: finding.excuses.length > 0 ? "success" : finding.unexcused };
}

/** Whether the pull request is open at that commit, and judged under that check. */
export function sits(pull: Pull, sha: string, check: string, seq: number): boolean {
  return (
    upTo(pull.states, seq).at(-1)?.state === "open" &&
    latest(pull.pushes, seq).commit.sha === sha &&
    CHECK_NAMES[latest(pull.bases, seq).branch] === check
  );
}

/** The state of each item of each protocol that applies. */
export function findings(account: Account, pull: Pull, view: View): Finding[] {
  const { branch } = latest(pull.bases, view.pullSeq);
  const subject = caseOf(account, pull, view);
  const files = diff(subject.head, subject.base);
  const own = inForce(account, view.charter ?? charterAt(account, view.seq), view.seq)
    .filter((protocol) => protocol.base === branch && (!protocol.folder || touches(files, protocol)))
    .flatMap((protocol) =>
      protocol.evidence.map((item) =>
        excused({
          protocol: protocol.id,
          item,
          excuses: excusesFor(subject, protocol),
          ...("review" in item ? reviewed(subject, item) : { unexcused: checked(subject, item, protocol) }),
        }),
      ),
    );
  if (freezesOn(subject).length === 0) return own;
  // The design says that a freeze holds, and not whether the check then waits or asks for action.
  const unexcused = subject.lax ? "in_progress" : "action_required";
  const excuses = excusesFor(subject, { id: FREEZE, waivable: true });
  return [...own, excused({ protocol: FREEZE, item: { thawed: true }, unexcused, excuses })];
}

export function verdict(account: Account, pull: Pull, view: View): State {
  return strictest(findings(account, pull, view).map(({ state }) => state));
}

function touches(files: string[], { folder }: Protocol): boolean {
  return files.some((file) => file.startsWith(`${folder}/`));
}

/** Without its webhook, an approval counts only if it names the head and is younger than the head's arrival. */
function placed({ pull, head, pullSeq, knownSeq, lax }: Case, review: Review): boolean {
  if (told(review, lax ? "sent" : "acknowledged", knownSeq)) return true;
  if (review.commit !== head) return false;
  const arrival = latest(pull.pushes, pullSeq);
  // Only the webhook of a push tells when a fork's head arrived.
  const dated = !pull.fork || (arrival !== pull.pushes[0] && told(arrival, "acknowledged", knownSeq));
  return lax || (dated && second(review) > second(arrival));
}

function current(subject: Case, review: Review, fresh: Freshness): boolean {
  const { head, base, lax } = subject;
  const { commit } = review;
  const sameDiff = fresh === "diff" && diff(commit, review.base).join() === diff(head, base).join();
  if (predatesRetarget(subject, review)) return lax && sameDiff;
  if (commit === head || sameDiff) return true;
  // A commit that a force-push dropped was once one of its commits.
  return fresh === "any" && (lax || ahead(head, base).includes(commit));
}

function reviewed(
  subject: Case,
  item: Extract<Evidence, { review: string }>,
): Pick<Finding, "unexcused" | "approvals"> {
  const { account, pull, seq, pullSeq } = subject;
  const { core, juniors } = latest(account.rosters, seq).teams;
  const holders = item.review === "reviewer" ? [...core, ...juniors] : MAINTAINERS;
  const involved = contributors(subject);
  const opinions = upTo(pull.reviews, pullSeq).filter(({ by, state }) => state !== "comment" && holders.includes(by));
  const approvals: Review[] = [];
  let objected = false;
  for (const review of new Map(opinions.map((review) => [review.by, review])).values()) {
    const dismisser = review.dismissal && review.dismissal.seq <= pullSeq ? review.dismissal.by : undefined;
    if (review.state === "request_changes") {
      if (!dismisser || involved.has(principal(dismisser))) objected = true;
    } else if (
      !dismisser &&
      !involved.has(principal(review.by)) &&
      placed(subject, review) &&
      current(subject, review, item.fresh)
    ) {
      approvals.push(review);
    }
  }
  const enough = new Set(approvals.map(({ by }) => principal(by))).size >= item.count;
  return { approvals, unexcused: objected ? "failure" : enough ? "success" : "action_required" };
}

function checked(subject: Case, item: Extract<Evidence, { check: string }>, protocol: Protocol): State {
  const { account, pull, head, base, seq, lax } = subject;
  const standing = standingRuns(account, head.sha, item.check, seq);
  const counted = standing.filter((run) => !predatesRetarget(subject, run));
  const states = [stateOfRuns(lax ? counted : standing, seq)];
  // The design says that such a run does not count, and not whether the gate then waits or asks for another.
  if (!lax && counted.length < standing.length) states.push("action_required");
  // A group holds the tip of the base, so a queued head need not.
  if (item.freshBase && !isQueued(pull, seq) && touches(diff(base, head), protocol)) states.push("action_required");
  return strictest(states);
}
