import { existsSync } from "node:fs";
import { readSettings, type Settings, SettingsError } from "../app/settings.js";
import type { Database } from "../store/database.js";

/** As with Probot, `.env` supplies what the environment leaves unset. */
export function loadEnvFile(): void {
  if (existsSync(".env")) process.loadEnvFile(".env");
}

export function loadSettings(): Settings {
  loadEnvFile();
  return readSettings(process.env);
}

export async function openStore({ databaseUrl, dataDir }: Settings): Promise<Database> {
  const { openDatabase } = await import("../store/database.js");
  if (!databaseUrl) return openDatabase({ dataDir });
  return openDatabase({ url: databaseUrl }).catch((error: NodeJS.ErrnoException) => {
    // Where a name has several addresses, Node's error has a code and no message.
    throw new SettingsError(`The database at DATABASE_URL could not be opened: ${error.message || error.code}`);
  });
}
