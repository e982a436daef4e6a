import { type Account, type Run, upTo } from "./history.js";
import { type State, strictest } from "./states.js";

const conclusionAt = ({ end }: Run, seq: number) => (end && end.seq <= seq ? end.conclusion : undefined);

/** Such a run is no success, and no evidence to the contrary. */
const hasNoResult = (run: Run, seq: number) => ["skipped", "cancelled"].includes(conclusionAt(run, seq) ?? "");

/** For each workflow and event, the run that counts: the newest, except that one with no result replaces only its like. */
export function standingRuns(account: Account, sha: string, name: string, seq: number): Run[] {
  const runs = account.runs.filter((run) => run.sha === sha && run.name === name && run.event !== "workflow_dispatch");
  const standing = new Map<string, Run>();
  for (const run of upTo(runs, seq)) {
    const source = `${run.workflow} ${run.event}`;
    const earlier = standing.get(source);
    if (!earlier || !hasNoResult(run, seq) || hasNoResult(earlier, seq)) standing.set(source, run);
  }
  return [...standing.values()];
}

export function stateOfRuns(runs: Run[], seq: number): State {
  if (runs.length === 0) return "in_progress";
  return strictest(
    runs.map((run) => {
      const conclusion = conclusionAt(run, seq) ?? "in_progress";
      return conclusion === "skipped" || conclusion === "cancelled" ? "action_required" : conclusion;
    }),
  );
}

export function stateOfCheck(account: Account, sha: string, name: string, seq: number): State {
  return stateOfRuns(standingRuns(account, sha, name, seq), seq);
}
