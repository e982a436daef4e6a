import { z } from "zod";
import { Refusal } from "../api/values.js";
import { fileJson } from "../payloads/commits.js";
import { isMergeable, listedPullJson, pullJson, reviewJson } from "../payloads/pulls.js";
import type { Level } from "../world/access.js";
import { changesOfPull } from "../world/commits.js";
import type { Pull } from "../world/model.js";
import { asRead, pullsOf } from "../world/threads.js";
import { missing } from "../world/world.js";
import type { Call, Route } from "./call.js";
import { listed, refOf } from "./issues.js";

const STATES = { APPROVE: "approve", REQUEST_CHANGES: "request_changes", COMMENT: "comment" } as const;

const review = z
  .object({
    event: z.enum(["APPROVE", "REQUEST_CHANGES", "COMMENT"]),
    body: z.string().optional(),
    commit_id: z.string().optional(),
  })
  .refine(({ event, body }) => event === "APPROVE" || body, { path: ["body"], message: "is required for this event" });

const merge = z.object({ sha: z.string().optional(), merge_method: z.enum(["merge", "squash", "rebase"]).optional() });

export const pullRoutes: Route[] = [
  {
    method: "GET",
    path: "/repos/{owner}/{repo}/pulls",
    answer(call) {
      const [base, head] = [call.query("base"), call.query("head")];
      const pulls = pullsOf(call.repo("pull_requests"))
        .map((pull) => asRead(call.world, pull))
        .filter(
          (pull) => (!base || pull.base === base) && (!head || `${pull.headRepo.owner.login}:${pull.branch}` === head),
        );
      return call.list(listed(call, pulls), (pull) => listedPullJson(call.world, pull));
    },
  },
  {
    method: "GET",
    path: "/repos/{owner}/{repo}/pulls/{pull_number}",
    answer(call) {
      const pull = asRead(call.world, pullIn(call));
      const mergeable = isMergeable(call.world, pull);
      return {
        body: { ...pullJson(call.world, pull), mergeable, mergeable_state: mergeable === false ? "dirty" : "unknown" },
      };
    },
  },
  {
    method: "GET",
    path: "/repos/{owner}/{repo}/pulls/{pull_number}/files",
    answer(call) {
      const { world } = call;
      const pull = asRead(world, pullIn(call));
      const changes = changesOfPull(world, pull).slice(0, world.faults.maxPullFiles);
      return call.list(changes, (change) => fileJson(world, pull.repo, pull.head, change));
    },
  },
  {
    method: "GET",
    path: "/repos/{owner}/{repo}/pulls/{pull_number}/reviews",
    answer: (call) => call.list(asRead(call.world, pullIn(call)).reviews, (each) => reviewJson(call.world, each)),
  },
  {
    method: "POST",
    path: "/repos/{owner}/{repo}/pulls/{pull_number}/reviews",
    creates: "content",
    answer(call) {
      const pull = pullIn(call, "pull_requests", "write");
      const { event, body, commit_id: commit } = call.body(review);
      const id = call.actions.review({ by: call.by, pull: refOf(pull), state: STATES[event], body, commit });
      return { body: reviewJson(call.world, pull.reviews.find((each) => each.id === id) ?? missing("review")) };
    },
  },
  {
    method: "POST",
    path: "/repos/{owner}/{repo}/pulls/{pull_number}/requested_reviewers",
    creates: "content",
    answer(call) {
      const pull = pullIn(call, "pull_requests", "write");
      const { reviewers } = call.body(z.object({ reviewers: z.array(z.string()) }));
      call.actions.requestReviews({ by: call.by, pull: refOf(pull), reviewers });
      return { status: 201, body: listedPullJson(call.world, pull) };
    },
  },
  {
    method: "PUT",
    path: "/repos/{owner}/{repo}/pulls/{pull_number}/merge",
    answer(call) {
      const found = pullIn(call, "contents", "write");
      if (found.stack) throw new Refusal(403, "A stacked pull request is merged through the asynchronous endpoint.");
      const pull = refOf(found);
      const { sha, merge_method: method } = call.body(merge);
      const result = call.actions.merge({ by: call.by, pull, sha, method });
      if (!result.merged) throw new Refusal(result.status, result.message);
      return { body: { ...result, message: "Pull Request successfully merged" } };
    },
  },
];

function pullIn(call: Call, permission = "pull_requests", level: Level = "read"): Pull {
  return call.world.pull({ repo: call.repo(permission, level).id, number: Number(call.param("pull_number")) });
}
