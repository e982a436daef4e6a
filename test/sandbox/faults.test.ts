import { expect, test } from "vitest";
import { refusal, repo, stage, where } from "./stage.js";

const statusOf = (promise) =>
  promise.then(
    ({ status }) => status,
    ({ status }) => status,
  );

test("while GitHub is down, calls get 502 and webhooks go on", async () => {
  const { github, octokit, heardNames } = await stage({ latencyMs: 1 });
  github.setFaults({ down: true });
  github.openIssue({ repo, by: "ana" });
  expect(await statusOf(octokit.rest.repos.get(where))).toBe(502);
  expect(await heardNames()).toEqual(["issues.opened"]);
  github.setFaults({ down: false });
  expect(await statusOf(octokit.rest.repos.get(where))).toBe(200);
});

test("random failures repeat with their seed", async () => {
  const { github, octokit } = await stage();
  const run = async () => {
    github.setFaults({ seed: 5, errorRate: 0.3, hangRate: 0.3, hangMs: 1 });
    const statuses = [];
    for (let n = 0; n < 20; n++) statuses.push(await statusOf(octokit.rest.repos.get(where)));
    return statuses;
  };
  const first = await run();
  expect(first).toEqual(expect.arrayContaining([200, 504]));
  expect(await run()).toEqual(first);
});

test("a write can take effect and still answer 502", async () => {
  const { github, octokit } = await stage();
  const issue = github.openIssue({ repo, by: "ana" });
  github.setFaults({ lostAnswerRate: 1 });
  expect(await statusOf(octokit.rest.issues.createComment({ ...where, issue_number: 1, body: "x" }))).toBe(502);
  expect(github.issue(issue).comments).toHaveLength(1);
});

test("the hourly budgets are apart, grow with the account, and come back", async () => {
  const { github, clock, octokit, signIn } = await stage();
  for (let n = 0; n < 29; n++) github.createRepository({ repo: `acme/r${n}`, by: "root", empty: true });
  expect((await octokit.rest.repos.get(where)).headers).toMatchObject({
    "x-ratelimit-limit": "6500",
    "x-ratelimit-used": "1",
  });
  github.setFaults({ primaryLimit: 1 });
  await expect(octokit.rest.repos.get(where)).rejects.toMatchObject({
    status: 403,
    response: { headers: { "x-ratelimit-remaining": "0" } },
  });
  const query = () => octokit.request("POST /graphql", { baseUrl: `${github.url}/api`, query: "{ viewer { login } }" });
  expect((await query()).data.data.viewer.login).toBe("gate[bot]");
  expect(await query()).toMatchObject({ status: 200, data: { errors: [{ type: "RATE_LIMITED" }] } });
  expect(github.usage("acme")).toEqual({ core: 1, graphql: 1, hourlyLimit: 1, refusals: 2 });
  clock.now += 3_600_000;
  expect(await statusOf((await signIn()).rest.repos.get(where))).toBe(200);
});

test("content is limited to 80 a minute, and check runs count only by a switch", async () => {
  const { github, clock, octokit } = await stage();
  github.openIssue({ repo, by: "ana" });
  const comment = () => octokit.rest.issues.createComment({ ...where, issue_number: 1, body: "x" });
  const run = () => octokit.rest.checks.create({ ...where, name: "gate", head_sha: github.branchHead(repo) });
  for (let n = 0; n < 80; n++) await comment();
  await expect(comment()).rejects.toMatchObject({ status: 403, response: { headers: { "retry-after": "60" } } });
  await run();
  github.setFaults({ checkRunsCountAsContent: true });
  await expect(run()).rejects.toMatchObject(refusal(403, "secondary rate limit"));
  clock.now += 60_000;
  expect(await statusOf(comment())).toBe(201);
});

test("reads can lag a change, by count or by time", async () => {
  const { github, clock, octokit } = await stage();
  const pull = github.openPull({ repo, by: "ana", files: { a: "1" } });
  const read = async () => {
    const query = `{ repository(owner: "acme", name: "app") { pullRequest(number: 1) { headRefOid reviews { totalCount } } } }`;
    return (await octokit.graphql(query)).repository.pullRequest;
  };
  github.setFaults({ lagReads: 2 });
  github.push({ pull, by: "ana", files: { a: "2" } });
  const [old, current] = github.pull(pull).heads;
  expect([await read(), await read(), await read()].map(({ headRefOid }) => headRefOid)).toEqual([old, old, current]);
  github.setFaults({ lagReads: 0, lagMs: 2000 });
  github.review({ pull, by: "bo", state: "approve" });
  expect((await read()).reviews.totalCount).toBe(0);
  clock.now += 2000;
  expect((await read()).reviews.totalCount).toBe(1);
});

test("webhooks are dropped and doubled at random, and late ones still arrive", async () => {
  const { github, app, heard } = await stage();
  github.setFaults({ seed: 3, webhookDropRate: 0.3, webhookDoubleRate: 0.3, webhookReorderRate: 0.5 });
  for (let n = 0; n < 20; n++) github.openIssue({ repo, by: "ana" });
  const guids = (await heard()).map(({ guid }) => guid);
  const dropped = (await app.paginate(app.rest.apps.listWebhookDeliveries)).filter(
    ({ status_code }) => status_code === 0,
  );
  expect(dropped.length).toBeGreaterThan(0);
  expect(guids.length).toBeGreaterThan(new Set(guids).size);
  expect(new Set(guids).size + dropped.length).toBe(20);
});
