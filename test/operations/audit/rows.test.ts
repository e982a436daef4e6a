import { expect, test } from "vitest";
import { stringify } from "yaml";
import { auditRows } from "../../../src/operations/audit/rows.js";
import { jobFor } from "../../../src/platform/jobs.js";
import { addToLedger, scopeFor } from "../../../src/platform/scope.js";
import { charterOf, PEER_REVIEW, useStage } from "../../support/story.js";

const { begin } = useStage();
const [repo, by, account] = ["acme/app", "root", "acme"];
const open = (pr, rest = {}) => ({ open: { pr, by: "ana", files: { [`${pr}.ts`]: "one\n" }, ...rest } });
const approve = (pr, by = "bo") => ({ review: { pr, by, state: "approve" } });
const merge = (pr, by = "ana", method = "merge") => ({ merge: { pr, by, method } });
const land = (name, rest = {}) => ({ land: { files: { [name]: "one" }, ...rest } });
const amend = (next) => ({ land: { repo: ".github", files: { ".github/relic.yml": stringify(next) } } });
const wait = (time = "2m") => ({ wait: time });

async function start(world) {
  const scene = await begin(world);
  const { stage, github } = scene;
  const id = Number((await stage.database.prisma.repository.findFirstOrThrow({ where: { name: "app" } })).id);
  await scene.play(wait("5s"));
  const rows = async (query = {}) => {
    const found = [];
    const known = await stage.relic.runtime.accounts.get(stage.database, github.userId(account));
    for await (const row of auditRows(stage.database.prisma, known, { repositoryIds: [id], ...query })) found.push(row);
    return found;
  };
  const summary = async (query = {}) =>
    (await rows(query)).map(({ kind, pull, forced, exceptions }) =>
      [kind, pull, forced && "forced", ...exceptions.map((each) => each.kind)].filter(Boolean).join(" "),
    );
  return { ...scene, rows, summary };
}

test("a row tells who made a change and what stood behind it, whatever changes later", async () => {
  const tested = { id: "tested", title: "Tested", evidence: [{ check: "test" }, { tests: "junit" }] };
  const signed = { id: "signed", title: "Signed", evidence: [{ attest: "qa", by: "writer" }] };
  const small = { id: "small", title: "Small", waiver: "admin", evidence: [{ check: "never" }] };
  const charter = { ...charterOf(PEER_REVIEW, tested, signed, small), agents: { "coder[bot]": { operator: "cy" } } };
  const { play, rows, github, story, stage } = await start({ charter });
  await play(open("a", { by: "coder[bot]", title: "Add a" }), approve("a", "dee"), wait("5s"));
  const first = github.pull(story.pull("a")).head;
  await play({ push: { pr: "a", by: "coder[bot]", files: { "secret/b.ts": "two" } } }, wait("5s"));
  const { head } = github.pull(story.pull("a"));
  // Each step takes a second.
  const began = stage.clock.now();
  const atStep = (step) => new Date(began + 1000 * step).toISOString();
  await play(
    approve("a"),
    approve("a", "cy"),
    { check: { pr: "a", name: "test" } },
    { check: { pr: "a", name: "lint" } },
  );
  await play({ report: { pr: "a", artifact: "junit", tests: { "a.one": "passed", "a.two": "passed" } } });
  await play({ comment: { pr: "a", by: "bo", body: `/relic attest qa ${head}` } });
  await play({ comment: { pr: "a", by, body: `/relic waive small ${head} Not needed` } }, wait(), merge("a"), wait());

  const before = await rows();
  expect(before).toMatchObject([
    {
      ...{ kind: "merge", repo: "app", branch: "main", pull: 1, title: "Add a", head, by: "ana", unknown: [] },
      commit: github.branchHead(repo),
      contributors: [{ login: "coder[bot]", agent: true, actsFor: ["cy"] }],
      protocols: ["peer-review", "tested", "signed", "small"].sort().map((id) => ({ id, version: 1 })),
      approvals: [
        { by: "dee", commit: first, counted: false, why: "stale" },
        { by: "bo", how: "review", commit: head, at: atStep(1), counted: true, countedFor: ["peer-review"] },
        { by: "cy", counted: false, why: "contributor" },
        { by: "bo", how: "attestation", name: "qa", countedFor: ["signed"] },
      ],
      checks: [{ name: "test", conclusion: "success", commit: head }],
      tests: [{ artifact: "junit", passed: 2, commit: head }],
      exceptions: [{ kind: "waiver", protocols: ["small"], by, reason: "Not needed", at: atStep(7) }],
    },
  ]);
  expect(JSON.stringify(before)).not.toContain("secret");

  await play(amend({ ...charterOf({ ...PEER_REVIEW, title: "New" }), agents: { "coder[bot]": { operator: "bo" } } }));
  await stage.database.prisma.pull.deleteMany();
  expect(await rows()).toEqual(before);
});

