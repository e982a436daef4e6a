import type {
  Access,
  AppPermissions,
  Conclusion,
  JoblessConclusion,
  MergeMethod,
  ReviewState,
  Ruleset,
} from "../api/values.js";
import type { Commit } from "../storage/objects.js";

// Each `kind` is a type name in GitHub's GraphQL schema. Times are in milliseconds, rounded down to whole seconds.

export interface Account {
  kind: "User" | "Bot" | "Organization";
  id: number;
  login: string;
  createdAt: number;
  /** The admins of all of the account's repositories. A user is their own owner. */
  owners: Set<Account>;
  access: Map<Account, Access>;
  teams: Map<string, Team>;
  repos: Set<Repo>;
  installation?: Installation | undefined;
  /** An address that they have verified. Only a public one shows on their profile. */
  email?: { address: string; public: boolean } | undefined;
  /** The members who keep their membership private. */
  concealed?: Set<Account>;
  /** A bot's app. */
  app?: App;
}

export interface App {
  kind: "App";
  id: number;
  slug: string;
  name: string;
  bot: Account;
  owner?: Account;
  private?: boolean;
  permissions: AppPermissions;
  events: string[];
}

export interface Installation {
  id: number;
  account: Account;
  repos: Set<Repo> | "all";
  permissions: AppPermissions;
  createdAt: number;
  suspended: { by: Account; at: number } | undefined;
}

export interface Team {
  kind: "Team";
  id: number;
  org: Account;
  slug: string;
  members: Set<Account>;
  parent: Team | undefined;
  /** What its members, and those of its child teams, may do. */
  access: Map<Repo, Access>;
}

export interface Repo {
  kind: "Repository";
  id: number;
  owner: Account;
  name: string;
  private: boolean;
  archived: boolean;
  issuesOff?: boolean;
  /** How many. Their numbers are not used again. */
  deletedIssues?: number;
  createdAt: number;
  pushedAt: number;
  defaultBranch: string;
  branches: Map<string, Commit>;
  /** Only REST makes and lists them. */
  tags: Map<string, Commit>;
  /** Shared with its forks, as on GitHub. */
  commits: Map<string, Commit>;
  parent: Repo | undefined;
  forks: Map<Account, Repo>;
  access: Map<Account, Access>;
  /** The name of each custom role that someone holds. Their `access` is the role that it is based on. */
  customRoles: Map<Account, string>;
  issues: Map<number, Issue | Pull>;
  labels: Map<string, Label>;
  rulesets: Map<number, StoredRuleset>;
  /** Classic branch protection: the checks that each branch requires. */
  protections: Map<string, ProtectedCheck[]>;
  /** The entries of all its merge queues, in order. */
  queue: QueueEntry[];
  activity: Activity[];
  suites: Map<string, Suite[]>;
  statuses: Map<string, Status[]>;
  /** By lower-case name. */
  environments: Map<string, Environment>;
  workflowRuns: Map<number, WorkflowRun>;
  /** Oldest first. */
  artifacts: Artifact[];
  /** Set if it has a workflow that runs. Called for each of its events, whether or not an App hears of it. */
  onEvent?: () => void;
}

/** A null `app_id` takes any source. */
export type ProtectedCheck = { context: string; app_id: number | null };

export interface StoredRuleset extends Ruleset {
  createdAt: number;
  updatedAt: number;
}

export interface Activity {
  id: number;
  type: "push" | "force_push" | "branch_creation" | "branch_deletion" | "pr_merge" | "merge_queue_merge";
  branch: string;
  before: string;
  after: string;
  actor: Account;
  at: number;
}

export interface Label {
  kind: "Label";
  id: number;
  name: string;
  color: string;
  createdAt: number;
  description: string | null;
}

/** The body of an issue, a pull request or a comment, with its edit history. */
export interface EditableText {
  id: number;
  repo: Repo;
  author: Account;
  body: string;
  createdAt: number;
  updatedAt: number;
  /** Oldest first, from the original on. Empty until the first edit. */
  versions: { id: number; body: string; editor: Account; at: number }[];
}

export interface Comment extends EditableText {
  kind: "IssueComment";
  issue: Issue | Pull;
}

/** `details` and `commits` hold the event's own GraphQL fields. */
export interface TimelineEvent {
  kind: string;
  id: number;
  actor: Account;
  createdAt: number;
  details: Record<string, unknown>;
  commits: Record<string, Commit>;
}

export interface Thread extends EditableText {
  number: number;
  title: string;
  state: "open" | "closed";
  stateReason: "completed" | "not_planned" | "duplicate" | "reopened" | null;
  closedAt: number | null;
  labels: Label[];
  assignees: Account[];
  locked?: boolean;
  milestone?: { id: number; dueAt: number; by: Account; at: number };
  comments: Comment[];
  timeline: TimelineEvent[];
}

export interface Issue extends Thread {
  kind: "Issue";
}

