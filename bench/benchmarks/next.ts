import { MINUTE, SECOND } from "../../src/core/protocol/duration.js";
import { connect } from "../../src/operations/api/client.js";
import type { Stage } from "../../src/sandbox/stage.js";
import { defineBenchmark, type Options } from "../benchmark.js";
import { Acme, AUTHOR, checkRule, REVIEWER, TEAM_RULE } from "../rig/acme.js";
import { ACCOUNT } from "../rig/rig.js";
import { withStage } from "../rig/stage.js";
import { median, range, rounded, spread } from "../samples.js";

const [REPOSITORIES, PULLS_EACH, ISSUES_EACH] = [10, 5, 20];
const COPIES = 20;
const [WARM_UP, RUNS] = [9, 31];
const PATIENCE_STEPS = 50;

const copyOf = (head: string) => `md5(${head} || nth) || left(${head}, 8)`;
const COPYING = `generate_series(1, ${COPIES - 1}) AS nth`;

/** Relic's budgets would spread a thousand first verdicts over an hour, so it judges some, and their rows are copied. */
const MULTIPLY = [
  `INSERT INTO "Card" ("accountId", "repositoryId", number, open, "updatedAt", head, face, lists, reading, conflicts)
   SELECT "accountId", "repositoryId", number + 100 * nth, open, "updatedAt", ${copyOf("head")},
     replace(face, '"patch-', '"patch-' || nth || '-'), lists, reading, conflicts
   FROM "Card", ${COPYING} WHERE head IS NOT NULL`,
  `INSERT INTO "Pull" ("accountId", "repositoryId", number, head, base, branch, state, snapshot, verdict)
   SELECT "accountId", "repositoryId", number + 100 * nth, ${copyOf("head")}, base, branch, state,
     replace(replace(snapshot, head, ${copyOf("head")}), '"number":' || number, '"number":' || number + 100 * nth), verdict
   FROM "Pull", ${COPYING}`,
  `INSERT INTO "Gate" ("accountId", "repositoryId", head, name, state, digest, "writtenAt")
   SELECT "accountId", "repositoryId", ${copyOf("head")}, name, state, digest, "writtenAt" FROM "Gate", ${COPYING}`,
];

async function measure(stage: Stage, { say }: Options) {
  const { github } = stage;
  const acme = new Acme(github, [TEAM_RULE, checkRule("test"), checkRule("lint")]);
  const repos = range(REPOSITORIES).map((index) => acme.addRepository(`app-${index}`));
  const pulls = repos.flatMap((repo) => range(PULLS_EACH).map(() => acme.open(repo)));
  for (const repo of repos) for (const _ of range(ISSUES_EACH)) github.openIssue({ by: AUTHOR, repo });
  for (const pull of pulls) for (const name of ["test", "lint"]) acme.check(pull, name);
  // With no webhook, an approval from the same second as a push cannot be placed after it.
  await stage.advance(2 * SECOND);
  const unreviewed = pulls.filter((_, index) => index % PULLS_EACH > 0);
  for (const pull of pulls.filter((_, index) => index % PULLS_EACH === 0)) acme.approve(pull);
  acme.install();
  const isBehind = async () =>
    pulls.some((pull) => !acme.verdict(pull)) ||
    (await stage.database.prisma.card.count()) < pulls.length + REPOSITORIES * ISSUES_EACH;
  for (let step = 0; await isBehind(); step++) {
    if (step > PATIENCE_STEPS) throw new Error("Relic has not read every pull request and issue.");
    await stage.advance(MINUTE / 6);
  }
  for (const statement of MULTIPLY) await stage.database.query(statement);

  const call = connect(stage.url, github.tokenFor(REVIEWER));
  let requests = 0;
  const worked: number[] = [];
  const time = async () => {
    github.clearRequests();
    const [startedAt, before] = [performance.now(), process.cpuUsage()];
    const { total, actions } = await call("next", { account: ACCOUNT });
    const ms = performance.now() - startedAt;
    const { user, system } = process.cpuUsage(before);
    worked.push((user + system) / 1000);
    requests = Math.max(requests, github.requests.length);
    const expected = COPIES * pulls.length + REPOSITORIES * ISSUES_EACH;
    if (total !== expected || actions.length === 0) throw new Error(`There are ${total} actions, not ${expected}.`);
    return ms;
  };
  const coldMs = await time();
  const times = [];
  for (const pull of unreviewed.slice(0, WARM_UP + RUNS)) {
    acme.approve(pull);
    await stage.advance(SECOND);
    times.push(await time());
  }
  say(`In ms: ${spread(times.slice(WARM_UP))}.`);
  say(`Of that, on the processor: first ${rounded(worked[0] ?? 0)}, and then ${spread(worked.slice(-RUNS))}.`);
  return { ms: rounded(median(times.slice(WARM_UP))), coldMs: rounded(coldMs), requests };
}

export const next = defineBenchmark({
  name: "next",
  about: "The time to rank a member's actions among 1,000 open pull requests",
  run: (options) => withStage(options, measure),
  targets: ({ ms, requests }) => ({
    "within 100 ms": ms <= 100,
    "no request but the one for the caller's identity and access": requests <= 1,
  }),
});
