import { Command } from "commander";

export function testCommand(): Command {
  return new Command("test")
    .description("run scenarios against the real app and a sandbox GitHub")
    .argument("<path...>", "scenario files, or folders of them")
    .option("--charter <file>", "the charter for files that have none")
    .option("--verbose", "write the app's log to standard error")
    .action(async (paths: string[], options: { charter?: string; verbose?: boolean }) => {
      const { loadScenarios } = await import("../sandbox/scenario/files.js");
      const { scenarios, errors } = loadScenarios(paths, options.charter);
      if (errors.length > 0) {
        for (const error of errors) console.error(error);
        process.exitCode = 2;
        return;
      }
      const [{ runScenarios }, { pino }] = await Promise.all([import("../sandbox/scenario/run.js"), import("pino")]);
      const log = options.verbose ? pino({ level: "debug" }, process.stderr) : undefined;
      const { failed } = await runScenarios(scenarios, console.log, { log });
      process.exitCode = failed > 0 ? 1 : 0;
    });
}
