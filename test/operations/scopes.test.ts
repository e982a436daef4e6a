import { expect, test } from "vitest";
import { parse } from "yaml";
import { rulesInAnswer } from "../../src/cli/check/server-rules.js";
import { forecast } from "../../src/core/gate/forecast.js";
import { charterFormat, parseCharter, protocolFormat } from "../../src/core/gate/formats.js";
import { judge } from "../../src/core/gate/judge.js";
import { exportPack, exportsOf } from "../../src/core/gate/packs/export.js";
import { sureBreaches } from "../../src/core/gate/sure-breaches.js";
import { repairFor } from "../../src/core/learning/notices.js";
import { connect } from "../../src/operations/api/client.js";
import { aPull, repository, rulebookOf } from "../core/gate/builders.js";
import { useStage } from "../support/story.js";
import { Visitor } from "../support/visitor.js";

const { begin } = useStage();

const LOCKED = { id: "locked", title: "Locked", scope: "payments", evidence: [{ unchanged: ["**/*.lock"] }] };
const scopes = {
  payments: { repos: ["app"], paths: ["payments/**"], governance: { approver_role: "security", approvers: 1 } },
};
const CHARTER = { version: 1, roles: { security: ["pia", "pat"] }, scopes, protocols: [LOCKED] };
const NOBODY_KNOWN = { teams: new Map(), permissions: new Map() };

test("a scoped protocol applies where the list of files is cut short", () => {
  const rulebook = rulebookOf([LOCKED], { scopes });
  const applying = ({ snapshot }) => judge(rulebook, repository, snapshot, NOBODY_KNOWN).protocols;
  expect(applying(aPull())).toEqual([]);
  expect(applying(aPull().cutShort("files"))).toMatchObject([{ id: "locked", presumed: true }]);
});

test.each([
  [{ scopes: { payments: { governance: { approver_role: "nobody" } } } }, "`nobody` is not defined"],
  [{ scopes: {} }, "The scope `payments` is not defined"],
  [{ protocols: [{ ...LOCKED, trigger: { base: "develop" } }] }, "a branch other than the default"],
  [{ protocols: [{ ...LOCKED, id: "freeze" }] }, "built-in protocol"],
  [{ protocols: [{ ...LOCKED, reassign: "1d" }] }, "needs `request_review: true`"],
])("a charter with %j is refused", (keys, message) => {
  expect(parseCharter(JSON.stringify({ ...CHARTER, ...keys })).problems[0].message).toContain(message);
});

test("`reassign` is part of a protocol's text, and not of its binding", () => {
  const [plain, timed] = [{}, { reassign: "1d" }].map((keys) =>
    protocolFormat.parse({ ...LOCKED, request_review: true, ...keys }),
  );
  expect(timed.hash).toBe(plain.hash);
  expect(timed.textHash).not.toBe(plain.textHash);
});

test("the repair of a scope's harmful protocol lets the scope's approvers waive it", () => {
  const charter = charterFormat.parse(CHARTER);
  const repair = repairFor(charter.protocols[0], [{ standing: "harmful", says: "" }], { gaps: [], charter });
  expect(repair.protocol).toMatchObject({ scope: "payments", waiver: "security" });
});

test("a pack has the scope's bounds in place of its name", () => {
  const { text } = exportPack(exportsOf(charterFormat.parse(CHARTER)), { name: "ours", keepRepos: true });
  const { scope: _, ...rest } = LOCKED;
  expect(parse(text).protocols).toEqual([
    { ...rest, repos: ["app"], trigger: { all_of: [{ paths: ["payments/**"] }] } },
  ]);
});

