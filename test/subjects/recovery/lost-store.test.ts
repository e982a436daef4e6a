import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { stringify } from "yaml";
import { parseAdoptionRecord, writeAdoptionRecord } from "../../../src/core/governance/adoption-record.js";
import { charterOf, PEER_REVIEW, useStage } from "../../support/story.js";

const { begin } = useStage();
const folder = mkdtempSync(join(tmpdir(), "relic-lost-"));
afterAll(() => rmSync(folder, { recursive: true }));

const HELD = "Relic's store must be recovered";
const HOME = "acme/.github";
const governed = (...protocols) => ({
  ...charterOf(...protocols),
  roles: { approver: ["dee", "eli"] },
  governance: { approver_role: "approver" },
});
const rule = (id, count = 1) => ({
  id,
  title: id,
  trigger: { paths: [`${id}/**`] },
  evidence: [{ review: "writer", count }],
});

async function begun(charter = governed()) {
  const told = await begin({ charter, teams: { core: ["ana", "bo", "dee", "eli"] } });
  const { stage, github, story, play } = told;
  const ownComment = (issue) =>
    github.issue(story.issue(issue)).comments.find(({ author }) => author.endsWith("[bot]"));
  return {
    ...told,
    ownComment,
    /** Opens the pull requests `ID` and `ID2`, which the protocol then holds. */
    async adopt(id) {
      await play(...[id, `${id}2`].map((pr) => ({ open: { pr, by: "ana", files: { [`${id}/${pr}`]: "one" } } })));
      const issue = `${id}-proposal`;
      const proposal = { propose: "adopt", grounds: [`{${id}}`, `{${id}2}`], protocol: rule(id) };
      const votes = Object.entries({ bo: "support", dee: "approve", eli: "approve" });
      await play(
        { issue: { issue, by: "ana", proposal } },
        ...votes.map(([by, verb]) => ({ comment: { issue, by, body: `/relic ${verb}` } })),
      );
      stage.clock.advance(3 * 3_600_000);
      await play({ wait: "1s" }, { expect: { issue, state: "adopted" } });
    },
    async push(charter, by = "root") {
      await stage.advance(1000);
      github.land({ by, repo: HOME, files: { ".github/relic.yml": charter && stringify(charter) } });
      await stage.settle();
    },
    /** Empties the store and starts Relic on it, after `meanwhile`. */
    async loseStore(meanwhile = async () => {}) {
      await stage.relic.stop({ graceful: true });
      github.setWebhookUrls();
      await stage.database.wipe();
      await meanwhile();
      await stage.restart();
      await stage.settle();
      await play({ wait: "5s" });
    },
    async recover(request = {}) {
      const [recovery] = await stage.relic.recover(request);
      await play({ wait: "5s" });
      return recovery;
    },
    acts: async () =>
      (await stage.database.prisma.act.findMany({ orderBy: [{ protocolId: "asc" }, { version: "asc" }] })).map(
        ({ protocolId, version, hash, origin }) => ({ protocolId, version, hash, origin }),
      ),
  };
}

