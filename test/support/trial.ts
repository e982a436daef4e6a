import { stringify } from "yaml";
import { readCharter } from "../../src/core/gate/packs/read.js";
import { protocolsFor } from "../../src/core/gate/rulebook.js";
import { DAY, HOUR, MINUTE } from "../../src/core/protocol/duration.js";
import { runTrial } from "../../src/operations/try/run.js";
import { builtInPack } from "../../src/platform/pack-files.js";
import { scopeFor } from "../../src/platform/scope.js";
import { openDatabase } from "../../src/platform/store/database.js";
import { startGitHub } from "../../src/sandbox/github/index.js";
import { backtest } from "../../src/subjects/learning/backtest.js";

export const REPO = "acme/app";
const PEOPLE = ["ana", "bo", "cy", "di"];

/** A GitHub with no Relic on it, whose clock starts a month ago. */
export async function bareGitHub(options = {}) {
  let now = Math.floor(Date.now() / 1000) * 1000 - 30 * DAY;
  const manifest = { default_permissions: {}, default_events: [] };
  const github = await startGitHub({ now: () => now, manifest, ...options });
  github.createOrganization({ login: "acme", owner: "root" });
  github.changeTeam({ by: "root", org: "acme", team: "reviewers", add: PEOPLE });
  github.setAccess({ by: "root", account: "acme", login: "visitor", access: "none" });
  github.createRepository({ by: "root", repo: REPO, private: false });
  const wait = (ms = 10 * MINUTE) => {
    now += ms;
  };
  return { github, wait, catchUp: () => wait(Math.max(Date.now() - now, 0)) };
}

/**
 * A team's work, with what costs requests on a real repository: later pushes, rebases, re-runs and forks. Every eighth
 * change is to billing, has no review, and is mostly reverted or fixed.
 */
export function makeHistory({ github, wait }, { merges, open = 0 }) {
  const check = (sha, more = {}) => github.check({ repo: REPO, sha, name: "test", ...more });
  const mergeAs = (by, pull) => {
    wait();
    github.merge({ by, pull, method: "squash" });
    wait(HOUR);
  };
  let followUp;
  for (let n = 0; n < merges + open; n++) {
    const [by, reviewer] = [PEOPLE[n % 3], PEOPLE[(n % 3) + 1]];
    const billing = n % 8 === 2;
    const path = `src/${billing ? "billing" : ["cart", "search", "users"][n % 3]}/part${n}.ts`;
    const pull =
      followUp?.(by) ??
      github.openPull({
        ...{ repo: REPO, by: n % 11 === 5 ? "Copilot[bot]" : by, fork: n % 10 === 9 && n % 11 !== 5 },
        title: `${billing ? "Charge" : "Show"} ${["refunds", "gift cards", "saved items", "tax"][n % 4]} in step ${n}`,
        coauthors: n % 6 === 0 ? ["noreply@anthropic.com"] : [],
        files: { [path]: `export const rate${n} = ${n};\n`, ...(n % 25 === 7 && { "AGENTS.md": `Rule ${n}\n` }) },
      });
    const isFollowUp = followUp !== undefined;
    followUp = undefined;
    const author = github.pull(pull).author ?? by;
    const approve = () => github.review({ by: reviewer, pull, state: "approve" });
    wait();
    if (n % 4 === 1 && !billing) approve();
    wait();
    if (n % 4 === 1) github.push({ by: author, pull, files: { [`docs/${n}.md`]: "More\n" } });
    if (n % 7 === 3) {
      github.land({ by: "root", repo: REPO, files: { VERSION: `${n}\n` } });
      github.updatePull({ by: author, pull, how: "rebase" });
    }
    wait();
    if (n % 9 === 4) check(github.pull(pull).head, { conclusion: "failure" });
    wait();
    if (n % 36 !== 4) check(github.pull(pull).head, { as: "rerun" });
    if (!billing && n % 12 !== 1) approve();
    if (n >= merges) continue;
    mergeAs(by, pull);
    if (!billing || isFollowUp || n % 32 === 26) continue;
    const fix = { repo: REPO, title: `Fix rounding in step ${n}`, files: { [path]: "export const rate = 0;\n" } };
    followUp = (by) => (n % 16 === 2 ? github.revertPull({ by, pull }) : github.openPull({ by, ...fix }));
  }
}

let store;
/** Opening a store costs more than a small trial does, so a file's trials share one. They must not overlap. */
async function openStore() {
  store ??= await openDatabase({ memory: true });
  await store.wipe();
  return { ...store, close: async () => {} };
}

/** `charter` is a mapping or a text. By default it is the one that `relic init` would write. */
export function tryOn(github, { as = "root", repo = REPO, charter = undefined, ...options } = {}) {
  const [owner, name] = repo.split("/");
  const parsed = charter && readCharter(typeof charter === "string" ? charter : stringify(charter), builtInPack);
  if (parsed && !parsed.ok) throw new Error(JSON.stringify(parsed.problems));
  return runTrial({
    ...{ owner, name, token: github.tokenFor(as), apiUrl: github.apiUrl, webUrl: github.url, homeRepo: ".github" },
    ...{ given: parsed && { charter: parsed.value }, last: 100, progress() {}, openStore, ...options },
  });
}

/** What the installed App's backtest makes of a trial's merges, by number and then by protocol. */
export async function backtestOn({ relic, github }, trial) {
  const scope = await scopeFor(relic.runtime, github.userId("acme"), "live");
  const repositories = [...scope.account.repositories.values()].filter(
    ({ name }) => `acme/${name}` === trial.repository,
  );
  const protocols = protocolsFor(scope.account.rulebook, repositories[0]);
  const found = Object.fromEntries(trial.merges.map(({ number }) => [number, {}]));
  // A backtest lists only some of its merges, so each outcome is taken from how the counts grow with its depth.
  let before = await backtest(scope, protocols, { repositories, depth: 0 });
  for (const [index, { number }] of trial.merges.entries()) {
    const results = await backtest(scope, protocols, { repositories, depth: index + 1 });
    for (const [nth, { counts }] of results.entries())
      found[number][protocols[nth].id] = Object.keys(counts).find((each) => counts[each] > before[nth].counts[each]);
    before = results;
  }
  return found;
}
