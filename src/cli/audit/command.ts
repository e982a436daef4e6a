import { Command, Option } from "commander";

const HELP = `
Example:
  relic audit --from 2026-Q1 --to 2026-Q1 --format html --output audit.html

With RELIC_URL it asks that server, with your GH_TOKEN or GITHUB_TOKEN. Otherwise it reads the store, with the settings of \`relic serve\`.
Exits 0 if the audit is whole, 1 if the ledger is broken, and 2 if it could not be made.`;

export const auditCommand = () =>
  new Command("audit")
    .description("list each merge, push and deployment, with who approved it and every exception")
    .requiredOption("--from <date>", "the first day, such as 2026-03-01, 2026-03 or 2026-Q1")
    .requiredOption("--to <date>", "the last day, which is included")
    .option("--time-zone <zone>", "such as Europe/Berlin; by default, UTC")
    .option("--repo <repository>", "only this repository, as NAME or OWNER/NAME")
    .option("--account <login>", "the organization or user; by default, the clone's, or the store's only one")
    .option("--exceptions", "only waivers, emergencies, bypasses, and what `observe` mode let through")
    .addOption(
      new Option("--format <format>", "by default, the output's ending, or csv").choices(["csv", "json", "html"]),
    )
    .option("--output <file>", "write this file, once the audit is whole")
    .option("--store", "read the store, even if RELIC_URL is set")
    .addHelpText("after", HELP)
    .action(async (options) => (await import("./run.js")).audit(options));
