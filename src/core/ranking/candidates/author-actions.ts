import { z } from "zod";
import { remedyAfterRetarget } from "../../gate/evidence/check.js";
import { ACTIONS_APP, STATUS_APP } from "../../gate/evidence/runs.js";
import { asksForCitation } from "../../gate/evidence/tests-outcome.js";
import type { Run } from "../../gate/snapshot.js";
import { code } from "../../protocol/markdown.js";
import { count, names, shortSha } from "../../protocol/words.js";
import { type Blockers, hasFailed, type Need } from "../blockers.js";
import type { Candidate, Supply } from "../candidate.js";
import * as commands from "../commands.js";
import { isOwn, type View } from "../view.js";

const accepted = z.object({ accept: z.array(z.string()) });

const inFull = (needs: readonly Need[]): Supply[] => needs.map((need) => ({ need, part: 1 }));

/** The finished runs of a check that a rerun could fix, with no new push. */
function rerunnableRuns({ item, evidence, runs }: Need, { pull }: Blockers): Run[] {
  if (item.waiting || item.spent || runs.length === 0) return [];
  const { accept } = accepted.parse(evidence?.value);
  return runs.filter((run) => {
    const remedy = remedyAfterRetarget(run, pull.snapshot);
    return run.conclusion !== null && remedy !== "push" && (remedy === "rerun" || !accept.includes(run.conclusion));
  });
}

/** What nobody but its author can supply, such as a title or a change to a file. */
function needsAuthorEdit(need: Need, blockers: Blockers): boolean {
  const { item, evidence, behind } = need;
  if (item.spent) return true;
  if (item.kind === "check") {
    const others = item.waiting || item.wants !== undefined || behind || item.state === "contrary";
    return !others && !rerunnableRuns(need, blockers).some(({ app }) => app === ACTIONS_APP);
  }
  // No edit hastens a timer, a test run or a check on the base.
  if (item.waiting) return false;
  if (item.kind === "tests") return item.who === undefined;
  if (item.kind === "label") return evidence?.roles.length === 0;
  return !["review", "no_objection", "attest", "threads", "freeze", "all_of", "any_of"].includes(item.kind);
}

function fixOf(view: View, blockers: Blockers): Candidate[] {
  const { pull, needs, runs } = blockers;
  const about = { kind: "fix_check", view, blockers, work: pull } as const;
  const broken = needs.filter((need) => need.runs.some(hasFailed) && need.item.state === "contrary");
  const failed = (blockers.gated ? broken.flatMap((need) => need.runs) : runs).filter(hasFailed);
  const [run] = failed;
  if (run) {
    const { head } = pull.snapshot;
    const reads =
      run.app === STATUS_APP ? `commits/${head}/statuses` : `${run.jobless ? "check-suites" : "check-runs"}/${run.id}`;
    const says = () =>
      `Push a fix: ${names([...new Set(failed.map(({ name }) => name))])} failed on ${shortSha(head)}.`;
    return [{ ...about, supplies: inFull(broken), says, invocation: () => commands.checkOut(view, pull, reads) }];
  }
  const edits = needs.filter((need) => needsAuthorEdit(need, blockers));
  const says = () => [...new Set(edits.map(({ item }) => `It lacks ${item.asks}. ${item.says}`))].join(" ");
  const command = edits.some(({ item }) => asksForCitation(item)) ? commands.editDescription : commands.status;
  return edits.length > 0 ? [{ ...about, supplies: inFull(edits), says, invocation: () => command(view, pull) }] : [];
}

