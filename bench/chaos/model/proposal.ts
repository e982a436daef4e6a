import {
  type Account,
  type Charter,
  latest,
  MAINTAINERS,
  type Proposal,
  type Protocol,
  second,
  upTo,
} from "./history.js";

export const GOVERNANCE = { supporters: 2, approvers: 2, reviewSteps: 2, stepMs: 30_000 };
/** Can read the repositories, and is no member. */
export const OUTSIDER = "olga";

interface Standing {
  state: "invalid" | "review" | "rejected" | "withdrawn";
  /** Names the revision. */
  title: string;
  /** When the passing of time alone would adopt it, if ever. */
  adoptableAt?: number;
}

/** Where a proposal stands at a moment, had Relic not adopted it before. */
export function standing(account: Account, proposal: Proposal, seq: number): Standing {
  const approverRole = [...MAINTAINERS, ...latest(account.rosters, seq).teams.council];
  const proposers = new Set<string>();
  const stances = new Map<string, string>();
  const opinions = new Map<string, string>();
  let [title, open, rejected, startedAt] = ["", true, false, 0];

  for (const turn of upTo(proposal.turns, seq)) {
    const { by, did } = turn;
    const at = second(turn) * 1000;
    if (by === OUTSIDER) continue;
    if (turn.did === "write") {
      title = turn.title;
      proposers.add(by);
      stances.clear();
      opinions.clear();
      if (by === proposal.opener) stances.set(by, "support");
      startedAt = at;
    } else if (did === "close" || did === "reopen") {
      open = did === "reopen";
      startedAt = at;
    } else if (did === "support" || did === "oppose") stances.set(by, did);
    else if (did === "withdraw") {
      stances.delete(by);
      opinions.delete(by);
    } else if (!approverRole.includes(by) || (did === "approve" && proposers.has(by))) continue;
    else if (did === "reject") rejected = true;
    else opinions.set(by, did);
  }

  if (rejected) return { state: "rejected", title };
  if (!open) return { state: "withdrawn", title };
  if (!proposal.grounded) return { state: "invalid", title };

  const count = (votes: Map<string, string>, kind: string) => [...votes.values()].filter((v) => v === kind).length;
  const [supporters, opposers] = [count(stances, "support"), count(stances, "oppose")];
  const approvals = count(opinions, "approve");
  const { reviewSteps, stepMs } = GOVERNANCE;
  const inReview = { state: "review", title } as const;
  if (supporters < GOVERNANCE.supporters || opposers >= supporters) return inReview;
  if (count(opinions, "request-changes") > 0) return inReview;
  return approvals >= GOVERNANCE.approvers ? { ...inReview, adoptableAt: startedAt + reviewSteps * stepMs } : inReview;
}

/** The revisions that could rightly be adopted at some time from `from` to `to` on the run's clock. */
export function adoptableBetween(account: Account, proposal: Proposal, from: number, to: number): string[] {
  return account.moments.flatMap(({ seq, at }, index) => {
    const until = Math.min(account.moments[index + 1]?.at ?? to, to);
    if (at > to || until < from) return [];
    const { title, adoptableAt } = standing(account, proposal, seq);
    return adoptableAt !== undefined && adoptableAt <= until ? [title] : [];
  });
}

/** A protocol that members adopt binds from the moment that Relic announces it. */
export function inForce(account: Account, charter: Charter, seq: number): Protocol[] {
  const adopted = account.proposals.filter(({ announced }) => announced !== undefined && announced <= seq);
  return [...charter.protocols, ...adopted.map(({ protocol }) => protocol)];
}
