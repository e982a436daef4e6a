import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { deflateSync } from "node:zlib";
import type { ObjectStore } from "./objects.js";

const CONFIG = "[core]\n\trepositoryformatversion = 0\n\tbare = true\n[uploadpack]\n\tallowAnySHA1InWant = true\n";

export interface DirectoryContents {
  commits: Iterable<string>;
  refs: [name: string, sha: string][];
  head: string;
}

/** Bare repositories on disk, written from the objects in memory when someone asks for one. */
export class GitDirectories {
  readonly #written = new Map<string, Set<string>>();
  #root: string | undefined;

  constructor(private readonly store: ObjectStore) {}

  write(name: string, { commits, refs, head }: DirectoryContents): string {
    this.#root ??= mkdtempSync(join(tmpdir(), "sandbox-github-"));
    const directory = join(this.#root, `${name}.git`);
    for (const folder of ["refs", "objects"]) mkdirSync(join(directory, folder), { recursive: true });
    const written = this.#written.get(name) ?? new Set();
    this.#written.set(name, written);
    for (const sha of commits) this.#writeObject(directory, sha, written);
    writeFileSync(join(directory, "config"), CONFIG);
    writeFileSync(join(directory, "HEAD"), `ref: ${head}\n`);
    writeFileSync(join(directory, "packed-refs"), refs.map(([ref, sha]) => `${sha} ${ref}\n`).join(""));
    return directory;
  }

  remove(): void {
    if (this.#root) rmSync(this.#root, { recursive: true, force: true });
  }

  #writeObject(directory: string, sha: string, written: Set<string>): void {
    if (written.has(sha)) return;
    written.add(sha);
    const folder = join(directory, "objects", sha.slice(0, 2));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, sha.slice(2)), deflateSync(this.store.encode(sha)));
    const type = this.store.typeOf(sha);
    if (type === "commit") this.#writeObject(directory, this.store.commit(sha).tree, written);
    if (type === "tree")
      for (const entry of this.store.tree(sha).values()) this.#writeObject(directory, entry.sha, written);
  }
}
