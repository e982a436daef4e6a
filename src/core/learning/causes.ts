import { protocolFormat } from "../gate/formats.js";
import type { PullSubject } from "../gate/subject.js";
import { type Draft, type DraftContext, draftOf, groundsOf } from "./drafts.js";
import type { Episode, Kind } from "./episode.js";
import { freeId } from "./ids.js";
import type { Pattern } from "./patterns.js";
import { findSeparating } from "./separation.js";

/** These kinds do not show what would have stopped them, so their drafts must be found by a backtest. */
export const UNEXPLAINED_KINDS: readonly Kind[] = ["revert", "quick_fix"];

interface Context<Each extends Episode> extends Omit<DraftContext<Each>, "inForce" | "waiver"> {
  exists?: (place: string) => boolean;
}

/** For each protocol that separates, the best first: the episodes that the changes which it holds caused, and its draft. */
export function draftsByCause<Each extends Episode>(
  history: readonly { subject: PullSubject; episodes: readonly Each[] }[],
  context: Context<Each>,
): { patterns: (Pattern<Each> & { drafts: Draft[] })[]; whyNone: string | undefined } {
  const changes = history.map((each) => ({ ...each, caused: each.episodes.length > 0 }));
  const { found, whyNone } = findSeparating(changes, context);
  const patterns = found.map(({ protocol: tried, binding, held, holds: cause, place, counts, says }) => {
    const episodes = [...new Set(held.flatMap((each) => each.episodes))].sort((a, b) => b.at - a.at);
    const reverts = episodes.filter(({ kind }) => kind === "revert").length;
    const kind: Kind = 2 * reverts > episodes.length ? "revert" : "quick_fix";
    const pattern = { kind, place, about: undefined, episodes, cause };
    const { repository, takenIds } = context;
    const protocol = protocolFormat.parse({
      id: freeId([tried.id, repository].filter(Boolean).join("-"), takenIds),
      title: tried.title,
      why: `${counts.heldCaused} of ${counts.heldCaused + counts.heldClean} such changes were reverted or soon fixed, against ${counts.restCaused} of ${counts.restCaused + counts.restClean} others.`,
      ...(repository !== undefined && { repos: [repository] }),
      ...binding,
    });
    const { grounds, reasons } = groundsOf(pattern, context.cite);
    const draft = { ...draftOf("adopt", protocol, grounds, [...reasons, says]), says };
    return { ...pattern, drafts: context.isNew(protocol) ? [draft] : [] };
  });
  return { patterns, whyNone };
}
