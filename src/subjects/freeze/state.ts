import { isDeepStrictEqual } from "node:util";
import { type Freeze, freezesInForce, isSamePlace } from "../../core/freezes/replay.js";
import type { Charter } from "../../core/gate/formats.js";
import type { Actor } from "../../core/gate/snapshot.js";
import { SECOND } from "../../core/protocol/duration.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import type { CharterState } from "../../platform/store/accounts.js";
import type { RuleChange } from "../charter/change-rules.js";
import { readFreezeHistory, recordThaw } from "./history.js";

// The freezes in force are stored with the charter. So a job that began before one changed cannot confirm a pass.

/** Brings the freezes in force into line with the ledger and the time, and queues the work for each that came or went. */
export async function updateFreezes(scope: Scope, change: RuleChange): Promise<void> {
  const { tx, account, now } = change;
  const { charterState } = account;
  if (!charterState?.freezes) return;
  const before = charterState.freezes.inForce;
  const inForce = freezesInForce(await readFreezeHistory(tx, account.id), now);
  const nextEnd = Math.min(...inForce.flatMap(({ until }) => until ?? []));
  if (Number.isFinite(nextEnd)) await scope.queue.schedule(jobFor({ kind: "thaw", account: account.id }), nextEnd, tx);
  if (isDeepStrictEqual(before, inForce)) return;
  change.charterState = { ...charterState, freezes: { ...charterState.freezes, inForce } };
  const lacking = (some: readonly Freeze[], others: readonly Freeze[]) =>
    some.filter(({ comment }) => !others.some((each) => each.comment === comment));
  const changed = [...lacking(inForce, before), ...lacking(before, inForce)];
  const places = new Set(changed.map(({ everywhere, repositoryId }) => (everywhere ? 0 : repositoryId)));
  const jobs = [...places].map((place) => jobFor({ kind: "frozen", account: account.id, place }, "urgent"));
  await scope.queue.enqueue(jobs, tx);
}

/** The state under a new charter. One that drops `freeze` ends every freeze, since nobody else could. */
export async function freezesUnder(
  next: Charter,
  { tx, account, now }: RuleChange,
  by: Actor | null,
): Promise<CharterState["freezes"]> {
  const before = account.charterState?.freezes;
  // GitHub's times are whole seconds.
  if (next.freeze) return before ?? { since: now - (now % SECOND), inForce: [] };
  const on = before?.inForce ?? [];
  for (const freeze of on.filter((each) => on.findLast((other) => isSamePlace(each, other)) === each)) {
    const thaw = { ...freeze, by, comment: null, at: Math.max(now, freeze.at) };
    await recordThaw(tx, account, thaw, `charter:${freeze.comment}`);
  }
  return undefined;
}
