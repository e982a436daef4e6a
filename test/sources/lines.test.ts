import { pino } from "pino";
import { expect, test, vi } from "vitest";
import { connect } from "../../src/operations/api/client.js";
import { charterOf, useStage } from "../support/story.js";

const { begin } = useStage();
const THREAD_TIMEOUT_MS = 10_000;
const rule = (id, ...evidence) => ({ id, title: id, evidence });
const NO_KEY = rule("no-key", { not: { adds: "KEY-\\d+" } });
const numbered = (amount, line) => Array.from({ length: amount }, (_, nth) => `${line(nth + 1)}\n`).join("");
/** 600 kB, for which GitHub gives no patch, and whose text GraphQL cuts short. */
const LARGE = numbered(600, (nth) => `${nth}`.padEnd(999, "."));
const opening = (pr, files) => ({ open: { pr, by: "ana", files } });

test("line conditions add no request where GitHub gives the patches", async () => {
  const files = { "old.ts": "expect(1);\nexpect(2);\n", "gone.ts": "gone\n" };
  const change = { "old.ts": "expect(1);\n", "gone.ts": null, "new.ts": "KEY-1\n", "empty.ts": "" };
  const costs = [];
  for (const evidence of [
    [{ unchanged: "*.ts" }],
    [
      ...[{ not: { adds: "KEY" } }, { not: { loses: "expect", paths: "*.ts" } }, { removes: "gone" }],
      ...[{ creates: "*.ts" }, { deletes: "*.ts" }, { max_lines: 9, ignore: "new.ts" }],
    ],
  ]) {
    const { cost, stage } = await begin({ files, charter: charterOf(rule("rule", ...evidence)) });
    const recheck = { comment: { pr: "a", by: "ana", body: "/relic recheck" } };
    costs.push([(await cost(opening("a", change))).sort(), (await cost(recheck)).sort()]);
    await stage.close();
  }
  expect(costs[1]).toEqual(costs[0]);
});

test("no line of code is stored, logged or shown, while it is open or after its merge", async () => {
  const logged = [];
  const log = pino({ level: "trace" }, { write: (line) => logged.push(line) });
  const charter = charterOf({ ...rule("key", { review: "admin" }), trigger: { adds: "KEY-\\d+", removes: "-\\d" } });
  const { play, stage, github, story } = await begin({ files: { "a.ts": "CONTEXT-7\nREMOVED-7\n" }, charter }, { log });
  const everything = async () => {
    const { prisma } = stage.database;
    const tables = await prisma.$queryRaw`SELECT tablename::text FROM pg_tables WHERE schemaname = 'public'`;
    const rows = [];
    for (const { tablename } of tables)
      rows.push(await prisma.$queryRawUnsafe(`SELECT each::text FROM "${tablename}" each`));
    const pull = story.pull("a");
    return JSON.stringify([rows, github.checkRuns(pull.repo, github.pull(pull).head), github.issue(pull), logged]);
  };
  await play(opening("a", { "a.ts": "CONTEXT-7\nKEY-7\n" }), { expect: { pr: "a", annotated: ["a.ts:2"] } });
  const open = await everything();
  await play({ review: { pr: "a", by: "root", state: "approve" } }, { merge: { pr: "a", by: "ana" } });
  for (const kept of [open, await everything()]) {
    expect(kept).toContain("lines:1:");
    expect(kept).not.toMatch(/(CONTEXT|REMOVED|KEY)-7/);
  }
});

