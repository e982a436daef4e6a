import type { View } from "./case.js";
import { stateOfCheck } from "./checks.js";
import { type Account, type Group, latest, type Pull } from "./history.js";
import { type State, strictest } from "./states.js";
import { excused, type Finding, findings } from "./verdict.js";

/** Those that the group would still bring to the base. */
export function unmerged({ members }: Group, seq: number): Group["members"] {
  return members.filter(({ pull }) => latest(pull.states, seq).state !== "merged");
}

/** Each check that a pull request needs, as it stands on the group's commit. */
export function groupFindings(account: Account, group: Group, pull: Pull, view: View): Finding[] {
  return findings(account, pull, view).flatMap(({ protocol, item, excuses }) =>
    "check" in item
      ? [excused({ protocol, item, excuses, unexcused: stateOfCheck(account, group.commit.sha, item.check, view.seq) })]
      : [],
  );
}

/** The strictest of what its pull requests have on their own heads, and of their checks on the group's commit. */
export function groupVerdict(account: Account, group: Group, view: View): State {
  const all = unmerged(group, view.seq).flatMap(({ pull }) => [
    ...findings(account, pull, view),
    ...groupFindings(account, group, pull, view),
  ]);
  return strictest(all.map(({ state }) => state));
}
