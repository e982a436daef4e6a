import type { GitHub } from "../../../src/sandbox/github/index.js";
import type { Chronicle } from "../chronicle.js";
import type { Fault } from "../diagnosis.js";
import type { Account } from "../model/history.js";
import type { Entry } from "../records.js";

export const noCounts = () => ({
  verdicts: 0,
  verdictsPassing: 0,
  /** Those where the model allows both a pass and a hold. */
  verdictsOpen: 0,
  forkVerdicts: 0,
  groups: 0,
  queueMerges: 0,
  deployments: 0,
  deploymentsHeld: 0,
  charterChanges: 0,
  chartersRefused: 0,
  /** Changes whose webhook never reached Relic. */
  chartersUnannounced: 0,
  chartersInRead: 0,
  chartersInOutage: 0,
  proposals: 0,
  adoptions: 0,
  claimCommands: 0,
  claimsTaken: 0,
  emergencies: 0,
  emergenciesRefused: 0,
  /** Among those refused: the caller's last one was waiting too long for its review. */
  emergenciesOverdue: 0,
  followUps: 0,
  followUpsReviewed: 0,
  freezes: 0,
  waivers: 0,
});

/** What each part of the inspection is given, for one account. */
export interface Inspection {
  github: GitHub;
  chronicle: Chronicle;
  account: Account;
  ledger: Entry[];
  counts: ReturnType<typeof noCounts>;
  faults: Fault[];
}

export type Report = (kind: Fault["kind"], says: string) => void;

export function reporter({ faults }: Inspection, subject: string, story: () => string): Report {
  return (kind, says) => faults.push({ kind, says: `${subject}: ${says}`, story });
}

export function expectOneEntry(report: Report, entries: Entry[], what: string): void {
  if (entries.length !== 1)
    report(entries.length === 0 ? "lost" : "doubled", `${what} has ${entries.length} ledger entries`);
}

/** Reports any comment that Relic made twice, and gives the number of its comments. */
export function inspectComments(github: GitHub, report: Report, issue: { repo: string; number: number }): number {
  const own = github.issue(issue).comments.filter(({ author }) => author === `${github.app.slug}[bot]`);
  const markers = own.map(({ body }) => /^<!--.*?-->/.exec(body)?.[0] ?? body);
  if (new Set(markers).size < markers.length) report("doubled", `Relic's comments are ${markers.join(", ")}`);
  return own.length;
}