test("a file with no patch is compared by its blobs, once, and one past the limit is in doubt", async () => {
  const { play, cost } = await begin({ files: { "old.txt": `KEY-1\n${LARGE}` }, charter: charterOf(NO_KEY) });
  await play(
    opening("a", { "new.txt": `${LARGE}KEY-2\n` }),
    { expect: { pr: "a", gate: "hold", annotated: ["new.txt:601"] } },
    opening("b", { "old.txt": `KEY-1\n${LARGE.replaceAll(".", ",")}` }),
    { expect: { pr: "b", gate: "pass" } },
    opening("c", { "huge.txt": LARGE.repeat(7) }),
    { expect: { pr: "c", gate: "hold", says: "huge.txt is over 4 MB" } },
    opening("d", { "huge.png": `\0${LARGE.repeat(7)}` }),
    { expect: { pr: "d", gate: "pass" } },
  );
  const again = await cost({ comment: { pr: "a", by: "ana", body: "/relic recheck" } });
  expect(again.filter((route) => /blobs|compare/.test(route))).toEqual([]);
});

test("lines are read from the files past a comparison's end, and a list that is cut short is in doubt", async () => {
  const { play, github } = await begin({ charter: charterOf(NO_KEY) });
  github.setFaults({ maxCompareFiles: 2 });
  await play(opening("a", { a: "a\n", b: "b\n", c: "KEY-1\n" }), { expect: { pr: "a", annotated: ["c:1"] } });
  github.setFaults({ maxPullFiles: 2 });
  await play(opening("b", { a: "a\n", b: "b\n", c: "KEY-2\n" }), {
    expect: { pr: "b", gate: "hold", says: "does not list all" },
  });
});

test("a new pattern is searched for in a diff that is cached already", async () => {
  const { play } = await begin({ charter: charterOf(rule("small", { max_lines: 9 })) });
  await play(
    opening("a", { "a.ts": "KEY-1\n" }),
    { expect: { pr: "a", gate: "pass" } },
    { land: { by: "root", repo: ".github", files: { ".github/relic.yml": JSON.stringify(charterOf(NO_KEY)) } } },
    { expect: { pr: "a", gate: "hold", annotated: ["a.ts:1"] } },
  );
});

test("annotations go 50 to a request, and those past the limit are counted", async () => {
  const { play, gate } = await begin({ charter: charterOf(NO_KEY) });
  await play(opening("a", { "a.ts": numbered(300, (nth) => `KEY-${nth}`) }), {
    expect: { pr: "a", says: ["and 280 more lines", "leaves out 50 lines"] },
  });
  expect(gate("a").annotations.map((each) => each.start_line)).toEqual(
    Array.from({ length: 250 }, (_, nth) => nth + 1),
  );
});

test("annotations that the budget interrupts are finished on the same run", async () => {
  const { play, github, story } = await begin({ charter: charterOf(NO_KEY) });
  const names = [..."abcdefg"];
  for (const name of names) await play(opening(name, { [name]: numbered(250, (nth) => `KEY-${nth}`) }));
  await play({ wait: "1m" });
  for (const pull of names.map((name) => story.pull(name)))
    expect(github.checkRuns(pull.repo, github.pull(pull).head).map((run) => run.annotations.length)).toEqual([250]);
});

test("a run that waits keeps its annotations, and is ended when they change", async () => {
  const ci = { ...rule("ci", { check: "one" }, { check: "two" }), trigger: { adds: "unsafe" } };
  const { play, github, story } = await begin({ charter: charterOf(ci) });
  const runs = () =>
    github
      .checkRuns("acme/app", github.pull(story.pull("a")).head)
      .filter(({ name }) => name === "relic")
      .map(({ status, annotations }) => [status, annotations.length]);
  await play(opening("a", { "a.rs": "unsafe\n" }), { check: { pr: "a", name: "one", conclusion: "success" } });
  expect(runs()).toEqual([["in_progress", 1]]);
  await play({ check: { pr: "a", name: "two", conclusion: "success" } });
  expect(runs()).toEqual([
    ["completed", 1],
    ["completed", 0],
  ]);
});

