import type { Topic } from "../../core/protocol/clause.js";
import { timeOf, userOf } from "../../platform/github/answers.js";
import { defineRoute, inRepository } from "../../platform/webhooks/route.js";
import { stateEvent } from "../events.js";
import { aboutPull } from "../facts.js";
import { isInsider } from "../outsiders/membership.js";
import { headJob, judgeAgain, judgeAgainFor, mayEditBody } from "./jobs.js";

const stateRoute = defineRoute(["pull_request"], (event) => {
  const { number, head, base, title, labels, state, updated_at } = event.pull_request;
  const fact = stateEvent.about(aboutPull(number), {
    ...{ at: timeOf(updated_at), head: head.sha, base: base.ref, title, open: state === "open" },
    labels: labels.map(({ name }) => name),
    from: event.action === "synchronize" ? event.before : undefined,
    assigned: event.action === "assigned" ? userOf(event.assignee) : undefined,
  });
  return { facts: [fact] };
});

const newHeadRoute = defineRoute(
  ["pull_request.opened", "pull_request.reopened", "pull_request.synchronize"],
  (event, context) => {
    const { head, base, user, author_association } = event.pull_request;
    const pushed = event.action === "synchronize";
    const { pulls, jobs } = judgeAgain(context, event.pull_request, { mayRetract: !pushed });
    const opener = userOf(user);
    const fromOutsider =
      head.repo?.id !== base.repo?.id &&
      event.sender.id === opener.id &&
      !isInsider(context.repository, opener, author_association);
    const guard = {
      subject: { kind: "fork", ...inRepository(context), sha: head.sha },
      priority: "retraction",
    } as const;
    const onNewHead = fromOutsider ? [headJob(context, head.sha, "bulk"), guard] : jobs;
    // Judge the old head too: it may have a pass to retract, or another pull request that is now alone there.
    return { pulls, jobs: pushed ? [...onNewHead, headJob(context, event.before)] : onNewHead };
  },
);

const movedRoute = defineRoute(["pull_request"], ({ action, pull_request: pull }, context) => {
  if (action === "closed") return judgeAgain(context, pull, { mayRetract: false });
  // GitHub's schema lacks `unstacked`.
  if (["stacked", "unstacked"].includes(action)) return judgeAgain(context, pull);
  return action.startsWith("auto_merge_") && pull.state === "open" ? { pulls: judgeAgain(context, pull).pulls } : {};
});

const editRoute = defineRoute(["pull_request.edited"], (event, context) => {
  const topics: Topic[] = [];
  if (event.changes?.title) topics.push("title");
  if (mayEditBody(event)) topics.push("body");
  return judgeAgainFor(context, event.pull_request, ...topics);
});

const draftRoute = defineRoute(["pull_request.ready_for_review", "pull_request.converted_to_draft"], (event, context) =>
  judgeAgainFor(context, event.pull_request, "draft"),
);

export const PULL_ROUTES = [stateRoute, newHeadRoute, movedRoute, editRoute, draftRoute];
