import { type ChildProcess, execFile } from "node:child_process";
import { once } from "node:events";
import { createWriteStream, type WriteStream } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { MAIN, startServer } from "../server.js";
import type { Pace } from "./pace.js";

const SIZE = 3;
const PRELOAD = new URL("preload.js", import.meta.url).href;
/** The processes are killed so often that V8's optimizing compilers cost more CPU than they save. */
const V8_OPTIONS = [
  "--max-opt=1",
  "--no-wasm-tier-up",
  "--no-wasm-dynamic-tiering",
  "--single-threaded-gc",
  "--min-semi-space-size=32",
  "--max-semi-space-size=32",
];
const PATIENCE_MS = 300_000;

export interface Server {
  child: ChildProcess;
  /** Set while it listens. */
  url?: string;
}

/** Three `relic serve` processes, each started again as soon as it ends. */
export class Fleet {
  kills = 0;
  /** Processes that ended by themselves after they had begun to listen. */
  crashes = 0;
  readonly #servers = new Set<Server>();
  readonly #log: WriteStream;
  #stopping = false;

  constructor(
    readonly folder: string,
    private readonly env: Record<string, string>,
    private readonly pace: Pace,
  ) {
    this.#log = createWriteStream(join(folder, "relic.log"));
    for (let count = 0; count < SIZE; count++) this.#start();
  }

  get listening(): Server[] {
    return [...this.#servers].filter(({ url }) => url);
  }

  async ready(count = SIZE): Promise<void> {
    for (const deadline = Date.now() + PATIENCE_MS; this.listening.length < count; await sleep(20)) {
      if (Date.now() > deadline) throw new Error(`relic serve does not start. Its log is in ${this.folder}.`);
    }
  }

  kill(server: Server): void {
    this.kills++;
    server.url = undefined;
    server.child.kill("SIGKILL");
  }

  /** Moves every clock of the run forward. */
  skip(ms: number): void {
    this.pace.skippedMs += ms;
    for (const { child } of this.#servers) child.stdin?.write(`${JSON.stringify(this.pace)}\n`);
  }

  /** Runs `relic` on the run's clock, with a token and none of the App's credentials. */
  command(args: string[], token: string): Promise<{ output: string; failure: string | undefined }> {
    const { GHE_HOST, GHE_PROTOCOL } = this.env;
    const RELIC_URL = this.listening[0]?.url;
    const env = { GHE_HOST, GHE_PROTOCOL, RELIC_URL, GH_TOKEN: token, CHAOS_PACE: JSON.stringify(this.pace) };
    const options = { cwd: this.folder, env, maxBuffer: 2 ** 28, timeout: PATIENCE_MS };
    return new Promise((resolve) => {
      execFile(
        process.execPath,
        [...V8_OPTIONS, "--import", PRELOAD, MAIN, ...args],
        options,
        (error, output, errors) => resolve({ output, failure: error ? errors || error.message : undefined }),
      ).stdin?.end();
    });
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all([...this.#servers].map(({ child }) => child.kill("SIGKILL") && once(child, "close")));
    await new Promise((resolve) => this.#log.end(resolve));
  }

  #start(): void {
    const { child, listening } = startServer({
      folder: this.folder,
      env: { ...this.env, CHAOS_PACE: JSON.stringify(this.pace) },
      nodeOptions: [...V8_OPTIONS, "--import", PRELOAD],
      onLine: (line) => this.#log.write(`${line}\n`),
    });
    const server: Server = { child };
    this.#servers.add(server);
    // One that has just been killed takes no more lines.
    child.stdin?.on("error", () => {});
    listening.then((url) => {
      server.url = url;
    });
    child.on("close", () => {
      this.#servers.delete(server);
      if (this.#stopping) return;
      if (server.url) this.crashes++;
      this.#start();
    });
  }
}
