import { execFile } from "node:child_process";
import { promisify } from "node:util";

const MOST_BYTES = 500 * 1024 * 1024;

/** Git could not do what was asked. The message is for the user. */
export class GitError extends Error {
  override readonly name = "GitError";
}

/** A local repository. Nothing that its configuration names, such as a pager or a diff driver, is run. */
export class Clone {
  static async open(directory: string): Promise<Clone> {
    const clone = new Clone(directory);
    await clone.git("rev-parse", "--git-dir");
    if ((await clone.git("rev-list", "--max-count=1", "--ignore-missing", "HEAD")) === "") {
      throw new GitError(`${directory} has no commits yet.`);
    }
    return clone;
  }

  constructor(readonly directory: string) {}

  async git(...args: string[]): Promise<string> {
    const settings = ["core.fsmonitor=false", "core.quotePath=false", "log.showSignature=false", "diff.relative=false"];
    const all = ["-C", this.directory, ...settings.flatMap((setting) => ["-c", setting]), ...args];
    try {
      return (await promisify(execFile)("git", all, { maxBuffer: MOST_BYTES, env: { ...process.env, LC_ALL: "C" } }))
        .stdout;
    } catch (error) {
      const { code, stderr = "" } = error as { code?: unknown; stderr?: string };
      if (code === "ENOENT") throw new GitError("This needs git, which is not on the PATH.");
      if (/not a git repository/i.test(stderr))
        throw new GitError(`${this.directory} is not a git repository. Name a clone's folder.`);
      if (/cannot change to/.test(stderr)) throw new GitError(`There is no folder ${this.directory}.`);
      throw new GitError(`git failed in ${this.directory}: ${stderr.trim().replace(/^fatal: /, "") || String(code)}`);
    }
  }

  async isShallow(): Promise<boolean> {
    return (await this.git("rev-parse", "--is-shallow-repository")).trim() === "true";
  }
}
