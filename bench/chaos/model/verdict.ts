import { standingRuns, stateOfRuns } from "./checks.js";
import {
  type Account,
  ahead,
  ancestry,
  type Branch,
  type Charter,
  type Commit,
  charterAt,
  diff,
  type Evidence,
  type Freshness,
  isQueued,
  latest,
  MAINTAINERS,
  type Moment,
  type Protocol,
  type Pull,
  type Push,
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

export interface View {
  /** The moment at which the account is judged. */
  seq: number;
  /** The moment at which the pull request is seen: earlier than `seq` in a read that lags. */
  pullSeq: number;
  /** The moment of the decision, which settles what webhooks Relic can know of. */
  knownSeq: number;
  /** The design leaves a few cases open, such as two things in one second. This decides them all one way. */
  lean: "lax" | "strict";
  /** By default, the one in force at `seq`. */
  charter?: Charter;
}

export const END = Number.POSITIVE_INFINITY;
/** After all that has happened so far. */
export const atEnd = (lean: View["lean"]): View => ({ seq: END, pullSeq: END, knownSeq: END, lean });

export interface Finding {
  protocol: string;
  item: Evidence;
  state: State;
}

interface Case extends View {
  account: Account;
  pull: Pull;
  head: Commit;
  base: Commit;
  lax: boolean;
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
  const head = latest(pull.pushes, view.pullSeq).commit;
  const base = latest(account.branches[branch], view.seq).tip;
  const subject: Case = { ...view, account, pull, head, base, lax: view.lean === "lax" };
  const files = diff(head, base);
  return inForce(account, view.charter ?? charterAt(account, view.seq), view.seq)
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

/** Nothing shows who made a push to a fork whose webhook was missed, once a rewrite has dropped its commit. */
function traceable({ pull, head, seq }: Case, push: Push): boolean {
  return !pull.fork || told(push, "acknowledged", seq) || ancestry(head).has(push.commit);
}

/** Whether a push only brought back the diff that the pull request had before a retarget. */
function restores({ account, pull, base, pullSeq }: Case, push: Push): boolean {
  const before = upTo(pull.pushes, push.seq - 1).at(-1)?.commit;
  return upTo(pull.bases, pullSeq)
    .slice(1)
    .map(({ seq }) => latest(account.branches[latest(pull.bases, seq - 1).branch], seq).tip)
    .some((oldBase) => before && diff(before, oldBase).join() === diff(push.commit, base).join());
}

/** Whoever first pushes a fork's commit to a branch of the repository may be taken for its pusher. */
function copiers({ account, pull }: Case): string[] {
  const copies = ({ pushes: [first] }: Pull) => pull.pushes.some(({ commit }) => commit === first?.commit);
  return pull.fork ? account.pulls.filter(copies).map(({ opener }) => opener) : [];
}

function contributors(subject: Case): Set<string> {
  const { pull, head, base, pullSeq, lax } = subject;
  // Under a new base, bringing in the old one may have changed the diff after all.
  const doubtful = !lax && upTo(pull.bases, pullSeq).length > 1;
  const pushes = upTo(pull.pushes, pullSeq).filter(
    (push) => (push.changedDiff || doubtful) && (!lax || (traceable(subject, push) && !restores(subject, push))),
  );
  const commits = ahead(head, base).filter((commit) => commit.parents.length === 1 || doubtful);
  const logins = [pull.opener, ...pushes.map(({ by }) => by), ...commits.flatMap(({ authors }) => authors)];
  return new Set([...logins, ...(lax ? [] : [...pull.earlierPushers, ...copiers(subject)])].map(principal));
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
      placed(subject, review) &&
      current(subject, review, item.fresh)
    ) {
      approvers.add(principal(review.by));
    }
  }
  return approvers.size >= item.count ? "success" : "action_required";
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