test("`relic check`, hooks, the brief, the backtest, `next` and votes by the API keep to the scope", async () => {
  const { stage, github, play } = await begin({ charter: { ...CHARTER, mode: "observe" } });
  const call = (login, operation, input) =>
    connect(stage.url, github.tokenFor(login))(operation, { account: "acme", ...input });

  const answer = await call("ana", "rules", { repo: "app" });
  const rules = rulesInAnswer({ account: "acme", repo: "app", answer });
  for (const [path, ids] of [
    ["payments/a.lock", ["locked"]],
    ["web/a.lock", []],
  ]) {
    const { protocols } = forecast(rules.rulebook, rules.repository, aPull().changing(path).snapshot, rules.roster);
    expect(protocols.map(({ id }) => id)).toEqual(ids);
    expect(sureBreaches(rules, { paths: [path] }).map(({ id }) => id)).toEqual(ids);
    await play({ open: { pr: path, by: "ana", files: { [path]: "one" } } }, { merge: { pr: path, by: "ana" } });
  }
  expect((await call("ana", "rules", { repo: ".github" })).protocols).toEqual([]);
  expect((await call("ana", "brief", { repo: "app" })).protocols[0].words[0]).toContain("`payments/**`");
  expect((await call("ana", "backtest", { text: JSON.stringify(LOCKED) })).counts).toMatchObject({
    held: 1,
    exempt: 1,
  });

  await play(
    { issue: { issue: "p", by: "pia", repo: ".github", proposal: { propose: "retire", protocol: "locked" } } },
    { wait: "2s" },
  );
  const offers = async (login) => (await call(login, "next", { per_page: 100 })).actions.map(({ action }) => action);
  expect(await offers("pat")).toContain("review_proposal");
  expect(await offers("ana")).not.toContain("review_proposal");
  const approve = (login) => call(login, "vote", { repo: ".github", number: 1, vote: "approve" });
  await expect(approve("ana")).rejects.toThrow("`security` or `admin`");
  await approve("pat");
  await play(
    { comment: { issue: "p", by: "ana", body: "/relic support" } },
    { wait: "3h" },
    { expect: { protocols: [] } },
  );
});

test("a scoped proposal's page has the scope's numbers, and its form the scope's approvers", async () => {
  const { stage, play } = await begin({ charter: CHARTER });
  const proposal = { propose: "retire", protocol: "locked" };
  await play(
    { issue: { issue: "x", by: "ana" } },
    { issue: { issue: "p", by: "bo", repo: ".github", proposal } },
    { wait: "2s" },
  );
  const path = "/accounts/acme/repos/.github/proposals/1";
  const [pat, ana] = await Promise.all(["pat", "ana"].map((login) => new Visitor(stage.url).signIn(login)));
  const buttonsFor = async (visitor) =>
    [...(await visitor.text(path)).matchAll(/name="vote" value="([^"]+)"/g)].map(([, verb]) => verb);

  const page = await ana.text(path);
  for (const words of ["0 of 1", "payments/**", "<code>security</code> or <code>admin</code>"])
    expect(page).toContain(words);
  expect(await buttonsFor(ana)).toEqual(["support", "oppose"]);
  expect(await buttonsFor(pat)).toEqual(["support", "oppose", "approve", "request-changes", "reject"]);
  expect((await pat.post(`${path}/votes`, { vote: "approve" })).status).toBe(303);
  await play({ expect: { issue: "p", says: ["Approvals, 1 of 1: pat"] } });

  await play({ edit: { issue: "p", by: "pia", proposal: { ...proposal, grounds: ["app#1"] } } }, { wait: "2s" });
  expect(await buttonsFor(pat)).toEqual(["support", "oppose", "approve", "request-changes"]);
  const refused = await pat.post(`${path}/votes`, { vote: "reject" });
  expect(await refused.text()).toContain("a block that the opener did not write");
});

test("the doctor finds a scope with too few approvers, and one whose own role is empty", async () => {
  const roles = { ...CHARTER.roles, empty: "@acme/empty" };
  const few = { governance: { approver_role: "security", approvers: 9 } };
  const bare = { governance: { approver_role: "empty", approvers: 1 } };
  const { stage } = await begin({
    teams: { empty: [] },
    charter: { ...CHARTER, roles, scopes: { ...scopes, few, bare } },
  });
  const found = (await stage.relic.doctor()).filter(({ says }) => says.includes("the scope"));
  expect(found).toMatchObject([
    { state: "wrong", says: expect.stringMatching(/`few` needs 9 approvals from the role `security` or `admin`/) },
    { state: "warning", says: expect.stringMatching(/Nobody holds the role `empty`.*`bare`/) },
  ]);
});
