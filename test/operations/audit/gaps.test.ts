import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { DAY, MINUTE } from "../../../src/core/protocol/duration.js";
import { startRelic } from "../../../src/entry/relic.js";
import { accessToAll, auditFile, parseAuditRequest, scopeOf } from "../../../src/operations/audit/audit.js";
import { charterOf, PEER_REVIEW, useStage } from "../../support/story.js";

const { begin } = useStage();
const [repo, by, account] = ["acme/app", "root", "acme"];

async function start(...protocols) {
  const scene = await begin({ charter: charterOf(PEER_REVIEW, ...protocols) });
  const { stage, github, play } = scene;
  await play({ wait: "5s" });
  const now = () => stage.clock.now();
  const since = new Date(now()).toISOString();
  return {
    ...{ ...scene, now },
    land: (name = "a") => github.land({ by, repo, files: { [name]: "one" } }),
    stop: () => stage.relic.stop({ graceful: true }),
    /** Since the start. Times are in milliseconds. */
    async audit() {
      const known = await stage.relic.runtime.accounts.get(stage.database, github.userId(account));
      const scope = scopeOf(accessToAll(known), parseAuditRequest({ from: since, to: "2100", repo: "app" }), now());
      const { coverage, rows } = JSON.parse(
        await text((await auditFile(stage.database.prisma, scope, "json", now())).pieces),
      );
      return {
        gaps: coverage.gaps.map((gap) => ({ ...gap, from: Date.parse(gap.from), until: Date.parse(gap.until) })),
        commits: rows.map(({ commit }) => commit),
      };
    },
  };
}

test("the time since a restored backup is a gap, and its push is recorded again", async () => {
  const { stage, github, play, audit, land, stop, now } = await start();
  const folder = mkdtempSync(join(tmpdir(), "relic-gaps-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [path, from] = [join(folder, "backup"), now()];
  await stage.relic.backUp(path);
  await play({ wait: "5s" });
  const commit = land();
  await play({ wait: "2m" });
  await stop();
  await stage.database.wipe();
  const { database, clock, log } = stage.relic.runtime;
  const credentials = { ...github.app, appId: github.app.id };
  const command = await startRelic({ credentials, apiUrl: github.apiUrl, database, clock, log, workers: false });
  await command.restore(path).finally(() => command.stop({ graceful: true }));
  const until = now();
  await stage.restart();
  await play({ wait: "12m" });
  expect(await audit()).toMatchObject({ gaps: [{ kind: "restored", repo: null, from, until }], commits: [commit] });
});

test("all the time before a lost store was recovered is a gap", async () => {
  const { stage, play, audit, land, stop, now } = await start();
  const from = now();
  land();
  await play({ wait: "2m" });
  await stop();
  await stage.database.wipe();
  await stage.restart();
  await play({ wait: "5s" });
  const until = now();
  await stage.relic.recover({ acceptLoss: true });
  await play({ wait: "5s" });
  expect(await audit()).toMatchObject({
    gaps: [{ kind: "before_install" }, { kind: "recovered", from, until }],
    commits: [],
  });
});

test("a stop is a gap as far as GitHub has dropped its webhooks, and its push is found", async () => {
  const { stage, github, play, audit, land, stop, now } = await start();
  await stop();
  github.setWebhookMode("lose");
  stage.clock.advance(MINUTE);
  const [commit, pushedAt] = [land(), now()];
  await github.settled();
  stage.clock.advance(4 * DAY);
  github.setWebhookMode("normal");
  await stage.restart();
  await play({ wait: "12m" });
  const { gaps, commits } = await audit();
  expect([gaps.map(({ kind }) => kind), commits]).toEqual([["outage"], [commit]]);
  expect([gaps[0].from <= pushedAt, Math.round((gaps[0].until - pushedAt) / DAY)]).toEqual([true, 1]);
});

test("the time without the App is a gap, and what was pushed in it is no bypass", async () => {
  const { stage, github, play, audit, land, now } = await start();
  const from = now();
  github.uninstall({ by, account });
  await stage.settle();
  await play({ wait: "5s" });
  land();
  await play({ wait: "5s" });
  const until = now();
  github.install({ by, account });
  await stage.settle();
  await play({ wait: "12m" });
  const { gaps, commits } = await audit();
  expect([gaps.filter(({ repo }) => !repo), commits]).toMatchObject([[{ kind: "uninstalled", from, until }], []]);
});

test("a missed push behind more updates than Relic lists is in a gap", async () => {
  const release = { ...PEER_REVIEW, id: "release", trigger: { base: "release/*" } };
  const { stage, github, play, audit, land, now } = await start(release);
  await play({ webhooks: "lose" }, { wait: "5s" });
  const pushedAt = now();
  land();
  stage.clock.advance(5000);
  // With a second governed branch, the updates of every branch are listed. These need no row.
  for (let index = 0; index < 1001; index++) github.land({ by, repo, branch: "work", files: { a: `${index}` } });
  await play({ wait: "12m" });
  const { gaps, commits } = await audit();
  expect([gaps, commits]).toMatchObject([[{ kind: "unlisted", repo: "app" }], []]);
  expect(gaps[0].from <= pushedAt && pushedAt < gaps[0].until).toBe(true);
});
