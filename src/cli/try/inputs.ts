import { execFile } from "node:child_process";
import { closeSync, existsSync, openSync, rmSync } from "node:fs";
import { getSystemErrorMap, promisify } from "node:util";
import { SECOND } from "../../core/protocol/duration.js";
import { printable } from "../terminal.js";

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

/** Undefined if there is none, or it is something other than a token. */
export async function findToken(webUrl: string): Promise<string | undefined> {
  const fromGh = () =>
    promisify(execFile)("gh", ["auth", "token", "--hostname", new URL(webUrl).host], { timeout: 10 * SECOND }).then(
      ({ stdout }) => stdout,
      () => "",
    );
  const token = (process.env.GH_TOKEN?.trim() || process.env.GITHUB_TOKEN?.trim() || (await fromGh())).trim();
  return /^[\x21-\x7e]+$/.test(token) ? token : undefined;
}

/** Throws unless the file can be written, and leaves it as it was. */
export function requireWritable(file: string): void {
  const existed = existsSync(file);
  try {
    closeSync(openSync(file, "a"));
  } catch (error) {
    const { errno = 0, message } = error as NodeJS.ErrnoException;
    throw new Error(printable(`Cannot write ${file}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`));
  }
  if (!existed) rmSync(file);
}
