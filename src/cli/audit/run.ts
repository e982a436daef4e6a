import { constants, createWriteStream } from "node:fs";
import { access, rename, rm, stat } from "node:fs/promises";
import { dirname, extname } from "node:path";
import { pipeline } from "node:stream/promises";
import { parsePeriod } from "../../operations/audit/period.js";
import { AUDIT_FORMATS, type AuditRequest } from "../../operations/audit/shapes.js";
import { type Deliver, fromServer, fromStore } from "./sources.js";

type Options = Omit<AuditRequest, "format"> &
  Partial<Pick<AuditRequest, "format"> & { account: string; output: string; store: boolean }>;

const toTerminal: Deliver = (pieces) =>
  pipeline(pieces, process.stdout, { end: false }).catch((error) => {
    if (error.code !== "EPIPE") throw error;
  });

/** The file gets its name only once it is whole. A pipe or a device is written as it is, since renaming would replace it. */
async function toFile(path: string): Promise<Deliver> {
  const found = await stat(path).catch(() => undefined);
  if (found?.isDirectory()) throw new Error(`${path} is a folder. Give --output the name of a file.`);
  if (found && !found.isFile()) return (pieces) => pipeline(pieces, createWriteStream(path));
  await access(dirname(path), constants.W_OK).catch(() => {
    throw new Error(`${path} cannot be written: its folder does not exist, or is not yours to write to.`);
  });
  return async (pieces) => {
    const partial = `${path}.${process.pid}.part`;
    try {
      await pipeline(pieces, createWriteStream(partial));
      await rename(partial, path);
    } finally {
      await rm(partial, { force: true });
    }
  };
}

export async function audit({ output, store, account: named, ...options }: Options): Promise<void> {
  // A mistake in a date is told before the store is opened.
  parsePeriod(options, Date.now());
  const [repo, account = named] = options.repo?.split("/").reverse() ?? [];
  if (named && named.toLowerCase() !== account?.toLowerCase())
    throw new Error(`--repo is in ${account}, and --account is ${named}. Leave one of them out.`);
  const format =
    options.format ?? AUDIT_FORMATS.find((each) => extname(output ?? "").toLowerCase() === `.${each}`) ?? "csv";
  const source = process.env.RELIC_URL?.trim() && !store ? fromServer : fromStore;
  const { ok } = await source(account, { ...options, repo, format }, output ? await toFile(output) : toTerminal);
  if (ok) return;
  console.error("relic: The ledger is broken, so this audit cannot be relied on. Its opening says where.");
  process.exitCode = 1;
}
