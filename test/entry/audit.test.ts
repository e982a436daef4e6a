import { readdirSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "csv-parse/sync";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { stringify } from "yaml";
import { NAMES, OPERATIONS } from "../../src/operations/api/operations.js";
import { addToLedger, scopeFor } from "../../src/platform/scope.js";
import { AUDITED, fillAudit, REASON } from "../support/audit.js";
import { openShell } from "../support/command.js";
import { HOSTILE, PATHS } from "../support/dashboard.js";
import { charterOf, PEER_REVIEW, useStage } from "../support/story.js";
import { Visitor } from "../support/visitor.js";

const { begin } = useStage();
const [account, by, PERIOD] = ["acme", "root", "from=2020&to=2100"];

afterEach(() => vi.restoreAllMocks());

async function start(world) {
  const scene = await begin(world);
  const { stage, github } = scene;
  const api = (login, path, init = {}) =>
    fetch(`${stage.url}/api/v1${path}`, { ...init, headers: { authorization: `Bearer ${github.tokenFor(login)}` } });
  const ask = (login, query = PERIOD) => api(login, `/accounts/acme/audit?${query}`);
  return { ...scene, api, ask, audit: async (login, query = PERIOD) => (await ask(login, query)).json() };
}

test("the audit is the same in each format, for those who may read it, and gives an auditor nothing else", async () => {
  const scene = await start(AUDITED);
  const { stage, api, ask, audit, play } = scene;
  await fillAudit(scene);
  const whole = await audit("ida");
  expect(whole).toMatchObject({
    coverage: {
      ...{ timeZone: "UTC", wholeAccount: true, ledger: { ok: true } },
      freezes: [{ kind: "freeze", repo: "app", by: "dee", reason: "Closing the year" }, { kind: "thaw" }],
    },
    rows: [
      { pull: 1, exceptions: [] },
      { pull: 2, title: HOSTILE, exceptions: [{ kind: "waiver", reason: REASON }] },
      {
        pull: 3,
        exceptions: [
          {
            ...{ kind: "emergency", by: "dee", reason: "Checkout is down", at: expect.any(String) },
            protocols: expect.arrayContaining(["freeze", "peer-review", "tested"]),
            review: { by: "bo", note: "The fix is sound" },
          },
        ],
      },
      { kind: "merge", exceptions: [{ kind: "bypass", by }] },
      { kind: "push", repo: "app" },
      { kind: "deployment" },
      { kind: "push", repo: "hush" },
    ],
    total: 7,
  });
  const { paths } = await (await fetch(`${stage.url}/api/v1/openapi.json`)).json();
  const { schema } = paths["/accounts/{account}/audit"].get.responses[200].content["application/json"];
  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  expect(ajv.validate(schema, whole) || ajv.errors).toBe(true);
  expect((await audit("ida", `${PERIOD}&exceptions=true&repo=app`)).total).toBe(4);

  const [csv, html] = await Promise.all(
    ["csv", "html"].map(async (format) => (await ask("ida", `${PERIOD}&format=${format}`)).text()),
  );
  const records = parse(csv, { columns: true, bom: true });
  expect(records.map(({ kind }) => kind).filter((kind) => kind !== "coverage")).toEqual([
    ...["freeze", "thaw", ...whole.rows.map(({ kind }) => kind), "end"],
  ]);
  expect(records[0].notes).toContain(whole.coverage.ledger.head.hash);
  expect(records.find(({ pull }) => pull === "2")).toMatchObject({
    title: `'${HOSTILE}`,
    exception_details: expect.stringContaining(`"quoted";'=2+2`),
  });
  expect(html).toContain("End of the audit: 7 rows.");
  expect(html).not.toMatch(/<script|<img/);

  // A member sees what GitHub lets them see.
  expect((await audit("bo")).rows).toEqual(whole.rows.slice(0, -1));
  expect(await (await ask("bo")).text()).not.toContain("hush");
  expect((await ask("bo", `${PERIOD}&repo=hush`)).status).toBe(404);
  const [bo, ida, eve] = await Promise.all(["bo", "ida", "eve"].map((login) => new Visitor(stage.url).signIn(login)));
  for (const path of ["audit", "audit.csv"]) expect(await bo.text(`/accounts/acme/${path}`)).not.toContain("hush");

  expect((await ida.get("/")).headers.get("location")).toBe("/accounts/acme");
  expect((await ida.get("/accounts/acme")).headers.get("location")).toBe("/accounts/acme/audit");
  const page = await ida.text("/accounts/acme/audit");
  expect(page).toContain("hush");
  expect(page).not.toContain("/accounts/acme/ledger");
  expect(await (await ida.get(`/accounts/acme/audit.json?${PERIOD}`)).json()).toMatchObject({ rows: whole.rows });
  expect([JSON.stringify(whole), csv, html, page].join()).not.toMatch(/secret|classified/);
  for (const [login, visitor, status] of [
    ["ida", ida, 404],
    ["eve", eve, 403],
  ] as const) {
    expect((await audit(login)).total).toBe(7);
    for (const name of NAMES) {
      const { method, path } = OPERATIONS[name];
      const filled = path
        .replace("{account}", account)
        .replace("{repo}", "app")
        .replace(/\{\w+\}/g, "1");
      expect([name, (await api(login, filled, { method })).status]).toEqual([name, status]);
    }
    for (const path of [...PATHS.filter((each) => each && each !== "/audit"), "/ledger.csv"])
      expect([path, (await visitor.get(`/accounts/acme${path}`)).status]).toEqual([path, status]);
  }

  await play({ webhooks: "lose" }, { team: { name: "audit", remove: ["ida"] } });
  expect([(await ask("ida")).status, (await ida.get("/accounts/acme/audit")).status]).toEqual([404, 404]);
  const refused = await bo.get("/accounts/acme/audit?from=03/04/2026");
  expect([refused.status, await refused.text()]).toEqual([400, expect.stringContaining("2026-04-03 for 3 April")]);
  expect(await audit("bo", "from=today")).toEqual({ message: "to: Give a date, such as 2026-03-01." });
});

test("control characters reach no terminal, and one repository's audit keeps who froze the account", async () => {
  const { github, play, ask, audit } = await start(AUDITED);
  const title = "a\u001b]0;b\u0007\u009b2J\rc";
  await play({ open: { pr: "a", by: "ana", title, files: { a: "a" } } }, { merge: { pr: "a", by } });
  const issue = github.openIssue({ repo: "acme/.github", by: "dee", title: "Release" });
  github.comment({ by: "dee", issue, body: "/relic freeze Closing the year" });
  await play({ wait: "5s" });
  for (const format of ["csv", "html", "json"])
    expect(await (await ask("ida", `${PERIOD}&format=${format}`)).text()).not.toMatch(/(?!\n|\r\n)\p{Cc}/u);
  expect(await audit("ida", `${PERIOD}&repo=Acme/APP`)).toMatchObject({
    coverage: { freezes: [{ repo: null, by: "dee", reason: "Closing the year" }] },
    rows: [{ title }],
  });

  github.setAccess({ by, account, login: "bo", access: "none", repo: "acme/.github" });
  expect((await audit("bo")).coverage.freezes).toMatchObject([{ repo: null, by: null, issue: null, reason: null }]);
});

test("whoever can only read a public repository is not told that there is an audit", async () => {
  const { github, play, ask, api } = await start(AUDITED);
  github.createRepository({ by, repo: "acme/open", private: false });
  github.addRepositories({ by, account, repos: ["acme/open"] });
  github.tokenFor("zed");
  github.setAccess({ by, account, login: "zed", access: "none" });
  await play({ wait: "5s" });
  const headers = { authorization: `Bearer ${github.tokenFor("zed")}` };
  expect((await fetch(`${github.apiUrl}/repos/acme/open`, { headers })).status).toBe(200);
  const noAccount = await (await api("zed", `/accounts/nobody/audit?${PERIOD}`)).json();
  for (const query of [PERIOD, `${PERIOD}&repo=open`, "from=never"]) {
    const answer = await ask("zed", query);
    expect([answer.status, await answer.json()]).toEqual([404, noAccount]);
  }
});

test("it opens with what Relic did not see", async () => {
  const { github, play, audit } = await start({ charter: charterOf(PEER_REVIEW) });
  const govern = (repos) => ({
    land: { repo: ".github", files: { ".github/relic.yml": stringify({ version: 1, repos }) } },
  });
  const repos = ["acme/app"];
  await play(govern("other"), govern("*"));
  for (const action of ["suspend", "unsuspend"]) {
    github[action]({ by, account });
    await play({ wait: "5s" });
  }
  for (const action of ["archiveRepository", "unarchiveRepository"]) {
    github[action]({ by, repo: repos[0] });
    await play({ wait: "5s" });
  }
  const { gaps } = (await audit(by)).coverage;
  expect(gaps.map(({ kind, repo }) => [kind, repo])).toEqual([
    ["before_install", null],
    ["suspended", null],
    ["absent", "app"],
    ["ungoverned", "app"],
  ]);
  const from = new Date(Date.parse(gaps[2].until) + 1000).toISOString();
  expect((await audit(by, `from=${from}&to=2100`)).coverage.gaps).toEqual([]);
});

test("the dashboard pages, and the command fails on a broken ledger or a download that breaks off", async () => {
  const { stage, github, ledger } = await start({ charter: charterOf(PEER_REVIEW) });
  const scope = await scopeFor(stage.relic.runtime, github.userId(account), "live");
  const [{ repositoryId, at }] = await ledger();
  for (let index = 0; index < 201; index++) {
    const data = { how: "push", base: `branch-${index}`, forced: true };
    await addToLedger(scope, repositoryId, {
      key: `${index}`,
      kind: "push",
      at,
      actor: null,
      subject: ".github@1",
      data,
    });
  }
  const visitor = await new Visitor(stage.url).signIn(by);
  const branches = [];
  for (let path = "/accounts/acme/audit"; path; ) {
    const page = await visitor.text(path);
    branches.push(...(page.match(/branch-\d+/g) ?? []));
    path = /href="([^"]+)">Later/.exec(page)?.[1].replaceAll("&amp;", "&");
  }
  expect(branches).toEqual([...Array(201).keys()].map((index) => `branch-${index}`));

  const shell = openShell({ RELIC_URL: stage.url, GH_TOKEN: github.tokenFor(by) });
  onTestFinished(() => shell.close());
  const run = (...more) => shell.run(["audit", "--account", account, "--from", "2020", "--to", "2100", ...more]);
  const refusals = [
    ["--repo", ""],
    ["--repo", "other/app"],
    ["--output", "no/a.csv"],
  ];
  expect(await Promise.all(refusals.map((more) => run(...more)))).toMatchObject(
    ["has no repository", "Leave one of them out", "its folder does not exist"].map((says) => ({
      code: 2,
      stderr: expect.stringContaining(says),
    })),
  );
  const { prisma } = stage.database;
  await prisma.ledgerEntry.updateMany({ where: { key: "7" }, data: { data: "{" } });
  const broken = await run("--format", "json");
  expect([broken.code, JSON.parse(broken.stdout)]).toMatchObject([
    1,
    { coverage: { ledger: { ok: false, problem: expect.stringContaining("altered") } }, total: 201 },
  ]);

  vi.spyOn(console, "error").mockImplementation(() => {});
  // The last row has a time that cannot be written.
  await prisma.ledgerEntry.updateMany({
    where: { key: "200" },
    data: {
      data: JSON.stringify({
        evidence: { contributors: [], approvals: [{ by, how: "review", commit: null, at: 1e18, countedFor: [] }] },
      }),
    },
  });
  expect(await run("--output", "audit.csv")).toMatchObject({ code: 2, stderr: expect.stringContaining("incomplete") });
  expect(readdirSync(shell.cwd)).toEqual([]);
});
