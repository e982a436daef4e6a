import { RECHECKING, type Report } from "../core/gate/report/report.js";
import type { Repo } from "../platform/accounts.js";
import { Lagging, Throttled } from "../platform/github/errors.js";
import type { Scope } from "../platform/scope.js";
import type { RuleChanges } from "../sources/charter/changes.js";
import type { CheckPublisher } from "./check-publisher.js";
import { RulesChanged, rulesAreUnchanged } from "./current-rules.js";
import { logUnshown, reportOnError } from "./failed-read.js";

/** What every read of GitHub has to show before it is judged. */
export interface GateReading {
  /** Whether the charter has changed since Relic last read it. Undefined where there is no home repository. */
  rules: RuleChanges | undefined;
  /** Something that a webhook announced and the read does not show yet, such as "a review on #12". */
  lag: string | undefined;
}

/** A check's pass, and the report that replaces it. */
export interface Retraction {
  publisher: CheckPublisher;
  check: string;
  report: Report;
}

/** Throws unless a pass may be given. */
export type Confirm = () => Promise<void>;

/** A subject that Relic lets through or holds: a head commit, a merge queue, or a workflow run's deployments. */
export interface Gate<Reading extends GateReading, Judgement> {
  /** The passes to retract before reading, because stored webhooks suggest that they are wrong. It costs no request. */
  passesInDoubt(): Promise<Retraction[]>;
  /** One reading for each thing to decide. Each is published before the next is asked for. */
  read(): AsyncIterable<Reading>;
  judge(reading: Reading): Promise<Judgement>;
  /** Whether a webhook that arrived since the read could change the judgement. */
  hasChanged(judgement: Judgement): Promise<boolean>;
  /** Writes the result, and whatever follows from it. `confirm` comes last before each pass. */
  publish(judgement: Judgement, confirm: Confirm): Promise<void>;
  /** After the last reading. */
  finish?(): Promise<void>;
  /** After a failure: the commits that this job has not judged, whose passes are now in doubt. */
  unjudged(): Promise<CheckPublisher[]>;
  /** Tells whoever waits why there is no verdict. */
  showFailure(report: Report): Promise<void>;
}

/** Throws for a reading that must not be judged. The queue then runs the job again later. */
export function requireCurrent<Reading extends GateReading>(reading: Reading): Reading {
  if (reading.rules?.changed) throw new RulesChanged();
  if (reading.lag) throw new Lagging(`GitHub does not show ${reading.lag} yet.`);
  return reading;
}

/** Brings a gate into line with what GitHub answers now. Every pass and every approval is given through this. */
export async function reconcile<Reading extends GateReading, Judgement>(
  scope: Scope,
  repository: Repo,
  gate: Gate<Reading, Judgement>,
  attempt: number,
): Promise<void> {
  const enforcing = scope.account.rulebook.charter.mode === "enforce";
  if (enforcing)
    for (const { publisher, check, report } of await gate.passesInDoubt()) await publisher.retract(check, report);

  try {
    for await (const reading of gate.read()) {
      const judgement = await gate.judge(requireCurrent(reading));
      await gate.publish(judgement, async () => {
        // The rules come last, since a freeze that awaited its ruling may have become one of them meanwhile.
        if ((await gate.hasChanged(judgement)) || !(await rulesAreUnchanged(scope, repository, reading.rules)))
          throw new ChangedDuringRead(scope.clock.now());
      });
    }
    await gate.finish?.();
  } catch (error) {
    // Bulk work mostly confirms a verdict, so an exhausted budget or a single failure does not retract a pass.
    if (scope.github.lane === "bulk" && (attempt === 1 || error instanceof Throttled)) throw error;
    if (enforcing) for (const publisher of await gate.unjudged()) await publisher.retractAll(RECHECKING);
    const report = reportOnError(error, attempt);
    if (report) await gate.showFailure(report).catch(logUnshown(scope));
    throw error;
  }
}

/** The job runs again at once, and that counts as no failure. */
class ChangedDuringRead extends Lagging {
  constructor(readonly retryAt: number) {
    super("Something changed while GitHub was being read.");
  }
}