test("each way into a governed branch gives one row", async () => {
  const { play, summary, github, story, cost } = await start({ charter: charterOf(PEER_REVIEW), branches: ["other"] });
  await play({ webhooks: "twice" });
  for (const method of ["merge", "squash", "rebase"]) {
    await play(open(method), { push: { pr: method, by: "ana", files: { [method]: "two" } } });
    await play(approve(method), merge(method, "ana", method), wait("2s"));
  }
  expect((await cost(wait("20m"))).filter((route) => route.includes("activity"))).toEqual([]);
  const merged = github.branchHead(repo);
  await play(open("d"), merge("d", by), wait("2s"), land("e"), land("f", { branch: "other" }), wait());
  const tip = github.branchHead(repo);
  for (const sha of [merged, tip, merged]) {
    github.pushCommit({ by, repo, sha });
    await play(wait("5s"));
  }
  await play(open("g"), approve("g"));
  github.pushCommit({ by, repo, sha: github.pull(story.pull("g")).head });
  await play(wait("20m"));
  const exceptions = ["merge 4 bypass", "push bypass", "push forced bypass", "push bypass", "push forced bypass"];
  expect(await summary()).toEqual(["merge 1", "merge 2", "merge 3", ...exceptions, "merge 5"]);
  expect(await summary({ exceptions: true })).toEqual(exceptions);
});

test("what is pushed along with an approved pull request is a bypass", async () => {
  const { play, summary, github } = await start({ charter: charterOf(PEER_REVIEW) });
  await play(open("a", { branch: "a" }), approve("a"));
  github.createBranch({ by, repo, branch: "more", from: "a" });
  github.pushCommit({ by, repo, sha: github.land({ by, repo, branch: "more", files: { extra: "one" } }) });
  await play(wait("20m"));
  expect(await summary()).toEqual(["merge 1", "push bypass"]);
});

test("a push that GitHub later shows to be a merge has one row", async () => {
  const { play, summary, stage, github, ledger } = await start({ charter: charterOf(PEER_REVIEW) });
  await play(open("a"), approve("a"), merge("a"), wait());
  const [{ at, repositoryId, data }] = await ledger("merge");
  await addToLedger(await scopeFor(stage.relic.runtime, github.userId(account), "live"), repositoryId, {
    ...{ key: "early", kind: "bypass", at, actor: null, subject: `app@${data.commit}` },
    data: { how: "push", base: "main", commit: data.commit, forced: false },
  });
  expect(await summary()).toEqual(["merge 1"]);
});

test("observe mode shows what would have been held, and a branch with no blocking protocol has no exception", async () => {
  const { play, summary, rows } = await start({ charter: { ...charterOf(PEER_REVIEW), mode: "observe" } });
  await play(open("a"), merge("a"), wait("2s"), open("b"), approve("b"), merge("b"), wait("2s"), land("c"), wait("2s"));
  await play(amend(charterOf()), wait("2s"), land("d"), wait("2s"), open("e"), merge("e"), wait());
  expect(await summary()).toEqual(["merge 1 observed", "merge 2", "push observed", "push", "merge 3"]);
  expect((await rows())[0].exceptions[0].protocols).toEqual(["peer-review"]);
});

