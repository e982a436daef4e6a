import { z } from "zod";
import { checksFor } from "../../core/gate/branches.js";
import { isFreeze } from "../../core/gate/freeze.js";
import type { Roster } from "../../core/gate/members.js";
import type { Actor, Snapshot } from "../../core/gate/snapshot.js";
import { isMet, type ProtocolVerdict, resultsOf, unmetBlockers, type Verdict } from "../../core/gate/verdict.js";
import { CHARTER_PROTOCOL } from "../../core/protocol/binding.js";
import { SECOND } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { readRoster } from "../../platform/github/roster.js";
import { lookUpInTeams } from "../../platform/github/teams.js";
import type { Scope } from "../../platform/scope.js";
import { parseJson } from "../../platform/store/accounts.js";
import { type GateRow, readGates } from "../../platform/store/gates.js";
import { readPulls } from "../../platform/store/pulls.js";
import type { PullRead } from "../../sources/pull/read.js";
import { rosterIn, storedSnapshotSchema } from "../../sources/stored.js";

const state = z.enum(["met", "missing", "contrary", "waived"]);

/** Loose, since what it does not name goes on the ledger as it is. */
export const storedVerdict = z.object({
  number: z.number(),
  state,
  protocols: z.array(
    z.looseObject({
      id: z.string(),
      title: z.string(),
      hash: z.string(),
      consequence: z.enum(["block", "advise", "shadow"]),
      responsible: z.string(),
      state,
      because: z.array(z.string()),
      presumed: z.boolean(),
      evidence: z.array(z.looseObject({ kind: z.string(), asks: z.string(), state, says: z.string() })),
    }),
  ),
});

/** What the store knows of a pull request's last moments before its merge, and GitHub can no longer tell. */
export interface StateBeforeMerge {
  roster: Roster;
  /** The protocols that kept its gate closed. */
  held: ProtocolVerdict[];
  /** The verdict that opened its gate, if one did. */
  passed?: Verdict;
  /** The snapshot that `passed` was given on. */
  snapshot?: Snapshot;
}

const NOTHING_STORED: StateBeforeMerge = { roster: rosterIn(null), held: [] };

export async function stateBeforeMerge(
  scope: Scope,
  repository: Repo,
  pull: PullRead,
  mergedAt: number,
  mayBeFrozen: boolean,
): Promise<StateBeforeMerge> {
  const { database, account } = scope;
  const [row] = await readPulls(database.prisma, repository.id, [pull.number]);
  const stored = row && parseJson(storedSnapshotSchema, row.snapshot);
  const verdict = row && parseJson(storedVerdict, row.verdict);
  // The sweep does not refresh a closed pull request, so its snapshot may be out of date.
  if (!row || !stored || !verdict || !["open", "merged"].includes(row.state)) return NOTHING_STORED;
  const roster = rosterIn(stored);
  // GitHub's times are whole seconds.
  const inTime = (at: number) => at < mergedAt + SECOND;
  const recorded = row.state === "merged";
  const same = stored.snapshot.head === pull.headRefOid && stored.snapshot.base === pull.target;
  const observing = account.rulebook.charter.mode === "observe";
  if (verdict.state === "met" && same) return { roster, held: [], passed: verdict, snapshot: stored.snapshot };
  if (observing || !same || !(recorded || inTime(stored.readAt))) return { roster, held: [] };

  const gates = await readGates(database.direct, repository.id, pull.headRefOid);
  const own = checksFor(account.rulebook, repository, pull.target).map((check) =>
    gates.find(({ name }) => name === check),
  );
  const isPass = (gate?: GateRow) => gate?.state === "success" && inTime(gate.writtenAt);
  // A pass is written before its snapshot is stored, and a merge can come in between.
  if (own.every(isPass)) return recorded ? { roster, held: [] } : NOTHING_STORED;
  // A read that failed after the merge may have taken back such a pass, so only the evidence can tell.
  const isRetraction = (gate?: GateRow) => gate?.state === "in_progress" && !inTime(gate.writtenAt);
  if (own.every((gate) => isPass(gate) || isRetraction(gate))) return { roster, held: [] };
  const bound = ({ id, hash }: ProtocolVerdict) =>
    id === CHARTER_PROTOCOL ||
    (isFreeze({ hash }) && mayBeFrozen) ||
    account.acts.findLast((act) => act.protocolId === id && inTime(act.at))?.hash === hash;
  return { roster, held: unmetBlockers(verdict).filter(bound) };
}

/** The roster as it was. GitHub is asked only about the teams and the people that Relic had not asked about then. */
export async function rosterAtMerge(
  scope: Scope,
  repository: Repo,
  { roster }: StateBeforeMerge,
  needed: { teams: readonly string[]; people: readonly Actor[]; inTeams: readonly Actor[] },
): Promise<Roster> {
  const today = await readRoster(scope.github, repository, {
    teams: needed.teams.filter((team) => !roster.teams.has(team)),
    people: needed.people.filter(({ id }) => !roster.permissions.has(id)),
  });
  return {
    teams: await lookUpInTeams(scope.github, new Map([...today.teams, ...roster.teams]), needed.inTeams),
    permissions: new Map([...today.permissions, ...roster.permissions]),
  };
}

/** A gate that was closed at the merge was bypassed, whatever a later read makes of the evidence. */
export function withHolds(verdict: Verdict, { held }: StateBeforeMerge): Verdict {
  if (held.length === 0) return verdict;
  const byId = new Map([...verdict.protocols, ...held].map((each) => [each.id, each]));
  return { ...verdict, ...resultsOf([...byId.values()]) };
}

/** An emergency that held the gate open stands, even if the charter has since dropped it or the caller's role. */
export function withEmergency(verdict: Verdict, { passed }: StateBeforeMerge): Verdict {
  const stood = ({ id }: ProtocolVerdict) => passed?.protocols.find((each) => each.id === id && each.waiver?.emergency);
  return { ...verdict, ...resultsOf(verdict.protocols.map((each) => (isMet(each) ? each : (stood(each) ?? each)))) };
}
