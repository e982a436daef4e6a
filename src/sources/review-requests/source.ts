import { distinctActors, NOBODY } from "../../core/gate/snapshot.js";
import { actorOf, nodesIn } from "../../platform/github/answers.js";
import { fieldsOf, graphql } from "../../platform/github/query.js";
import { defineRoute } from "../../platform/webhooks/route.js";
import { judgeAgainFor } from "../pull/jobs.js";
import type { Source } from "../source.js";

const REQUESTS = graphql(`
  fragment PullReviewRequests on PullRequest {
    reviewRequests(first: 100) { nodes { requestedReviewer { ...Actor } } }
    asks: timelineItems(last: 100, itemTypes: [REVIEW_REQUESTED_EVENT]) {
      nodes { ... on ReviewRequestedEvent { createdAt requestedReviewer { ...Actor } } }
    }
  }
`);

/** A team that is asked has no login, and is left out. */
export const reviewersIn = (requests: readonly { requestedReviewer?: Parameters<typeof actorOf>[0] }[]) =>
  requests.map(({ requestedReviewer }) => actorOf(requestedReviewer ?? null)).filter((actor) => actor !== NOBODY);

/** Whose review has been requested. */
export const reviewRequestsSource: Source = {
  topics: ["requests"],
  fields: REQUESTS,
  supply({ pull }) {
    const fields = fieldsOf(REQUESTS, pull.answer);
    const requested = reviewersIn(nodesIn(fields?.reviewRequests));
    const lastAsked = new Map(
      nodesIn(fields?.asks).flatMap((event) =>
        "createdAt" in event ? reviewersIn([event]).map(({ id }) => [id, Date.parse(event.createdAt)] as const) : [],
      ),
    );
    return {
      asked: distinctActors([...reviewersIn(nodesIn(fields?.asks)), ...requested]),
      requested: requested.map(({ id }) => id),
      requestedAt: [...lastAsked].filter(([id]) => requested.some((actor) => actor.id === id)),
    };
  },
  routes: [
    defineRoute(
      ["pull_request.ready_for_review", "pull_request.review_requested", "pull_request.review_request_removed"],
      ({ pull_request }, context) => judgeAgainFor(context, pull_request, "requests"),
    ),
  ],
};
