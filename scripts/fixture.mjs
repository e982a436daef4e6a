// Runs the built app through a story on the sandbox, and keeps what it stored in test/releases/VERSION: the embedded
// store as it lies on disk, a backup, and what both should be found to hold. Run it once for each release.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { brotliCompressSync, constants } from "node:zlib";
import { openDatabase } from "../dist/platform/store/database.js";
import { Story } from "../dist/sandbox/scenario/story.js";
import { openStage } from "../dist/sandbox/stage.js";

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
const target = fileURLToPath(new URL(`../test/releases/${version}`, import.meta.url));

const tested = { id: "tested", title: "Tests pass", evidence: [{ check: "test" }] };
const peers = { id: "peers", title: "Peer review", trigger: { paths: ["src/**"] }, evidence: [{ review: "reviewer" }] };
const world = {
  teams: { core: ["ana", "bo", "cy"], maintainers: ["dee", "eli"] },
  charter: {
    version: 1,
    roles: { reviewer: "@acme/core", maintainer: "@acme/maintainers" },
    governance: { approver_role: "maintainer" },
    scopes: { core: { paths: ["src/**"], governance: { approver_role: "reviewer" } } },
    emergency: { by: "maintainer", review: "reviewer" },
    freeze: "maintainer",
    protocols: [tested],
  },
};
const open = (pr) => ({ open: { pr, by: "ana", files: { [`src/${pr}.ts`]: `export const ${pr} = "é😀";\n` } } });
const passes = (pr) => ({ check: { pr, name: "test", conclusion: "success" } });
const propose = (issue, protocol) => ({
  issue: { issue, by: "ana", proposal: { propose: "adopt", grounds: ["{a}", "{b}"], protocol } },
});
const vote = (issue, by, verb) => ({ comment: { issue, by, body: `/relic ${verb}` } });
const approve = (pr) => ({ review: { pr, by: "bo", state: "approve" } });
const steps = [
  ...["a", "b"].flatMap((pr) => [open(pr), passes(pr)]),
  propose("adopted", peers),
  ...[vote("adopted", "bo", "support"), vote("adopted", "dee", "approve"), vote("adopted", "eli", "approve")],
  { wait: "3h" },
  { expect: { protocols: ["peers", "tested"] } },
  ...[approve("a"), { merge: { pr: "a", by: "ana" } }],
  // A freeze that has ended, and an emergency that awaits its review.
  ...[open("urgent"), vote("adopted", "dee", "freeze for the release")],
  { comment: { pr: "urgent", by: "dee", body: "/relic emergency {head} the shop is down" } },
  ...[{ merge: { pr: "urgent", by: "dee" } }, vote("adopted", "dee", "thaw")],
  { expect: { issue: "urgent", tracked: "open" } },
  ...[open("c"), passes("c"), approve("c"), { expect: { pr: "c", gate: "pass" } }],
  ...[propose("rejected", { ...peers, id: "docs" }), vote("rejected", "dee", "reject Not now")],
  propose("open", { ...peers, id: "two", evidence: [{ review: "reviewer", count: 2 }] }),
  vote("open", "cy", "oppose Too slow"),
  { expect: { issue: "open", state: "review" } },
];

async function fill(dataDir) {
  const database = await openDatabase({ dataDir });
  const stage = await openStage({ database });
  try {
    const story = await Story.begin(stage, world);
    await story.play(...steps);
    // A delivery that is acknowledged and not yet acted on.
    await stage.relic.stop({ graceful: true });
    stage.github.review({ by: "bo", pull: story.pull("b"), state: "approve" });
    await stage.github.settled();

    const [{ head }] = await stage.relic.verifyLedgers({ offline: true });
    const inForce = await stage.relic.protocolsInForce("acme");
    rmSync(target, { recursive: true, force: true });
    mkdirSync(target, { recursive: true });
    const { rows } = await stage.relic.backUp(join(target, "backup.gz"));
    writeFileSync(join(target, "holds.json"), `${JSON.stringify({ head, inForce: inForce.join(), rows }, null, 2)}\n`);
  } finally {
    await stage.close();
    await database.close();
  }
}

const dataDir = mkdtempSync(join(tmpdir(), "relic-fixture-"));
try {
  await fill(dataDir);
  const archive = execFileSync("tar", ["--create", "--directory", dataDir, "store"], { maxBuffer: 2 ** 30 });
  // A cluster holds three copies of its catalogue, which only a wide window finds.
  const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
  writeFileSync(join(target, "store.tar.br"), brotliCompressSync(archive, { params }));
  console.log(`Wrote test/releases/${version}`);
} finally {
  rmSync(dataDir, { recursive: true });
}
