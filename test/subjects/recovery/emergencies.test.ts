import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { charterOf, PEER_REVIEW, useStage } from "../../support/story.js";

const { begin } = useStage();
const world = {
  teams: { duty: ["ana"] },
  charter: {
    ...charterOf(PEER_REVIEW),
    roles: { duty: "@acme/duty", maintainer: "dee" },
    emergency: { by: "duty", review: "maintainer", within: "1h" },
    freeze: "duty",
  },
};
const open = (pr) => ({ open: { pr, by: "ana", files: { [`${pr}.ts`]: "one" } } });
const call = (pr) => ({ comment: { pr, by: "ana", body: "/relic emergency {head} down" } });
const says = (by, body) => ({ comment: { issue: "i", by, body } });

async function lose({ stage, github, play }) {
  await stage.relic.stop({ graceful: true });
  github.setWebhookUrls();
  await stage.database.wipe();
  await stage.restart();
  await play({ wait: "5s" });
}

async function loseAndRecover(told) {
  const { stage, play } = told;
  await lose(told);
  expect(await stage.relic.recover({})).toMatchObject([{ outcome: "recovered" }]);
  await play({ wait: "5s" });
}

test.each(["app", ".github"])(
  "a freeze in %s outlasts the store, as it was ruled, with no pass between",
  async (repo) => {
    const told = await begin(world);
    const { play, github, story } = told;
    await play(
      { issue: { issue: "i", by: "ana", repo } },
      says("ana", "/relic freeze release"),
      says("bo", "/relic thaw"),
    );
    await play(open("a"), { review: { pr: "a", by: "cy", state: "approve" } });
    await play({ team: { name: "duty", add: ["bo"], remove: ["ana"] } });
    await loseAndRecover(told);
    await play({ wait: "10m" }, { expect: { pr: "a", unmet: ["freeze"] } });
    const runs = github.checkRuns("acme/app", github.pull(story.pull("a")).head);
    expect(runs.map(({ conclusion }) => conclusion)).not.toContain("success");
    expect(github.issue(story.issue("i")).comments).toHaveLength(4);
    await play(says("bo", "/relic thaw"), { expect: { pr: "a", gate: "pass" } });
  },
);

test("a follow-up outlasts the store", async () => {
  const told = await begin(world);
  const { play, github } = told;
  await play(open("a"), call("a"), { merge: { pr: "a", by: "ana" } }, { wait: "61m" });
  await loseAndRecover(told);
  await play(open("b"), call("b"), { expect: { pr: "b", gate: "hold", says: "overdue" } });
  await play({ comment: { issue: "a", by: "dee", body: "/relic reviewed" } });
  await play({ wait: "10m" }, { expect: { issue: "a", tracked: "closed" } });
  expect(github.issues("acme/app")).toHaveLength(1);
});

test("a backup from before a freeze and an emergency passes nothing, and opens no second issue", async () => {
  const told = await begin(world);
  const { play, github, stage, story } = told;
  const folder = mkdtempSync(join(tmpdir(), "relic-frozen-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  await play({ issue: { issue: "i", by: "ana" } }, open("a"), open("b"));
  await stage.relic.backUp(join(folder, "old"));
  await play(says("ana", "/relic freeze release"), { review: { pr: "b", by: "cy", state: "approve" } });
  await play(call("a"), { merge: { pr: "a", by: "ana" } });
  await lose(told);
  await stage.relic.restore(join(folder, "old"));
  await play({ comment: { pr: "b", by: "bo", body: "/relic recheck" } }, { wait: "20m" });
  const runs = github.checkRuns("acme/app", github.pull(story.pull("b")).head);
  expect(runs.map(({ conclusion }) => conclusion)).not.toContain("success");
  await play(
    { comment: { issue: "a", by: "dee", body: "/relic reviewed" } },
    { expect: { issue: "a", tracked: "closed" } },
  );
  expect(github.issues("acme/app")).toHaveLength(2);
});
