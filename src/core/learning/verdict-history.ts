import { z } from "zod";
import { currentRuns, FAILED } from "../gate/evidence/runs.js";
import type { Rulebook } from "../gate/rulebook.js";
import type { Snapshot } from "../gate/snapshot.js";
import { isMet, type Verdict } from "../gate/verdict.js";

/** One entry in a pull request's verdict history. It holds from `at` until the next entry. */
export const verdictRecordSchema = z.object({
  at: z.number(),
  head: z.string(),
  pull: z.enum(["open", "merged", "closed"]),
  /** Whether the gate could hold it. False for a draft, and in `observe` mode. */
  binding: z.boolean(),
  protocols: z.array(
    z.object({
      id: z.string(),
      version: z.number(),
      consequence: z.enum(["block", "advise", "shadow"]),
      state: z.enum(["met", "missing", "contrary", "waived"]),
    }),
  ),
  /** The names of other apps' checks. `passed` is filled in only at the merge. */
  failed: z.array(z.string()),
  passed: z.array(z.string()),
});
export type VerdictRecord = z.infer<typeof verdictRecordSchema>;

const MAX_CHECKS = 100;

export function verdictRecordOf(
  rulebook: Rulebook,
  snapshot: Snapshot,
  verdict: Verdict,
  moment: Pick<VerdictRecord, "at" | "pull">,
): VerdictRecord {
  const runs = currentRuns(snapshot.runs.items);
  const endedAs = (conclusions: readonly string[]) =>
    runs
      .filter(({ conclusion }) => conclusions.includes(conclusion ?? ""))
      .map(({ name }) => name)
      .sort()
      .slice(0, MAX_CHECKS);
  const versionOf = (id: string) => rulebook.protocols.find(({ protocol }) => protocol.id === id)?.version ?? 0;
  // An emergency passes good and bad protocols alike, so it is no use, waiver or bypass of one.
  const judged = verdict.protocols.filter(({ waiver }) => !waiver?.emergency);
  return {
    ...moment,
    head: snapshot.head,
    binding: rulebook.charter.mode === "enforce" && !snapshot.draft,
    protocols: judged.map(({ id, consequence, state }) => ({
      id,
      version: versionOf(id),
      consequence,
      state,
    })),
    failed: endedAs(FAILED),
    passed: moment.pull === "merged" ? endedAs(["success"]) : [],
  };
}

/** The last entry for a pull request that was closed unmerged, or retargeted to a branch with no gate. */
export const closedRecord = (head: string, at: number): VerdictRecord => ({
  ...{ at, head, pull: "closed", binding: false },
  ...{ protocols: [], failed: [], passed: [] },
});

/** What one version of a protocol did to one pull request. */
export interface ProtocolUse {
  protocolId: string;
  version: number;
  lastAt: number;
  open: boolean;
  mergedAt: number | null;
  /** How many head commits it held, and how many of those were followed by a new push. */
  holds: number;
  followed: number;
  waived: boolean;
  bypassed: boolean;
  /** It held a commit on which a check had failed, and the commit that merged passed that check. */
  mended: boolean;
  /** How long it was the only blocker. A hold that still goes on is not included, and began at `aloneSince`. */
  aloneMs: number;
  aloneSince: number | null;
}

const blockersIn = ({ binding, protocols }: VerdictRecord) =>
  binding ? protocols.filter((each) => each.consequence === "block" && !isMet(each)) : [];

export function usesOf(history: readonly VerdictRecord[]): ProtocolUse[] {
  // A job that runs twice can add entries after the merge, which are dropped. The merge's time is in whole seconds.
  const merge = history.find(({ pull }) => pull === "merged");
  const before = history.filter(({ pull, at }) => pull !== "merged" && at <= (merge?.at ?? at) + 999);
  const records = merge ? [...before, merge] : before;
  const applied = new Map(
    records.flatMap(({ protocols }) => protocols.map((each) => [`${each.id}:${each.version}`, each])),
  );

  return [...applied.values()].map(({ id, version }): ProtocolUse => {
    const isThisVersion = (each: VerdictRecord["protocols"][number]) => each.id === id && each.version === version;
    const own = records.filter(({ protocols }) => protocols.some(isThisVersion));
    const held = own.filter((record) => record !== merge && blockersIn(record).some(isThisVersion));
    const heads = new Set(held.map(({ head }) => head));
    const last = records.at(-1);
    const merged = merge && own.includes(merge) ? merge : undefined;
    const bypassed = merged !== undefined && blockersIn(merged).some(isThisVersion);

    let [aloneMs, aloneSince]: [number, number | null] = [0, null];
    for (const record of records) {
      const alone = held.includes(record) && blockersIn(record).length === 1;
      if (alone) aloneSince ??= record.at;
      else if (aloneSince !== null) [aloneMs, aloneSince] = [aloneMs + Math.max(record.at - aloneSince, 0), null];
    }
    const turnedGreen = ({ head, failed }: VerdictRecord) =>
      head !== merged?.head && failed.some((name) => merged?.passed.includes(name));
    return {
      ...{ protocolId: id, version, aloneMs, aloneSince, bypassed },
      lastAt: Math.max(...own.map(({ at }) => at)),
      open: last?.pull === "open" && own.includes(last),
      mergedAt: merged?.at ?? null,
      holds: heads.size,
      followed: [...heads].filter((head) => head !== last?.head).length,
      waived: own.some(({ protocols }) => protocols.some((each) => isThisVersion(each) && each.state === "waived")),
      mended: !bypassed && held.some(turnedGreen),
    };
  });
}
