import { existsSync } from "node:fs";
import { readSettings, type Settings, SettingsError } from "../app/settings.js";
import { type Database, openDatabase } from "../store/database.js";

/** From the environment and, as with Probot, from `.env` for what the environment leaves unset. */
export function loadSettings(): Settings {
  if (existsSync(".env")) process.loadEnvFile(".env");
  return readSettings(process.env);
}

export async function openStore({ databaseUrl, dataDir }: Settings): Promise<Database> {
  if (!databaseUrl) return openDatabase({ dataDir });
  return openDatabase({ url: databaseUrl }).catch((error: NodeJS.ErrnoException) => {
    // Where a name has several addresses, Node's error has a code and no message.
    throw new SettingsError(`The database at DATABASE_URL could not be opened: ${error.message || error.code}`);
  });
}
