// Carries out a Dockerfile's instructions in a scratch folder, where no Docker engine runs. Each stage gets a folder
// for its root, and this machine's Node stands in for the base image. What it does not understand is an error.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { chownSync, cpSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { basename, join, posix, relative } from "node:path";

const isRoot = process.getuid() === 0;

function linesOf(path) {
  const lines = readFileSync(path, "utf8")
    .replace(/^#.*\n/gm, "")
    .replaceAll("\\\n", " ")
    .split("\n");
  return lines.map((line) => line.trim()).filter(Boolean);
}

function readInstruction(line) {
  const [, name, written, rest] = /^(\w+)\s+((?:--\S+\s+)*)(.*)$/.exec(line);
  const flags = Object.fromEntries([...written.matchAll(/--([\w-]+)=(\S+)/g)].map(([, flag, value]) => [flag, value]));
  return { name, flags, rest, words: rest.split(/\s+/) };
}

function contextFilter(context) {
  const rules = linesOf(join(context, ".dockerignore"));
  for (const rule of rules) assert.match(rule, /^(\*|!?[\w./-]+)$/, "This script knows only `*` and plain paths.");
  return (path) => {
    const within = `${relative(context, path)}/`;
    const last = rules.findLast((rule) => rule === "*" || within.startsWith(`${rule.replace(/^!/, "")}/`));
    return last === undefined || last.startsWith("!");
  };
}

/** Returns the last stage. `shell(command, cwd)` carries out each RUN. */
export async function buildImage(context, scratch, shell) {
  const stages = [];
  const inContext = contextFilter(context);
  let stage;
  const place = (path, { root, workdir } = stage) => join(root, posix.resolve(workdir, path));

  const instructions = {
    FROM({ words: [base, , name] }) {
      assert.match(base, /^node:/);
      const root = join(scratch, `stage-${stages.length}`);
      stage = { name, root, workdir: "/", env: { PATH: "/usr/local/bin" }, volumes: [], entrypoint: [], cmd: [] };
      stages.push(stage);
      cpSync(process.execPath, place("/usr/local/bin/node"));
    },
    WORKDIR({ rest }) {
      stage.workdir = posix.resolve(stage.workdir, rest);
      mkdirSync(place("."), { recursive: true });
    },
    COPY({ flags: { from, chown }, words }) {
      const origin = stages.find(({ name }) => name === from);
      const target = words.at(-1);
      for (const written of words.slice(0, -1)) {
        const source = from ? place(written, { root: origin.root, workdir: "/" }) : join(context, written);
        assert.ok(from || inContext(source), `.dockerignore leaves out ${written}.`);
        const intoFolder = statSync(source).isFile() && target.endsWith("/");
        const destination = place(intoFolder ? `${target}${basename(source)}` : target);
        // An earlier stage is finished, so its files can be linked, which is many times quicker.
        if (from) execFileSync("cp", ["-alT", source, destination]);
        else cpSync(source, destination, { recursive: true, verbatimSymlinks: true, filter: inContext });
        if (chown && isRoot) chownSync(destination, ...chown.split(":").map(Number));
      }
    },
    RUN({ rest }) {
      assert.doesNotMatch(rest, /(^|[\s=>"'])\//, "An absolute path in RUN would reach outside the scratch folder.");
      return shell(rest, place("."));
    },
    ENV({ words }) {
      for (const [name, value] of words.map((word) => word.split("="))) {
        stage.env[name] = value.replace(/\$(\w+)/g, (_, other) => stage.env[other]);
      }
    },
    USER: ({ rest }) => Object.assign(stage, { user: rest.split(":").map(Number) }),
    VOLUME: ({ rest }) => stage.volumes.push(place(rest)),
    EXPOSE: ({ rest }) => Object.assign(stage, { exposes: rest }),
    HEALTHCHECK: ({ rest }) => Object.assign(stage, { healthcheck: JSON.parse(rest.replace(/^CMD/, "")) }),
    ENTRYPOINT: ({ rest }) => Object.assign(stage, { entrypoint: JSON.parse(rest) }),
    CMD: ({ rest }) => Object.assign(stage, { cmd: JSON.parse(rest) }),
  };

  for (const line of linesOf(join(context, "Dockerfile"))) {
    console.log(line);
    const instruction = readInstruction(line);
    assert.ok(Object.hasOwn(instructions, instruction.name), `This script does not know ${instruction.name}.`);
    await instructions[instruction.name](instruction);
  }
  return { ...stage, stages: stages.length };
}

/** How to spawn a process "in a container". Only root can take on the image's user. */
export function spawnOptions({ root, workdir, env, user }, settings) {
  const rooted = Object.entries(env).map(([name, value]) => [name, value.replace(/(^|:)\//g, `$1${root}/`)]);
  return {
    cwd: join(root, workdir),
    env: { ...Object.fromEntries(rooted), ...settings },
    ...(isRoot && { uid: user[0], gid: user[1] }),
  };
}
