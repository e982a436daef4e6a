import { csvLines } from "../report/csv.js";
import { clockIn } from "./period.js";
import type { AuditRow, Opening } from "./shapes.js";
import * as words from "./words.js";

const COLUMNS = [
  ...[
    "kind",
    "time",
    "time_zone",
    "repo",
    "branch",
    "environment",
    "pull",
    "title",
    "commit",
    "head",
    "by",
    "how",
    "mode",
  ],
  ...["contributors", "agents", "protocols", "approvals", "approvals_not_counted", "checks", "tests"],
  ...["exceptions", "exception_details", "reviews", "notes", "ledger_entry"],
];

function openingRecords(opening: Opening, clock: words.Clock) {
  const { gaps, freezes, limits, madeAt } = opening;
  const summary = [
    words.describePeriod(opening, clock),
    words.describeExtent(opening),
    words.describeLedger(opening),
    limits,
    words.TERMS,
  ];
  return [
    { kind: "coverage", time: clock(madeAt), notes: summary.join(" "), ledger_entry: opening.ledger.head.seq },
    ...gaps.map(({ repo, from, until, says }) => ({
      ...{ kind: "coverage", time: clock(from), repo },
      notes: `Not seen until ${clock(words.lastSecond(until))}. ${says}`,
    })),
    ...freezes.map((each) => ({ ...each, time: clock(each.at), notes: words.describeFreeze(each, clock) })),
  ];
}

function recordOf(row: AuditRow, clock: words.Clock) {
  const { kind, repo, branch, pull, title, commit, head, by, mode, contributors, exceptions } = row;
  const approvals = (counted: boolean) =>
    row.approvals.filter((each) => each.counted === counted).map((each) => words.describeApproval(each, clock));
  const lists = {
    contributors: contributors.map(({ login }) => login),
    agents: contributors.filter(({ agent }) => agent).map(words.describeContributor),
    protocols: row.protocols.map(words.describeProtocol),
    ...{ approvals: approvals(true), approvals_not_counted: approvals(false) },
    ...{ checks: words.describeChecks(row), tests: words.describeTests(row) },
    exceptions: exceptions.map((each) => each.kind),
    exception_details: exceptions.map((each) => words.describeException(each, row, clock)),
    reviews: exceptions.flatMap((each) => words.describeReview(each, clock) ?? []),
    notes: [...(row.formerName ? [`The repository was then called ${row.formerName}.`] : []), ...row.unknown],
  };
  return {
    ...{ kind, time: clock(row.at), repo, branch, pull, title, commit, head, by, mode, ledger_entry: row.ledger },
    ...{ how: words.describeAction(row), environment: row.deployment?.environment },
    ...Object.fromEntries(Object.entries(lists).map(([name, lines]) => [name, lines.join("\n")])),
  };
}

/** One table. The coverage, the freezes and the end are lines of it too, which `kind` tells from the changes. */
export async function* auditCsv(opening: Opening, rows: AsyncIterable<AuditRow>): AsyncGenerator<string> {
  const clock = clockIn(opening.timeZone);
  const lines = (records: object[], first = false) =>
    csvLines(
      COLUMNS,
      records.map((record) => ({ ...record, time_zone: opening.timeZone })),
      first,
    );
  yield lines(openingRecords(opening, clock), true);
  let total = 0;
  for await (const row of rows) {
    total += 1;
    yield lines([recordOf(row, clock)]);
  }
  yield lines([{ kind: "end", notes: words.describeEnd(total) }]);
}
