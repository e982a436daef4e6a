import { expect, test } from "vitest";
import { charterOf, PEER_REVIEW, useStage } from "../../support/story.js";
import { backtestOn, tryOn } from "../../support/trial.js";

const { begin } = useStage();

const rule = (id, evidence, more = {}) => ({ id, title: id, evidence: [evidence], ...more });
const charter = {
  ...charterOf(
    PEER_REVIEW,
    rule("same-diff", { review: "reviewer", fresh: "diff" }, { waiver: "admin" }),
    rule("checks", { check: "*" }),
    rule("fresh", { check: "test", fresh: "base" }, { trigger: { paths: ["src/**"] } }),
    rule("no-todo", { attest: "todo", by: "writer", independent: false }, { trigger: { adds: "TODO" } }),
    rule("small", { max_lines: 1 }, { unless: { label: "big", by: "reviewer" } }),
  ),
  ...{ mode: "observe", roles: { reviewer: ["@acme/reviewers", "di"] } },
};

test("a trial agrees with the backtest of the App that saw the same history happen", async () => {
  const { stage, story, github, play } = await begin({ charter, teams: { reviewers: ["bo"] }, outsiders: ["eve"] });
  const open = (pr, more = {}) => ({ open: { pr, by: "ana", files: { [`src/${pr}.ts`]: "one\n" }, ...more } });
  const review = (pr, by, state = "approve") => ({ review: { pr, by, state } });
  const check = (pr, conclusion = "success") => ({ check: { pr, name: "test", conclusion } });
  const merge = (pr, method = "merge") => ({ merge: { pr, by: "root", method } });
  const push = (pr, by) => ({ push: { pr, by, files: { [`${pr}.md`]: "two\n" } } });
  const say = (pr, by, command) => ({
    comment: { pr, by, body: command.replace("SHA", github.pull(story.pull(pr)).head) },
  });

  await play(open("good"), open("behind"), check("behind"), review("good", "bo"), check("good"), merge("good"));
  await play(review("behind", "eve"), merge("behind", "squash"), review("behind", "bo"));
  await play(open("stale"), review("stale", "di"), push("stale", "ana"), check("stale", "failure"), merge("stale"));
  await play(open("helped"), push("helped", "bo"), review("helped", "bo"), check("helped"), merge("helped", "rebase"));
  await play(open("fork", { by: "eve", fork: true }), review("fork", "cy"), review("fork", "bo", "request_changes"));
  await play(merge("fork"), open("told", { files: { "notes.md": "TODO\nTODO\n" } }), check("told"));
  await play(
    say("told", "root", "/relic attest todo SHA"),
    say("told", "root", "/relic waive same-diff SHA Only notes"),
  );
  await play(merge("told"));

  const trial = await tryOn(github, { charter });
  const tried = Object.fromEntries(trial.merges.map(({ number, protocols }) => [number, protocols]));
  expect(tried).toEqual(await backtestOn(stage, trial));
  expect(Object.keys(tried)).toHaveLength(6);
  expect(new Set(Object.values(tried).flatMap(Object.values))).toEqual(new Set(["held", "passed", "exempt"]));
});

test("a merge from a queue passes only if its group's checks did too", async () => {
  const queued = { ...charterOf(rule("fresh", { check: "test", fresh: "base" })), mode: "observe" };
  const { stage, github, play } = await begin({ charter: queued });
  await play({ merge_queue: { requires: ["build"] } });
  for (const conclusion of ["success", "failure"]) {
    const pr = conclusion;
    await play({ open: { pr, by: "ana", files: { [pr]: "one" } } }, { check: { pr, name: "test" } });
    await play({ check: { pr, name: "build" } }, { land: { files: { other: pr } } }, { enqueue: { pr, by: "ana" } });
    await play({ check: { pr, name: "test", group: true, conclusion } }, { check: { pr, name: "build", group: true } });
  }
  const trial = await tryOn(github, { charter: queued });
  expect(await backtestOn(stage, trial)).toEqual({ 1: { fresh: "passed" }, 2: { fresh: "held" } });
  expect(trial.merges.map(({ protocols }) => protocols.fresh)).toEqual(["unknown", "passed"]);
});
