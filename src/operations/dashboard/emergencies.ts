import { threadOf } from "../../core/gate/emergency/follow-up.js";
import { unreviewedFollowUps } from "../../sources/emergencies/follow-ups.js";
import type { Viewer } from "../member/viewer.js";

/** The merges in an emergency that await a review, in the repositories that the viewer can read. */
export async function openFollowUpsOf({ scope, repositories }: Viewer) {
  return (await unreviewedFollowUps(scope)).flatMap((followUp) => {
    const { pull, title, by, reason, dueAt } = followUp;
    const repo = repositories.find(({ id }) => id === followUp.repository)?.name;
    const overdue = dueAt <= scope.clock.now();
    return repo ? [{ repo, pull, title, by: by.login, reason, dueAt, overdue, thread: threadOf(followUp) }] : [];
  });
}
