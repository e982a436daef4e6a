import { mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { requireGit } from "../sandbox/demo/ci.js";
import { OWNER, PEOPLE, startTrial } from "../sandbox/trial.js";
import { loadEnvFile } from "./environment.js";
import { stopSignal } from "./stop-signal.js";

/** Settings of a real installation, which a trial must not use. An empty one counts as unset, and wins over `.env`. */
const REAL = /^(APP_ID|PRIVATE_KEY|WEBHOOK_|DATABASE_URL|GITHUB_CLIENT_|RELIC_(URL|HOME_REPO))\w*$/;

export async function sandbox({ port }: { port: string }): Promise<void> {
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) throw new Error("--port takes a number from 0 to 65535.");
  await requireGit();
  loadEnvFile();
  const github = await startTrial(Number(port)).catch((error: NodeJS.ErrnoException) => {
    if (error.syscall !== "listen") throw error;
    const why = error.code === "EADDRINUSE" ? "something else is using it" : error.code;
    throw new Error(`The sandbox cannot listen on port ${port}: ${why}. Give another with --port.`);
  });
  const stopped = stopSignal();
  const tokens = new Map(PEOPLE.map((login) => [login, github.tokenFor(login)]));
  // In ./data, this App's secrets would outlive it and stand in the way of a real one.
  const dataDir = mkdtempSync(join(tmpdir(), "relic-trial-")).replaceAll("'", "'\\''");
  const blanked = Object.keys(process.env).flatMap((name) => (REAL.test(name) ? [` ${name}=`] : []));
  const settings = `GHE_HOST=${github.host} GHE_PROTOCOL=http RELIC_DATA_DIR='${dataDir}'${blanked.join("")}`;
  console.log(`A local GitHub is at ${github.url}
It has the organization acme, with the repositories .github and api. Ctrl-C stops it and discards them.

In a second terminal, in this folder, start Relic and open the link that it prints. The organization is acme.

  ${settings} npm start

The rest happens in the browser. Only for Relic's other commands, or for git, do you need these:

  export ${settings} GH_TOKEN=${tokens.get(OWNER)}
  git clone http://${OWNER}:${tokens.get(OWNER)}@${github.host}/acme/.github.git ../home

Open, approve and merge pull requests at ${github.url}, as any of these. Their tokens work only here.

${[...tokens].map(([login, token]) => `  ${login.padEnd(12)}${token}`).join("\n")}
`);
  await stopped;
  await github.close();
}
