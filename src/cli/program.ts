import { readFileSync } from "node:fs";
import { Argument, Command, Option } from "commander";
import { auditCommand } from "./audit/command.js";
import { hookCommand } from "./hook/command.js";
import { memberCommands } from "./member/commands.js";
import { packCommand } from "./pack/command.js";
import { storeCommands } from "./store-commands.js";
import { testCommand } from "./test.js";

const { version } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url), "utf8"));

// Each command is imported when it runs, so that none waits for a database or a GitHub client that it does not use.
export const program = new Command("relic")
  .description("Turns the protocols that an organization adopts into a required check on GitHub.")
  .version(version)
  .exitOverride();

for (const command of memberCommands()) program.addCommand(command.exitOverride());

program.addCommand(hookCommand());

program
  .command("try")
  .description("show what Relic would have held in a repository, with only a token that can read")
  .argument("<repository>", "OWNER/REPO, or its URL")
  .option("--charter <file>", "judge by this charter; by default, the one that `relic init` would write")
  .addOption(
    new Option("--pack <pack>", "judge by this pack: a file, or a name such as relic:core").conflicts("charter"),
  )
  .option("--last <n>", "how many merges to replay, up to 200", "100")
  .option("--json", "print the result as JSON")
  .addOption(new Option("--html <file>", "also write the report as one HTML file").conflicts("json"))
  .addHelpText(
    "after",
    `
It takes the token from GH_TOKEN or GITHUB_TOKEN, or else from \`gh\`. It writes nothing to GitHub, and makes at most 300 requests.
Exits 0 with a report, 1 if GitHub refused or stopped a part of it, and 2 if nothing could be replayed.`,
  )
  .action(async (repository, options) => (await import("./try/command.js")).tryRepository(repository, options));

program
  .command("serve")
  .description("run the App; with no credentials, first register it on GitHub")
  .option("--setup", "print a private link to the setup page, even if the setup is finished")
  .addHelpText(
    "after",
    `
Settings come from the environment, or from .env:
  APP_ID, WEBHOOK_SECRET, PRIVATE_KEY or PRIVATE_KEY_PATH   an App that exists
  HOST, PORT                 where to listen (127.0.0.1, 3000)
  RELIC_DATA_DIR             the embedded store and saved secrets (./data)
  DATABASE_URL               PostgreSQL, in place of the embedded store
  RELIC_HOME_REPO            the repository that holds the charter (.github)
  WEBHOOK_PROXY_URL          a smee channel to take webhooks from
  GHE_HOST, GHE_PROTOCOL     GitHub Enterprise Server, or SUBDOMAIN.ghe.com
  LOG_LEVEL                  trace, debug, info, warn, error, fatal or silent`,
  )
  .action(async (options) => (await import("./serve.js")).serve(options));

program
  .command("init")
  .description("write a first charter that fits the account's teams, and the issue form for proposals")
  .argument("[dir]", "a clone of the home repository", ".")
  .option("--account <login>", "the organization or user; by default, that of the clone's remote")
  .addOption(new Option("--repo <owner/name>", "the repository that the folder stands for").conflicts("account"))
  .option("--force", "replace files that exist")
  .addHelpText("after", "\nIt asks GitHub with GH_TOKEN or GITHUB_TOKEN, or else with the App's credentials.")
  .action(async (dir, options) => (await import("./init/command.js")).init(dir, options));

program
  .command("doctor")
  .description("check the App, its webhooks, the charter and the rulesets, and say how to fix each problem")
  .option("--live <owner/name>", "instead, test Relic against GitHub in this empty scratch repository, with your token")
  .option("--json", "print the result as JSON")
  .addHelpText(
    "after",
    "\nRun it with the settings of `relic serve`. Exits 0 if nothing is wrong, 1 if something is, and 2 if it could not tell.",
  )
  .action(async (options) =>
    options.live === undefined
      ? (await import("./doctor.js")).doctor(options)
      : (await import("./doctor-live.js")).doctorLive(options, version),
  );

