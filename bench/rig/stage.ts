import { startPostgres } from "../../scripts/postgres.mjs";
import { MINUTE } from "../../src/core/protocol/duration.js";
import { openDatabase } from "../../src/platform/store/database.js";
import { openStage, type Stage } from "../../src/sandbox/stage.js";
import type { Options } from "../benchmark.js";

/** Runs `measure` with Relic and the sandbox both in this process, on a clock that it can advance. */
export async function withStage<T>(options: Options, measure: (stage: Stage, options: Options) => Promise<T>) {
  const postgres = options.postgres ? await startPostgres() : undefined;
  const database = await openDatabase(postgres ? { url: postgres.url } : { memory: true });
  const stage = await openStage({ database, settleTimeoutMs: 10 * MINUTE });
  try {
    return await measure(stage, options);
  } finally {
    await stage.close();
    await database.close();
    await postgres?.stop();
  }
}
