import { GATE_VERBS } from "../../core/gate/snapshot.js";
import { apparentVerbs, mayHaveCommand } from "../../core/governance/commands.js";
import { timeOf, userOf } from "../../platform/github/answers.js";
import type { JobSubject } from "../../platform/jobs.js";
import type { Effects, Payload, RouteContext } from "../../platform/webhooks/route.js";
import { isInsider } from "../outsiders/membership.js";
import { afterMembershipCheck } from "../outsiders/pending.js";
import { textFact } from "../outsiders/texts.js";
import { commentFacts, parseComment, takesAuthorsAttestation } from "./commands.js";

/** The effects of a new comment on a pull request or a deployment's issue. `subject` is the job that judges it. */
export function afterComment(
  context: RouteContext,
  subject: JobSubject,
  event: Payload<"issue_comment.created">,
): Effects {
  const { account, repository, appLogin } = context;
  const { number, comments = 0, user: opener, pull_request: isPull } = event.issue;
  const { id, user, body, created_at, updated_at, author_association } = event.comment;
  const by = userOf(user);
  if (by.login === appLogin || !mayHaveCommand(body)) return {};
  const comment = { id, by, at: timeOf(created_at), body };
  const isFirstText = updated_at === created_at;
  if (isInsider(repository, by, author_association)) {
    const parsed = parseComment(comment);
    const matters = parsed.recheck || (isFirstText && parsed.commands.length > 0);
    return { facts: isFirstText ? commentFacts(number, comment, parsed) : [], jobs: matters ? [{ subject }] : [] };
  }

  const verbs = apparentVerbs(body, [...GATE_VERBS, "recheck"]);
  if (verbs.length === 0) return {};
  const attestsAsAuthor =
    isPull !== undefined &&
    by.id === userOf(opener).id &&
    verbs.includes("attest") &&
    (!account || !repository || takesAuthorsAttestation(account, repository));
  const commandsOn = verbs.some((verb) => verb !== "recheck") ? number : undefined;
  const texts = isFirstText ? [textFact({ kind: "commands", number, ...comment })] : [];
  return afterMembershipCheck(context, { subject, by, comments, attestsAsAuthor, commandsOn }, texts);
}
