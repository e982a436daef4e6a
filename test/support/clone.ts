import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** A new repository on `main`, whose clock moves only when told to. */
export function makeClone(folder: string) {
  let seconds = 1_700_000_000;
  const git = (...args) => {
    const who = { NAME: "ana", EMAIL: "ana@example.com", DATE: `${seconds} +0000` };
    const settings = Object.entries(who).flatMap(([key, value]) =>
      ["AUTHOR", "COMMITTER"].map((role) => [`GIT_${role}_${key}`, value]),
    );
    const env = { PATH: process.env.PATH, ...Object.fromEntries(settings) };
    return execFileSync("git", args, { cwd: folder, env, encoding: "utf8", stdio: "pipe" }).trim();
  };
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text);
    }
  };
  mkdirSync(folder, { recursive: true });
  git("init", "-b", "main");
  return {
    git,
    write,
    commit(message, files, hoursLater = 1) {
      seconds += hoursLater * 3600;
      write(files);
      git("add", "-A");
      git("commit", "--allow-empty", "-m", message);
      return git("rev-parse", "HEAD");
    },
  };
}
