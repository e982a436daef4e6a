import { z } from "zod";
import { actorSchema } from "../gate/snapshot.js";
import { NEEDS } from "./adoption.js";
import { VERBS } from "./commands.js";
import type { Electorate } from "./electorate.js";
import { INTENTS, type ParsedProposal } from "./proposal.js";
import type { Defect } from "./status/comment.js";
import { describeNeed } from "./status/needs.js";
import type { ProposalReview } from "./status/review.js";
import { describeUncounted, fitLines } from "./status/sections.js";
import type { Thread } from "./thread.js";
import { TESTS } from "./validation.js";
import { countedVotes, type Tally, voters } from "./votes.js";

const people = z.array(actorSchema);
const pulls = z.array(z.object({ repositoryId: z.number(), number: z.number() }));

/**
 * A proposal as Relic last evaluated it. `message` and `says` are Markdown, and safe for anyone who can read the issue.
 * The backtest's pull requests are not: filter them by what the reader can see.
 */
export const summarySchema = z.object({
  examinedAt: z.number(),
  /** The issue's title. */
  title: z.string(),
  openedAt: z.number(),
  opener: actorSchema,
  byRelic: z.boolean().default(false),
  proposers: people,
  /** Null, like `source`, if the block cannot be parsed. */
  kind: z.enum(INTENTS).nullable(),
  revision: z.string(),
  /** The scope under whose governance it is counted. */
  scope: z.string().optional(),
  onlyCharterRejects: z.literal(true).optional(),
  /** The protocol as the block has it. Null for a retirement. */
  source: z.unknown(),
  /** The citations as they were written. */
  grounds: z.array(z.string()).default([]),
  defects: z.array(z.object({ test: z.enum(TESTS), line: z.number(), message: z.string() })),
  supporters: people,
  opposers: people,
  approvers: people,
  changeRequesters: people,
  /** The votes that count, with their reasons. A summary from an older release lacks this and `uncounted`. */
  votes: z.array(z.object({ by: actorSchema, verb: z.enum(VERBS), reason: z.string().optional() })).optional(),
  uncounted: z.array(z.string()).optional(),
  lastVoteAt: z.number().nullable(),
  /** `step` is in milliseconds. */
  thresholds: z.object({
    supporters: z.number(),
    approvers: z.number(),
    review_steps: z.number(),
    step: z.number(),
    min_score: z.number(),
  }),
  /** Unless the proposal is in review, this is empty, and `earliest` and `topUpAt` are null. */
  needs: z.array(z.object({ kind: z.enum(NEEDS), lacking: z.number().optional(), says: z.string() })),
  earliest: z.number().nullable(),
  /** When Relic will supply the missing approvals, if nobody votes first. */
  topUpAt: z.number().nullable(),
  /** How many approvals Relic supplied. */
  toppedUp: z.number().default(0),
  /** A retirement's score consists of its backing alone. */
  score: z
    .object({ value: z.number(), backing: z.number(), relevance: z.number().optional(), burden: z.number().optional() })
    .nullable(),
  /** For an amendment, `held` is what it would newly have held. A retirement has no backtest. */
  backtest: z.object({ judged: z.number(), unknowable: z.number(), held: pulls }).nullable(),
});
export type Summary = z.infer<typeof summarySchema>;

export interface SummaryInput {
  at: number;
  issue: { title: string; createdAt: number };
  thread: Thread;
  electorate: Electorate;
  votes: Tally;
  /** Absent where the block cannot be read. */
  written: ParsedProposal | undefined;
  thresholds: Summary["thresholds"];
  defects?: readonly Defect[];
  review?: ProposalReview;
}

export function summarize(input: SummaryInput): Summary {
  const { at, issue, thread, electorate, votes, written, thresholds, defects = [], review } = input;
  const backtest = review?.backtest;
  return summarySchema.parse({
    examinedAt: at,
    title: issue.title,
    openedAt: issue.createdAt,
    opener: thread.opener,
    byRelic: thread.byRelic,
    proposers: electorate.proposers,
    kind: written?.propose ?? null,
    revision: thread.current.revision,
    ...(electorate.scope !== undefined && { scope: electorate.scope }),
    ...(electorate.onlyCharterRejects && { onlyCharterRejects: true }),
    source: written && written.propose !== "retire" ? written.protocol.source : null,
    grounds: written?.grounds.map((ground) => ground.written) ?? [],
    defects: [...defects],
    supporters: voters(votes.supporters),
    opposers: voters(votes.opposers),
    approvers: voters(votes.approvals),
    changeRequesters: voters(votes.changeRequests),
    votes: countedVotes(votes),
    uncounted: fitLines(describeUncounted(votes), 3000),
    lastVoteAt: votes.lastAt,
    thresholds,
    needs: review?.needs.map((need) => ({ ...need, says: describeNeed(need, review) })) ?? [],
    earliest: review?.needs.length ? review.earliest : null,
    topUpAt: review?.needs.length ? (review.stall?.topUpAt ?? null) : null,
    toppedUp: review?.toppedUp ?? 0,
    score: review?.score ?? null,
    backtest: backtest
      ? { ...backtest, held: backtest.held.map(({ repository, number }) => ({ repositoryId: repository.id, number })) }
      : null,
  } satisfies Summary);
}
