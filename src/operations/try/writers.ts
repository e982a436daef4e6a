import type { Actor } from "../../core/gate/snapshot.js";
import { actorOf, nodesIn } from "../../platform/github/answers.js";
import { graphql, type ResultOf } from "../../platform/github/query.js";

/** GitHub lists collaborators only to someone who can push. To anyone, it shows whether a reviewer can. */
export const REVIEWERS = graphql(`fragment PullReviewers on PullRequest {
  reviewers: reviews(last: 100, states: [APPROVED, CHANGES_REQUESTED]) { nodes { author { ...Actor } authorCanPushToRepository } }
}`);

export interface Reviewer {
  actor: Actor;
  canPush: boolean;
}

export const reviewersIn = (pull: ResultOf<typeof REVIEWERS> | null): Reviewer[] =>
  nodesIn(pull?.reviewers).map((review) => ({
    actor: actorOf(review.author),
    canPush: review.authorCanPushToRepository,
  }));