test("an empty store holds every gate until recovery has replayed charters and votes in their order", async () => {
  const { stage, github, story, play, gate, ledger, adopt, push, loseStore, recover, acts, ownComment } = await begun(
    governed(rule("a")),
  );
  await push(governed());
  await adopt("a");
  await adopt("b");
  await push(governed(rule("b", 2)));
  await push(governed());
  await play({ expect: { protocols: ["a"] } }, { expect: { pr: "b", gate: "pass" } });
  const before = { acts: await acts(), comment: ownComment("a-proposal"), rulesets: github.rulesets("acme/app") };
  expect(await stage.relic.verifyLedgers({})).toMatchObject([{ ok: true, anchors: 2, recovered: 0 }]);

  await loseStore(async () => github.edit({ by: "ana", issue: story.issue("a-proposal"), labels: [], body: "" }));
  expect([gate("a").title, gate("b").title]).toEqual([HELD, HELD]);
  await play({ merge: { pr: "b", by: "ana", refused: true } });
  expect(github.rulesets("acme/app")).toEqual(before.rulesets);
  expect(await ledger()).toEqual([]);
  expect((await stage.relic.metrics()).text).toContain("relic_accounts_behind 1");
  await expect(stage.relic.rulesets({ action: "status" })).rejects.toThrow("relic recover");

  expect(await recover()).toMatchObject({ outcome: "recovered", inForce: ["a"], losses: [] });
  expect(await acts()).toEqual(before.acts);
  await play({ expect: { pr: "a", gate: "hold", unmet: ["a"] } }, { expect: { pr: "b", gate: "pass" } });
  expect(await recover()).toMatchObject({ outcome: "current", replayed: [] });

  github.reopenIssue({ by: "ana", issue: story.issue("a-proposal") });
  await play({ wait: "10m" }, { expect: { issue: "a-proposal", state: "adopted" } });
  expect({ acts: await acts(), comment: ownComment("a-proposal") }).toEqual({
    acts: before.acts,
    comment: before.comment,
  });
  expect(await stage.relic.verifyLedgers({})).toMatchObject([{ ok: true, anchors: 0, recovered: 2 }]);
});

test.each([
  ["broken", { version: 1, protocols: "many" }, "root"],
  ["deleted", null, "root"],
  ["changed by someone who may not", charterOf(), "ana"],
])("an empty store that meets a charter %s lifts no rule", async (_, charter, by) => {
  const { github, play, gate, push, loseStore, recover } = await begun(charterOf(PEER_REVIEW));
  await play({ open: { pr: "x", by: "ana", files: { x: "one" } } });
  await push(charter, by);
  await loseStore();
  expect(gate("x").title).toBe(HELD);
  expect(await recover()).toMatchObject({ outcome: "recovered", inForce: ["peer-review"] });
  await play({ expect: { pr: "x", gate: "hold", unmet: ["peer-review"] } });
  expect(github.rulesets("acme/app")).toHaveLength(1);
});

test("with the home repository out of reach, the gates stay held until it is back", async () => {
  const { github, play, gate, loseStore, recover } = await begun(charterOf(PEER_REVIEW));
  const home = { by: "root", account: "acme", repos: [HOME] };
  await play({ open: { pr: "x", by: "ana", files: { x: "one" } } });
  await loseStore(async () => github.removeRepositories(home));
  expect(await recover()).toMatchObject({ outcome: "held", losses: [expect.stringContaining(".github")] });
  expect([gate("x").title, github.rulesets("acme/app").length]).toEqual([HELD, 1]);
  github.addRepositories(home);
  expect(await recover()).toMatchObject({ outcome: "recovered", inForce: ["peer-review"] });
});

test("a record that someone edited or wrote is not trusted, and its loss has to be accepted", async () => {
  const { github, story, play, gate, ledger, adopt, loseStore, recover, ownComment } = await begun();
  await adopt("a");
  const { id, body } = ownComment("a-proposal");
  const forged = `<!-- relic:status -->\n${writeAdoptionRecord({ ...parseAdoptionRecord(body), id: "z", source: rule("z") })}`;
  await loseStore(async () => {
    github.editComment({ by: "ana", comment: id, body: forged });
    github.comment({ by: "mallory[bot]", issue: story.issue("a-proposal"), body: forged });
  });

  const losses = ["acme/app#3 was adopted, but its record was edited or deleted."];
  expect(await recover()).toMatchObject({ outcome: "held", inForce: [], losses });
  expect(gate("a").title).toBe(HELD);
  expect(await recover({ acceptLoss: true })).toMatchObject({ outcome: "recovered", inForce: [] });
  expect(await ledger("recovery")).toMatchObject([{ data: { losses } }]);
  await play({ wait: "10m" }, { expect: { pr: "a", gate: "pass" } });
});