test("a protocol's own check has only its own lines", async () => {
  const charter = { ...charterOf(NO_KEY, rule("no-todo", { not: { adds: "TODO" } })), checks: "per_protocol" };
  const { play, github, story } = await begin({ charter });
  await play(opening("a", { "a.ts": "KEY-1\nTODO\n" }));
  const runs = github.checkRuns("acme/app", github.pull(story.pull("a")).head);
  const lines = Object.fromEntries(
    runs.map(({ name, annotations }) => [name, annotations.map((each) => each.start_line)]),
  );
  expect(lines).toEqual({ relic: [1, 2], "relic/no-key": [1], "relic/no-todo": [2] });
  expect(runs.find(({ name }) => name === "relic/no-todo").text).toContain('"places":[{"path":"a.ts","line":2,');
});

test("a diff that was cached with no counts by file is read again for `ignore`", async () => {
  const { play, stage } = await begin({ charter: charterOf(rule("small", { max_lines: 1 })) });
  await play(opening("a", { "a.ts": "1\n", "a.lock": "1\n2\n" }), { expect: { pr: "a", gate: "hold" } });
  const stripped = await stage.database.prisma.$executeRaw`
    UPDATE "Content" SET data = regexp_replace(data, ',"lines":[0-9]+', '', 'g') WHERE data LIKE '%"lines":%'`;
  expect(stripped).toBe(1);
  const charter = JSON.stringify(charterOf(rule("small", { max_lines: 1, ignore: "*.lock" })));
  await play(
    { land: { repo: ".github", files: { ".github/relic.yml": charter } } },
    { expect: { pr: "a", gate: "pass" } },
  );
});

test("a backtest reads the merges for a new pattern once, and needs no request for files or merge commits", async () => {
  const { play, stage, github } = await begin({ charter: { version: 1 } });
  for (const [pr, text] of Object.entries({ a: "TODO\n", b: "done\n" }))
    await play({ open: { pr, by: "ana", message: text, files: { [`${pr}.ts`]: text } } }, { merge: { pr, by: "ana" } });
  const backtest = async (evidence) => {
    const call = connect(stage.url, github.tokenFor("bo"));
    await call("brief", { account: "acme" });
    github.clearRequests();
    const text = JSON.stringify({ id: "rule", title: "Rule", evidence });
    const { counts } = await call("backtest", { account: "acme", text });
    return { ...counts, asked: github.requests.length > 0 };
  };
  const told = { held: 1, passed: 1, exempt: 0, unknown: 0 };
  expect(await backtest([{ creates: "b.ts" }, { linear: true }])).toEqual({ ...told, asked: false });
  const lines = { not: { adds: "TODO" } };
  expect(await backtest(lines)).toEqual({ ...told, asked: true });
  expect(await backtest(lines)).toEqual({ ...told, asked: false });
  expect(await backtest({ all_commits: "^done" })).toEqual({ ...told, asked: true });
  github.setFaults({ comparisonStatus: 404 });
  expect(await backtest({ adds: "done" })).toEqual({ ...told, asked: true });
});

test.each([
  ["a search of lines", NO_KEY],
  ["parsing", rule("same", { not: { interface_changed: true } })],
])("%s that runs out of time is tried once more, and no more", async (_, protocol) => {
  const text = (pr) => numbered(600, (nth) => `// ${pr} ${nth}`.padEnd(50, "."));
  const { play } = await begin({ charter: charterOf(protocol) });
  const { timeout } = AbortSignal;
  const busy = vi.spyOn(AbortSignal, "timeout");
  const busyOrNot = (isBusy) =>
    busy.mockImplementation((ms) => (isBusy && ms === THREAD_TIMEOUT_MS ? AbortSignal.abort() : timeout(ms)));
  busyOrNot(true);
  await play(opening("a", { "a.ts": text("a") }), { wait: "3m" }, opening("b", { "b.ts": text("b") }));
  await play({ expect: { pr: "b", gate: "hold" } });
  busyOrNot(false);
  await play({ wait: "2m" }, { expect: { pr: "b", gate: "pass" } }, { expect: { pr: "a", gate: "hold" } });
});
