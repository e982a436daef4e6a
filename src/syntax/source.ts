import { once } from "node:events";
import { Worker } from "node:worker_threads";
import pLimit from "p-limit";
import { dialectOf } from "./languages.js";
import { FAULTS, MOST_SOURCE_BYTES, type Outline, unreadable } from "./outline.js";
import type { Request, Tasks } from "./worker.js";

const MOST_MS = 5000;
const MOST_HEAP_MB = 256;
/** WebAssembly's memory never shrinks, so the thread ends when it has no work. */
const IDLE_MS = 30_000;
/** A thread runs only compiled code, even where this file is run as TypeScript. */
const SCRIPT = new URL(import.meta.url.endsWith(".ts") ? "../../dist/syntax/worker.js" : "worker.js", import.meta.url);

const inTurn = pLimit(1);
let thread: Worker | undefined;
let idle: NodeJS.Timeout | undefined;

function endThread(): void {
  void thread?.terminate();
  thread = undefined;
}

/** A stack or a heap that overflowed, as opposed to a fault of Relic's own. */
const isExhaustion = (error: unknown) =>
  error instanceof Error &&
  (/^(Range|Runtime)Error$/.test(error.name) || ("code" in error && error.code === "ERR_WORKER_OUT_OF_MEMORY"));

/** Anyone can write the text, so it is parsed in a thread that can be ended. A string is the reason for no answer. */
async function ask(request: Request): Promise<unknown> {
  clearTimeout(idle);
  if (!thread) {
    thread = new Worker(SCRIPT, { execArgv: [], resourceLimits: { maxOldGenerationSizeMb: MOST_HEAP_MB } });
    // A thread that is being ended may still fail, when nobody waits for it.
    thread.on("error", () => {});
  }
  const signal = AbortSignal.timeout(MOST_MS);
  try {
    thread.ref();
    thread.postMessage(request);
    const [answer] = await once(thread, "message", { signal });
    thread.unref();
    idle = setTimeout(endThread, IDLE_MS).unref();
    return answer;
  } catch (error) {
    endThread();
    if (signal.aborted) return FAULTS.slow;
    if (isExhaustion(error)) return FAULTS.complex;
    throw error;
  }
}

async function run<Task extends keyof Tasks>(task: Task, path: string, text: string) {
  const dialect = dialectOf(path);
  if (!dialect) return undefined;
  if (Buffer.byteLength(text) > MOST_SOURCE_BYTES) return FAULTS.large;
  if (text.slice(0, 8000).includes("\0")) return FAULTS.binary;
  return (await inTurn(ask, { task, dialect, text })) as Awaited<ReturnType<Tasks[Task]>> | string;
}

/** What a file exports. One in no known language exports nothing. */
export async function outlineOf(path: string, text: string): Promise<Outline> {
  const answer = await run("outline", path, text);
  return typeof answer === "string" ? unreadable(answer) : (answer ?? { declarations: [] });
}

/** How often each name stands in a file's code, comments and strings aside. Undefined where it cannot be read. */
export async function identifiersOf(path: string, text: string): Promise<Map<string, number> | undefined> {
  const answer = await run("identifiers", path, text);
  return typeof answer === "string" ? undefined : answer;
}
