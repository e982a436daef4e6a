import { type Call, connect } from "../../operations/api/client.js";
import { Clone } from "../../platform/git/clone.js";

export interface Options {
  /** `OWNER/NAME` */
  repo?: string;
  json?: boolean;
}

/** A client for the member's server, and the repository that the command is about. */
export interface Session {
  call: Call;
  account: string;
  repo: string;
}

const REPOSITORY = /(?:^|[/:])([\w.-]+)\/([\w.-]+?)(?:\.git)?\/?$/;

/** Runs git in a folder and returns its output. Undefined if it fails, as outside a clone. */
export const gitIn = (directory: string, ...args: string[]) => new Clone(directory).git(...args).catch(() => undefined);

/** The same in the current folder. Undefined also if git prints nothing. */
export const gitOutput = async (...args: string[]) => (await gitIn(".", ...args))?.trim() || undefined;

/** As with `gh`, a fork's `upstream` comes before its `origin`. */
export async function remoteIn(directory: string): Promise<string | undefined> {
  const url = async (name: string) => (await gitIn(directory, "config", "--get", `remote.${name}.url`))?.trim();
  return (await url("upstream")) || url("origin");
}

export async function findRepository(named?: string): Promise<{ account: string; repo: string } | undefined> {
  const { GH_REPO, GITHUB_REPOSITORY } = process.env;
  const written = named ?? (GH_REPO || (await remoteIn(".")) || GITHUB_REPOSITORY);
  const [, account, repo] = REPOSITORY.exec(written ?? "") ?? [];
  return account && repo ? { account, repo } : undefined;
}

/** The server, or what is missing to reach it. */
export function findServer(): { call: Call; url: string; token: string } | { missing: string[] } {
  const { RELIC_URL: url = "", GH_TOKEN, GITHUB_TOKEN } = process.env;
  const token = (GH_TOKEN || GITHUB_TOKEN || "").trim();
  const missing = [
    !/^https?:\/\/\S+$/.test(url.trim()) &&
      "No server: set RELIC_URL to its address, such as https://relic.example.com.",
    !/^[\x21-\x7e]+$/.test(token) &&
      "No token: set GH_TOKEN or GITHUB_TOKEN to your GitHub token. `gh auth token` prints it, with `--hostname HOST` on GitHub Enterprise.",
  ].filter((line) => line !== false);
  return missing.length > 0 ? { missing } : { call: connect(url.trim(), token), url: url.trim(), token };
}

export const NO_REMOTE = "No remote: run this in a clone of a GitHub repository, or give --repo OWNER/NAME.";

export async function openSession({ repo }: Options): Promise<Session> {
  const [server, repository] = [findServer(), await findRepository(repo)];
  if ("call" in server && repository) return { call: server.call, ...repository };
  throw new Error([...("missing" in server ? server.missing : []), ...(repository ? [] : [NO_REMOTE])].join("\n"));
}
