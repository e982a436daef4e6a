import { operate } from "./operator/operate.js";
import type { InputOf } from "./operator/operations.js";
import { plain, printable } from "./terminal.js";

type Input = InputOf<"rulesets">;

export async function rulesets(action: Input["action"], options: Omit<Input, "action"> & { json?: boolean }) {
  const rows = await operate("rulesets", { action, account: options.account, repo: options.repo });
  if (options.json) return console.log(JSON.stringify(rows, null, 2));
  if (rows.length === 0) return console.log("No repository has a ruleset of Relic's, or needs one.");

  const cells = rows.map((row) => [printable(row.repository), printable(row.check), row.required ? "yes" : "no"]);
  const table = [["REPOSITORY", "CHECK", "REQUIRED"], ...cells];
  const widths = [0, 1, 2].map((column) => table.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  for (const [index, row] of table.entries()) {
    const padded = row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
    console.log([...padded, plain(rows[index - 1]?.says ?? "")].join("  ").trimEnd());
  }
}
