import type { Fault } from "../diagnosis.js";
import { compareAudit } from "./audit.js";
import { noReportCounts, type Reporting } from "./reporting.js";
import { compareTrial } from "./trial.js";

/** Asks for Relic's reports on the whole history, as its users do, and checks them. */
export async function compareReports(run: Pick<Reporting, "github" | "chronicle" | "fleet" | "accounts">) {
  const counts = noReportCounts();
  const faults: Fault[] = [];
  for (const account of run.accounts) {
    const reporting = { ...run, account, counts, faults };
    await Promise.all([compareAudit(reporting), compareTrial(reporting)]);
  }
  if (counts.tryCompared === 0) faults.push({ kind: "wrongTry", says: "no merge could be compared with its backtest" });
  return { counts, faults };
}
