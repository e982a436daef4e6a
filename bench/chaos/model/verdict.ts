import {
  type Account,
  ahead,
  type Branch,
  type Commit,
  diff,
  type Evidence,
  latest,
  MAINTAINERS,
  type Moment,
  OPERATORS,
  type Protocol,
  type Pull,
  type Review,
  second,
  told,
  upTo,
} from "./history.js";
import { inForce } from "./proposal.js";

/** From the laxest to the strictest. */
export const STATES = ["success", "in_progress", "action_required", "failure"] as const;
export type State = (typeof STATES)[number];

export const CHECK_NAMES: Record<Branch, string | undefined> = {
  main: "relic",
  release: "relic (release)",
  scratch: undefined,
};

export interface View {
  /** The moment at which the account is judged. */
  seq: number;
  /** The moment at which the pull request is seen: earlier than `seq` in a read that lags. */
  pullSeq: number;
  /** The moment of the decision, which settles what webhooks Relic can know of. */
  knownSeq: number;
  /** The design leaves a few cases open, such as two things in one second. This decides them all one way. */
  lean: "lax" | "strict";
}

export const END = Number.POSITIVE_INFINITY;
/** After all that has happened so far. */
export const atEnd = (lean: View["lean"]): View => ({ seq: END, pullSeq: END, knownSeq: END, lean });

interface Case extends View {
  account: Account;
  pull: Pull;
  head: Commit;
  base: Commit;
  lax: boolean;
}

export function strictest(states: State[]): State {
  return STATES[Math.max(0, ...states.map((state) => STATES.indexOf(state)))] as State;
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
export function findings(
  account: Account,
  pull: Pull,
  view: View,
): { protocol: string; item: Evidence; state: State }[] {
  const { branch } = latest(pull.bases, view.pullSeq);
  const head = latest(pull.pushes, view.pullSeq).commit;
  const base = latest(account.branches[branch], view.seq).tip;
  const subject: Case = { ...view, account, pull, head, base, lax: view.lean === "lax" };
  const files = diff(head, base);
  return inForce(account, view.seq)
    .filter((protocol) => protocol.base === branch && (!protocol.folder || touches(files, protocol)))
    .flatMap((protocol) =>
      protocol.evidence.map((item) => ({
        protocol: protocol.id,
        item,
        state: "review" in item ? reviewed(subject, item) : checked(subject, item, protocol),
      })),
    );
}

export function verdict(account: Account, pull: Pull, view: View): State {
  return strictest(findings(account, pull, view).map(({ state }) => state));
}

function touches(files: string[], { folder }: Protocol): boolean {
  return files.some((file) => file.startsWith(`${folder}/`));
}

const principal = (login: string) => OPERATORS[login] ?? login;

function contributors({ pull, head, base, pullSeq, lax }: Case): Set<string> {
  // Under a new base, bringing in the old one may have changed the diff after all.
  const doubtful = !lax && upTo(pull.bases, pullSeq).length > 1;
  const pushes = upTo(pull.pushes, pullSeq).filter((push) => push.changedDiff || doubtful);
  const commits = ahead(head, base).filter((commit) => commit.parents.length === 1 || doubtful);
  const logins = [pull.opener, ...pushes.map(({ by }) => by), ...commits.flatMap(({ authors }) => authors)];
  return new Set([...logins, ...(lax ? [] : pull.earlierPushers)].map(principal));
}

function predatesRetarget({ pull, pullSeq, knownSeq, lax }: Case, evidence: Moment): boolean {
  return upTo(pull.bases, pullSeq)
    .slice(1)
    .some((retarget) =>
      lax
        ? retarget.movedMergeBase && evidence.seq < retarget.seq
        : (retarget.movedMergeBase || !told(retarget, "acknowledged", knownSeq)) &&
          second(evidence) <= second(retarget),
    );
}

/** Without its webhook, an approval counts only if it names the head and is younger than the head's arrival. */
function placed({ pull, head, pullSeq, knownSeq, lax }: Case, review: Review): boolean {
  if (told(review, lax ? "sent" : "acknowledged", knownSeq)) return true;
  if (review.commit !== head) return false;
  return lax || second(review) > second(latest(pull.pushes, pullSeq));
}

function current({ head, base, lax }: Case, { commit }: Review, fresh: string): boolean {
  if (commit === head) return true;
  if (fresh === "diff") return diff(commit, base).join() === diff(head, base).join();
  // A commit that a force-push dropped was once one of its commits.
  return fresh === "any" && (lax || ahead(head, base).includes(commit));
}

function reviewed(subject: Case, item: Extract<Evidence, { review: string }>): State {
  const { account, pull, seq, pullSeq } = subject;
  const { core, juniors } = latest(account.rosters, seq).teams;
  const holders = item.review === "reviewer" ? [...core, ...juniors] : MAINTAINERS;
  const involved = contributors(subject);
  const opinions = upTo(pull.reviews, pullSeq).filter(({ by, state }) => state !== "comment" && holders.includes(by));
  const approvers = new Set<string>();
  for (const review of new Map(opinions.map((review) => [review.by, review])).values()) {
    const dismisser = review.dismissal && review.dismissal.seq <= pullSeq ? review.dismissal.by : undefined;
    if (review.state === "request_changes") {
      if (!dismisser || involved.has(principal(dismisser))) return "failure";
    } else if (
      !dismisser &&
      !involved.has(principal(review.by)) &&
      !predatesRetarget(subject, review) &&
      placed(subject, review) &&
      current(subject, review, item.fresh)
    ) {
      approvers.add(principal(review.by));
    }
  }
  return approvers.size >= item.count ? "success" : "action_required";
}

function checked(subject: Case, item: Extract<Evidence, { check: string }>, protocol: Protocol): State {
  const { account, head, base, seq, lax } = subject;
  const runs = upTo(account.runs, seq).filter(
    ({ sha, name, event }) => sha === head.sha && name === item.check && event !== "workflow_dispatch",
  );
  const newest = [...new Map(runs.map((run) => [`${run.workflow} ${run.event}`, run])).values()];
  const counted = newest.filter((run) => !predatesRetarget(subject, run));
  const states = (lax ? counted : newest).map(({ end }): State => {
    if (!end || end.seq > seq) return "in_progress";
    // A skipped run is no success, and no evidence to the contrary.
    return end.conclusion === "skipped" ? "action_required" : end.conclusion;
  });
  if (counted.length === 0) states.push("in_progress");
  // The design says that such a run does not count, and not whether the gate then waits or asks for another.
  if (!lax && counted.length < newest.length) states.push("action_required");
  if (item.freshBase && touches(diff(base, head), protocol)) states.push("action_required");
  return strictest(states);
}
