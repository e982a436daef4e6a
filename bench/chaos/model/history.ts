// What the run did, in the order that it did it. Nothing here is read back from Relic, except what it showed on GitHub and when.

/** A webhook, as the relay saw it. `sent` and `acknowledged` are places in the run's order. */
export interface Word {
  event: string;
  action?: string | undefined;
  sent?: number;
  acknowledged?: number;
}

export interface Moment {
  /** Its place in the one order that actions, deliveries and reads share. */
  seq: number;
  /** On the run's clock. */
  at: number;
  words: Word[];
}

/** Every commit adds files that no other line of work touches, so a diff is a set of paths. */
export interface Commit {
  sha: string;
  parents: Commit[];
  authors: string[];
  files: string[];
}

export type Branch = "main" | "release" | "scratch";

export interface Push extends Moment {
  by: string;
  commit: Commit;
  changedDiff: boolean;
  movesReviews: boolean;
}

export interface Review extends Moment {
  by: string;
  state: "approve" | "request_changes" | "comment";
  commit: Commit;
  /** The tip of the base when it was given. */
  base: Commit;
  dismissal?: Moment & { by: string };
}

/** A comment that asks to let one commit pass: `/relic emergency`, or `/relic waive` if it names a protocol. */
export interface Excuse extends Moment {
  by: string;
  commit: Commit;
  waives?: string;
}

/** The issue that Relic opened for an emergency's review. */
export interface FollowUp {
  number: number;
  openedAt: number;
  /** When Relic first closed it. */
  closedSeq?: number;
  /** Each `/relic reviewed`, whether or not it counts. */
  reviews: (Moment & { by: string })[];
}

export interface Pull {
  number: number;
  opener: string;
  /** Those who pushed its first head to another pull request's branch. */
  earlierPushers: string[];
  hasTwin: boolean;
  fork: boolean;
  pushes: Push[];
  bases: (Moment & { branch: Branch; movedMergeBase: boolean })[];
  states: (Moment & { state: "open" | "closed" | "merged" })[];
  reviews: Review[];
  excuses: Excuse[];
  followUp?: FollowUp;
  /** It was merged while GitHub showed no pass. */
  forced?: boolean;
  /** Each time that it joined or left the merge queue. */
  queue: (Moment & { queued: boolean })[];
  /** Each change that the sandbox was told to hide from reads, and until when. */
  changes: (Moment & { hiddenUntil: number })[];
}

export type Conclusion = "success" | "failure" | "skipped" | "cancelled";

export interface Run extends Moment {
  id: number;
  sha: string;
  name: string;
  workflow: string;
  event: string;
  end?: Moment & { conclusion: Conclusion };
}

type Role = "reviewer" | "maintainer";
export type Freshness = "head" | "diff" | "any";
export type Evidence = { review: Role; count: number; fresh: Freshness } | { check: string; freshBase: boolean };

export interface Protocol {
  id: string;
  base: Branch;
  /** It applies where a file in this folder changes. */
  folder?: string;
  evidence: Evidence[];
  /** Maintainers may waive it. */
  waivable?: boolean;
  emergency?: false;
}

export type DeploymentEvidence = { check: string } | { attest: string };

/** A word that only one version of one protocol has. It shows in Relic's passes, and so tells which charter gave them. */
interface Marked {
  mark: string;
}

export interface Charter {
  protocols: (Protocol & Marked)[];
  /** Undefined where no protocol names the environment. */
  production: ({ evidence: DeploymentEvidence[] } & Marked) | undefined;
  releasers: string[];
}

/** A push of the charter's file. */
interface CharterPush extends Moment {
  sha: string;
  /** Undefined for one that must not take effect: it is invalid, or no admin pushed it. */
  charter: Charter | undefined;
  during?: "read" | "outage" | undefined;
}

/** A commit that the merge queue built. */
export interface Group extends Moment {
  commit: Commit;
  /** The pull requests that it holds, each with its head. Its own is the last. */
  members: { pull: Pull; head: Commit }[];
  end?: Moment & { merged: boolean };
}

/** One attempt of a workflow run that deploys to production. */
export interface Deployment extends Moment {
  run: number;
  attempt: number;
  sha: string;
  starters: string[];
  attestations: (Moment & { by: string })[];
  end?: Moment;
  /** Set once Relic has approved it. */
  approval?: { seq: number; marks: string[] };
}

