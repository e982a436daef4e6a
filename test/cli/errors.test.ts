import { afterAll, expect, test } from "vitest";
import { openShell } from "../support/command.js";

const shell = openShell({ RELIC_URL: "http://127.0.0.1:1", GH_TOKEN: "x" });
afterAll(() => shell.close());

test.each([
  ["stauts --json", "unknown command 'stauts'"],
  ["next --page x --json", "Write a number."],
  ["ledger verify --nonsense --json", "unknown option '--nonsense'"],
  ["brief --json", "No remote"],
  ["brief --repo acme/app --json", "No Relic server answers"],
  ["validate absent.yml --json", "absent.yml"],
  ["friction --git absent --json", "There is no folder"],
  ["backup relic.gz --json", "needs the App's credentials"],
])("`relic %s` prints its error as one object with a message", async (line, words) => {
  const { code, stdout, stderr } = await shell.run(line.split(" "));
  expect([code, JSON.parse(stdout)]).toEqual([2, { message: expect.stringContaining(words) }]);
  expect(stderr).toContain(words);
});

test("help is no error, and `--json` after `--` is no flag", async () => {
  expect(await shell.run(["status", "--json", "--help"])).toMatchObject({
    code: 0,
    stdout: expect.not.stringContaining('{"message"'),
  });
  expect(await shell.run(["reflect", "--", "--json"])).toMatchObject({ code: 2, stdout: "" });
});