test.each(["lose", "fail"])(
  "what happened while webhooks %s is found, under the rules of its time",
  async (webhooks) => {
    const release = { ...PEER_REVIEW, id: "release", trigger: { base: "release/*" } };
    const { play, summary, rows } = await start({ charter: charterOf(PEER_REVIEW, release), branches: ["release/1"] });
    await play({ webhooks }, open("a"), merge("a", by), wait("2s"), land("b"), wait("2s"));
    await play(land("c", { branch: "release/1" }), wait("2s"), { webhooks: "normal" });
    await play(amend({ ...charterOf({ ...PEER_REVIEW, title: "New" }, release), mode: "observe" }), wait("25m"));
    expect(await summary()).toEqual(["merge 1 bypass", "push bypass", "push bypass"]);
    expect(await rows()).toMatchObject([{ protocols: [{ version: 1 }] }, { branch: "main" }, { branch: "release/1" }]);
  },
);

test("a push is found when later ones were heard of, and after a suspension", async () => {
  const { play, summary, github } = await start({ charter: charterOf(PEER_REVIEW) });
  await play({ webhooks: "lose" }, land("a"), { webhooks: "normal" }, wait("2s"), land("b"), wait("12m"), land("c"));
  github.suspend({ by, account });
  await play(wait("5m"), land("d"), wait("2s"));
  github.unsuspend({ by, account });
  await play(wait("15m"));
  expect(await summary()).toEqual(Array(4).fill("push bypass"));
});

test("a queue's batch has a row for each pull request", async () => {
  const { play, summary, rows } = await start({ charter: charterOf(PEER_REVIEW) });
  await play({ merge_queue: { batch: 2 } }, open("a"), open("b"), approve("a"), approve("b"));
  await play({ enqueue: { pr: "a", by: "ana" } }, { enqueue: { pr: "b", by: "ana" } }, wait("20m"));
  expect((await summary()).sort()).toEqual(["merge 1", "merge 2"]);
  expect(await rows()).toMatchObject([{ queued: true }, { queued: true }]);
});

test("rows outlast a rename, and a push just before the repository is archived has one", async () => {
  const { play, rows, github } = await start({ charter: charterOf(PEER_REVIEW) });
  await play(open("a"), approve("a"), merge("a"), wait("2s"), land("b"));
  github.renameRepository({ by, repo, to: "shop" });
  github.archiveRepository({ by, repo: "acme/shop" });
  await play(wait());
  expect(await rows()).toMatchObject([
    { kind: "merge", repo: "shop", formerName: "app" },
    {
      kind: "push",
      repo: "shop",
      exceptions: [{ kind: "bypass" }],
      unknown: [expect.stringContaining("did not tell")],
    },
  ]);
});

test("each deployment has one row, and each retry its own", async () => {
  const ship = { id: "ship", title: "Ship", trigger: { deployment: "production" }, evidence: [{ check: "smoke" }] };
  const { play, rows, github } = await start({ charter: charterOf(ship) });
  const deploy = (deployment, to = "production") => ({ deploy: { deployment, by: "ana", to } });
  await play({ environment: { name: "production", gated: true } }, { environment: { name: "test", gated: true } });
  await play({ webhooks: "twice" }, deploy("forced"), { force: { deployment: "forced", by } }, wait(), deploy("held"));
  github.check({ repo, sha: github.branchHead(repo), name: "smoke", conclusion: "success" });
  await play(wait(), { finish: { deployment: "held", conclusion: "failure" } });
  await play({ rerun: { deployment: "held", by: "bo" } }, wait(), deploy("free", "test"), wait());
  const approved = (attempt) => ({
    deployment: { attempt, outcome: "approved" },
    checks: [{ name: "smoke" }],
    exceptions: [],
  });
  expect(await rows()).toMatchObject([
    { by: "ana", deployment: { outcome: "bypassed" }, exceptions: [{ kind: "bypass", by: null, protocols: ["ship"] }] },
    approved(1),
    approved(2),
    { deployment: { environment: "test" }, protocols: [], exceptions: [] },
  ]);
});