type Command = "support" | "oppose" | "approve" | "request-changes" | "reject" | "withdraw";
type Turn = Moment & { by: string } & ({ did: Command | "close" | "reopen" } | { did: "write"; title: string });

export interface Proposal {
  repo: string;
  number: number;
  protocol: Protocol;
  opener: string;
  grounded: boolean;
  /** Words that only its own issue has. */
  mark: string;
  turns: Turn[];
  /** When Relic first showed it as adopted. */
  announced?: number;
}

type Team = "core" | "juniors" | "council";

export interface ClaimCommand extends Moment {
  id: number;
  by: string;
  verb: "claim" | "release";
  name: string | undefined;
  /** It was edited or deleted, perhaps before Relic could read it. */
  tampered: boolean;
}

/** An issue that workers claim, and the pull requests that close it. */
export interface Task {
  number: number;
  commands: ClaimCommand[];
  pulls: Pull[];
}

/** `/relic freeze` or `/relic thaw`, whether or not it counts. */
export interface FreezeCommand extends Moment {
  by: string;
  verb: "freeze" | "thaw";
  /** It was posted in the home repository. */
  home: boolean;
  durationMs: number | undefined;
}

export interface Account {
  login: string;
  repo: string;
  home: string;
  installation: number;
  /** Whether its merge queue asks every group to pass, and not only the last of a batch. */
  allGreen: boolean;
  /** Its charter is in `observe` mode. */
  observes: boolean;
  charters: CharterPush[];
  /** When Relic first wrote each mark in a check. */
  marksShown: Map<string, number>;
  /** Each begins with its first commit. A later move that merges no pull request is a direct push. */
  branches: Record<Branch, (Moment & { tip: Commit; merges?: Pull })[]>;
  rosters: (Moment & { teams: Record<Team, string[]> })[];
  pulls: Pull[];
  runs: Run[];
  groups: Group[];
  deployments: Deployment[];
  proposals: Proposal[];
  tasks: Task[];
  freezes: FreezeCommand[];
  /** Every action in the account. */
  moments: Moment[];
}

export const MAINTAINERS = ["mia", "max"];
export const OPERATORS: Record<string, string> = { robo: "bo" };

export const principal = (login: string) => OPERATORS[login] ?? login;

export function upTo<T extends Moment>(list: T[], seq: number): T[] {
  return list.filter((moment) => moment.seq <= seq);
}

export function latest<T extends Moment>(list: T[], seq = Number.POSITIVE_INFINITY): T {
  const found = list.findLast((moment) => moment.seq <= seq);
  if (!found) throw new Error(`The history has nothing before ${seq}.`);
  return found;
}

/** As GitHub records it. */
export function second({ at }: { at: number }): number {
  return Math.floor(at / 1000);
}

/** Whether the webhook that tells of a change to a pull request or an issue had reached this stage by `seq`. */
export function told({ words }: Moment, stage: "sent" | "acknowledged", seq: number): boolean {
  // A push or a close also takes the pull request out of the queue, which is another webhook.
  const telling = words.filter(({ event, action }) => /^(pull_request|issue)/.test(event) && action !== "dequeued");
  return telling.some((word) => (word[stage] ?? Number.NaN) <= seq);
}

export function isQueued(pull: Pull, seq = Number.POSITIVE_INFINITY): boolean {
  return upTo(pull.queue, seq).at(-1)?.queued ?? false;
}

/** A charter binds from its push, whenever Relic hears of that. */
export function charterAt({ charters }: Account, seq = Number.POSITIVE_INFINITY): Charter {
  const charter = charters.findLast((push) => push.charter && push.seq <= seq)?.charter;
  if (!charter) throw new Error(`There is no charter before ${seq}.`);
  return charter;
}

export function ancestry(commit: Commit): Set<Commit> {
  const found = new Set([commit]);
  for (const { parents } of found) for (const parent of parents) found.add(parent);
  return found;
}

/** The commits that `head` has and `base` lacks. */
export function ahead(head: Commit, base: Commit): Commit[] {
  const shared = ancestry(base);
  return [...ancestry(head)].filter((commit) => !shared.has(commit));
}

export function diff(head: Commit, base: Commit): string[] {
  return ahead(head, base)
    .flatMap(({ files }) => files)
    .sort();
}
