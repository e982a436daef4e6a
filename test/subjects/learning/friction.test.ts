import { expect, test } from "vitest";
import { protocolFormat } from "../../../src/core/gate/formats.js";
import { HOUR } from "../../../src/core/protocol/duration.js";
import { connect } from "../../../src/operations/api/client.js";
import { backtest } from "../../../src/subjects/learning/backtest.js";
import { backtestDrafts, frictionIn } from "../../../src/subjects/learning/friction.js";
import { effectOf, healthIn } from "../../../src/subjects/learning/health.js";
import { charterOf, PEER_REVIEW, useStage } from "../../support/story.js";

const { begin, empty } = useStage();
const repo = "acme/app";

async function learned(stage) {
  await stage.settle();
  const { runtime } = stage.relic;
  const account = await runtime.accounts.get(stage.database, stage.github.userId("acme"));
  const repositories = [...account.repositories.values()];
  return { runtime, account, repositories, ...(await frictionIn({ ...runtime, account }, repositories)) };
}

const TAX = (parameters, rate) => `export function addTax(${parameters}) {\n  return net * ${rate} + rounding;\n}\n`;

/** A few days of a team's work, with one episode of each kind that a merge can show, and a near miss of each. */
async function work(stage) {
  const { github } = stage;
  const pass = async (ms = 2000) => stage.advance(ms);
  const open = (title, files, rest = {}) => github.openPull({ repo, by: "ana", title, files, ...rest });
  const approve = async (pull, by = "bo") => {
    await pass();
    github.review({ pull, by, state: "approve" });
  };
  const check = (sha, conclusion, event = "push") => github.check({ repo, sha, name: "test", conclusion, event });
  const merge = async (pull) => {
    await pass();
    const { sha } = github.merge({ pull, by: "ana" });
    await pass();
    return sha;
  };
  const land = async (...change) => {
    const pull = open(...change);
    await approve(pull);
    return merge(pull);
  };

  check(github.branchHead(repo), "success");
  const changer = open("Take the rate", { "src/tax.ts": TAX("net: number, rate: number", "rate") });
  const user = open("Show the total", { "web/cart.ts": "const total = addTax(100);\n" });
  const bystander = open("Mention it", { "web/note.ts": "// addTax is documented elsewhere\n" });
  for (const pull of [changer, user, bystander]) {
    check(github.pull(pull).head, "success", "pull_request");
    await approve(pull);
  }
  check(await merge(changer), "success");
  const broken = await merge(user);
  check(broken, "failure");
  check(await merge(bystander), "failure");

  await land("Fix the rounding", { "src/tax.ts": TAX("net: number, rate: number", "(1 + rate)") });
  await land("Tidy the cart", { "web/cart.ts": "const total = addTax(100, 0.2);\n" });
  await land("Fix a note", { "web/other.txt": "unrelated to anything\n" });
  await land('Revert "Mention it"', { "web/note.ts": null }, { body: "Reverts acme/app#3\nReverts other/app#1" });

  const stale = open("Stale", { "a.txt": "one" });
  await approve(stale);
  await pass();
  github.push({ pull: stale, by: "ana", files: { "a.txt": "two" } });
  const rebased = open("Rebased", { "b.txt": "one" });
  await approve(rebased);
  await merge(stale);
  github.updatePull({ pull: rebased, by: "ana", how: "rebase" });
  check(github.pull(rebased).head, "failure", "pull_request");
  check(github.pull(rebased).head, "success", "pull_request");
  await merge(rebased);

  const careless = open("Careless", { "c.txt": "one" }, { coauthors: ["bo"] });
  check(github.pull(careless).head, "failure", "pull_request");
  await approve(careless);
  await merge(careless);
  return broken;
}

const summaryOf = (episodes) => episodes.map(({ kind, pulls }) => `${kind} ${pulls}`).sort();
const SEEN = [
  "broken_base 2",
  "interface_collision 1,2",
  "quick_fix 1,4",
  "red_merge 10",
  "revert 3,7",
  "unreviewed 10",
];
const files = { "src/tax.ts": TAX("net: number", "1.2") };