test("a push names whom its commits name, or says that it cannot", async () => {
  const charter = { ...charterOf(PEER_REVIEW), agents: { robot: { operator: "cy" } } };
  const { play, rows, github } = await start({ charter });
  github.createBranch({ by, repo, branch: "work", from: "main" });
  const commits = [
    { author: "ana" },
    { author: "robot" },
    { author: "who@example.com" },
    { coauthors: ["noreply@anthropic.com"] },
  ];
  const shas = commits.map((each, index) =>
    github.land({ by, repo, branch: "work", files: { a: `${index}` }, ...each }),
  );
  github.pushCommit({ by, repo, sha: shas.at(-1) });
  await play(wait(), { webhooks: "lose" }, land("b"), wait("12m"));
  const person = (login) => ({ login, agent: false });
  expect(await rows()).toMatchObject([
    {
      contributors: [
        ...[person(by), person("ana"), { login: "robot", agent: true, actsFor: ["cy"] }],
        ...[person("<who@example.com>"), { login: "Claude", agent: true, actsFor: [by] }],
      ],
      unknown: [],
    },
    { contributors: [person(by)], unknown: ["GitHub did not list all its commits' authors."] },
  ]);
});

test("a bypass says what was unmet, and who accepted it for a deployment", async () => {
  const either = {
    id: "either",
    title: "Either",
    evidence: [{ any_of: [{ check: "test" }, { attest: "qa", by: "writer" }] }],
  };
  const gated = {
    id: "gated",
    title: "Gated",
    trigger: { deployment: "production" },
    waiver: "writer",
    evidence: [{ gated_history: true }],
  };
  const { play, rows, github } = await start({ charter: charterOf(PEER_REVIEW, either, gated) });
  await play({ environment: { name: "production", gated: true } }, open("a"), merge("a", by), land("b"), wait());
  await play({ deploy: { deployment: "d", by: "ana" } }, wait());
  await play({ comment: { issue: "d", by: "bo", body: `/relic waive gated ${github.branchHead(repo)} Read both` } });
  await play(wait(), land("c"), wait());
  const review = { by: "bo", note: "Read both", environment: "production" };
  const unmet = ["either still needed a passing check or an attestation", "peer-review still needed an approval"];
  expect((await rows()).map(({ exceptions }) => exceptions)).toMatchObject([
    [{ kind: "bypass", unmet, review }],
    [{ kind: "bypass", review }],
    [{ kind: "waiver", review: null }],
    [{ kind: "bypass", review: null }],
  ]);
});

test.each([
  ["enforce", { mode: "observe" }, "bypass"],
  ["observe", { mode: "enforce" }, "observed"],
])("a merge in %s mode that sets %j in the charter is judged by the charter before it", async (mode, change, kind) => {
  const charter = { ...charterOf(PEER_REVIEW), mode };
  const { play, rows, github, stage } = await start({ charter });
  const files = { ".github/relic.yml": stringify({ ...charter, ...change }) };
  const pull = github.openPull({ by: "ana", repo: "acme/.github", files });
  await play(wait("5s"));
  github.setWebhookMode("lose");
  github.merge({ by, pull });
  // The charter is read in the merge's own second, and before the merge is recorded.
  await stage.relic.runtime.queue.enqueue([jobFor({ kind: "charter", account: github.userId(account) })]);
  await stage.settle();
  await play({ webhooks: "normal" }, wait("12m"));
  expect(await rows({ repositoryIds: "all" })).toMatchObject([{ kind: "merge", mode, exceptions: [{ kind }] }]);
});
