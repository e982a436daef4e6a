import { z } from "zod";
import { checksFor } from "../../gate/branches.js";
import { needsIn } from "../../gate/needs.js";
import { restActor, time } from "../../github/graphql.js";
import type { Topic } from "../../protocol/clause.js";
import type { NewFact } from "../../store/facts.js";
import { aboutPull, newsFact, pushFact, retargetFact } from "../gate/facts.js";
import type { Priority } from "../subjects.js";
import { branchName, issueNumber, sha } from "./payload.js";
import { defineRoute, type Effects, type Origin } from "./route.js";

const side = z.object({ ref: branchName, sha });
const pull = z.object({
  number: issueNumber,
  head: side,
  base: side,
  state: z.string(),
  auto_merge: z.unknown().optional(),
});
type Pull = z.infer<typeof pull>;

/** Whether the repository's rules care. Where they are not known yet, they may. */
export function cares({ account, repository }: Origin, ...topics: Topic[]): boolean {
  return (
    !account || !repository || needsIn(account.rulebook, repository).topics.some((topic) => topics.includes(topic))
  );
}

function isGated({ account, repository }: Origin, base: string): boolean {
  return !account || !repository || checksFor(account.rulebook, repository, base).length > 0;
}

export function headJob({ accountId, repositoryId }: Origin, head: string, priority: Priority = "live") {
  return { subject: { kind: "head", account: accountId, repository: repositoryId, sha: head } as const, priority };
}

function judgeAgain(origin: Origin, { number, head, base, auto_merge }: Pull, mayRetract: boolean): Effects {
  const autoMerge = Boolean(auto_merge);
  return {
    pulls: [{ number, head: head.sha, base: base.ref, branch: head.ref, autoMerge }],
    jobs: [headJob(origin, head.sha, mayRetract ? (autoMerge ? "urgent" : "retraction") : "live")],
  };
}

const ALWAYS = ["opened", "reopened", "closed", "synchronize"];
const BY_TOPIC: Record<string, Topic> = { labeled: "labels", unlabeled: "labels", assigned: "contributors" };

const pullEvent = z.object({
  action: z.string(),
  sender: restActor,
  before: sha.optional(),
  after: sha.optional(),
  changes: z
    .object({
      title: z.unknown(),
      base: z.object({ ref: z.object({ from: branchName }), sha: z.object({ from: sha }) }),
    })
    .partial()
    .optional(),
  pull_request: pull.extend({ title: z.string(), updated_at: time, labels: z.array(z.object({ name: z.string() })) }),
});

const pullRoute = defineRoute(
  "pull_request",
  pullEvent,
  ({ action, sender, before, after, changes, pull_request }, origin) => {
    const { number, head, base, title, labels, updated_at: at } = pull_request;
    const about = aboutPull(number);
    const open = pull_request.state === "open";
    const facts: NewFact[] = [
      newsFact(about, "state", {
        at,
        head: head.sha,
        base: base.ref,
        title,
        labels: labels.map(({ name }) => name),
        open,
      }),
    ];
    if (before && after) facts.push(pushFact(about, { before, after, by: sender, at, forced: false }));
    const from = changes?.base;
    if (from) facts.push(retargetFact(number, { ref: from.ref.from, sha: from.sha.from, at }));

    const gated = isGated(origin, base.ref) || (from !== undefined && isGated(origin, from.ref.from));
    const topic = changes?.title ? "title" : BY_TOPIC[action];
    const delegating =
      action !== "assigned" ||
      !origin.account ||
      [...origin.account.rulebook.charter.agents.values()].some((agent) => agent.on_behalf_of);
    const matters =
      ALWAYS.includes(action) ||
      from !== undefined ||
      (open && topic !== undefined && delegating && cares(origin, topic));
    const effects = judgeAgain(origin, pull_request, action !== "synchronize" && action !== "closed");
    if (gated && open && action.startsWith("auto_merge_")) return { facts, pulls: effects.pulls };
    if (!gated || !matters) return { facts };
    // A twin may be left behind at the old head.
    return { ...effects, facts, jobs: [...(effects.jobs ?? []), ...(before ? [headJob(origin, before)] : [])] };
  },
);

const reviewEvent = z.object({
  action: z.enum(["submitted", "dismissed"]),
  sender: restActor,
  review: z.object({
    id: z.int(),
    user: restActor,
    state: z.string().toLowerCase(),
    commit_id: sha,
    submitted_at: time,
  }),
  pull_request: pull,
});

const reviewRoute = defineRoute(
  "pull_request_review",
  reviewEvent,
  ({ action, sender, review, pull_request }, origin) => {
    const { id, user: by, state: verdict, commit_id: commit, submitted_at: at } = review;
    const about = aboutPull(pull_request.number);
    const facts: NewFact[] = [];
    if (action === "dismissed") facts.push(newsFact(about, "dismissal", { id, by: sender }));
    else if (verdict === "approved" || verdict === "changes_requested")
      facts.push(newsFact(about, "review", { id, by, verdict, at, commit }));
    const matters =
      facts.length > 0 &&
      pull_request.state === "open" &&
      cares(origin, "reviews") &&
      isGated(origin, pull_request.base.ref);
    return { facts, ...(matters && judgeAgain(origin, pull_request, verdict !== "approved")) };
  },
);

const commentEvent = z.object({
  action: z.literal("created"),
  issue: z.object({ number: issueNumber, state: z.literal("open"), pull_request: z.object({}) }),
  comment: z.object({ body: z.string().regex(/^ {0,3}\/relic[ \t]+recheck\b/im) }),
});

const recheckRoute = defineRoute("issue_comment", commentEvent, ({ issue }, { accountId, repositoryId }) => ({
  jobs: [{ subject: { kind: "pull", account: accountId, repository: repositoryId, number: issue.number } }],
}));

export const PULL_ROUTES = [pullRoute, reviewRoute, recheckRoute];