test("each kind of friction is seen as it happens, and its near miss is not", async () => {
  const { stage, github } = await begin({ files, charter: charterOf() });
  const broken = await work(stage);
  github.land({
    repo,
    by: "root",
    files: { "web/cart.ts": null },
    message: `Revert it\n\nThis reverts commit ${broken}.`,
  });
  const { episodes } = await learned(stage);
  expect(summaryOf(episodes)).toEqual([...SEEN, "revert 2", "stale_approval 8"].sort());
  expect(episodes.find(({ kind }) => kind === "interface_collision")).toMatchObject({
    paths: ["src/tax.ts", "web/cart.ts"],
    facts: { declaration: "addTax", after: expect.stringContaining("rate"), check: "test" },
  });
});

test("the same is found in the history that is read at installation, and a backtest of it costs no request", async () => {
  const stage = await empty();
  const { github } = stage;
  github.createOrganization({ login: "acme", owner: "root" });
  github.createRepository({ by: "root", repo, files });
  await work(stage);
  github.install({ by: "root", account: "acme" });
  const { runtime, account, repositories, episodes } = await learned(stage);
  expect(summaryOf(episodes)).toEqual([...SEEN, "stale_approval 8"].sort());

  github.clearRequests();
  const protocols = [{ check: "test", fresh: "base" }, { review: "codeowner" }].map((evidence) =>
    protocolFormat.parse({ id: "tried", title: "Tried", trigger: { paths: "web/*.ts" }, evidence }),
  );
  const [fresh, owned] = await backtest({ ...runtime, account }, protocols, { repositories });
  expect(fresh.pulls.map(({ number, friction }) => [number, friction.map(({ kind }) => kind).sort()])).toEqual([
    [7, []],
    [5, []],
    [3, ["revert"]],
  ]);
  expect(fresh.counts).toEqual({ held: 3, passed: 1, exempt: 6, unknown: 0 });
  expect(owned.counts).toEqual({ held: 0, passed: 0, exempt: 6, unknown: 4 });
  expect(github.requests).toEqual([]);
});

const merged = (pr, by, path, merger = by) => [
  { open: { pr, by, files: { [path]: pr } } },
  { merge: { pr, by: merger } },
];

test("no draft is offered that a protocol in force makes needless", async () => {
  const { stage, github } = await begin({
    charter: charterOf({ id: "small", title: "Small", evidence: { max_lines: 50 } }),
  });
  const [call, place] = [connect(stage.url, github.tokenFor("ana")), { account: "acme", repo: "app" }];
  for (const [folder, most] of Object.entries({ looser: 90, tighter: 9 })) {
    const protocol = JSON.stringify({ id: folder, title: folder, evidence: { max_lines: most } });
    for (const file of ["a", "b"]) {
      const text = `${file} was too big.\n\`\`\`yaml\npropose: adopt\nprotocol: ${protocol}\n\`\`\``;
      const { id } = await call("reflect", { ...place, text, paths: [`${folder}/${file}`] });
      await call("share", { ...place, id });
    }
  }
  const { patterns } = await learned(stage);
  expect(Object.fromEntries(patterns.map(({ place, drafts }) => [place, drafts.length]))).toEqual({
    "looser/": 0,
    "tighter/": 1,
  });
});

test("a pattern's draft passes validation as it stands, and once adopted answers the pattern", async () => {
  const charter = { version: 1, governance: { supporters: 1, approvers: 1, review_steps: 0 } };
  const { stage, github, play } = await begin({ charter });
  await play(...merged("a", "ana", "src/a.ts"), ...merged("b", "bo", "src/b.ts"));
  const { runtime, account, patterns } = await learned(stage);
  const [draft] = patterns[0].drafts;
  expect(draft.yaml).toContain("- F-2");
  expect((await backtestDrafts({ ...runtime, account }, patterns)).get(draft).counts.held).toBe(2);

  const issue = github.openIssue({ repo: draft.venue.id, by: "ana", title: draft.title, body: draft.body });
  await stage.advance(1000);
  github.comment({ issue, by: "root", body: "/relic approve" });
  await play({ wait: "1s" }, { expect: { protocols: ["review-src"] } });
  const after = await learned(stage);
  expect(after.patterns).toMatchObject([{ kind: "unreviewed", drafts: [] }]);
  expect(
    await effectOf({ ...runtime, account: after.account }, after.account.rulebook.protocols[0], after.repositories),
  ).toMatchObject({
    before: { episodes: 2, merges: 2 },
    after: { episodes: 0, merges: 0 },
  });
});

