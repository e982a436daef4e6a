import type { z } from "zod";
import { describeFreeze } from "../../core/freezes/words.js";
import { freezesOn, isShownIn } from "../../core/gate/freeze.js";
import { code } from "../../core/protocol/markdown.js";
import type { Repo } from "../../platform/accounts.js";
import type * as shape from "../api/shapes.js";
import { iso } from "./paging.js";
import type { Viewer } from "./viewer.js";

/** The freezes that hold any of these repositories. The viewer gets no more of one than those repositories' checks show. */
export function freezesIn(viewer: Viewer, repositories: readonly Repo[]): z.infer<typeof shape.freeze>[] {
  const { account, webUrl } = viewer.scope;
  return (account.rulebook.freezes ?? []).flatMap((freeze) => {
    const held = repositories.filter((each) => freezesOn(account.rulebook, each).includes(freeze));
    const [first] = held;
    if (!first) return [];
    const { everywhere, until, repositoryId, issue, comment } = freeze;
    const origin = viewer.repositories.find(({ id }) => id === repositoryId);
    const inFull = origin !== undefined || held.some((each) => isShownIn(each, freeze));
    return {
      repo: everywhere ? null : first.name,
      until: until === null ? null : iso(until),
      says: describeFreeze(freeze, code(first.name), inFull),
      url: origin ? `${webUrl}/${origin.owner}/${origin.name}/issues/${issue}#issuecomment-${comment}` : null,
    };
  });
}
