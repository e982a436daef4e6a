import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { startPostgres } from "../../scripts/postgres.mjs";
import { MINUTE } from "../../src/core/protocol/duration.js";
import { LEDGER_HEADER } from "../../src/operations/audit/shapes.js";
import { openDatabase } from "../../src/platform/store/database.js";
import { hashOfEntry, ledgerHead } from "../../src/platform/store/ledger.js";
import { openStage, type Stage } from "../../src/sandbox/stage.js";
import { defineBenchmark, type Options } from "../benchmark.js";
import { Acme, checkRule, OWNER, TEAM_RULE } from "../rig/acme.js";
import { ACCOUNT } from "../rig/rig.js";
import { range, rounded } from "../samples.js";

const [FEW, MANY, PER_INSERT, SAMPLES] = [10_000, 100_000, 5000, 4];
/** Every format takes its rows from one reader, and all three would take over a minute. Add one here to measure it. */
const FORMATS = ["html"];
const BYTES_PER_ROW = 700;
/** What the heap varies by between two runs of the same size. */
const NOISE_MB = 3;

/** Has the real app record one approved and tested merge. */
async function mergeOne(stage: Stage): Promise<void> {
  const acme = new Acme(stage.github, [TEAM_RULE, checkRule("test")]);
  const repo = acme.addRepository("app");
  acme.install();
  await stage.settle();
  const pull = acme.open(repo);
  acme.check(pull, "test");
  acme.approve(pull);
  await stage.advance(5000);
  stage.github.merge({ by: OWNER, pull });
  await stage.advance(5000);
}

/** Copies that merge, a minute apart and with a true chain of hashes, until the ledger has `total` merges. */
async function grow({ database }: Stage, total: number): Promise<void> {
  const { prisma } = database;
  const one = await prisma.ledgerEntry.findFirstOrThrow({ where: { kind: "merge" }, orderBy: { seq: "asc" } });
  let { seq, hash } = await ledgerHead(prisma, Number(one.accountId));
  for (let made = await prisma.ledgerEntry.count({ where: { kind: "merge" } }); made < total; made += PER_INSERT) {
    const rows = range(Math.min(PER_INSERT, total - made)).map(() => {
      seq += 1;
      const own = {
        seq,
        at: new Date(one.at.getTime() - seq * MINUTE),
        key: `${seq}`,
        subject: `app#${seq}`,
        previous: hash,
      };
      hash = hashOfEntry({ ...one, ...own });
      return { ...own, hash };
    });
    await database.query(
      `INSERT INTO "LedgerEntry" SELECT one."accountId", made.seq, made.at, one.kind, made.key, one."repositoryId",
         one.actor, made.subject, one.data, made.previous, made.hash
       FROM json_populate_recordset(NULL::"LedgerEntry", $1::text::json) made, "LedgerEntry" one WHERE one.seq = ${one.seq}`,
      [JSON.stringify(rows)],
    );
    // Lets idle connections close in time.
    await sleep(0);
  }
}

/** The reader stops a few times, as a slow one would, and the live heap is measured while it does. */
async function download(stage: Stage, format: string, rows: number, collect: () => void) {
  const startedAt = performance.now();
  const response = await fetch(`${stage.url}/api/v1/accounts/${ACCOUNT}/audit?from=2000&to=2200&format=${format}`, {
    headers: { authorization: `Bearer ${stage.github.tokenFor(OWNER)}` },
  });
  const openingMs = performance.now() - startedAt;
  let [bytes, heapMb, samples, tail] = [0, 0, 0, Buffer.alloc(0)];
  for await (const piece of response.body ?? []) {
    bytes += piece.length;
    tail = Buffer.concat([tail, piece]).subarray(-300);
    if (bytes < (samples * rows * BYTES_PER_ROW) / SAMPLES) continue;
    samples += 1;
    await sleep(50);
    collect();
    heapMb = Math.max(heapMb, process.memoryUsage().heapUsed / 2 ** 20);
  }
  const ended = [`${rows.toLocaleString("en-US")} rows.`, `"total":${rows}}`].some((end) => tail.includes(end));
  if (!ended || response.headers.get(LEDGER_HEADER) !== "verified")
    throw new Error(`The ${format} audit is not whole.`);
  const seconds = (ms: number) => rounded(ms / 1000, 1);
  return {
    ...{ heapMb: rounded(heapMb, 1), residentMb: rounded(process.memoryUsage.rss() / 2 ** 20, 0) },
    ...{
      fileMb: rounded(bytes / 2 ** 20, 0),
      verifyS: seconds(openingMs),
      totalS: seconds(performance.now() - startedAt),
    },
  };
}

async function measure(stage: Stage, { say }: Options) {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  const audits = async (rows: number) => {
    await grow(stage, rows);
    const figures: Record<string, Awaited<ReturnType<typeof download>>> = {};
    for (const format of FORMATS) {
      figures[format] = await download(stage, format, rows, collect);
      say(`${rows} rows as ${format}: ${JSON.stringify(figures[format])}`);
    }
    return figures;
  };
  return { few: await audits(FEW), many: await audits(MANY) };
}

export const audit = defineBenchmark({
  name: "audit",
  about: "The memory and the time that an audit of 10,000 and of 100,000 merges takes through the API",
  async run(options) {
    const postgres = options.postgres ? await startPostgres() : undefined;
    const dataDir = mkdtempSync(join(tmpdir(), "relic-bench-"));
    process.on("exit", () => rmSync(dataDir, { recursive: true, force: true }));
    const database = await openDatabase(postgres ? { url: postgres.url } : { dataDir });
    const stage = await openStage({ database });
    try {
      await mergeOne(stage);
      return await measure(stage, options);
    } finally {
      await stage.close();
      await database.close();
      await postgres?.stop();
    }
  },
  targets: ({ few, many }) =>
    Object.fromEntries(
      FORMATS.map((format) => [
        `${format}: 100,000 rows hold no more heap than 10,000, within ${NOISE_MB} MB`,
        (many[format]?.heapMb ?? Number.NaN) <= (few[format]?.heapMb ?? 0) + NOISE_MB,
      ]),
    ),
});
