// A private PostgreSQL cluster. As a script, `node scripts/postgres.mjs COMMAND...` runs the command
// with TEST_DATABASE_URL set to one.
import { execFile, execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { constants, tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

const DEBIAN = "/usr/lib/postgresql";

function findBinaries() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  const found = [
    ...(process.env.PATH ?? "").split(delimiter),
    ...versions.map((version) => join(DEBIAN, version, "bin")),
  ].find((folder) => ["initdb", "pg_ctl"].every((name) => existsSync(join(folder, name))));
  if (found) return found;
  throw new Error(
    `PostgreSQL is not installed: initdb and pg_ctl are neither on PATH nor under ${DEBIAN}. ` +
      "Install it with `apt-get install postgresql` or `brew install postgresql`.",
  );
}

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  if (process.getuid?.() !== 0) return {};
  const id = (flag) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  return { uid: id("-u"), gid: id("-g") };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** `restart({ immediate: true })` is a crash: the server recovers from its write-ahead log. */
export async function startPostgres() {
  const binaries = findBinaries();
  const user = unprivileged();
  const port = await freePort();
  const folder = mkdtempSync(join(tmpdir(), "relic-postgres-"));
  if (user.uid) chownSync(folder, user.uid, user.gid);
  const log = join(folder, "server.log");
  const options = { ...user, cwd: folder, env: { ...process.env, PGDATA: join(folder, "data") } };
  const run = (name, ...args) => promisify(execFile)(join(binaries, name), args, options);

  const settings = `-p ${port} -c listen_addresses=127.0.0.1 -c unix_socket_directories='' -c max_connections=300`;
  const start = () =>
    run("pg_ctl", "start", "--wait", "--log", log, "-o", settings).catch((cause) => {
      throw new Error(`PostgreSQL did not start:\n${readFileSync(log, "utf8")}`, { cause });
    });

  // A signal's default action skips the exit event. Where the program has a handler, it decides.
  const onSignal = (signal) => {
    if (process.listeners(signal).every((listener) => listener.removesCluster)) {
      process.exit(128 + constants.signals[signal]);
    }
  };
  onSignal.removesCluster = true;
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
  const remove = () => {
    process.off("exit", remove);
    for (const signal of signals) process.off(signal, onSignal);
    spawnSync(join(binaries, "pg_ctl"), ["stop", "--mode", "immediate"], options);
    rmSync(folder, { recursive: true, force: true });
  };
  process.on("exit", remove);
  for (const signal of signals) process.on(signal, onSignal);

  try {
    // --no-sync spares only initdb's own flush. The server keeps fsync on.
    await run("initdb", "-U", "relic", "-A", "trust", "-E", "UTF8", "--locale=C", "--no-sync");
    await start();
  } catch (error) {
    remove();
    throw error;
  }

  return {
    url: `postgresql://relic@127.0.0.1:${port}/postgres`,
    async restart({ immediate = false } = {}) {
      await run("pg_ctl", "stop", "--wait", "--mode", immediate ? "immediate" : "fast");
      await start();
    },
    async stop() {
      remove();
    },
  };
}

async function main([command, ...args]) {
  if (!command) throw new Error("Usage: node scripts/postgres.mjs COMMAND...");
  const postgres = await startPostgres();
  const env = { ...process.env, TEST_DATABASE_URL: postgres.url };
  const child = spawn(command, args, { stdio: "inherit", env });
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => child.kill(signal));
  const [code, signal] = await once(child, "exit");
  return code ?? 128 + constants.signals[signal];
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  process.exitCode = await main(process.argv.slice(2)).catch((error) => {
    console.error(error.message);
    return 1;
  });
}
