import { expect, test } from "vitest";
import { stringify } from "yaml";
import { HOUR } from "../../src/core/protocol/duration.js";
import { charterOf, PEER_REVIEW, useStage } from "../support/story.js";

const { begin } = useStage();
const CHARTER = ".github/relic.yml";
const teams = { core: ["bo"] };
const settings = {
  version: 1,
  roles: { core: "@acme/core" },
  bypass: ["owners", "oz"],
  governance: { approver_role: "core", approvers: 1 },
};
const REVIEWED = { ...PEER_REVIEW, evidence: { review: "core" } };
const open = (pr) => ({ open: { pr, by: "ana", files: { [pr]: "one" } } });
const approve = (pr, by) => ({ review: { pr, by, state: "approve" } });
const offer = (pr, charter) => ({ open: { pr, by: "ana", repo: ".github", files: { [CHARTER]: stringify(charter) } } });
const late = (...steps) => [{ webhooks: "hold" }, ...steps, { webhooks: "reverse" }];
const swap = (remove, add) => ({ team: { name: "core", remove, add } });

test("a merge is judged by the teams as they were, and a closed gate makes it a bypass", async () => {
  const { play, ledger } = await begin({ teams, charter: { ...settings, protocols: [REVIEWED] } });
  await play(open("proper"), approve("proper", "bo"), open("forced"), approve("forced", "cy"), open("hasty"));
  const merges = ["proper", "forced", "hasty"].map((pr) => ({ merge: { pr, by: "oz" } }));
  await play(...late(approve("hasty", "bo"), ...merges, swap("bo", "cy")));
  expect(await ledger("merge")).toHaveLength(3);
  expect((await ledger("bypass")).map(({ subject, data }) => [subject, data.unmet]).sort()).toEqual([
    ["app#2", ["peer-review"]],
    ["app#3", ["peer-review"]],
  ]);
  const hasty = (await ledger("merge")).find(({ subject }) => subject === "app#3");
  expect(hasty.data.evidence.approvals).toMatchObject([{ by: "bo", countedFor: ["peer-review"] }]);
});

test("a pass whose snapshot was lost, and which was taken back after the merge, makes no bypass", async () => {
  const { play, ledger, stage } = await begin({ teams, charter: { ...settings, protocols: [REVIEWED] } });
  const { prisma } = stage.database;
  await play(open("a"));
  const { snapshot, verdict } = await prisma.pull.findFirstOrThrow();
  await play(approve("a", "bo"));
  // As when the store goes down just after the check is written.
  await prisma.pull.updateMany({ data: { snapshot, verdict } });
  await play({ webhooks: "hold" }, { merge: { pr: "a", by: "ana" } });
  // As a failed read leaves it, before Relic hears of the merge.
  const { writtenAt } = await prisma.gate.findFirstOrThrow();
  await prisma.gate.updateMany({ data: { state: "in_progress", writtenAt: new Date(writtenAt.getTime() + 60_000) } });
  await play({ webhooks: "release" });
  expect(await ledger("merge")).toMatchObject([{ data: { verdict: { state: "met" } } }]);
  expect(await ledger("bypass")).toEqual([]);
});

test("who joins or leaves after a change to the charter merged has no say in whether it takes effect", async () => {
  const { play, stage } = await begin({ teams, charter: settings });
  const adopting = (id) => ({ ...settings, protocols: [{ ...REVIEWED, id }] });
  await play(offer("passed", adopting("passed")), approve("passed", "bo"));
  await play(...late({ merge: { pr: "passed", by: "ana" } }, swap("bo", "cy")));
  expect(await stage.relic.protocolsInForce("acme")).toEqual(["passed"]);
  await play(offer("forced", adopting("forced")), approve("forced", "bo"));
  await play(...late({ merge: { pr: "forced", by: "oz" } }, swap("cy", "bo")));
  expect(await stage.relic.protocolsInForce("acme")).toEqual(["passed"]);
});

