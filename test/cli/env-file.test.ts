import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { openShell } from "../support/command.js";

// Each value is wrong, so the message shows which keys were read.
const TEXT = "APP_ID=one\nLOG_LEVEL=loud\nRELIC_HOME_REPO=a/b\n";

let shell: ReturnType<typeof openShell>;
beforeEach(() => {
  shell = openShell();
});
afterEach(() => shell.close());

async function complaint(contents: string | Buffer, settings = {}) {
  writeFileSync(join(shell.cwd, ".env"), contents);
  const { code, stderr } = await shell.run(["rulesets"], settings);
  expect(code).toBe(2);
  return stderr;
}

test("every key is read, after a byte order mark, a line of spaces or an indented comment", async () => {
  const text = `\ufeff${TEXT.replace("LOG", "  \n\tLOG").replace("RELIC", "  # the charter\nRELIC")}`;
  expect(await complaint(text.replaceAll("\n", "\r\n"))).toMatch(/APP_ID: .*LOG_LEVEL: .*RELIC_HOME_REPO: /s);
});

test("the environment comes first", async () => {
  expect(await complaint(TEXT, { LOG_LEVEL: "warn" })).toMatch(/^relic: APP_ID: .*\nrelic: RELIC_HOME_REPO: /);
});

test.each([
  [Buffer.from(`\ufeff${TEXT}`, "utf16le"), /\.env is in UTF-16.*Save it as UTF-8/],
  [Buffer.from("# café\nWEBHOOK_SECRET=café\n", "latin1"), /WEBHOOK_SECRET in \.env .*Save the file as UTF-8/],
])("another encoding is named as the cause (%#)", async (contents, says) => {
  expect(await complaint(contents)).toMatch(says);
});

test("a folder in its place is named as the cause", async () => {
  mkdirSync(join(shell.cwd, ".env"));
  expect((await shell.run(["rulesets"])).stderr).toMatch(/\.env could not be read: EISDIR/);
});
