import { expect, test } from "vitest";
import { connect } from "../../src/operations/api/client.js";
import { charterOf, useStage } from "../support/story.js";

const { begin } = useStage();
const REVIEW = { id: "review", title: "Review", evidence: [{ review: "staff" }] };
const charterWith = (...protocols) => ({ ...charterOf(...protocols), roles: { staff: "@acme/all" } });
const crowd = (size, prefix = "m") => Array.from({ length: size }, (_, index) => `${prefix}${index}`);
const open = (pr, rest = {}) => ({ open: { pr, by: "ana", files: { [`lib/${pr}.ts`]: "one" }, ...rest } });
const review = (by, state = "approve", pr = "a") => ({ review: { pr, by, state } });
const gate = (gate, pr = "a") => ({ expect: { pr, gate } });
const unheard = (step) => [{ webhooks: "lose" }, step, { webhooks: "normal" }];
const READ_AND_WRITE = ["POST /graphql", expect.stringMatching(/check-runs/)];

/** `bo`, and `cy` of a child team, are listed after everyone else. `out` is in no team. */
const large = (charter, size = 150, world = {}) =>
  begin({ charter, teams: { all: [...crowd(size), "bo", "@acme/sub"], sub: ["cy"] }, admins: ["out"], ...world });

test("with a team of 10,000 a first approval costs a query of one point and a write, and a sweep a few queries", async () => {
  const { play, cost, gate: run, github } = await large(charterWith(REVIEW), 10_000);
  await play(open("a"), { edit: { pr: "a", by: "out", labels: ["bug"] } });
  expect(run("a").summary).not.toMatch(/too few|Ask|does not show/);
  const points = () => github.usage("acme").graphql;
  const before = points();
  expect(await cost(review("cy"))).toEqual(READ_AND_WRITE);
  expect(points() - before).toBe(1);
  await play(gate("pass"), { wait: "10m" });
  const swept = await cost({ wait: "570s" });
  expect(swept.filter((route) => route === "POST /graphql").length).toBeLessThanOrEqual(3);
}, 60_000);

test("a team of 100 is listed whole, and one of 101 is neither named nor called too small", async () => {
  const { play, gate: run } = await begin({
    charter: charterWith({ ...REVIEW, evidence: [{ review: "staff", count: 100 }] }),
    teams: { all: ["ana", ...crowd(99)] },
    admins: ["bo"],
  });
  await play(open("a"), { expect: { pr: "a", says: ["Ask m0", "too few"] } });
  await play({ team: { name: "all", add: "bo" } }, gate("hold"));
  expect(run("a").summary).not.toMatch(/too few|Ask/);
});

test("a search that finds longer logins counts only the person, even behind a page of others", async () => {
  const teams = { all: [...crowd(120, "a-bo-out-"), "bo", "cy2"] };
  const { play } = await begin({ charter: charterWith(REVIEW), teams, admins: ["cy", "out"] });
  await play(open("a"), review("cy"), review("out"), gate("hold"));
  await play({ expect: { pr: "a", says: ["cy approved, but does not hold", "out approved, but does not hold"] } });
  await play(review("bo"), gate("pass"));
});

test("the sweep notices that an approver left or an objector joined, and passes over anyone else", async () => {
  const { play, cost } = await large(charterWith(REVIEW));
  await play(open("a"), open("b"), review("bo"), review("cy", "approve", "b"), review("out", "request_changes", "b"));
  await play({ wait: "20m" }, gate("pass"), gate("pass", "b"));
  // A round's jobs run side by side, so their requests come in any order.
  const round = async () => (await cost({ wait: "570s" })).sort();
  const quiet = await round();
  await play(...unheard({ team: { name: "all", remove: "m0" } }));
  expect(await round()).toEqual(quiet);
  await play(...unheard({ team: { name: "all", add: "out", remove: "bo" } }), { wait: "10m" });
  await play(gate("hold"), gate("hold", "b"));
});

test("a trigger knows whether the opener is in the team, and CODEOWNERS who is an owner", async () => {
  const owned = { ...REVIEW, unless: { opener: "staff" }, evidence: [{ review: "codeowner" }] };
  const { play } = await large(charterWith(owned), 150, { files: { CODEOWNERS: "* @acme/all" } });
  await play(open("a"), open("b", { by: "bo" }), gate("pass", "b"), review("out"), gate("hold"));
  await play(review("cy"), gate("pass"));
});