test("a charter push that is read late makes no bypass of a merge that the gate let through", async () => {
  const { play, ledger } = await begin({ charter: settings, teams });
  const push = { land: { repo: ".github", files: { [CHARTER]: stringify({ ...settings, protocols: [REVIEWED] }) } } };
  await play(open("a"), { webhooks: "hold" }, push, { webhooks: "lose" }, { merge: { pr: "a", by: "ana" } });
  await play({ webhooks: "release" }, { wait: "10m" });
  const [[adoption], [merge]] = [await ledger("adoption"), await ledger("merge")];
  expect(adoption.at).toBeLessThan(merge.at);
  expect(merge.data.verdict).toMatchObject({ state: "met", protocols: [] });
});

test("a merge before an amendment was read is judged by the version that the gate applied", async () => {
  const { play, ledger } = await begin({ teams, charter: { ...settings, protocols: [REVIEWED] } });
  const amended = stringify({ ...settings, protocols: [{ ...REVIEWED, title: "Amended" }] });
  await play(open("a"), approve("a", "bo"), { wait: "5s" }, { webhooks: "hold" });
  await play({ land: { repo: ".github", files: { [CHARTER]: amended } } }, { webhooks: "lose" });
  await play({ merge: { pr: "a", by: "ana" } }, { wait: "5s" }, { webhooks: "release" }, { wait: "11m" });
  expect(await ledger("merge")).toMatchObject([
    { data: { verdict: { protocols: [{ title: "Peer review", state: "met" }] } } },
  ]);
});

test("a command that the sweep found outlives an edit of its comment", async () => {
  const { play, gate } = await begin({
    charter: charterOf({ ...PEER_REVIEW, evidence: { attest: "tried", by: "writer" } }),
  });
  await play(
    open("a"),
    { webhooks: "lose" },
    { comment: { pr: "a", by: "bo", body: "/relic attest tried {head}", as: "word" } },
    { webhooks: "normal" },
    { wait: "10m" },
    { expect: { pr: "a", gate: "pass" } },
    { edit_comment: { comment: "word", by: "ana", body: "Never mind" } },
    { comment: { pr: "a", by: "ana", body: "/relic recheck" } },
  );
  expect(gate("a").conclusion).toBe("success");
});

const voted = { ...settings, governance: { supporters: 1, approvers: 1, review_steps: 0 } };
const adoptByVote = [
  open("a"),
  open("b"),
  { issue: { issue: "p", by: "ana", proposal: { propose: "adopt", grounds: ["{a}", "{b}"], protocol: REVIEWED } } },
  { comment: { issue: "p", by: "root", body: "/relic approve" } },
  { expect: { issue: "p", state: "adopted" } },
];

test("a charter that drops the role of a voted protocol is held, and if pushed brings a repair issue", async () => {
  const { play, github, stage } = await begin({ teams, charter: voted });
  const roleless = { ...voted, roles: {} };
  await play(
    ...adoptByVote,
    offer("c", roleless),
    approve("c", "root"),
    { expect: { pr: "c", gate: "hold", says: ["peer-review", "Keep the role core"] } },
    { land: { repo: ".github", files: { [CHARTER]: stringify(roleless) } } },
  );
  const { summary } = github.checkRuns("acme/.github", github.branchHead("acme/.github")).at(-1);
  expect(summary).toContain("`peer-review` names the role `core`");
  // What is already broken holds no other change.
  await play(offer("d", { ...roleless, bypass: "owners" }), approve("d", "root"), {
    expect: { pr: "d", gate: "pass" },
  });
  stage.clock.advance(6 * HOUR);
  await stage.settle();
  expect(github.issue({ repo: "acme/app", number: 4 }).title).toBe("Repair peer-review");
});

test("a vote stands against an earlier push that was out of reach", async () => {
  const { play, github, stage, ledger } = await begin({ teams, charter: voted });
  const [by, account] = ["root", "acme"];
  github.removeRepositories({ by, account, repos: ["acme/.github"] });
  await stage.settle();
  const protocols = [PEER_REVIEW, { ...PEER_REVIEW, id: "other" }];
  await play({ land: { repo: ".github", files: { [CHARTER]: stringify({ ...voted, protocols }) } } }, ...adoptByVote);
  github.addRepositories({ by, account, repos: ["acme/.github"] });
  await play({ wait: "1s" }, { expect: { protocols: ["peer-review", "other"] } });
  expect(await ledger("amendment")).toEqual([]);
});
