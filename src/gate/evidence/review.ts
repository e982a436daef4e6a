import type { z } from "zod";
import { checkedBy, flagOr, identifier, mapping, oneOf, whole } from "../../protocol/fields.js";
import { code } from "../../protocol/markdown.js";
import { approverFault } from "../../protocol/roles.js";
import { count, names, shortSha } from "../../protocol/words.js";
import type { Case } from "../case.js";
import { type Truth, truthOf } from "../members.js";
import type { Actor, Review } from "../snapshot.js";
import type { Discounted, Finding } from "../verdict.js";
import { contrary, defineEvidence, met, missing } from "./evidence.js";
import { objections, standingReviews } from "./standing.js";

const schema = mapping({
  review: identifier.superRefine(checkedBy(approverFault)),
  count: whole(1, 100).default(1),
  fresh: oneOf(["head"]).default("head"),
  independent: flagOr("opener").default(true),
});
export type ReviewItem = z.output<typeof schema>;

/** Whether an item's `independent` option rules this actor out. */
export function excluded(subject: Case, actor: Actor, independent: boolean | "opener"): Truth {
  if (independent === true) return subject.contributed(actor);
  const { members, pull } = subject;
  if (independent === false) return "no";
  const asked = members.actsForAssignees(pull.opener) ? pull.assignees.items : [];
  return truthOf([pull.opener, ...asked].some((other) => members.principal(other) === members.principal(actor)));
}

type Reason = Omit<Discounted, "login"> & { doubt?: boolean };

function discount(subject: Case, item: ReviewItem, { by, commit, at }: Review): Reason | undefined {
  const { pull } = subject;
  const holds = subject.holds(by, item.review);
  if (holds === "no") return { why: "role", says: `does not hold the role ${code(item.review)}` };
  const dependent = excluded(subject, by, item.independent);
  if (dependent === "yes") {
    const own = subject.contributors.items.some(({ id }) => id === by.id);
    return { why: "contributor", says: own ? "contributed to it" : "shares an operator with a contributor" };
  }
  if (commit !== null && commit !== pull.head) {
    return { why: "stale", says: `that was ${shortSha(commit)}, and the head is now ${shortSha(pull.head)}` };
  }
  if (pull.retargetedAt !== null && at <= pull.retargetedAt) {
    return { why: "retargeted", says: "that was before a retarget changed the diff" };
  }
  const doubt = (says: string) => ({ why: "unknown", says, doubt: true });
  if (commit === null) return doubt("that may have been an earlier commit");
  if (holds === "unknown") return doubt(`GitHub does not show who holds the role ${code(item.review)}`);
  return dependent === "unknown" ? doubt("GitHub does not list all of its contributors") : undefined;
}

/** `seated` are approvals that the caller vouches for. */
export function judgeReview(subject: Case, item: ReviewItem, seated: readonly Actor[] = []): Finding {
  const { members, pull, repository } = subject;
  const approvers = new Map(seated.map((actor) => [members.principal(actor), actor]));
  const discounted: Discounted[] = [];
  let doubtful = 0;
  for (const review of standingReviews(subject).filter(({ verdict }) => verdict === "approved")) {
    const { login } = review.by;
    const twin = approvers.get(members.principal(review.by));
    const reason =
      discount(subject, item, review) ?? (twin && { why: "principal", says: `counts as one with ${code(twin.login)}` });
    if (!reason) approvers.set(members.principal(review.by), review.by);
    else discounted.push({ login, why: reason.why, says: `${code(login)} approved, but ${reason.says}.` });
    if (reason?.why === "unknown") doubtful += 1;
  }

  const objectors = objections(subject, item.review);
  const [objector] = objectors;
  if (objector) {
    const who = objectors.map(({ by }) => by.login);
    const dismissed = objectors.some(({ dismissedBy }) => dismissedBy)
      ? " A contributor's dismissal does not clear that."
      : "";
    const says = `${names(who)} requested changes.${dismissed} Answer them, and ask for another review.`;
    return contrary(says, `Answer the change request of ${objector.by.login}`, { who, discounted });
  }
  if (!pull.reviews.complete) {
    return missing("GitHub does not list all of its reviews.", "Open a new pull request", { doubt: true, discounted });
  }

  const logins = [...approvers.values()].map(({ login }) => login);
  const lacking = item.count - approvers.size;
  if (lacking <= 0) {
    const ways = [[{ count: item.count, principals: [...approvers.keys()] }]];
    return met(`${names(logins)} approved ${shortSha(pull.head)}.`, { ways, discounted });
  }

  const eligible = members
    .holders(item.review)
    .filter(
      (actor) => excluded(subject, actor, item.independent) !== "yes" && !approvers.has(members.principal(actor)),
    );
  const who = repository.private ? eligible.map(({ login }) => login).sort() : [];
  const listed = !["writer", "admin"].includes(item.review);
  const unfillable = listed && new Set(eligible.map((actor) => members.principal(actor))).size < lacking;
  const needed = count(lacking, approvers.size > 0 ? "more approval" : "approval");
  const says = [
    `${shortSha(pull.head)} needs ${needed} from the role ${code(item.review)}.`,
    logins.length > 0 ? `So far: ${names(logins)}.` : "",
    who.length > 0 ? `Ask ${names(who, "or")}.` : "",
    unfillable ? "The role has too few independent holders: add to it in the charter." : "",
  ];
  return missing(says.filter(Boolean).join(" "), `Get ${needed} from the role ${item.review}`, {
    who,
    discounted,
    doubt: doubtful >= lacking,
  });
}

export function describeReview(item: ReviewItem): string {
  const approvals = count(item.count, item.independent === true ? "independent approval" : "approval");
  const aside = item.independent === "opener" ? ", the opener aside" : "";
  return `${approvals} of the head commit from the role ${code(item.review)}${aside}`;
}

export const review = defineEvidence({
  key: "review",
  schema,
  topics: () => ["reviews", "contributors"],
  roles: (item) => [{ role: item.review, holders: item.count }],
  describe: describeReview,
  compile: (item) => (subject) => judgeReview(subject, item),
});
