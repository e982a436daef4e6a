import type { GitHub } from "../../../src/sandbox/github/index.js";
import type { Chronicle } from "../chronicle.js";
import type { Fault } from "../diagnosis.js";
import type { Fleet } from "../fleet.js";
import type { Account } from "../model/history.js";

export const noReportCounts = () => ({
  auditMerges: 0,
  auditPushes: 0,
  auditDeployments: 0,
  /** Rows of which the model allows more than one reading. */
  auditRowsOpen: 0,
  auditApprovals: 0,
  auditExceptions: { waiver: 0, emergency: 0, reviewed: 0, bypass: 0, observed: 0 },
  tryMerges: 0,
  /** Merges on which both it and the backtest could judge a protocol that applied. */
  tryCompared: 0,
  tryComparedHeld: 0,
  tryWrites: 0,
  tryMostRequests: 0,
});

/** What each comparison of a report is given, for one account. */
export interface Reporting {
  github: GitHub;
  chronicle: Chronicle;
  fleet: Fleet;
  accounts: Account[];
  account: Account;
  counts: ReturnType<typeof noReportCounts>;
  faults: Fault[];
}
