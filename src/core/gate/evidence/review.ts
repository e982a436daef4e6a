import { flag, flagOr, integer, mapping, oneOf, onlyTrue, refineWith } from "../../protocol/fields.js";
import { code } from "../../protocol/markdown.js";
import { pattern } from "../../protocol/pattern.js";
import { approverFault, CODEOWNER, roleReference } from "../../protocol/roles.js";
import { count, names, shortSha } from "../../protocol/words.js";
import { approvingComments, revocableComments, withApprovingComments } from "../approving-comments.js";
import { commitContributors } from "../commit-contributors.js";
import { committers } from "../committers.js";
import type { Actor } from "../snapshot.js";
import type { Independence, PullSubject } from "../subject.js";
import { type Finding, isMet } from "../verdict.js";
import { describeWhoCould, whoCould } from "../who-could.js";
import { countApprovals, type ReviewItem } from "./approvals.js";
import { judgeEachCommit } from "./commit-reviews.js";
import { objectionTo, unlistedReviews } from "./current-reviews.js";
import { defineEvidence, met, missing } from "./evidence.js";
import { judgeOwners } from "./owners-review.js";

/** `preapproved` count as approvers although they gave no review, as the opener of a charter change can. */
export function judgeReview(subject: PullSubject, item: ReviewItem, preapproved: readonly Actor[] = []): Finding {
  const { members, pull } = subject;
  const { review: role, independent, comment } = item;
  const holds = (actor: Actor) => subject.holds(actor, role);
  const { approvers, discounted, doubtful } = countApprovals(subject, item, holds, preapproved);
  const objection = item.veto === false ? unlistedReviews(subject) : objectionTo(subject, role, item);
  const logins = [...approvers.values()].map(({ login }) => login);
  if (objection) return { ...objection, discounted, approvers: logins };
  if (role === CODEOWNER) return judgeOwners(subject, item);

  const approved = [...approvers.keys()];
  const lacking = item.count - approvers.size;
  if (lacking <= 0) {
    const what = { head: shortSha(pull.head), diff: "this diff", any: "it", always: "it" }[item.fresh];
    const ways = [[{ count: item.count, principals: approved }]];
    return met(`${names(logins)} approved ${what}.`, { ways, discounted, approvers: logins });
  }

  // GitHub takes no review from the opener.
  const cannotReview = ({ id }: Actor) =>
    typeof independent === "object" && comment === undefined && id === pull.opener.id;
  const eligible = members
    .holders(role)
    .filter((actor) => !cannotReview(actor))
    .filter((actor) => subject.excludes(actor, independent) !== "yes" && !approvers.has(members.principal(actor)));
  const wants = [{ role, count: lacking, independent, approved, comment }];
  const suppliers = whoCould(subject, "review", wants);
  const unfillable =
    !members.isByPermission(role) &&
    members.largeTeamsOf(role).length === 0 &&
    new Set(eligible.map((actor) => members.principal(actor))).size < lacking;
  const needed = count(lacking, approvers.size > 0 ? "more approval" : "approval");
  const says = [
    `${shortSha(pull.head)} needs ${needed} from the role ${code(role)}.`,
    logins.length > 0 ? `So far: ${names(logins)}.` : "",
    suppliers.who.length > 0 ? `Ask ${describeWhoCould(suppliers)}.` : "",
    suppliers.who.length === 0 && !suppliers.othersCould && !unfillable
      ? "No holder who could approve has access to this repository."
      : "",
    unfillable ? "The role has too few independent holders: add to it in the charter." : "",
  ];
  return missing(says.filter(Boolean).join(" "), `Get ${needed} from the role ${role}`, {
    ...suppliers,
    discounted,
    approvers: logins,
    doubt: doubtful >= lacking,
    wants,
  });
}

/** In the description of each item that takes a comment as an approval. */
export const OR_A_COMMENT = ", by a review or ";

export function describeReview(item: ReviewItem): string {
  const independent = item.independent === true || item.independent === "strict";
  const approvals = count(item.count, independent ? "independent approval" : "approval");
  const what = {
    head: "the head commit",
    diff: "the current diff",
    any: "any of its commits",
    always: "any version of it",
  }[item.fresh];
  const from = item.review === CODEOWNER ? "the code owners of each changed file" : `the role ${code(item.review)}`;
  const aside = item.independent === "opener" ? ", the opener aside" : "";
  const apart = item.independent === "commit" ? ", for each commit from holders who had no part in it" : "";
  const strict = item.independent === "strict" ? ", none of whom rebased it or merged the base in by hand" : "";
  const comment = item.revocable ? "an unedited comment" : "a comment";
  const means = item.comment === undefined ? "" : `${OR_A_COMMENT}${comment} that matches ${code(item.comment)}`;
  const despite = item.veto === false ? ", even if others request changes" : "";
  return `${approvals} of ${what} from ${from}${aside}${apart}${strict}${means}${despite}`;
}

function judgeItem(subject: PullSubject, item: ReviewItem): Finding {
  const pull =
    item.comment === undefined ? subject.pull : withApprovingComments(subject.pull, item.comment, item.revocable);
  const judge = (independent: Independence) =>
    judgeReview({ ...subject, pull: pull ?? subject.pull }, { ...item, independent });
  const finding = item.independent === "commit" ? judgeEachCommit(subject, judge) : judge(item.independent);
  const unread = !pull || (item.independent === "commit" && !commitContributors.in(subject.pull));
  return unread && !isMet(finding) ? { ...finding, doubt: true } : finding;
}

export const review = defineEvidence({
  key: "review",
  summary: "Enough independent holders of this role approved, and no holder requests changes.",
  schema: mapping({
    review: roleReference.superRefine(refineWith(approverFault)),
    count: integer(1, 100).default(1).describe("How many must approve. An agent and its operator count as one."),
    fresh: oneOf(["head", "diff", "any", "always"])
      .default("head")
      .describe(
        "An approval lasts for its commit (`head`), while the diff is the same (`diff`), through pushes (`any`), or through force pushes too (`always`).",
      ),
    independent: flagOr("opener", "commit", "strict")
      .default(true)
      .describe(
        "`true` excludes every contributor, `opener` only the opener, and `false` nobody. With `commit`, each commit needs approvals from holders who had no part in it. `strict` is `true`, and also excludes whoever rebased it or merged the base in by hand.",
      ),
    comment: pattern
      .optional()
      .describe("A holder's comment or commenting review that matches this pattern is also an approval."),
    revocable: onlyTrue.optional().describe("With `comment`: editing or deleting the comment takes the approval back."),
    veto: flag
      .optional()
      .describe(
        "With `false`, a holder's change request does not hold the item. It still replaces their own approval.",
      ),
  }).refine((item) => !item.revocable || item.comment !== undefined, {
    path: ["revocable"],
    error: "This works only with `comment`. Add that, or remove this.",
  }),
  topics: (item) => [
    "reviews",
    "contributors",
    ...(item.fresh === "head" || item.fresh === "always" ? [] : (["diffs"] as const)),
    ...(item.independent === "commit" ? [commitContributors.topic] : []),
    ...(item.comment === undefined ? [] : (["commands", ...approvingComments.about(item.comment).topics] as const)),
    ...(item.comment !== undefined && item.revocable ? revocableComments.about(item.comment).topics : []),
    ...(item.independent === "strict" ? [committers.topic] : []),
  ],
  roles: (item) => [{ role: item.review, holders: item.count }],
  describe: describeReview,
  compile: (item) => (subject) => judgeItem(subject, item),
});
