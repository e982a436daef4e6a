import { type Account, type Conclusion, type Run, upTo } from "./history.js";
import { type State, strictest } from "./states.js";

const conclusionAt = ({ end }: Run, seq: number) => (end && end.seq <= seq ? end.conclusion : undefined);
const isResult = (conclusion: Conclusion | undefined) => conclusion === "success" || conclusion === "failure";

/** For each workflow and event, the run that counts: the newest, except that a skip or a cancellation replaces no result. */
export function standingRuns(account: Account, sha: string, name: string, seq: number): Run[] {
  const runs = account.runs.filter((run) => run.sha === sha && run.name === name && run.event !== "workflow_dispatch");
  const standing = new Map<string, Run>();
  for (const run of upTo(runs, seq)) {
    const source = `${run.workflow} ${run.event}`;
    const [earlier, conclusion] = [standing.get(source), conclusionAt(run, seq)];
    if (!conclusion || isResult(conclusion) || !earlier || !isResult(conclusionAt(earlier, seq)))
      standing.set(source, run);
  }
  return [...standing.values()];
}

export function stateOfRuns(runs: Run[], seq: number): State {
  if (runs.length === 0) return "in_progress";
  return strictest(
    runs.map((run) => {
      const conclusion = conclusionAt(run, seq) ?? "in_progress";
      // Such a run is no success, and no evidence to the contrary.
      return conclusion === "skipped" || conclusion === "cancelled" ? "action_required" : conclusion;
    }),
  );
}

export function stateOfCheck(account: Account, sha: string, name: string, seq: number): State {
  return stateOfRuns(standingRuns(account, sha, name, seq), seq);
}