test("with enough merges, reverts get only a draft that separates, and an updater makes no quick fix", async () => {
  const stage = await empty();
  const { github, clock } = stage;
  github.createOrganization({ login: "acme", owner: "root" });
  github.createRepository({ by: "root", repo, files });
  const land = (title, path, text, body = "") => {
    clock.advance(2000);
    const pull = github.openPull({ repo, by: "ana", title, body, files: { [path]: text } });
    github.merge({ pull, by: "ana" });
    return pull.number;
  };
  for (let round = 0; round < 6; round++) {
    const number = land("Add a big part", `src/${round}.txt`, "A line\n".repeat(150));
    land("Take it back", `src/${round}.txt`, "A line\n".repeat(149), `Reverts #${number}`);
    for (let nth = 0; nth < 7; nth++) land("Add a page", `web/${round}-${nth}.txt`, "A page\n");
  }
  for (const minor of [1, 2]) land(`fix(deps): update dependency left to v1.${minor}`, "deps.txt", `left 1.${minor}\n`);
  github.install({ by: "root", account: "acme" });
  await stage.settle();
  await stage.advance(HOUR / 4);
  const { episodes } = await learned(stage);
  expect(episodes.filter(({ kind }) => kind !== "unreviewed").map(({ kind }) => kind)).toEqual(Array(6).fill("revert"));

  const [call, place] = [connect(stage.url, github.tokenFor("ana")), { account: "acme", repo: "app" }];
  const patterns = (await call("friction", place)).patterns.filter(({ kind }) => kind === "revert");
  expect(patterns).toMatchObject([
    {
      says: "6 reverts after changes that had more than 100 lines",
      drafts: [{ id: "max-100-lines-app", says: expect.stringContaining("6 (100%)"), backtest: { held: 6 } }],
    },
    { place: "src/", drafts: [], why_no_draft: expect.any(String) },
  ]);
  const { number } = await call("propose", { ...place, draft: "max-100-lines-app" });
  await stage.settle();
  expect(github.issue({ repo, number }).labels).toEqual(["relic:review"]);
});

test("a harmful or unfillable protocol gets one repair issue, and an idle one a retirement proposal", async () => {
  const idle = {
    id: "idle",
    title: "Idle",
    trigger: { paths: "old/**" },
    evidence: { review: "writer" },
    retirement: { idle: "5h" },
  };
  const short = { id: "short", title: "Short", trigger: { paths: "db/**" }, evidence: { review: "dba" } };
  const charter = { ...charterOf(PEER_REVIEW, idle, short), roles: { dba: "@acme/dba" } };
  const { stage, github, play } = await begin({ charter, teams: { dba: ["dee"] } });
  await play({ open: { pr: "slow", by: "bo", files: { slow: "one" } } }, { team: { name: "dba", remove: ["dee"] } });
  for (const pr of ["a", "b", "c", "d"]) await play(...merged(pr, "ana", pr, "root"));
  for (let checkups = 0; checkups < 2; checkups++) {
    stage.clock.advance(6 * HOUR);
    await stage.settle();
  }

  const { runtime, account, repositories, patterns } = await learned(stage);
  const health = await healthIn({ ...runtime, account }, { repositories });
  expect(
    Object.fromEntries(
      health.map(({ inForce, standings }) => [inForce.protocol.id, standings.map((each) => each.standing)]),
    ),
  ).toEqual({
    "peer-review": ["harmful"],
    idle: ["idle"],
    short: ["unfillable"],
  });
  const { tally } = health.find(({ inForce }) => inForce.protocol.id === "peer-review");
  expect(tally).toMatchObject({ uses: 4, bypasses: 4, holds: 5, open: 1 });
  expect(tally.taxMs).toBeGreaterThan(12 * HOUR);
  expect(patterns.find(({ kind }) => kind === "bypass").drafts).toMatchObject([
    { propose: "amend", venue: { name: ".github" } },
  ]);

  const issues = [1, 2, 3].map((number) => github.issue({ repo: "acme/.github", number }));
  expect(Object.fromEntries(issues.map(({ title, labels }) => [title, labels]))).toEqual({
    "Retire idle": ["relic:review"],
    "Repair peer-review": [],
    "Repair short": [],
  });
  expect(issues.find(({ title }) => title === "Repair short").body).toMatch(/too few holders.*> +review: writer/s);
  expect(() => github.issue({ repo: "acme/.github", number: 4 })).toThrow();
});
