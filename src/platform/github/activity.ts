import type { BranchUpdate } from "../../core/gate/deployment/ungated-changes.js";
import type { Push } from "../../core/gate/pushes.js";
import type { Listing } from "../../core/gate/snapshot.js";
import { timeOf, userOf } from "./answers.js";
import { type Installation, type RepoRef, repoParams } from "./installation.js";

const MAX_PAGES = 10;

/** GitHub writes zeros for the commit that a branch had before it was created, and after it was deleted. */
export const shaOrNull = (sha: string) => (/^0+$/.test(sha) ? null : sha);

/** Pages of the pushes and merges to a branch or, with none given, to every branch. Newest first. */
export async function* activityPages(github: Installation, place: RepoRef, branch?: string) {
  const parameters = { ...repoParams(place), ...(branch !== undefined && { ref: `refs/heads/${branch}` }) };
  for await (const { page, more } of github.pages("GET /repos/{owner}/{repo}/activity", parameters)) {
    const updates = page.flatMap(({ actor, timestamp, activity_type: type, ref, ...commits }) => {
      const [before, after] = [shaOrNull(commits.before), shaOrNull(commits.after)];
      if (after === null) return [];
      const push = { before, after, by: userOf(actor), at: timeOf(timestamp), forced: type === "force_push" };
      return [{ push, branch: branch ?? ref.replace(/^refs\/heads\//, ""), type }];
    });
    yield { updates, more };
  }
}

/** The pushes and merges to a branch, or to all, newest first, as far back as the first for which `isEnough` holds. */
export async function listArrivals(
  github: Installation,
  place: RepoRef,
  only: string | undefined,
  isEnough: (push: Push) => boolean,
): Promise<Listing<BranchUpdate>> {
  const items: BranchUpdate[] = [];
  let pages = 0;
  for await (const { updates, more } of activityPages(github, place, only)) {
    for (const { push, branch, type } of updates) {
      items.push({ ...push, branch, merged: ["pr_merge", "merge_queue_merge"].includes(type) });
      if (isEnough(push)) return { items, complete: true };
    }
    pages += 1;
    if (more && pages === MAX_PAGES) return { items, complete: false };
  }
  return { items, complete: true };
}

/** The same list, with only the fields that a push webhook also gives. */
export async function listPushes(...asked: Parameters<typeof listArrivals>): Promise<Listing<Push>> {
  const { items, complete } = await listArrivals(...asked);
  return { items: items.map(({ branch: _, merged: __, ...push }) => push), complete };
}
