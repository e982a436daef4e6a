import { existsSync, readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { parse } from "dotenv";
import { readSettings, type Settings, SettingsError } from "../platform/settings.js";
import type { Database } from "../platform/store/database.js";

/** As with Probot, `.env` supplies what the environment leaves unset. */
export function loadEnvFile(): void {
  if (!existsSync(".env")) return;
  // Node's own reader loses the key after a byte order mark, and in some releases the one after a blank line.
  for (const [key, value] of Object.entries(parse(readEnvFile()))) {
    if (value.includes("\ufffd")) throw new SettingsError(`${key} in .env is not in UTF-8. Save the file as UTF-8.`);
    process.env[key] ??= value;
  }
}

function readEnvFile(): Buffer {
  let bytes: Buffer;
  try {
    bytes = readFileSync(".env");
  } catch (error) {
    throw new SettingsError(`.env could not be read: ${(error as Error).message}`);
  }
  if (bytes.includes(0)) throw new SettingsError(".env is in UTF-16, or is not text. Save it as UTF-8.");
  return bytes;
}

export function loadSettings(): Settings {
  loadEnvFile();
  return readSettings(process.env);
}

export async function openStore({ databaseUrl, dataDir }: Settings): Promise<Database> {
  // On a machine with much memory, V8 lets the heap grow to four times what is live before it collects.
  setFlagsFromString("--heap-growing-percent=30");
  const { openDatabase } = await import("../platform/store/database.js");
  if (!databaseUrl) return openDatabase({ dataDir });
  return openDatabase({ url: databaseUrl }).catch((error: NodeJS.ErrnoException) => {
    // Where a name has several addresses, Node's error has a code and no message.
    throw new SettingsError(`The database at DATABASE_URL could not be opened: ${error.message || error.code}`);
  });
}
