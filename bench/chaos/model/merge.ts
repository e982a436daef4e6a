// What a record of a merge must say, and what it may say. A statement is a line such as "approved by cy at SHA".
import { END, type View } from "./case.js";
import { beforeMerge, reviewsOf } from "./exceptions.js";
import { groupFindings } from "./group.js";
import { type Account, type Charter, type Group, latest, type Pull, principal, second, upTo } from "./history.js";
import { standing } from "./proposal.js";
import { type Finding, findings } from "./verdict.js";

export interface Expected {
  must: string[];
  may: string[];
}

export const STATEMENTS = {
  applied: (protocol: string) => `${protocol} applied`,
  approved: (by: string, sha: string) => `approved by ${by} at ${sha.slice(0, 7)}`,
  approvedFor: (by: string) => `approved by ${principal(by)} or their agent`,
  waived: (protocol: string, by?: string) => `${protocol} waived${by ? ` by ${by}` : ""}`,
  emergency: (by?: string) => `an emergency${by ? ` by ${by}` : ""}`,
  reviewed: (by?: string) => `the emergency reviewed${by ? ` by ${by}` : ""}`,
  bypass: "a bypass",
  wouldHaveHeld: "it would have been held",
};

/** A charter binds from its push, but a merge is judged by the one that Relic had read, which its checks show. */
export function chartersAt({ charters, marksShown }: Account, seq: number, lastSeq: number): Charter[] {
  const pushed = upTo(charters, lastSeq).flatMap(({ charter }) => charter ?? []);
  const marksOf = (charter?: Charter) => charter?.protocols.map(({ mark }) => mark) ?? [];
  const shown = pushed.findLastIndex((charter, index) =>
    marksOf(charter).some((mark) => !marksOf(pushed[index - 1]).includes(mark) && (marksShown.get(mark) ?? END) < seq),
  );
  const unread: Charter = { protocols: [], production: undefined, releasers: [] };
  return shown < 0 ? [unread, ...pushed] : pushed.slice(shown);
}

/** Each way in which the merge can rightly be seen. */
function readingsOf(account: Account, pull: Pull): Finding[][] {
  const merge = latest(pull.states);
  const seq = beforeMerge(pull);
  // GitHub's times do not tell what came before the merge within its second.
  const lastSeq = account.moments.findLast((moment) => second(moment) <= second(merge))?.seq ?? seq;
  const moved = <T extends { seq: number }>(moment: T) =>
    moment.seq <= lastSeq ? { ...moment, seq: Math.min(moment.seq, seq) } : moment;
  const late = {
    runs: account.runs.map((run) => ({ ...moved(run), ...(run.end && { end: moved(run.end) }) })),
    freezes: account.freezes.map(moved),
  };

  // Relic goes by the roles at its last read of the pull request. If it made none, it asks afterwards.
  const first = latest(account.rosters, pull.states[0]?.seq).seq;
  const rosters = account.rosters.filter((roster) => roster.seq >= first && (roster.seq <= lastSeq || pull.forced));

  // A proposal is adopted a moment before Relic says so.
  const adopting = account.proposals
    .filter((one) => (one.announced ?? 0) > seq && (standing(account, one, seq).adoptableAt ?? END) < merge.at + 1000)
    .map(({ protocol }) => ({ ...protocol, mark: "" }));
  const charters = chartersAt(account, seq, lastSeq).flatMap((charter) => [
    charter,
    { ...charter, protocols: [...charter.protocols, ...adopting] },
  ]);

  // Some queues ask only the last group of a batch to pass.
  const groups = account.groups.filter(({ end, members }) => end?.merged && members.some((one) => one.pull === pull));
  const queued = groups.some(({ members }) => members.at(-1)?.pull === pull);
  const asMerged = { ...pull, queue: queued ? [{ ...merge, seq: 0, queued }] : [] };
  const judge = (then: Account, view: View, group?: Group) => [
    ...findings(then, asMerged, view),
    ...(group ? groupFindings(then, group, asMerged, view) : []),
  ];

  const views = charters.flatMap((charter): View[] => [
    { seq, pullSeq: seq, at: merge.at, charter, lean: "lax", knownSeq: END },
    { seq, pullSeq: seq, at: merge.at, charter, lean: "strict", knownSeq: seq },
  ]);
  return rosters
    .flatMap((roster) => [{}, late].map((times) => ({ ...account, ...times, rosters: [{ ...roster, seq: 0 }] })))
    .flatMap((then) =>
      views.flatMap((view) => (queued ? groups : [undefined]).map((group) => judge(then, view, group))),
    );
}

/** Where several comments or approvals would each have served, the record may name any of them. */
function oneOf(general: string, named: string[]): Expected {
  return { must: [general, ...(new Set(named).size === 1 ? named : [])], may: [general, ...named] };
}

function statementsOf(account: Account, pull: Pull, all: Finding[]): Expected {
  const { applied, approved, approvedFor, waived, emergency, bypass, wouldHaveHeld } = STATEMENTS;
  const parts = all.flatMap(({ protocol, approvals = [], unexcused, excuses }): Expected[] => {
    const facts = [applied(protocol)];
    // An agent and its operator count as one, so only one of their approvals counts.
    const approvers = approvals.map(({ by }) =>
      oneOf(
        approvedFor(by),
        approvals
          .filter((each) => principal(each.by) === principal(by))
          .map((each) => approved(each.by, each.commit.sha)),
      ),
    );
    if (unexcused !== "success" && excuses.length === 0) facts.push(account.observes ? wouldHaveHeld : bypass);
    const [waivers, calls] = [excuses.filter(({ waives }) => waives), excuses.filter(({ waives }) => !waives)];
    const exceptions = [
      ...(waivers.length > 0
        ? [
            oneOf(
              waived(protocol),
              waivers.map(({ by }) => waived(protocol, by)),
            ),
          ]
        : []),
      ...(calls.length > 0
        ? [
            oneOf(
              emergency(),
              calls.map(({ by }) => emergency(by)),
            ),
          ]
        : []),
    ];
    // An exception that the merge did not need may be told or not, and so may one for which it did not wait.
    const needed = unexcused !== "success" && exceptions.length === 1 && !pull.forced;
    return [
      { must: facts, may: facts },
      ...approvers,
      ...exceptions.map(({ must, may }) => ({ must: needed ? must : [], may })),
    ];
  });
  // A gate that was still closed was bypassed, even if the evidence had come.
  const closed = pull.forced ? [account.observes ? wouldHaveHeld : bypass] : [];
  return { must: parts.flatMap(({ must }) => must), may: [...closed, ...parts.flatMap(({ may }) => may)] };
}

export function expectedOfMerge(account: Account, pull: Pull): Expected {
  const readings = readingsOf(account, pull).map((all) => statementsOf(account, pull, all));
  const may = new Set(readings.flatMap((reading) => reading.may));
  const must = [...may].filter((statement) => readings.every((reading) => reading.must.includes(statement)));
  const [sure, possible] = [reviewsOf(account, pull, "strict"), reviewsOf(account, pull, "lax")];
  const review = oneOf(
    STATEMENTS.reviewed(),
    possible.map(({ by }) => STATEMENTS.reviewed(by)),
  );
  return {
    must: [...new Set([...must, ...(sure.length > 0 ? review.must : [])])],
    may: [...may, ...(possible.length > 0 ? review.may : [])],
  };
}
