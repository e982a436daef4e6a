import parseDuration from "parse-duration";
import { readCharter } from "../../core/gate/packs/read.js";
import { HOUR, MINUTE } from "../../core/protocol/duration.js";
import { packsOnDisk } from "../../platform/pack-files.js";
import { Assumptions } from "../../sandbox/github/index.js";
import type { CharterFile } from "../../sandbox/rehearsal/charter.js";
import type { RehearsalOptions } from "../../sandbox/rehearsal/rehearsal.js";
import { readSource } from "../../sandbox/rehearsal/source.js";
import { ORGANIZATION } from "../../sandbox/trial.js";
import { problemLines, readRuleFile } from "../rule-files.js";
import { printable } from "../terminal.js";

const CI_TIMEOUT_MS = 10 * MINUTE;
const TAKEN = ["relic", "github-actions", "github-merge-queue", "sandbox-app"];

export interface Options {
  port: string;
  agent?: string[];
  ci?: string;
  ciTimeout?: string;
  from?: string;
  charter?: string;
  break?: string[];
}

/** Checks all that was given, so that nothing starts if some of it is wrong. */
export async function readOptions({
  port,
  agent = [],
  from,
  charter,
  break: broken = [],
  ...ci
}: Options): Promise<RehearsalOptions> {
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) throw new Error("--port takes a number from 0 to 65535.");
  return {
    port: Number(port),
    agents: [...new Set(agent.map(agentLogin))],
    ci: ciOptions(ci),
    faults: Object.fromEntries(broken.map((name) => [assumptionNamed(name), false])),
    charter: charter === undefined ? undefined : await charterIn(charter),
    source: from === undefined ? undefined : await readSource(from),
  };
}

function assumptionNamed(name: string): string {
  const known = Object.keys(new Assumptions());
  if (known.includes(name)) return name;
  throw new Error(`--break takes any of these, and not "${printable(name)}": ${known.join(", ")}.`);
}

function agentLogin(written: string): string {
  const name = written.toLowerCase().replace(/\[bot\]$/, "");
  if (!/^[a-z\d][a-z\d-]{0,29}$/.test(name))
    throw new Error(`--agent takes a name of up to 30 letters, digits and hyphens, not "${printable(written)}".`);
  if (TAKEN.includes(name)) throw new Error(`The sandbox already has an App named ${name}. Give --agent another name.`);
  return `${name}[bot]`;
}

function ciOptions({ ci: command, ciTimeout }: Pick<Options, "ci" | "ciTimeout">): RehearsalOptions["ci"] {
  if (command === undefined && ciTimeout === undefined) return undefined;
  if (!command?.trim()) throw new Error('Give --ci the command that runs your tests, such as --ci "npm test".');
  const timeoutMs = ciTimeout === undefined ? CI_TIMEOUT_MS : Math.round(parseDuration(ciTimeout) ?? 0);
  if (timeoutMs < 1000 || timeoutMs > 6 * HOUR)
    throw new Error("--ci-timeout takes a time from 1s to 6h, such as 20m.");
  return { command, timeoutMs, say: console.log };
}

async function charterIn(file: string): Promise<CharterFile> {
  const read = await readRuleFile(file);
  if ("fault" in read) throw new Error(problemLines(file, [{ line: 1, message: read.fault }]).join("\n"));
  const parsed = readCharter(read.text, packsOnDisk(file), { account: ORGANIZATION });
  if (parsed.ok) return { text: read.text, charter: parsed.value };
  const advice = `Mend the charter, and run this again. In the sandbox, the organization is ${ORGANIZATION}.`;
  throw new Error([...problemLines(file, parsed.problems), advice].join("\n"));
}
