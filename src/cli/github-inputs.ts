import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { SECOND } from "../core/protocol/duration.js";
import { printable } from "./terminal.js";

const HOST =
  /^(?:[a-z+]+:\/\/(?:[^@/]*@)?([^/]+)\/|[\w.-]+@([^:/]+):|([\w-]+(?:\.[\w-]+)+(?::\d+)?)\/(?=[^/]+\/[^/]))/i;
const NAMED = /^([a-z\d][\w-]{0,99})\/([\w.-]{1,100}?)(?:\.git)?([/?#].*)?$/i;

/** `OWNER/REPO`, a remote, or the address of any of the repository's pages. */
export function repositoryIn(written: string, webUrl: string): { owner: string; name: string } {
  const [prefix = "", ...hosts] = HOST.exec(written.trim()) ?? [];
  const [, owner, name, rest = "/"] = NAMED.exec(written.trim().slice(prefix.length)) ?? [];
  if (!owner || !name || (!prefix && rest !== "/"))
    throw new Error("Name the repository as OWNER/REPO, such as acme/app, or paste its URL.");
  const host = hosts
    .find(Boolean)
    ?.toLowerCase()
    .replace(/^(www|ssh)\.|:\d+$/g, "");
  // The token is for one GitHub, and the same name on another is another repository.
  if (host && host !== new URL(webUrl).hostname)
    throw new Error(printable(`That repository is on ${host}, not ${webUrl}. Set GHE_HOST to its host.`));
  return { owner, name };
}

/** Undefined if there is none. */
export async function findToken(webUrl: string): Promise<string | undefined> {
  const fromGh = () =>
    promisify(execFile)("gh", ["auth", "token", "--hostname", new URL(webUrl).host], { timeout: 10 * SECOND }).then(
      ({ stdout }) => stdout,
      () => "",
    );
  const token = (process.env.GH_TOKEN?.trim() || process.env.GITHUB_TOKEN?.trim() || (await fromGh())).trim();
  if (/[^\x21-\x7e]/.test(token))
    throw new Error("GH_TOKEN or GITHUB_TOKEN holds something other than a token. Set it to the token alone.");
  return token || undefined;
}
