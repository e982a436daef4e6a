import type { PullActions } from "../api/actions.js";
import { Refusal } from "../api/values.js";
import { pullJson, reviewJson } from "../payloads/pulls.js";
import { emit } from "../webhooks/events.js";
import { requireAccess } from "../world/access.js";
import { commitAt } from "../world/commits.js";
import type { Account, Review } from "../world/model.js";
import { record, touch } from "../world/threads.js";
import { missing, type World } from "../world/world.js";

const STATES = { approve: "APPROVED", request_changes: "CHANGES_REQUESTED", comment: "COMMENTED" } as const;

export function reviewActions(world: World): Pick<PullActions, "review" | "dismissReview"> {
  const announce = (review: Review, by: Account, action: string) =>
    emit(world, "pull_request_review", review.pull.repo, by, () => ({
      action,
      review: { ...reviewJson(world, review), state: review.state.toLowerCase(), body: review.body || null },
      pull_request: pullJson(world, review.pull),
    }));

  return {
    review({ state, body = "", ...input }) {
      const [pull, author] = [world.pull(input.pull), world.account(input.by)];
      requireAccess(pull.repo, author, "read");
      if (author === pull.author && state !== "comment") {
        throw new Refusal(
          422,
          `Can not ${state === "approve" ? "approve" : "request changes on"} your own pull request`,
        );
      }
      const commit = input.commit === undefined ? pull.head : commitAt(pull.repo, input.commit);
      touch(world, pull);
      const review: Review = {
        kind: "PullRequestReview",
        id: world.nextLongId(),
        pull,
        author,
        state: STATES[state],
        body,
        commit,
        createdAt: world.now(),
      };
      pull.reviews.push(review);
      announce(review, author, "submitted");
      return review.id;
    },

    dismissReview(input) {
      const [pull, by, reviewer] = [world.pull(input.pull), world.account(input.by), world.account(input.reviewer)];
      requireAccess(pull.repo, by, "write");
      const review =
        pull.reviews.findLast(
          ({ author, state }) => author === reviewer && ["APPROVED", "CHANGES_REQUESTED"].includes(state),
        ) ?? missing(`review by ${reviewer.login} to dismiss`);
      touch(world, pull);
      record(world, pull, "ReviewDismissedEvent", by, {
        review,
        previousReviewState: review.state,
        dismissalMessage: null,
      });
      review.state = "DISMISSED";
      announce(review, by, "dismissed");
    },
  };
}
