import { threadOf } from "../../gate/emergency/follow-up.js";
import { followUpTitle, reviewerFault } from "../../gate/emergency/review.js";
import { describeTime } from "../../protocol/duration.js";
import type { Option } from "../candidate.js";
import * as commands from "../commands.js";
import type { View } from "../view.js";

/** The merges in an emergency that this member could review. */
export function emergenciesIn(view: View): Option[] {
  const { rulebook, repoState, members, actor } = view;
  return (repoState.followUps ?? [])
    .filter((followUp) => !reviewerFault(rulebook.charter, members, followUp, actor))
    .map((followUp) => {
      const { pull, by: opener, mergedAt: openedAt, dueAt } = followUp;
      const number = threadOf(followUp);
      return {
        kind: "review_emergency",
        view,
        work: { number, title: followUpTitle(followUp), opener, openedAt, dueAt, labels: [], assignees: [] },
        says: () =>
          `Read #${pull}, and then comment \`/relic reviewed\` with what you found. It is due at ${describeTime(dueAt)}.`,
        invocation: () => commands.reviewEmergency(view, number),
      };
    });
}
