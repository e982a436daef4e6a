import { FREEZE_VERBS } from "../../core/freezes/commands.js";
import { isApp } from "../../core/gate/members.js";
import { apparentVerbs } from "../../core/governance/commands.js";
import { timeOf, userOf } from "../../platform/github/answers.js";
import { defineRoute, inRepository } from "../../platform/webhooks/route.js";
import { isInsider } from "../outsiders/membership.js";
import { afterMembershipCheck } from "../outsiders/pending.js";
import { textFact } from "../outsiders/texts.js";
import { freezeFactOf } from "./facts.js";

const comments = defineRoute(["issue_comment.created"], (event, context) => {
  const { id, user, body, created_at, updated_at, author_association } = event.comment;
  const [by, { number }] = [userOf(user), event.issue];
  const isRelics = event.comment.performed_via_github_app?.id === context.appId && isApp(by);
  if (updated_at !== created_at || isRelics || apparentVerbs(body, FREEZE_VERBS).length === 0) return {};
  const comment = { number, id, by, at: timeOf(created_at), body };
  const subject = { kind: "freezes", ...inRepository(context) } as const;
  if (isInsider(context.repository, by, author_association))
    return { facts: [freezeFactOf(comment)], jobs: [{ subject, priority: "urgent" }] };
  const text = textFact({ kind: "freeze", ...comment });
  return afterMembershipCheck(context, { subject, by, comments: 0, commandsOn: number }, [text]);
});

export const FREEZE_ROUTES = [comments];
