import { type MergeMethod, Refusal } from "../api/values.js";
import type { Commit } from "../storage/objects.js";
import {
  authorsOf,
  commitsOfPull,
  mergeCommits,
  rebase,
  signatureOf,
  storeCommit,
  trailers,
  webFlow,
} from "./commits.js";
import type { Account, Pull } from "./model.js";
import type { World } from "./world.js";

export function mergedCommit(world: World, pull: Pull, by: Account, method: MergeMethod, base: Commit): Commit {
  const { tree, conflicts } = mergeCommits(world, base, pull.head);
  if (conflicts.length > 0) throw new Refusal(405, "Pull Request is not mergeable");
  if (method === "rebase") return rebase(world, pull, base, signatureOf(world, by));
  const committer = webFlow(world);
  if (method === "merge") {
    const message = `Merge pull request #${pull.number} from ${pull.headRepo.owner.login}/${pull.branch}\n\n${pull.title}`;
    const author = signatureOf(world, by);
    return storeCommit(world, pull.repo, { tree, parents: [base, pull.head], author, committer, message });
  }
  const author = signatureOf(world, pull.author);
  const others = new Map(
    commitsOfPull(pull)
      .flatMap(authorsOf)
      .map((signature) => [signature.email, signature]),
  );
  others.delete(author.email);
  const message = `${pull.title} (#${pull.number})${trailers([...others.values()])}`;
  return storeCommit(world, pull.repo, { tree, parents: [base], author, committer, message });
}
