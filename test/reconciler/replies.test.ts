import { expect, test, vi } from "vitest";
import { charterOf, PEER_REVIEW, useStage } from "../support/story.js";

const { begin } = useStage();

test.each([
  ["is posted, and its answer is lost", true],
  ["fails", false],
])("a refusal whose first try %s ends as one reply, while reads lag", async (_name, takesEffect) => {
  const { play, github, story } = await begin({ charter: charterOf({ ...PEER_REVIEW, waiver: "admin" }) });
  await play({ open: { pr: "a", by: "ana", files: { "src/a.ts": "one" } } }, { wait: "5m" });
  const send = fetch;
  let failed = false;
  vi.stubGlobal("fetch", async (url, request) => {
    if (failed || !String(request?.body).includes("relic:reply")) return send(url, request);
    failed = true;
    github.setFaults({ lagMs: 60_000 });
    if (takesEffect) await send(url, request);
    return new Response(null, { status: 502 });
  });
  await play({ comment: { pr: "a", by: "bo", body: "/relic waive peer-review {head} please" } }, { wait: "3m" });
  const replies = github.issue(story.pull("a")).comments.filter(({ body }) => body.includes("relic:reply"));
  expect([failed, replies.length]).toEqual([true, 1]);
});
