// Runs `relic try` with a token that can only read, and compares each merge with the installed App's backtest.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { stringify } from "yaml";
import { z } from "zod";
import type { ApiExchange } from "../../../src/sandbox/github/index.js";
import { textOf } from "../acts/charters.js";
import { OWNER, written } from "../acts/scene.js";
import { storyOfMerge } from "../diagnosis.js";
import { charterAt, latest, type Protocol } from "../model/history.js";
import { CHECK_NAMES } from "../model/verdict.js";
import type { Reporting } from "./reporting.js";

const MAX_REQUESTS = 300;
const MERGES_TRIED = 100;
const READING = ["metadata", "contents", "issues", "pull_requests", "checks", "statuses", "actions", "members"];

const outcome = z.enum(["held", "passed", "exempt", "unknown"]);
const trialSchema = z.object({
  merges: z.array(
    z.object({ number: z.number(), protocols: z.record(z.string(), outcome), why: z.record(z.string(), z.string()) }),
  ),
});
const backtestSchema = z.object({
  counts: z.record(outcome, z.number()),
  pulls: z.array(z.object({ number: z.number(), outcome })),
  next_page: z.number().nullable(),
});

const isWrite = ({ kind, method, requestBody }: ApiExchange) =>
  kind === "graphql" ? /\bmutation\b/.test(z.object({ query: z.string() }).parse(requestBody).query) : method !== "GET";

/** The sandbox's log of its requests includes those that were refused. */
async function runTry({ github, fleet, accounts, account }: Reporting) {
  const file = join(fleet.folder, `${account.login}.yml`);
  writeFileSync(file, textOf(account, charterAt(account)));
  const permissions = Object.fromEntries(READING.map((name) => [name, "read" as const]));
  const token = github.tokenFor("reader[bot]", { account: account.login, permissions });
  const requests: ApiExchange[] = [];
  const unsubscribe = github.onExchange((exchange) => {
    if (exchange.kind === "webhook" || exchange.installation === null) return;
    if (accounts.every(({ installation }) => installation !== exchange.installation)) requests.push(exchange);
  });
  const result = await fleet.command(["try", account.repo, "--charter", file, "--json"], token).finally(unsubscribe);
  return { ...result, requests };
}

/** It lists only the merges that it would have held or cannot judge, and counts the rest. */
async function backtest({ github, fleet, account }: Reporting, protocol: Protocol) {
  const outcomes = new Map<number, z.infer<typeof outcome>>();
  for (let page = 1; ; page++) {
    const response = await fetch(`${fleet.listening[0]?.url}/api/v1/accounts/${account.login}/backtest`, {
      method: "POST",
      headers: { authorization: `Bearer ${github.tokenFor(OWNER)}`, "content-type": "application/json" },
      body: JSON.stringify({ text: stringify(written(protocol, "A trial")), repo: "app", page, per_page: 100 }),
    });
    if (!response.ok) throw new Error(`The backtest failed: ${await response.text()}`);
    const { counts, pulls, next_page } = backtestSchema.parse(await response.json());
    for (const pull of pulls) outcomes.set(pull.number, pull.outcome);
    if (next_page === null) return { counts, outcomes };
  }
}

export async function compareTrial(reporting: Reporting): Promise<void> {
  const { chronicle, account, counts, faults } = reporting;
  const merged = account.pulls.filter(({ states }) => latest(states).state === "merged");
  const report = (says: string, story = "") =>
    faults.push({ kind: "wrongTry", says: `${account.repo}: ${says}`, story: () => story });
  if (merged.length === 0) return;

  const { output, failure, requests } = await runTry(reporting);
  const writes = requests.filter(isWrite);
  counts.tryWrites += writes.length;
  counts.tryMostRequests = Math.max(counts.tryMostRequests, requests.length);
  for (const { method, path } of writes) report(`relic try wrote: ${method} ${path}`);
  if (requests.length === 0 || requests.length > MAX_REQUESTS) report(`relic try made ${requests.length} requests`);
  if (failure) return void report(`relic try failed: ${failure}`);

  const { merges } = trialSchema.parse(JSON.parse(output));
  counts.tryMerges += merges.length;
  if (merges.length !== Math.min(merged.length, MERGES_TRIED))
    report(`relic try replayed ${merges.length} of ${merged.length} merges`);
  // Relic may miss a merge into a branch with no rules, where every protocol is exempt.
  const governed = merged.filter(({ bases }) => CHECK_NAMES[latest(bases).branch]);
  const [compared, held] = [new Set<number>(), new Set<number>()];
  for (const protocol of charterAt(account).protocols) {
    const installed = await backtest(reporting, protocol);
    const replayed = Object.values(installed.counts).reduce((sum, count) => sum + count);
    if (replayed < governed.length || replayed > merged.length)
      report(`the backtest replayed ${replayed} of ${merged.length} merges`);
    for (const { number, protocols, why } of merges) {
      const [tried = "unknown", backtested] = [protocols[protocol.id], installed.outcomes.get(number)];
      if (tried === "unknown" || backtested === "unknown") continue;
      if (tried !== "exempt") compared.add(number);
      if (tried === "held") held.add(number);
      if ((tried === "held") === (backtested === "held")) continue;
      const pull = merged.find((one) => one.number === number);
      const says = `#${number} is ${tried} by ${protocol.id} in relic try, and ${backtested ?? "not held"} in the backtest`;
      report(says, `${why[protocol.id] ?? ""}\n${pull ? storyOfMerge(chronicle, account, pull) : ""}`);
    }
  }
  counts.tryCompared += compared.size;
  counts.tryComparedHeld += held.size;
}
