import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "csv-parse/sync";
import { expect, onTestFinished, test } from "vitest";
import { openShell } from "../support/command.js";
import { settingsFor, startAcme } from "../support/served.js";

const PERIOD = ["audit", "--from", "2026", "--to", "2100"];

test("an operator audits the store, whether or not its server runs", async () => {
  const github = await startAcme();
  const shell = openShell(settingsFor(github));
  onTestFinished(() => shell.close().then(() => github.close()));
  expect(await shell.run(PERIOD)).toMatchObject({ code: 2, stderr: expect.stringMatching(/RELIC_URL.*no store/s) });
  await shell.run(["restore", fileURLToPath(new URL("../releases/0.1.0/backup.gz", import.meta.url))]);

  const { code, stdout } = await shell.run([...PERIOD, "--repo", "acme/app", "--time-zone", "Asia/Tokyo"]);
  const records = parse(stdout, { columns: true, bom: true });
  expect([code, records.filter(({ kind }) => kind === "merge")]).toMatchObject([
    0,
    [
      {
        time: "2026-12-31 20:49:41",
        time_zone: "Asia/Tokyo",
        approvals: expect.stringContaining("bo approved fcba536"),
      },
    ],
  ]);

  await shell.serve();
  expect(await shell.run([...PERIOD, "--account", "acme", "--output", "a.html"])).toMatchObject({
    code: 0,
    stdout: "",
  });
  expect(readFileSync(join(shell.cwd, "a.html"), "utf8")).toContain("End of the audit");
  expect(readdirSync(shell.dataDir).filter((name) => name.startsWith("audit"))).toEqual([]);
});
