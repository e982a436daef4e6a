import { isApp } from "../../core/gate/members.js";
import { userOf } from "../../platform/github/answers.js";
import { defineRoute, inRepository } from "../../platform/webhooks/route.js";
import { aboutPull, shortDigest } from "../../sources/facts.js";
import { foreignEditFact } from "./comment.js";

/** Restores Relic's comment after someone edits it, because agents run the command that it shows. */
const commentEditRoute = defineRoute(["issue_comment.edited"], ({ sender, issue, comment }, context) => {
  const { id, body, performed_via_github_app: app } = comment;
  const author = userOf(comment.user);
  const isRelics = app?.id === context.appId && isApp(author);
  if (!issue.pull_request || issue.state !== "open" || !isRelics || sender.id === author.id) return {};
  return {
    facts: [foreignEditFact.about(aboutPull(issue.number), id, shortDigest({ id, body, at: context.now }))],
    jobs: [{ subject: { kind: "comment", ...inRepository(context), number: issue.number } }],
  };
});

export const PULL_REQUEST_ROUTES = [commentEditRoute];