test("a queue and the record of a merge go by those who were asked about", async () => {
  const { play, ledger } = await large(charterWith(REVIEW));
  await play({ merge_queue: {} }, open("a"), review("bo"), { enqueue: { pr: "a", by: "ana" } }, { wait: "2m" });
  await play({ expect: { pr: "a", queue: "merged" } });
  expect([(await ledger("merge"))[0].data.verdict.state, await ledger("bypass")]).toEqual(["met", []]);
});

test("an approval that only the read of the merge shows is looked up", async () => {
  const { play, ledger } = await large({ ...charterWith(REVIEW), mode: "observe" });
  await play(open("a"), ...unheard(review("bo")), { merge: { pr: "a", by: "ana" } });
  expect((await ledger("merge"))[0].data.verdict.state).toBe("met");
});

test("a member's attestation releases a deployment", async () => {
  const evidence = [{ attest: "ready", by: "staff" }];
  const { play } = await large(charterWith({ id: "ship", title: "Ship", trigger: { deployment: "prod" }, evidence }));
  const attest = (by) => ({ comment: { issue: "d", by, body: "/relic attest ready {head}" } });
  const decision = (decision) => ({ expect: { deployment: "d", decision } });
  await play({ environment: { name: "prod", gated: true } }, { deploy: { deployment: "d", by: "ana", to: "prod" } });
  await play(attest("out"), decision("held"), attest("bo"), decision("approved"));
});

test("reviews are asked of members, and one whom the author asked is counted on", async () => {
  const { play, github, story } = await large(charterWith({ ...REVIEW, request_review: true }));
  await play(open("a"), open("b", { draft: true }), { request: { pr: "b", by: "ana", reviewers: "bo" } });
  await play({ ready: { pr: "b", by: "ana" } }, { expect: { pr: "b", requested: ["bo"] } });
  expect(github.pull(story.pull("a")).requested).toEqual([expect.stringMatching(/^m\d+$/)]);
});

test("votes count, and the sweep notices a voter who joined", async () => {
  const governance = { approver_role: "staff", approvers: 2, supporters: 1, review_steps: 0 };
  const { play, stage } = await large({ ...charterWith(), governance });
  const protocol = { ...REVIEW, trigger: { paths: ["lib/**"] } };
  const proposal = { propose: "adopt", grounds: ["{x}", "{y}"], protocol };
  const approve = (by) => ({ comment: { issue: "p", by, body: "/relic approve" } });
  await play(open("x"), open("y"), { issue: { issue: "p", by: "ana", proposal } }, approve("bo"), approve("out"));
  await play({ wait: "10m" }, { expect: { issue: "p", state: "review", says: "1 more approval" } });
  expect((await stage.relic.doctor()).filter(({ check }) => check === "roles")).toMatchObject([{ state: "ok" }]);
  await play(...unheard({ team: { name: "all", add: "out" } }), { wait: "10m" });
  await play({ expect: { issue: "p", state: "adopted" } });
});

test("the ranking offers a member the review, and a backtest knows who approved", async () => {
  const { play, stage, github } = await large(charterWith(REVIEW));
  await play(open("a"), review("bo"), { merge: { pr: "a", by: "ana" } }, open("b"));
  const as = (login) => connect(stage.url, github.tokenFor(login));
  const offers = async (login) =>
    (await as(login)("next", { account: "acme" })).actions.map(({ action, number }) => `${action} ${number}`);
  expect(await offers("cy")).toContain("review 2");
  expect(await offers("out")).not.toContain("review 2");
  const { counts } = await as("ana")("backtest", { account: "acme", text: JSON.stringify(REVIEW) });
  expect(counts).toMatchObject({ passed: 1, unknown: 0 });
});

test("someone who was searched for under a login that is no longer theirs is unknown, and no outsider", async () => {
  const { play, github } = await large(charterWith({ ...REVIEW, trigger: { any_contributor: "staff" } }));
  await play(open("a"), gate("pass"), { push: { pr: "a", by: "bo", author: "ana", files: { "b.ts": "two" } } });
  github.renameUser({ login: "bo", to: "beau" });
  await play(gate("hold"), { wait: "20m" }, gate("hold"));
});
