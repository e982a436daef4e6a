import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE } from "../../src/core/protocol/duration.js";
import { LEDGER_HEADER } from "../../src/operations/audit/shapes.js";
import { type Database, openDatabase } from "../../src/platform/store/database.js";
import { hashOfEntry, ledgerHead } from "../../src/platform/store/ledger.js";
import { defineBenchmark } from "../benchmark.js";
import { Acme, checkRule, OWNER, TEAM_RULE } from "../rig/acme.js";
import { ACCOUNT, type Rig, stop, until, withRig } from "../rig/rig.js";
import { residentMb } from "../rig/usage.js";
import { range, rounded } from "../samples.js";

const [FEW, MANY, PER_INSERT, SAMPLE_MS] = [10_000, 100_000, 5000, 20];
/** A longer run sees more collections, and so a higher peak. The 90,000 further rows are over 60 MB as HTML alone. */
const NOISE = 0.05;

/** Every format takes its rows from one reader, and all three would take minutes. */
const askFor = ({ github }: Rig, url: string) =>
  fetch(`${url}/api/v1/accounts/${ACCOUNT}/audit?from=2000&to=2200&format=html`, {
    headers: { authorization: `Bearer ${github.tokenFor(OWNER)}` },
  });

/** Has a server record one approved and tested merge. */
async function mergeOne(rig: Rig): Promise<void> {
  const { acme, repo, server } = await Acme.served(rig, [TEAM_RULE, checkRule("test")]);
  const pull = acme.open(repo);
  acme.check(pull, "test");
  acme.approve(pull);
  await until("a pass", () => acme.verdict(pull) === "success");
  rig.github.merge({ by: OWNER, pull });
  await until("the merge's row", async () => (await (await askFor(rig, server.url)).text()).includes("app#1"), 1000);
  await rig.quiet();
  await stop(server, "SIGTERM");
}

/** Copies that merge, a minute apart and with a true chain of hashes, until the ledger has `total` merges. */
async function grow(database: Database, total: number): Promise<void> {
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

/** This process fills the store, and a new server then serves the audit. Its start has a peak of its own, so this samples. */
async function measure(rig: Rig, rows: number) {
  const database = await openDatabase(rig.store);
  await grow(database, rows).finally(() => database.close());
  const server = await rig.serve();
  await rig.quiet(1000);

  const [beforeMb, startedAt] = [residentMb(server), performance.now()];
  const seconds = () => rounded((performance.now() - startedAt) / 1000, 1);
  let [peakMb, bytes, tail] = [beforeMb, 0, Buffer.alloc(0)];
  const sampling = setInterval(() => (peakMb = Math.max(peakMb, residentMb(server))), SAMPLE_MS).unref();
  const response = await askFor(rig, server.url);
  const verifyS = seconds();
  for await (const piece of response.body ?? []) {
    bytes += piece.length;
    tail = Buffer.concat([tail, piece]).subarray(-300);
  }
  const totalS = seconds();
  clearInterval(sampling);
  await stop(server, "SIGTERM");
  if (!tail.includes(`${rows.toLocaleString("en-US")} rows.`) || response.headers.get(LEDGER_HEADER) !== "verified")
    throw new Error("The audit is not whole.");
  const megabytes = { beforeMb: Math.round(beforeMb), peakMb: Math.round(peakMb), fileMb: Math.round(bytes / 2 ** 20) };
  return { ...megabytes, verifyS, totalS };
}

export const audit = defineBenchmark({
  name: "audit",
  about: "The server's peak memory, and the time, for an audit of 10,000 and of 100,000 merges through the API",
  run: (options) =>
    withRig(options, async (rig) => {
      await mergeOne(rig);
      const few = await measure(rig, FEW);
      options.say(`${FEW} rows: ${JSON.stringify(few)}`);
      return { few, many: await measure(rig, MANY) };
    }),
  targets: ({ few, many }) => ({
    "100,000 rows take no more resident memory than 10,000, within 5%": many.peakMb <= few.peakMb * (1 + NOISE),
  }),
});
