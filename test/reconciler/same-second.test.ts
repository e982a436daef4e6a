import { expect, test } from "vitest";
import { charterOf, PEER_REVIEW, useStage } from "../support/story.js";

const { begin } = useStage();
const by = "ana";
const close = (github, issue) => github.closeIssue({ by, issue });
const reopen = (github, issue) => github.reopenIssue({ by, issue });
const push = (github, pull) => github.push({ by, pull, files: { "src/a.ts": "two" } });
const reset = (github, pull, commit) => github.resetPull({ by, pull, commit });
const retarget = (github, issue) => github.edit({ by, issue, base: "other" });

/** An approved pull request that is closed, and whose reads lag from now on. */
async function closedAndLagging() {
  const { play, github, story } = await begin({ charter: charterOf(PEER_REVIEW), branches: ["other"] });
  await play({ open: { pr: "a", by, files: { "src/first.ts": "one" } } });
  const pull = story.pull("a");
  const first = github.pull(pull).head;
  await play(
    { push: { pr: "a", by, files: { "src/a.ts": "one" } } },
    { review: { pr: "a", by: "bo", state: "approve" } },
  );
  const { head } = github.pull(pull);
  close(github, pull);
  await play({ wait: "5m" });
  github.setFaults({ lagMs: 15_000 });
  const conclusions = () => github.checkRuns(pull.repo, head).map(({ conclusion }) => conclusion);
  return { play, github, pull, first, conclusions };
}

test.each([
  ["a closing", close],
  ["a push", push],
  ["a reset to its first commit", reset],
  ["a retarget", retarget],
])("a read that shows a reopening and not %s of the same second gives no pass", async (_name, act) => {
  const { play, github, pull, first, conclusions } = await closedAndLagging();
  const before = conclusions().length;
  // Both webhooks are stored before the first read.
  github.setFaults({ down: true });
  reopen(github, pull);
  act(github, pull, first);
  await play({ wait: "1s" });
  github.setFaults({ down: false });
  await play({ wait: "3m" });
  expect(conclusions().slice(before)).not.toContain("success");
});

test("one that is closed and reopened in one second passes once reads no longer lag", async () => {
  const { play, github, pull, conclusions } = await closedAndLagging();
  for (const act of [reopen, close, reopen]) act(github, pull);
  await play({ wait: "5m" });
  expect(conclusions().at(-1)).toBe("success");
});

test("one that is reset and put back in one second gets a verdict once reads no longer lag", async () => {
  const { play, github, pull, first } = await closedAndLagging();
  const { head } = github.pull(pull);
  reopen(github, pull);
  for (const commit of [first, head]) reset(github, pull, commit);
  await play({ wait: "1m" }, { review: { pr: "a", by: "cy", state: "approve" } }, { wait: "1m" });
  expect(github.checkRuns(pull.repo, head).at(-1).conclusion).toBe("success");
});
