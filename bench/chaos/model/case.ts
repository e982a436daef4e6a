// A pull request as it stood at one moment, and who had a hand in it.
import {
  type Account,
  ahead,
  ancestry,
  type Charter,
  type Commit,
  diff,
  latest,
  type Moment,
  type Pull,
  type Push,
  principal,
  second,
  told,
  upTo,
} from "./history.js";

export interface View {
  /** The moment at which the account is judged. */
  seq: number;
  /** The moment at which the pull request is seen: earlier than `seq` in a read that lags. */
  pullSeq: number;
  /** The moment of the decision, which settles what webhooks Relic can know of. */
  knownSeq: number;
  /** On the run's clock. By default, later than the end of every freeze that has one. */
  at?: number;
  /** The design leaves a few cases open, such as two things in one second. This decides them all one way. */
  lean: "lax" | "strict";
  /** By default, the one in force at `seq`. */
  charter?: Charter;
}

export const END = Number.POSITIVE_INFINITY;
/** After all that has happened so far. */
export const atEnd = (lean: View["lean"]): View => ({ seq: END, pullSeq: END, knownSeq: END, lean });

export interface Case extends View {
  account: Account;
  pull: Pull;
  head: Commit;
  base: Commit;
  lax: boolean;
}

export function caseOf(account: Account, pull: Pull, view: View): Case {
  const head = latest(pull.pushes, view.pullSeq).commit;
  const base = latest(account.branches[latest(pull.bases, view.pullSeq).branch], view.seq).tip;
  return { ...view, account, pull, head, base, lax: view.lean === "lax" };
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

/**
 * Whoever pushes a commit to a new branch may be taken for its first pusher: where it came from a fork, or was first
 * pushed in the same second.
 */
function copiers({ account, pull }: Case): string[] {
  const copies = ({ pushes: [first] }: Pull) =>
    pull.pushes.some((own) => own.commit === first?.commit && (pull.fork || second(own) === second(first)));
  return account.pulls.filter(copies).map(({ opener }) => opener);
}

export function contributors(subject: Case): Set<string> {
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

export function predatesRetarget({ pull, pullSeq, knownSeq, lax }: Case, evidence: Moment): boolean {
  return upTo(pull.bases, pullSeq)
    .slice(1)
    .some((retarget) =>
      lax
        ? retarget.movedMergeBase && evidence.seq < retarget.seq
        : (retarget.movedMergeBase || !told(retarget, "acknowledged", knownSeq)) &&
          second(evidence) <= second(retarget),
    );
}
