import { issueClaims } from "../../gate/conditions/claimed.js";
import { isApp } from "../../gate/members.js";
import { needsIn } from "../../gate/needs.js";
import { isGoverned } from "../../gate/rulebook.js";
import { blockersOf } from "../blockers.js";
import type { Option } from "../candidate.js";
import * as commands from "../commands.js";
import type { View } from "../view.js";
import { authorActionsOf } from "./author-actions.js";
import { emergenciesIn } from "./emergencies.js";
import { mergeOf } from "./merge.js";
import { proposalsIn } from "./proposals.js";
import { attestationsOf, reviewsOf } from "./reviews.js";

/**
 * An agent takes an issue by a claim, as does anyone where a rule has `claimed`. Others assign themselves, which GitHub
 * ignores from someone who cannot push.
 */
function issuesIn(view: View): Option[] {
  const { rulebook, repoState, members, actor } = view;
  const { repository, issues } = repoState;
  const byClaim =
    isGoverned(rulebook, repository) &&
    (members.isAgent(actor) || needsIn(rulebook, repository).topics.includes(issueClaims.topic));
  if (!view.writes || (isApp(actor) && !byClaim)) return [];
  const claimed = new Set(repoState.claimed);
  return issues
    .filter(({ number, assignees }) => assignees.length === 0 && !claimed.has(number))
    .map((work) => ({
      kind: "take_issue",
      view,
      work,
      says: () => `Nobody ${byClaim ? "has claimed" : "is assigned to"} this issue. Take it.`,
      invocation: () => (byClaim ? commands.claim : commands.take)(view, work.number),
    }));
}

/** Every action that a member could take in one repository, and those that would be refused. */
export function optionsIn(view: View): Option[] {
  const { rulebook, repoState } = view;
  // A push to a queued pull request would take it out of the queue.
  const allBlockers = repoState.pulls.flatMap((pull) =>
    pull.snapshot.queued ? [] : blockersOf(rulebook, repoState.repository, pull),
  );
  const options = [...issuesIn(view), ...proposalsIn(view), ...emergenciesIn(view)];
  for (const of of [mergeOf, reviewsOf, attestationsOf, authorActionsOf]) {
    for (const blockers of allBlockers) for (const option of of(view, blockers)) options.push(option);
  }
  return options;
}