function answerOf(view: View, blockers: Blockers): Candidate[] {
  const { pull, needs, objections } = blockers;
  const { head, requested, openThreads } = pull.snapshot;
  const unanswered = objections.filter(({ by, commit }) => commit === head && !requested.includes(by.id));
  const threads = needs.filter(({ item }) => item.kind === "threads" && !item.doubt);
  if (unanswered.length + threads.length === 0) return [];
  const logins = unanswered.map(({ by }) => by.login);
  const opposed = needs.filter(
    ({ item }) => item.state === "contrary" && item.who?.some((one) => logins.includes(one)),
  );
  const parts = () => [
    ...(logins.length > 0 ? [`${names(logins)} asked for changes: push them, or reply and ask for a new review.`] : []),
    ...(threads.length > 0 ? [`Answer and resolve ${count(openThreads ?? 0, "thread")}.`] : []),
  ];
  const reads = `pulls/${pull.number}/${logins.length > 0 ? "reviews" : "comments"}`;
  return [
    {
      ...{ kind: "answer_feedback", view, blockers, work: pull },
      // An answer is half of what clears a change request. The other half is the reviewer's next review.
      supplies: [...inFull(threads), ...opposed.map((need) => ({ need, part: 0.5 }))],
      says: () => parts().join(" "),
      invocation: () => commands.checkOut(view, pull, reads),
    },
  ];
}

function updateOf(view: View, blockers: Blockers, own: boolean): Candidate[] {
  const { pull, needs } = blockers;
  const about = { kind: "update_branch", view, blockers, work: pull } as const;
  const stale = needs.filter(({ behind }) => behind);
  // Only half, since the check still has to pass on the new head.
  const supplies = stale.map((need) => ({ need, part: 0.5 }));
  if (pull.conflicts) {
    const says = () => `Merge ${code(pull.onto)} into the branch, resolve the conflicts and push.`;
    const invocation = () => commands.checkOut(view, pull, `pulls/${pull.number}/files`);
    return own ? [{ ...about, supplies, says, invocation }] : [];
  }
  // An update is a push, so an agent leaves another's branch alone.
  const mayHelp = view.writes && !view.members.isAgent(view.actor);
  const helps = mayHelp && !pull.fork && !pull.snapshot.draft && stale.length === needs.length;
  const says = () => `Update the branch with ${code(pull.onto)}, so that its checks run on today's code.`;
  const invocation = () => commands.update(view, pull);
  return stale.length > 0 && (own || helps) && !view.below(pull) ? [{ ...about, supplies, says, invocation }] : [];
}

function rerunsOf(view: View, blockers: Blockers, own: boolean): Candidate[] {
  const { pull, needs, runs, gated } = blockers;
  const asked = needs.filter(({ behind }) => !behind).map((need) => ({ need, spent: rerunnableRuns(need, blockers) }));
  const ungated = gated ? [] : runs.filter(hasFailed);
  // GitHub reruns no job of a workflow that is still going.
  const isIdle = ({ workflow }: Run) =>
    !runs.some((run) => run.app === ACTIONS_APP && run.conclusion === null && (run.workflow ?? workflow) === workflow);
  // Only GitHub Actions lets a member rerun a check. Another app's check can be rerun only by that app.
  return [...new Set([...asked.flatMap(({ spent: rerunnable }) => rerunnable), ...ungated])]
    .filter((run) => run.app === ACTIONS_APP && isIdle(run) && (own || pull.fork || !hasFailed(run)))
    .map((run) => ({
      ...{ kind: "rerun_check", view, blockers, work: pull, key: String(run.id) },
      // A run that failed will most likely fail again.
      supplies: asked.flatMap(({ need, spent: rerunnable }) =>
        rerunnable.includes(run) && !hasFailed(run) ? [{ need, part: 1 / rerunnable.length }] : [],
      ),
      failures: hasFailed(run)
        ? pull.snapshot.runs.items.filter((each) => each.name === run.name && hasFailed(each)).length
        : 0,
      says: () => `Run ${code(run.name)} again. It ended as ${code(run.conclusion ?? "")}.`,
      invocation: () => commands.rerun(view, run.id),
    }));
}

/** Fixes, answers, branch updates and reruns. Most are offered only to whoever opened it or is assigned. */
export function authorActionsOf(view: View, blockers: Blockers): Candidate[] {
  const own = isOwn(blockers.pull, view.actor);
  return [
    ...(own ? [...fixOf(view, blockers), ...answerOf(view, blockers)] : []),
    ...updateOf(view, blockers, own),
    ...(view.writes && !blockers.pull.conflicts ? rerunsOf(view, blockers, own) : []),
  ];
}
