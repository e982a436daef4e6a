import { z } from "zod";
import { ownersOf } from "../../gate/codeowners.js";
import { type Owners, pathsOf, UNREAD_EXTRAS } from "../../gate/snapshot.js";
import { listUnknownOwners } from "../../github/codeowners.js";
import type { PullRead } from "../../github/pulls/read.js";
import { readCodeowners } from "../../github/trees.js";
import { MINUTE } from "../../protocol/duration.js";
import { hashOf } from "../../protocol/hash.js";
import { code } from "../../protocol/markdown.js";
import { keepContents, readContents } from "../../store/contents.js";
import type { Repo } from "../accounts.js";
import type { Scope } from "../scope.js";
import { once, targetTipOf } from "./diff.js";
import type { Diffs } from "./same-diff.js";

/** Teams and access change with no commit, so GitHub's word on them is good for only this long. */
const VETTED_MS = 10 * MINUTE;

const fileSchema = z.object({ path: z.string(), text: z.string().nullable() }).nullable();
const vettedSchema = z.object({
  at: z.number(),
  unknown: z.array(z.object({ line: z.number(), column: z.number(), source: z.string().optional() })),
});

/** Who owns the changed files, by CODEOWNERS on the base. */
export async function ownersIn(
  scope: Scope,
  repository: Repo,
  { pull, diffs }: { pull: PullRead; diffs: Diffs },
): Promise<Owners> {
  const tip = targetTipOf(pull);
  const read = () => readCodeowners(scope.github, repository, tip);
  // That a commit has no such file is final too.
  const found = await once(scope, repository, `codeowners:${tip}`, fileSchema, read, () => true);
  if (found && found.text === null) {
    const fault = `${code(found.path)} is too large to read, or is not UTF-8 text.`;
    return { ...UNREAD_EXTRAS.owners, file: found.path, fault };
  }
  const file = found && { path: found.path, text: found.text ?? "" };
  const { files } = await diffs.at();
  const paths = { items: pathsOf(files.items), complete: files.complete };
  if (!file) return ownersOf(file, paths);

  const { prisma } = scope.database;
  const place = { accountId: scope.account.id, repositoryId: repository.id, now: scope.clock.now() };
  const key = `vetted:${hashOf(file)}`;
  const vetted = (await readContents(prisma, place, [key], vettedSchema)).get(key);
  const recent = vetted && place.now - vetted.at < VETTED_MS ? ownersOf(file, paths, vetted.unknown) : undefined;
  // An old answer may keep an owner, and never lets an open pull request past one.
  if (recent && (!recent.unknown || pull.state !== "OPEN")) return recent;
  const unknown = await listUnknownOwners(scope.github, repository, { path: file.path, ref: tip });
  await keepContents(prisma, place, new Map([[key, { at: place.now, unknown }]]));
  return ownersOf(file, paths, unknown);
}
