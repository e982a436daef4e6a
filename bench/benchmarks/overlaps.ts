import { MINUTE, SECOND } from "../../src/core/protocol/duration.js";
import { scopeFor } from "../../src/platform/scope.js";
import type { Stage } from "../../src/sandbox/stage.js";
import { OverlapSearch } from "../../src/sources/overlaps/search.js";
import { loadEdits, storeEdits } from "../../src/sources/overlaps/stored.js";
import { loadPull } from "../../src/sources/stored.js";
import { compareOverlaps } from "../../src/subjects/pull-request/overlaps.js";
import { defineBenchmark, type Options } from "../benchmark.js";
import { Acme, AUTHOR, OWNER } from "../rig/acme.js";
import { ACCOUNT } from "../rig/rig.js";
import { withStage } from "../rig/stage.js";
import { median, range, rounded, spread } from "../samples.js";

const SIZES = [100, 1000];
const [WARM_UP, RUNS] = [4, 15];
const SHARED = "CHANGELOG.md";
const RULE = { id: "alone", title: "No overlap", evidence: [{ not: { overlaps: true } }] };

/** The file that every pull request edits, with one line changed. */
const sharedWith = (edited?: number, text = "") => ({
  [SHARED]: range(60)
    .map((line) => `${line === edited ? text : `entry ${line}`}\n`)
    .join(""),
});

async function measure(stage: Stage, { say }: Options) {
  const { github, database } = stage;
  const acme = new Acme(github, [RULE]);
  const repo = acme.addRepository("app");
  github.land({ by: OWNER, repo, files: sharedWith() });
  acme.install();
  await stage.advance(MINUTE);
  const open = async (line: number) => {
    const own = Object.fromEntries(range(9).map((nth) => [`src/${line}/${nth}.ts`, `export const at${nth} = 1;\n`]));
    const pull = github.openPull({ by: AUTHOR, repo, files: { ...own, ...sharedWith(line, "changed") } });
    await stage.advance(SECOND);
    return pull;
  };
  const [pushed, younger, model] = [await open(10), await open(20), await open(40)];

  const scope = await scopeFor(stage.relic.runtime, github.userId(ACCOUNT), "live");
  const repository = scope?.account.repositories.get(repo);
  const row = scope && repository && (await loadPull(scope, repository, model.number));
  const stored = row && (await loadEdits(scope, repository, row)).stored;
  if (!stored) throw new Error("Relic has not read the pull requests.");

  /** Relic's budgets would spread a thousand first verdicts over an hour, so one's rows are copied, each to other lines. */
  const copy = async (number: number) => {
    const head = String(number).padStart(40, "0");
    await database.query(
      `INSERT INTO "Pull" ("accountId", "repositoryId", number, head, base, branch, state, snapshot, verdict)
       SELECT "accountId", "repositoryId", ${number}, '${head}', base, branch, state, replace(snapshot, head, '${head}'), verdict
       FROM "Pull" WHERE "repositoryId" = ${repo} AND number = ${model.number}`,
    );
    const files = stored.edits.files.map((file) => ({
      ...file,
      path: file.path === SHARED ? SHARED : `${number}/${file.path}`,
      ranges: file.ranges?.map((each) => ({ ...each, from: each.from + 10 * number, to: each.to + 10 * number })),
    }));
    await storeEdits(scope, repository, { ...row, number, head }, { ...stored, edits: { ...stored.edits, files } });
  };
  const timed = async (work: () => Promise<unknown>) => {
    const startedAt = performance.now();
    await work();
    return performance.now() - startedAt;
  };

  const figures = [];
  let copied = model.number;
  for (const size of SIZES) {
    while (copied < size) await copy(++copied);
    const [pushes, searches] = [[] as number[], [] as number[]];
    let requests = 0;
    for (const round of range(WARM_UP + RUNS)) {
      const meets = round % 2 === 0;
      await stage.advance(2 * SECOND);
      github.clearRequests();
      github.push({ by: AUTHOR, pull: pushed, files: sharedWith(meets ? 20 : 10, `${size} ${round}`) });
      pushes.push(await timed(() => stage.advance(SECOND)));
      requests = Math.max(requests, github.requests.filter(({ route }) => route.includes("/compare/")).length);
      if ((acme.verdict(younger) === "success") === meets) throw new Error("The younger one has the wrong verdict.");
      const now = await loadPull(scope, repository, pushed.number);
      searches.push(
        await timed(async () => {
          await compareOverlaps(scope, repository, pushed.number);
          const found = now && (await new OverlapSearch(scope, repository).of(now));
          if (found?.overlaps.length !== Number(meets)) throw new Error("The push has the wrong overlaps.");
        }),
      );
    }
    say(`Among ${size}, in ms: ${spread(searches.slice(WARM_UP))}. The whole push: ${spread(pushes.slice(WARM_UP))}.`);
    figures.push({ ms: median(searches.slice(WARM_UP)), pushMs: median(pushes.slice(WARM_UP)), requests });
  }
  const [tenth, whole] = figures;
  if (!tenth || !whole) throw new Error("A size was not measured.");
  return {
    ...{ tenthMs: rounded(tenth.ms), ms: rounded(whole.ms) },
    ...{ tenthPushMs: rounded(tenth.pushMs), pushMs: rounded(whole.pushMs) },
    diffsRead: Math.max(tenth.requests, whole.requests),
  };
}

export const overlaps = defineBenchmark({
  name: "overlaps",
  about: "The time to find a push's overlaps among 1,000 open pull requests that share a file, against 100",
  run: (options) => withStage(options, measure),
  targets: ({ tenthMs, ms, tenthPushMs, pushMs, diffsRead }) => ({
    "at most 12 times what a tenth costs": ms <= 12 * tenthMs && pushMs <= 12 * tenthPushMs,
    "no diff is read but the push's own": diffsRead <= 1,
  }),
});
