import { checksFor } from "../../core/gate/branches.js";
import type { Account, Repo } from "../../platform/accounts.js";
import { accountBefore, type PastCharter } from "../../platform/past-rules.js";
import type { CoverageEvent } from "../../platform/store/coverage.js";

const CAUGHT_UP = "Merges and pushes are recorded afterwards, as far as GitHub lists them.";

export const GAPS = {
  before_install: "Relic was not installed yet, or its records begin after this.",
  earlier_release:
    "An earlier release was running. It kept no record of its own gaps, of pushes that bypassed nothing, or of changes whose webhooks it missed.",
  uninstalled: "The App was uninstalled.",
  suspended: `The App was suspended. ${CAUGHT_UP}`,
  absent: "It did not exist yet, was archived or deleted, or was not given to the App.",
  ungoverned: "The organization's rules did not cover it.",
  restored: `Relic's records were restored from a backup made when this gap began, so those from the gap are lost. ${CAUGHT_UP}`,
  recovered:
    "The rules were recovered from GitHub after the store was lost or fell behind. Records from this time may be lost.",
  outage: `Relic was stopped for longer than GitHub keeps webhooks. ${CAUGHT_UP}`,
  unlisted: "Relic missed webhooks, and GitHub lists too few of the pushes since to catch up.",
};

/** A time that Relic did not see, of one repository or of all. An open end is infinite. */
export interface Gap {
  kind: keyof typeof GAPS;
  repository?: Repo | undefined;
  from: number;
  until: number;
}

const [EVER, NEVER] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];

type Change = { at: number; gap: Gap["kind"] | undefined };

/** The gaps between changes of state, which are oldest first. */
function between(changes: readonly Change[], repository?: Repo): Gap[] {
  const turns = changes.filter(({ gap }, index) => index === 0 || gap !== changes[index - 1]?.gap);
  return turns.flatMap(({ at, gap }, index) =>
    gap ? [{ kind: gap, repository, from: at, until: turns[index + 1]?.at ?? NEVER }] : [],
  );
}

export interface History {
  events: readonly CoverageEvent[];
  charters: readonly PastCharter[];
  /** When `relic recover` ran, each with the time of the last entry that the store had before it was recovered. */
  recoveries: readonly { from: number | undefined; at: number }[];
  /** The time of the ledger's first entry. */
  firstEntryAt: number | undefined;
}

function accountGaps({ events, recoveries, firstEntryAt }: History): Gap[] {
  const timeOf = (kind: CoverageEvent["kind"]) => events.find((each) => each.kind === kind)?.at;
  const installedAt = timeOf("installed") ?? firstEntryAt ?? timeOf("upgraded") ?? NEVER;
  const statuses = events.flatMap(({ kind, at }): Change[] =>
    kind === "active"
      ? [{ at, gap: undefined }]
      : kind === "suspended" || kind === "uninstalled"
        ? [{ at, gap: kind }]
        : [],
  );
  const earlier: Gap = { kind: "earlier_release", from: installedAt, until: timeOf("upgraded") ?? NEVER };
  return [
    { kind: "before_install", from: EVER, until: installedAt },
    ...(timeOf("installed") === undefined ? [earlier] : []),
    ...between(statuses),
    ...events.flatMap(({ kind, from = EVER, at }) =>
      kind === "restored" || kind === "outage" ? [{ kind, from, until: at }] : [],
    ),
    ...recoveries.map(({ from = EVER, at }): Gap => ({ kind: "recovered", from, until: at })),
  ];
}

function absences(repository: Repo, events: readonly CoverageEvent[]): Gap[] {
  const own = events.filter((each) => each.repository === repository.id);
  const moves = own.flatMap(({ kind, at }): Change[] =>
    kind === "absent" ? [{ at, gap: kind }] : kind === "present" ? [{ at, gap: undefined }] : [],
  );
  // An earlier release did not record when a repository left.
  const absentAtFirst = moves[0] ? moves[0].gap === undefined : !repository.present;
  return [
    ...between([...(absentAtFirst ? [{ at: EVER, gap: "absent" } as const] : []), ...moves], repository),
    ...own.flatMap(({ kind, from = EVER, at }) => (kind === "unlisted" ? [{ kind, repository, from, until: at }] : [])),
  ];
}

/** Every gap in what Relic saw of these repositories, at any time. */
export function gapsOf(account: Account, repositories: readonly Repo[], history: History): Gap[] {
  const rulebooks = history.charters.map(({ at }) => ({ at, ...accountBefore(account, history.charters, at + 1) }));
  const ungoverned = (repository: Repo) =>
    rulebooks.map(({ at, rulebook }): Change => {
      const governed = checksFor(rulebook, repository, repository.defaultBranch).length > 0;
      return { at, gap: governed ? undefined : "ungoverned" };
    });
  const ofAccount = accountGaps(history);
  const installedAt = ofAccount.find(({ kind }) => kind === "before_install")?.until ?? EVER;
  const ofRepositories = repositories.flatMap((each) => [
    ...absences(each, history.events),
    ...between(ungoverned(each), each),
  ]);
  return [...ofAccount, ...ofRepositories.map((gap) => ({ ...gap, from: Math.max(gap.from, installedAt) }))];
}
