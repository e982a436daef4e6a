import { describeTime } from "../../protocol/duration.js";
import { code, escapeText } from "../../protocol/markdown.js";
import { roleFault } from "../../protocol/roles.js";
import { names, series, shortSha } from "../../protocol/words.js";
import type { Charter } from "../formats.js";
import type { Members } from "../members.js";
import { LOCKED_NOTE } from "../report/report.js";
import type { Actor } from "../snapshot.js";
import { type FollowUp, followUpMarker, followUpRecord } from "./follow-up.js";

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

const MAX_ASKED = 3;

/** A few of them, from a place that depends on the pull request, so that the same people are not always asked. */
function inTurn(logins: readonly string[], pull: number): string[] {
  const first = logins.length > MAX_ASKED ? pull % logins.length : 0;
  return [...logins.slice(first), ...logins.slice(0, first)].slice(0, MAX_ASKED);
}

/** GitHub notifies whoever is mentioned outside a code span. */
const mention = (login: string) => `@${login}`;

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
    `- **Protocols not met:** ${names(passed, "and", 100)}`,
    `- **Review due:** ${describeTime(dueAt)}`,
  ];
  const asked = series(inTurn(reviewers, pull).map(mention), "or");
  const closing = review
    ? [`${code(review.by.login)} reviewed it${review.note ? `: ${escapeText(review.note)}` : "."}`]
    : [
        `${asked ? `${asked}: please` : `${mention(by.login)}: please find someone to`} review it. The reviewer must hold the role ${code(role)} and have had no part in the change. They read it, and then comment \`/relic reviewed\` here, with any note after it.`,
        `If the review becomes overdue, ${mention(by.login)} can call no other emergency until it is given.`,
        onPull
          ? "This repository has issues turned off, so the review is given on this pull request."
          : "Only that comment closes this issue: Relic reopens it if it is closed in any other way.",
        ...(locked ? [LOCKED_NOTE] : []),
        ...(onPull ? [] : [followUpRecord.write(followUp)]),
      ];
  return [`${followUpMarker(pull)}\nThis change merged in an emergency.`, facts.join("\n"), ...closing].join("\n\n");
}