test("a backup lifts the hold, and one from before an adoption passes nothing until that is recovered", async () => {
  const { stage, github, play, gate, ledger, adopt, loseStore, recover } = await begun();
  const [old, recent] = [join(folder, "old"), join(folder, "recent")];
  await play({ open: { pr: "free", by: "ana", files: { free: "one" } } });
  await stage.relic.backUp(old);
  await adopt("a");
  await stage.relic.backUp(recent);
  const entries = await ledger();

  await loseStore();
  expect(gate("free").title).toBe(HELD);
  await stage.relic.restore(recent);
  await play({ wait: "5s" }, { expect: { pr: "free", gate: "pass" } }, { expect: { pr: "a", unmet: ["a"] } });
  expect(await ledger()).toEqual(entries);

  await loseStore();
  const written = [];
  github.onExchange(({ route, requestBody }) => route?.includes("check-runs") && written.push(requestBody.conclusion));
  await stage.relic.restore(old);
  await play({ wait: "5s" }, { push: { pr: "a", by: "ana", files: { "a/a": "two" } } });
  expect([gate("a").title, gate("free").title]).toEqual([HELD, HELD]);
  expect(new Set(written)).toEqual(new Set(["action_required"]));
  expect(await stage.relic.verifyLedgers({})).toMatchObject([
    { ok: false, problem: expect.stringContaining("missing") },
  ]);
  expect(await stage.relic.verifyLedgers({ offline: true })).toMatchObject([{ ok: true }]);
  expect(await recover()).toMatchObject({
    outcome: "recovered",
    replayed: [{ id: "a", version: 1, issue: "acme/app#4" }],
  });
  await play({ expect: { pr: "free", gate: "pass" } }, { expect: { pr: "a", unmet: ["a"] } });
});

test.each(["stopped", "running"])("a database that is rolled back while Relic is %s is found out", async (state) => {
  const { stage, github, play, gate, adopt, loseStore } = await begun();
  const { database } = stage;
  const tables = await database.query(
    "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public' AND tablename ~ '^[A-Z]'",
  );
  const each = (sql) => database.script(tables.map(({ name }) => sql(name)).join(";"));
  await each((name) => `CREATE SCHEMA IF NOT EXISTS snapshot; CREATE TABLE snapshot."${name}" AS TABLE "${name}"`);
  await adopt("a");
  const rollBack = async () => {
    await each((name) => `DELETE FROM "${name}"; INSERT INTO "${name}" TABLE snapshot."${name}"`);
    await database.script("DROP SCHEMA snapshot CASCADE");
  };

  if (state === "stopped") await loseStore(rollBack);
  else await rollBack();
  await play({ push: { pr: "a", by: "ana", files: { "a/a": "two" } } }, { wait: "2s" });
  const runs = github.checkRuns("acme/app", gate("a").headSha);
  expect([gate("a2").title, ...runs.map(({ title }) => title)]).toEqual([HELD, HELD]);
});

test("recovery puts a scope's protocol back within its bounds", async () => {
  const governance = { approver_role: "writer", approvers: 1, review_steps: 0 };
  const charter = { ...governed(), scopes: { team: { paths: ["team/**"], governance } } };
  const { play, loseStore, recover, acts } = await begun({ ...charter, protocols: [{ ...rule("a"), scope: "team" }] });
  const protocol = { ...PEER_REVIEW, id: "a", scope: "team" };
  await play(
    { wait: "2s" },
    { issue: { issue: "p", by: "ana", repo: ".github", proposal: { propose: "amend", protocol } } },
    { comment: { issue: "p", by: "bo", body: "/relic support\n/relic approve" } },
    { expect: { issue: "p", state: "adopted" } },
    ...["team", "other"].map((pr) => ({ open: { pr, by: "ana", files: { [`${pr}/a.ts`]: "one" } } })),
  );
  const before = await acts();
  await loseStore();
  expect(await recover()).toMatchObject({ outcome: "recovered", losses: [] });
  expect(await acts()).toEqual(before);
  await play({ expect: { pr: "team", unmet: ["a"] } }, { expect: { pr: "other", gate: "pass" } });
});
