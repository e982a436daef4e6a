import { z } from "zod";
import type { Job } from "./store/queue.js";

const id = z.number();
const inAccount = z.object({ account: id });
const inRepository = inAccount.extend({ repository: id });
const atCommit = inRepository.extend({ sha: z.string() });

/** What a job is about. It says nothing of what happened: the job reads that from GitHub. */
const SUBJECTS = {
  round: z.object({}),
  redeliver: z.object({}),
  redelivery: z.object({ delivery: z.string() }),
  prune: z.object({}),
  installation: z.object({ installation: id }),
  charter: inAccount,
  /** `from` is the lowest repository id that is still to be swept. */
  sweep: inAccount.extend({ from: id }),
  backlog: inAccount,
  history: inAccount,
  checkup: inAccount,
  /** The review of an emergency has fallen due, or was given. */
  overdue: inAccount,
  /** The account's rules, teams or repositories changed. */
  rules: inAccount,
  member: inAccount.extend({ person: id }),
  /** By the issue's id, as the pull requests that close it may be in any repository. */
  linked: inAccount.extend({ issue: id }),
  rulesets: inRepository,
  proposals: inRepository,
  /** What people who are not known to be members have asked for. */
  outsiders: inRepository,
  /** The deployments of one workflow run. */
  deployment: inRepository.extend({ run: id }),
  /** Whichever deployments are waiting, of any commit or of one. */
  deployments: inRepository,
  deploying: atCommit,
  environments: inRepository,
  base: inRepository.extend({ branch: z.string() }),
  /** For `base_check`: a check has ended on a commit, and the results on a branch may have changed. */
  reported: atCommit,
  results: inRepository.extend({ branch: z.string() }),
  queue: inRepository.extend({ branch: z.string() }),
  push: atCommit.extend({ branch: z.string() }),
  /** The default branch has come to this tip, or another governed branch may have moved. */
  arrivals: atCommit,
  head: atCommit,
  started: atCommit,
  /** A check whose failures are counted failed on this commit, and so on every commit with its tree. */
  attempt: atCommit,
  /** A workflow has ended on a commit whose test report other pull requests may be compared with. */
  tested: atCommit,
  /** A new head from an outsider's fork. */
  fork: atCommit,
  /** These three look for friction: around a merge, in a check that failed on a commit, and in a pushed revert. */
  study: inRepository.extend({ number: id }),
  failure: atCommit,
  revert: atCommit,
  pull: inRepository.extend({ number: id }),
  /** A pull request that was reviewed while its base had no gate. It may have been retargeted since. */
  reviewed: inRepository.extend({ number: id }),
  /** For `overlaps`: a pull request was read, so those that it overlaps, or did, may have to be judged again. */
  overlaps: inRepository.extend({ number: id }),
  /** Relic's comment on a pull request. */
  comment: inRepository.extend({ number: id }),
  issue: inRepository.extend({ number: id }),
  /** The follow-up of a pull request that merged in an emergency. */
  emergency: inRepository.extend({ number: id }),
  /** Who holds an issue. */
  claim: inRepository.extend({ number: id }),
  /** For `max_open`: a pull request was closed or reopened, or its draft state changed. */
  openings: inRepository,
  /** A repository's `/relic freeze` and `/relic thaw`. */
  freezes: inRepository,
  /** A freeze began or ended. `place` is its repository, or 0 for the account's. */
  frozen: inAccount.extend({ place: id }),
  /** A freeze may have run out. */
  thaw: inAccount,
};

type Kind = keyof typeof SUBJECTS;
type Fields<Shape> = { [Name in keyof Shape]: z.infer<Shape[Name]> };
export type JobSubject = { [K in Kind]: { kind: K } & Fields<(typeof SUBJECTS)[K]["shape"]> }[Kind];
export type Priority = Job["priority"];

/** Such as `head:1:2:8be04d2…`. A branch's name cannot contain a colon. */
export function jobKeyOf(subject: JobSubject): string {
  const fields: Record<string, unknown> = subject;
  return [subject.kind, ...Object.keys(SUBJECTS[subject.kind].shape).map((name) => fields[name])].join(":");
}

/**
 * Jobs that repair a missed webhook or a removed ruleset. They queue each other in a chain, so they go ahead of other
 * bulk work: otherwise each step would wait for the whole backlog.
 */
const REPAIR_JOBS: readonly Kind[] = ["redelivery", "installation", "charter", "sweep", "rulesets"];

export function jobFor(subject: JobSubject, priority: Priority = "live"): Job {
  return {
    key: jobKeyOf(subject),
    priority: priority === "bulk" && REPAIR_JOBS.includes(subject.kind) ? "guard" : priority,
  };
}

const isKind = (word: string): word is Kind => Object.hasOwn(SUBJECTS, word);

export function parseJobKey(key: string): JobSubject {
  const [kind = "", ...parts] = key.split(":");
  if (!isKind(kind)) throw new Error(`No job is called ${kind}.`);
  const fields = Object.entries(SUBJECTS[kind].shape).map(([name, schema], index) => [
    name,
    schema === id ? Number(parts[index]) : parts[index],
  ]);
  return { ...SUBJECTS[kind].parse(Object.fromEntries(fields)), kind } as JobSubject;
}
