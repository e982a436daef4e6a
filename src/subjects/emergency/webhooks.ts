import { pullMarkedIn } from "../../core/gate/emergency/follow-up.js";
import { apparentVerbs } from "../../core/governance/commands.js";
import { userOf } from "../../platform/github/answers.js";
import { defineRoute, inRepository, type RouteContext } from "../../platform/webhooks/route.js";
import { afterComment } from "../../sources/comments/webhooks.js";

const subjectFor = (number: number, context: RouteContext) =>
  ({ kind: "emergency", ...inRepository(context), number }) as const;

const commentRoute = defineRoute(["issue_comment.created"], (event, context) => {
  const { number, state, user, body, pull_request: isPull } = event.issue;
  const onOwnIssue = user?.type === "Bot" ? pullMarkedIn(body ?? "") : undefined;
  // Where issues are turned off, the review is given on the merged pull request.
  const onPull = state === "closed" && apparentVerbs(event.comment.body, ["reviewed"]).length > 0 ? number : undefined;
  const pull = isPull ? onPull : onOwnIssue;
  return pull === undefined ? {} : afterComment(context, subjectFor(pull, context), event);
});

const issueRoute = defineRoute(
  ["issues.closed", "issues.edited", "issues.deleted", "issues.transferred", "issues.locked", "issues.unlocked"],
  (event, context) => {
    const { user, body } = event.issue;
    if (user?.type !== "Bot" || userOf(event.sender).login === context.appLogin) return {};
    const before = event.action === "edited" ? event.changes.body?.from : undefined;
    const pull = pullMarkedIn(before ?? "") ?? pullMarkedIn(body ?? "");
    return pull === undefined ? {} : { jobs: [{ subject: subjectFor(pull, context) }] };
  },
);

export const EMERGENCY_ROUTES = [commentRoute, issueRoute];
