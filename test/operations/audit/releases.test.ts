import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { accessToAll, auditFile, parseAuditRequest, scopeOf } from "../../../src/operations/audit/audit.js";
import { Accounts } from "../../../src/platform/accounts.js";
import { restore } from "../../../src/platform/store/backup/restore.js";
import { freshDatabase } from "../../support/database.js";

test("a merge stored by 0.1.0 has all that its snapshot holds, and says what is not known", async () => {
  const database = await freshDatabase();
  onTestFinished(() => database.close());
  await restore(database, fileURLToPath(new URL("../../releases/0.1.0/backup.gz", import.meta.url)));
  const account = await new Accounts().get(database, 1009);
  const now = Date.UTC(2030, 0);
  const scope = scopeOf(accessToAll(account), parseAuditRequest({ from: "2026", to: "2027" }), now);
  const audit = async () => JSON.parse(await text((await auditFile(database.prisma, scope, "json", now)).pieces));

  const head = "fcba536bd71ffd85244ab45ee849b7d3b6d966b5";
  const merge = { pull: 1, by: "ana", head, protocols: ["peers", "tested"].map((id) => ({ id, version: 1 })) };
  expect(await audit()).toMatchObject({
    coverage: { ledger: { ok: true }, gaps: [{ kind: "before_install" }, { kind: "earlier_release" }] },
    rows: [
      {
        ...merge,
        contributors: [{ login: "ana", agent: false }],
        approvals: [{ by: "bo", commit: head, at: "2026-12-31T11:49:40.000Z", countedFor: ["peers"] }],
        checks: [{ name: "test", conclusion: "success" }],
        unknown: [expect.stringContaining("come from a stored snapshot")],
      },
    ],
  });
  await database.prisma.pull.deleteMany();
  expect((await audit()).rows).toMatchObject([
    { ...merge, approvals: [], unknown: [expect.stringContaining("are not known")] },
  ]);
});
