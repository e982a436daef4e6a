import { count, series } from "../core/protocol/words.js";
import { type LiveReport, runLive } from "../operations/doctor/live/run.js";
import { loadCredentials } from "../platform/credentials.js";
import { sleep, systemClock } from "../platform/store/clock.js";
import { openDatabase } from "../platform/store/database.js";
import { loadSettings } from "./environment.js";
import { findToken, repositoryIn } from "./github-inputs.js";
import { operate } from "./operator/operate.js";
import { catchSignals } from "./prove/run.js";

const INDENT = " ".repeat(27);
const STAYS =
  "GitHub lets nobody remove a pull request with its comments, commits and checks, or a repository's only commit. Deleting the repository does.";

export function formatReport(report: LiveReport, version: string): string {
  const { github, checks, left, requests, writes, seconds } = report;
  const lines = checks.flatMap(({ check, state, claim, says, risk }) => [
    `  ${state.padEnd(10)}${check.padEnd(15)}${claim}`,
    ...[says, risk].flatMap((text) => (text ? INDENT + text : [])),
  ]);
  const words = { ok: "passed", wrong: "failed", unknown: "did not finish", untested: "not tested" };
  const tally = Object.entries(words).flatMap(([counted, word]) => {
    const { length } = checks.filter(({ state }) => state === counted);
    return length > 0 ? `${length} ${word}` : [];
  });
  return [
    `Relic ${version} on ${github}`,
    ...lines,
    "",
    `${series(tally)}. It made ${count(requests, "request")}, ${writes} of them writes, in ${seconds} s.`,
    left ?? "No branch, ruleset, label or open pull request of the run is left.",
    STAYS,
  ].join("\n");
}

export async function doctorLive(
  { live, json = false }: { live: string; json?: boolean },
  version: string,
): Promise<void> {
  const settings = loadSettings();
  const { owner, name: repo } = repositoryIn(live, settings.webUrl);
  const credentials = loadCredentials(settings);
  if (!credentials)
    throw new Error(
      "This needs the App's credentials. Run it in the server's folder, with its settings. To register an App, run `relic serve`.",
    );
  const token = await findToken(settings.webUrl);
  if (!token) throw new Error("No token: set GH_TOKEN or GITHUB_TOKEN to your GitHub token, or run `gh auth login`.");

  const report = await runLive({
    ...{ credentials, token, apiUrl: settings.apiUrl, homeRepo: settings.homeRepo, clock: systemClock },
    repository: { owner, repo },
    wait: (ms, signal) => sleep(systemClock, ms, signal),
    openStore: () => openDatabase({ memory: true }),
    // Where the store cannot be asked, GitHub's list of deliveries still shows whether a server answered.
    receivedByServer: (guids) => operate("received", { guids }).catch(() => null),
    interrupt: catchSignals(),
    onProgress: (step) => console.error(`${step}…`),
  });
  const { exitCode, ...rest } = report;
  process.exitCode = exitCode;
  console.log(
    json
      ? JSON.stringify({ ok: exitCode === 0, relic: version, ...rest }, null, 2)
      : `\n${formatReport(report, version)}`,
  );
}
