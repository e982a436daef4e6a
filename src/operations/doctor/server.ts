import { setTimeout } from "node:timers/promises";
import type { Database } from "../../platform/store/database.js";
import { inInbox } from "../../platform/store/inbox.js";
import { type Diagnosis, ok, wrong } from "./diagnosis.js";

const QUESTION = "server:ping";
const ANSWER = "server:pong";
const ATTEMPTS = 30;
const PAUSE_MS = 100;

/**
 * Answers `relic doctor`'s ping through the store, which works from any machine. Resolves to a function that stops it.
 */
export function answerDoctor(database: Database): Promise<() => void> {
  return database.subscribe((topic) => topic === QUESTION && database.publish(ANSWER));
}

/** How many of these webhook deliveries the store has. Null if no server is running on it. */
export async function receivedByServer(database: Database, guids: readonly string[]): Promise<number | null> {
  return (await examineServer(database)).state === "ok" ? (await inInbox(database.prisma, guids)).size : null;
}

export async function examineServer(database: Database): Promise<Diagnosis> {
  let answered = false;
  const unsubscribe = await database.subscribe((topic) => {
    answered ||= topic === ANSWER;
  });
  // Only this process can have an embedded store open, and it answers at once.
  for (let left = database.kind === "embedded" ? 1 : ATTEMPTS; left > 0 && !answered; left--) {
    database.publish(QUESTION);
    if (!answered) await setTimeout(PAUSE_MS);
  }
  unsubscribe();
  if (answered) return ok("server", "A server is running on this store.");
  return wrong(
    "server",
    "Relic is down: no server is running on this store. New commits wait, and passes are not taken back.",
    "Start it with `npm start` or `relic serve`. If it is running, give this command its `RELIC_DATA_DIR` or `DATABASE_URL`.",
  );
}
