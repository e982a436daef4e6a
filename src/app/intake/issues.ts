import { z } from "zod";
import { restActor, time } from "../../github/graphql.js";
import { isStateLabel } from "../../governance/adoption.js";
import { findBlock } from "../../governance/block.js";
import { commandsIn } from "../../governance/commands.js";
import { revisionOf } from "../../governance/proposal.js";
import type { NewFact } from "../../store/facts.js";
import { alteredFact, ballotFact, remnantFact, stateFact, versionFact } from "../proposal/facts.js";
import { issueNumber } from "./payload.js";
import { defineRoute, type Effects, type Origin, type Route } from "./route.js";

const text = z
  .string()
  .nullish()
  .transform((body) => body ?? "");

const issue = z.object({
  number: issueNumber,
  body: text,
  user: restActor,
  created_at: time,
  updated_at: time,
  pull_request: z.unknown().optional(),
});

function settle(number: number, { accountId, repositoryId }: Origin, facts: NewFact[] = []): Effects {
  return { facts, jobs: [{ subject: { kind: "issue", account: accountId, repository: repositoryId, number } }] };
}

const issueEvent = z.object({
  action: z.string(),
  issue,
  sender: restActor,
  label: z.object({ name: z.string() }).nullish(),
  changes: z.object({ body: z.object({ from: text }).optional() }).nullish(),
});

const issues = defineRoute("issues", issueEvent, ({ action, issue, sender, label, changes }, origin) => {
  const { number, body } = issue;
  const before = action === "edited" ? changes?.body?.from : undefined;
  if (!findBlock(body) && !findBlock(before ?? "")) return {};
  const version = (at: number, by: typeof sender) => [versionFact(number, { at, by, revision: revisionOf(body) })];
  switch (action) {
    case "opened":
      // A transfer announces the issue as opened too, with a text that may be later than its creation.
      return settle(number, origin, changes ? [] : version(issue.created_at, issue.user));
    case "edited":
      return settle(number, origin, before === undefined ? [] : version(issue.updated_at, sender));
    case "closed":
    case "reopened":
      return settle(number, origin, [stateFact(number, action, issue.updated_at)]);
    case "assigned":
    case "deleted":
    case "transferred":
      return settle(number, origin);
    case "labeled":
    case "unlabeled":
      // Relic's own labelling comes back here. The sweep catches another app's.
      return isStateLabel(label?.name ?? "") && !sender.login.endsWith("[bot]") ? settle(number, origin) : {};
    default:
      return {};
  }
});

const commentEvent = z.object({
  action: z.string(),
  issue,
  sender: restActor,
  comment: z.object({
    id: z.number(),
    body: text,
    user: restActor,
    created_at: time,
    updated_at: time,
    performed_via_github_app: z.object({ id: z.number() }).nullish(),
  }),
});

const comments = defineRoute("issue_comment", commentEvent, ({ action, issue, sender, comment }, origin) => {
  const { number } = issue;
  if (issue.pull_request || !findBlock(issue.body)) return {};
  const { id, user: by, created_at: at, body } = comment;
  if (comment.performed_via_github_app?.id === origin.appId && by.login.endsWith("[bot]")) {
    return sender.id === by.id ? {} : settle(number, origin);
  }
  if (action === "created") {
    const commands = commandsIn(body);
    // Even a comment with no command is kept: it shows that a later edit or deletion has hidden no vote.
    const facts = [ballotFact(number, { id, by, at, commands })];
    return commands.length > 0 || /^\/relic recheck\b/im.test(body) ? settle(number, origin, facts) : { facts };
  }
  if (action === "edited") return { facts: [alteredFact(number, { id, by, at })] };
  if (action !== "deleted") return {};
  const commands = comment.updated_at === at ? commandsIn(body) : [];
  return settle(number, origin, [remnantFact(number, { id, by, at, commands })]);
});

export const issueRoutes: Route[] = [issues, comments];
