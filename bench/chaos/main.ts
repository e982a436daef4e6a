import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import { FAULT_KINDS, type Fault } from "./diagnosis.js";
import { type Plan, Run } from "./run.js";

const STORIES_PRINTED = 3;

const atLeast = (least: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) < least)
    throw new InvalidArgumentError(`Write a whole number from ${least}.`);
  return Number(text);
};

const options = new Command("npm run chaos --")
  .description("Play a random history against three servers under faults, and compare the outcome with a model.")
  .option("--seed <n>", "chooses the events and the faults", atLeast(0), 1)
  .option("--events <n>", "how many things people do", atLeast(1), 10_000)
  .option("--kills <n>", "how often a server gets SIGKILL; the database restarts once in ten", atLeast(0), 100)
  .option("--speed <n>", "how many times faster than real time the clock runs", atLeast(1), 10)
  .parse()
  .opts<Omit<Plan, "folder">>();

const startedAt = Date.now();
const seconds = () => Math.round((Date.now() - startedAt) / 1000);
const folder = mkdtempSync(join(tmpdir(), "relic-chaos-"));
const headline = ({ kind, says }: Fault) => `${kind}: ${says}`;
const whole = (fault: Fault) => `${headline(fault)}\n${fault.story?.() ?? ""}\n`;
const record = (faults: Fault[]) => writeFileSync(join(folder, "faults.txt"), faults.map(whole).join("\n"));

console.log(`Faults and the servers' log go to ${folder}, which a clean run removes.`);
const run = await Run.start({ ...options, folder });
const { faults, counts } = await run
  .play((progress, falsePasses) => {
    console.log(`${seconds()} s: ${progress}, ${falsePasses.length} of them false`);
    record(falsePasses);
  })
  .then(() => run.converge())
  .finally(() => run.close());

const failed = faults.length > 0 || counts.crashes > 0;
if (failed) {
  record(faults);
  for (const [index, fault] of faults.entries()) console.log(index < STORIES_PRINTED ? whole(fault) : headline(fault));
} else rmSync(folder, { recursive: true });

const total = (wanted: Fault["kind"]) => [wanted, faults.filter(({ kind }) => kind === wanted).length];
const totals = Object.fromEntries(FAULT_KINDS.map(total));
const underReplacedCharter = faults.filter((fault) => fault.underReplacedCharter).length;
console.log(JSON.stringify({ ...totals, underReplacedCharter, ...counts, seed: options.seed, seconds: seconds() }));
process.exitCode = failed ? 1 : 0;
