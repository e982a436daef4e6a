import { createHash } from "node:crypto";
import { z } from "zod";
import { namesAdded } from "../../core/learning/collisions.js";
import { normalizeLine } from "../../core/learning/quick-fixes.js";
import type { Repo } from "../../platform/accounts.js";
import { readPullLines } from "../../platform/github/diffs.js";
import type { Scope } from "../../platform/scope.js";
import { dialectOf } from "../../platform/syntax/languages.js";
import { cached } from "../../sources/cache.js";

const words = z.array(z.string());
const changedLinesSchema = z.array(
  z.object({ path: z.string(), previousPath: z.string().optional(), added: words, removed: words, names: words }),
);

/** Lines are only ever compared, so hashes are enough, and the store holds nobody's code. */
const digests = (lines: readonly string[]) =>
  lines
    .flatMap((line) => normalizeLine(line) ?? [])
    .map((normalized) => createHash("sha256").update(normalized).digest("base64").slice(0, 10));

/**
 * For each file of a pull request, hashes of the lines that it changes, and the identifiers that it adds. A caller who
 * has the patches at hand gives `readLines`, which saves this and later calls the request.
 */
export function changedLinesOf(
  scope: Scope,
  repository: Repo,
  { number, head }: { number: number; head: string },
  readLines = () => readPullLines(scope.github, repository, number),
) {
  return cached(
    scope,
    repository,
    `trace:${number}:${head}`,
    changedLinesSchema,
    async () =>
      (await readLines()).map(({ added, removed, ...file }) => ({
        ...file,
        added: digests(added),
        removed: digests(removed),
        names: dialectOf(file.path) ? namesAdded(added, removed) : [],
      })),
    (files) => files.length > 0,
  );
}
