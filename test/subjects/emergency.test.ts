import { expect, test } from "vitest";
import { connect } from "../../src/operations/api/client.js";
import { charterOf, PEER_REVIEW, useStage } from "../support/story.js";
import { Visitor } from "../support/visitor.js";

const { begin } = useStage();
const repo = "acme/app";
const place = { account: "acme", repo: "app" };
const worldWith = (more = {}, protocol: object = PEER_REVIEW) => ({
  charter: {
    ...charterOf(protocol),
    roles: { "on-call": "ana", maintainer: ["dee", "eli"] },
    emergency: { by: "on-call", review: "maintainer", within: "1h" },
    ...more,
  },
});

const open = (pr, more = {}) => ({ open: { pr, by: "ana", files: { [`${pr}.ts`]: "one\n" }, ...more } });
const call = (pr, reason = "down") => ({ comment: { pr, by: "ana", body: `/relic emergency {head} ${reason}` } });
const merge = (pr) => ({ merge: { pr, by: "ana" } });
const reviewed = (on) => ({ comment: { ...on, by: "dee", body: "/relic reviewed fine" } });
const tracked = (state) => ({ expect: { issue: "a", tracked: state } });

test("the ledger, the API, the overview and `next` show an emergency, and it is no waiver", async () => {
  const { stage, github, play, ledger, story } = await begin(worldWith());
  const as = (login) => connect(stage.url, github.tokenFor(login));
  const offers = async (login) =>
    (await as(login)("next", place)).actions.map((each) => `${each.action} ${each.number}`);
  const reason = "<b>all</b> down @dee";
  await play(open("a"), call("a", reason));
  expect(await as("bo")("status", { ...place, number: 1 })).toMatchObject({
    next: expect.stringContaining("an emergency"),
    emergency: { by: "ana", reason, protocols: ["peer-review"] },
  });

  await play(merge("a"), { wait: "61m" });
  expect((await as("bo")("status", { ...place, number: 1 })).next).toContain("Merged in an emergency");
  expect(github.issues(repo)[0].body).not.toMatch(/down @dee|[^\\]<b>/);
  expect([await offers("dee"), await offers("ana"), await offers("bo")]).toEqual([["review_emergency 2"], [], []]);
  const visitor = await new Visitor(stage.url).signIn("bo");
  expect(await visitor.text("/accounts/acme")).toMatch(/Emergencies to review.*&lt;b&gt;all.*>overdue</s);
  const [{ health }] = (await as("bo")("protocols", place)).protocols;
  expect(health).toMatchObject({ uses: 0, waivers: 0, bypasses: 0 });

  await play(reviewed({ issue: "a" }));
  expect(await visitor.text("/accounts/acme")).not.toContain("Emergencies to review");
  const { head } = github.pull(story.pull("a"));
  const entries = (await ledger(undefined)).filter(({ subject, kind }) => subject === "app#1" && kind !== "hold");
  expect(entries).toMatchObject([
    { kind: "emergency", actor: { login: "ana" }, data: { head, reason, protocols: ["peer-review"] } },
    { kind: "merge" },
    { kind: "emergency_review", actor: { login: "dee" }, data: { head, issue: 2, note: "fine" } },
  ]);
});

test("in observe mode nothing is recorded or opened", async () => {
  const { play, ledger } = await begin(worldWith({ mode: "observe" }));
  await play(open("a"), call("a"), merge("a"), tracked("none"));
  expect(await ledger("emergency")).toEqual([]);
});

test.each([404, 500])("it merges by itself while GitHub answers %i to every comparison", async (status) => {
  const clean = {
    id: "clean",
    title: "Clean",
    evidence: [{ not: { adds: "TODO" } }, { check: "test", fresh: "base" }],
  };
  const { github, play, story, ledger } = await begin(worldWith({}, clean));
  github.setFaults({ comparisonStatus: status });
  await play(open("a"), { expect: { pr: "a", gate: "hold" } });
  github.setAutoMerge({ by: "ana", pull: story.pull("a"), enabled: true });
  await play(call("a"), { wait: "3m" });
  expect(github.pull(story.pull("a")).merged).toBe(true);
  await play(tracked("open"));
  expect(await ledger("bypass")).toEqual([]);
});

test("an issue whose answer was lost is not opened twice", async () => {
  const { stage, github, play } = await begin(worldWith());
  await play(open("a"), call("a"));
  github.setFaults({ lostAnswerRate: 1 });
  await play(merge("a"));
  expect(github.issues(repo)).toHaveLength(1);
  github.setFaults({ lostAnswerRate: 0 });
  await stage.restart();
  await play({ wait: "10m" }, reviewed({ issue: "a" }), tracked("closed"));
});

test("a deleted issue is replaced, and a locked one can be reviewed", async () => {
  const { github, play, story } = await begin(worldWith());
  await play(open("a"), call("a"), merge("a"));
  github.deleteIssue({ by: "root", issue: story.issue("a") });
  await play({ wait: "3m" }, tracked("open"));
  github.setLocked({ by: "root", issue: story.issue("a"), locked: true });
  await play({ wait: "1s" }, { expect: { issue: "a", says: "locked" } }, reviewed({ issue: "a" }), tracked("closed"));
});

test("with issues turned off, the review is given on the pull request", async () => {
  const { github, play, story, ledger } = await begin(worldWith());
  const shown = () => github.issue(story.pull("a")).comments.filter(({ body }) => body.includes("relic:emergency"));
  github.setIssuesEnabled({ by: "root", repo, enabled: false });
  await play(open("a"), call("a"), merge("a"), { wait: "10m" }, tracked("none"));
  expect(shown()).toMatchObject([{ body: expect.stringContaining("issues turned off") }]);
  await play(reviewed({ pr: "a" }));
  expect(shown()).toMatchObject([{ body: expect.stringContaining("`dee` reviewed it") }]);
  expect(await ledger("emergency_review")).toMatchObject([{ data: { issue: 1 } }]);
});

test("an overdue review in a private repository is not named elsewhere, and lapses if that is archived", async () => {
  const { github, play, story, gate } = await begin(worldWith());
  await play(open("a"), call("a"), merge("a"), { wait: "61m" }, open("b", { repo: ".github" }), call("b"));
  const said = [gate("b").summary, ...github.issue(story.pull("b")).comments.map(({ body }) => body)].join();
  expect(said).toContain("it is in a private repository");
  expect(said).not.toContain("app#");
  github.archiveRepository({ by: "root", repo });
  await play({ wait: "10m" }, { expect: { pr: "b", gate: "pass" } });
});

test("the issue mentions the caller, and three reviewers only where the repository is private", async () => {
  const roles = { "on-call": "ana", maintainer: ["ana", "dee", "eli", "fay", "gus"] };
  const { github, play, stage } = await begin(worldWith({ roles }));
  const mentioned = (repo) => [...new Set(github.issues(repo)[0].body.match(/@\w+/g))];
  await play(open("a"), call("a"), merge("a"));
  expect(mentioned(repo)).toEqual(["@eli", "@fay", "@gus", "@ana"]);

  github.createRepository({ by: "root", repo: "acme/open", private: false });
  await stage.settle();
  const pull = github.openPull({ by: "ana", repo: "acme/open", files: { "a.ts": "one" } });
  github.comment({ by: "ana", issue: pull, body: `/relic emergency ${github.pull(pull).head} down` });
  await stage.settle();
  github.merge({ by: "ana", pull });
  await stage.settle();
  expect(mentioned("acme/open")).toEqual(["@ana"]);
  expect(github.issues("acme/open")[0].body).not.toMatch(/\b(dee|eli|fay|gus)\b/);
});