export interface Pull extends Thread {
  kind: "PullRequest";
  base: string;
  /** The base's tip when the pull request was last opened, pushed to or retargeted. It does not follow the branch. */
  baseCommit: Commit;
  headRepo: Repo;
  branch: string;
  head: Commit;
  /** Every head that it has had, oldest first. */
  heads: string[];
  draft: boolean;
  reviews: Review[];
  reviewThreads: ReviewThread[];
  /** Requested reviewers who have not reviewed yet. */
  requested: Account[];
  stack: Stack | undefined;
  /** The commit of the last merge group that was built for it. */
  groupCommit?: Commit;
  autoMerge: { by: Account; at: number; method: MergeMethod; text: MergeText | undefined } | undefined;
  merge: { by: Account; at: number; commit: Commit } | undefined;
  stale: { pull: Pull; reads: number; until: number } | undefined;
}

/** What the person who merges has put in place of GitHub's commit message. */
export type MergeText = { headline?: string | undefined; body?: string | undefined };

export interface Review {
  kind: "PullRequestReview";
  id: number;
  pull: Pull;
  author: Account;
  state: ReviewState;
  body: string;
  commit: Commit;
  createdAt: number;
  editedAt?: number;
}

export interface ReviewThread {
  kind: "PullRequestReviewThread";
  id: number;
  review: Review;
  path: string;
  resolved: boolean;
}

interface Stack {
  id: number;
  number: number;
  base: string;
  /** Bottom first. */
  pulls: Pull[];
}

export interface Suite {
  kind: "CheckSuite";
  id: number;
  repo: Repo;
  commit: Commit;
  app: App;
  workflow: { path: string; event: string } | undefined;
  push: Activity | undefined;
  runs: Run[];
  /** The conclusion of a workflow run without jobs. `action_required` means that a writer must allow it to run. */
  joblessConclusion?: JoblessConclusion;
  /** Its `workflow_run.requested` webhook has been sent. */
  requested?: boolean;
  createdAt: number;
  updatedAt: number;
}

export interface Run {
  kind: "CheckRun";
  id: number;
  repo: Repo;
  suite: Suite;
  name: string;
  status: "queued" | "waiting" | "in_progress" | "completed";
  /** For a job, the attempt of its workflow run. */
  attempt?: number | undefined;
  deployment?: Deployment;
  conclusion: Conclusion | null;
  startedAt: number;
  completedAt: number | null;
  externalId: string;
  detailsUrl: string | null;
  title: string | null;
  summary: string | null;
  text: string | null;
  annotations: Annotation[];
  /** What a job printed, once it has ended. */
  log?: string;
}

interface Annotation {
  path: string;
  start_line: number;
  end_line: number;
  annotation_level: "notice" | "warning" | "failure";
  message: string;
  title?: string | undefined;
}

export interface Artifact {
  id: number;
  /** The workflow run that uploaded it, and in which attempt. */
  suite: Suite;
  attempt: number;
  name: string;
  zip: Uint8Array;
  createdAt: number;
  expiresAt: number;
}

export interface Status {
  kind: "StatusContext";
  id: number;
  context: string;
  state: "success" | "failure" | "error" | "pending";
  description?: string | null | undefined;
  targetUrl?: string | null | undefined;
  creator: Account;
  createdAt: number;
}

export interface Environment {
  id: number;
  name: string;
  /** The id of the App's protection rule. */
  rule: number | undefined;
  /** The environment also requires a person's review, which nobody in the sandbox gives. */
  reviewed: boolean;
}

export interface Deployment {
  kind: "Deployment";
  id: number;
  environment: Environment;
  creator: Account;
  createdAt: number;
  /** The App was asked to review this deployment, and has neither approved nor rejected it. */
  asked: boolean;
  reports: number;
  rejected: boolean;
}

export interface WorkflowRun {
  id: number;
  suite: Suite;
  branch: string | null;
  actor: Account;
  triggeringActor: Account;
  attempt: number;
  environment: Environment;
  /** The deploying jobs of its last attempt. */
  jobs: Run[];
  /** The App's reviews, oldest first. One that only reports a status is `pending`. */
  reviews: { state: "pending" | "approved" | "rejected"; comment: string }[];
}

/** A merge group: a temporary branch with the base, every entry ahead in the queue, and this pull request. */
export interface MergeGroup {
  ref: string;
  parent: Commit;
  commit: Commit;
  at: number;
}

export interface QueueEntry {
  pull: Pull;
  head: Commit;
  branch: string;
  by: Account;
  at: number;
  group: MergeGroup | undefined;
}

export type BuiltEntry = QueueEntry & { group: MergeGroup };

export type Node = Account | Repo | Issue | Pull | Comment | Suite | Run;

export type Caller =
  | { kind: "anonymous" }
  | { kind: "app" }
  | { kind: "client" }
  /** A token from the App's sign-in expires, and reaches only what the App is installed on. A fine-grained one has `permissions`. */
  | { kind: "user"; user: Account; viaApp?: { expiresAt: number }; permissions?: AppPermissions | undefined }
  | {
      kind: "installation";
      user: Account;
      installation: Installation;
      /** A token may be narrower than its installation. */
      permissions: AppPermissions;
      only: Set<Repo> | undefined;
      expiresAt: number;
    };
