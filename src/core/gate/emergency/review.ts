import { describeTime } from "../../protocol/duration.js";
import { code, escapeText } from "../../protocol/markdown.js";
import { roleFault } from "../../protocol/roles.js";
import { names, shortSha } from "../../protocol/words.js";
import type { Charter } from "../formats.js";
import type { Members } from "../members.js";
import { LOCKED_NOTE } from "../report/report.js";
import type { Actor } from "../snapshot.js";
import { type FollowUp, followUpMarker } from "./follow-up.js";

/** The charter's role for it. If the charter has dropped that, some role must still be able to review. */
export function reviewerRole({ emergency, roles, governance }: Charter, { role }: FollowUp): string {
  return emergency?.review ?? (roleFault(role, roles) ? governance.approver_role : role);
}

/** Why someone cannot review an emergency, as the end of a sentence about them. */
export function reviewerFault(
  charter: Charter,
  members: Members,
  followUp: FollowUp,
  actor: Actor,
): string | undefined {
  const isOneWith = (other: Actor) => members.principal(other) === members.principal(actor);
  const role = reviewerRole(charter, followUp);
  const holds = members.holds(actor, role);
  if (actor.id === followUp.by.id) return "called this emergency, so someone else has to review it";
  if (isOneWith(followUp.by)) return "counts as one with whoever called this emergency";
  if (holds === "no") return `does not hold the role ${code(role)}`;
  if (followUp.contributors.some(({ id }) => id === actor.id)) return "contributed to the change";
  if (followUp.contributors.some(isOneWith)) return "counts as one with a contributor to the change";
  return holds === "yes" ? undefined : `may not hold the role ${code(role)}: GitHub does not show who does`;
}

export const followUpTitle = ({ pull }: FollowUp) => `Review the emergency merge of #${pull}`;

/** The text of the issue. `reviewers` are the logins that it may name. */
export function followUpText(
  followUp: FollowUp,
  { role, reviewers, locked }: { role: string; reviewers: readonly string[]; locked: boolean },
): string {
  const { pull, title, head, by, reason, passed, mergedAt, dueAt, review, onPull } = followUp;
  const facts = [
    `- **Change:** #${pull} at ${shortSha(head)}, ${escapeText(title)}`,
    `- **Merged:** ${describeTime(mergedAt)}`,
    `- **Called by:** ${code(by.login)}`,
    `- **Reason:** ${escapeText(reason)}`,
    `- **Passed without:** ${names(passed, "and", 100)}`,
    `- **Review due:** ${describeTime(dueAt)}`,
  ];
  const named = reviewers.length > 0 ? `, such as ${names(reviewers, "or")},` : "";
  const closing = review
    ? [`${code(review.by.login)} reviewed it${review.note ? `: ${escapeText(review.note)}` : "."}`]
    : [
        `A holder of the role ${code(role)} who had no part in it${named} must read the change, and then comment \`/relic reviewed\` here, with any note after it. While that is overdue, ${code(by.login)} can call no other emergency.`,
        onPull
          ? "This repository has issues turned off, so the review is given on this pull request."
          : "Only that comment closes this issue: Relic reopens it if it is closed in any other way.",
        ...(locked ? [LOCKED_NOTE] : []),
      ];
  return [`${followUpMarker(pull)}\nThis change merged in an emergency.`, facts.join("\n"), ...closing].join("\n\n");
}