program
  .command("validate")
  .description("check a charter, a pack, a protocol or a proposal")
  .argument("<file>", "YAML, or an issue's body in Markdown; - reads standard input")
  .option("--charter <file>", "also check a protocol's roles and numbers against this charter, offline")
  .option("--repo <owner/name>", "where a proposal would be opened, in place of this clone's repository")
  .option("--offline", "do not ask the server at RELIC_URL about a proposal")
  .option("--json", "print the result as JSON")
  .addHelpText("after", "\nExits 0 if it is valid, 1 if it is not, and 2 if it could not be checked.")
  .action(async (file, options) => (await import("./validate/command.js")).validate(file, options));

program
  .command("prove")
  .description("run the tests without the rest of the change, to show that one of them fails")
  .usage("--base <ref> --tests <glob...> --report <file> -- <command...>")
  .argument("<command...>", "runs the tests, and writes the report")
  .requiredOption("--base <ref>", "the branch that the change will go into")
  .requiredOption("--tests <glob...>", "the files to keep; all others are put back to the merge base")
  .requiredOption("--report <file>", "the JUnit file that the command writes, or its folder of TEST-*.xml files")
  .addHelpText(
    "after",
    `
Example:
  relic prove --base main --tests "tests/**" --report before.xml -- pytest --junitxml before.xml

It restores the checkout afterwards. Exits 0 if a test failed, 1 if none did, and 2 if the checkout is not clean or no report came.`,
  )
  .action(async (command, options) => (await import("./prove/command.js")).prove(command, options));

program
  .command("schema")
  .description("print the charter's JSON Schema, for editors")
  .addHelpText("after", "\nExample:\n  relic schema > .github/relic.schema.json")
  .action(async () =>
    console.log(JSON.stringify((await import("../core/gate/json-schema.js")).charterJsonSchema(), null, 2)),
  );

program
  .command("rulesets")
  .description("show the rulesets that require Relic's check, remove them, or restore them")
  .addArgument(new Argument("[action]", "what to do").choices(["status", "remove", "restore"]).default("status"))
  .option("--repo <repository>", "only this repository, as NAME or OWNER/NAME")
  .option("--account <login>", "only this organization or user")
  .option("--json", "print the result as JSON")
  .addHelpText("after", "\nRun it with the settings of `relic serve`. What is removed stays so until it is restored.")
  .action(async (action, options) => (await import("./rulesets.js")).rulesets(action, options));

for (const command of storeCommands()) program.addCommand(command.exitOverride());

program.addCommand(auditCommand().exitOverride());

program.addCommand(packCommand());

program.addCommand(testCommand().exitOverride());

program
  .command("demo")
  .description("watch Relic at work on a local GitHub, with no credentials")
  .option("--serve", "stay up afterwards, and print the sandbox's URL and a token for each member")
  .action(async (options) => (await import("./demo.js")).demo(options));

program
  .command("sandbox")
  .description("start a local GitHub, on which to try installing Relic or to rehearse with your agents")
  .option("--port <port>", "0 takes any free port", "3001")
  .option("--agent <name...>", "make an App for this agent, and print its token; may be repeated")
  .option("--from <clone>", "start acme/app from the commit that this clone has checked out")
  .option("--charter <file>", "also run Relic, installed and enforcing this charter")
  .option("--ci <command>", "run this on pushed code, with your rights, and report it as the check `test`")
  .option("--ci-timeout <time>", "how long that may run; by default, 10m")
  .option("--break <assumption...>", "act otherwise than Relic assumes of GitHub, to see `relic doctor --live` fail")
  .addHelpText(
    "after",
    '\nExample:\n  relic sandbox --from ../shop --charter relic.yml --ci "npm ci && npm test" --agent coder --agent fixer',
  )
  .action(async (options) => (await import("./sandbox/command.js")).sandbox(options));
