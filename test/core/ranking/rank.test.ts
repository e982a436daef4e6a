import { execFileSync } from "node:child_process";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ageReached } from "../../../src/core/gate/conditions/age.js";
import { baseResults } from "../../../src/core/gate/conditions/base-check.js";
import { judge } from "../../../src/core/gate/judge.js";
import { MINUTE } from "../../../src/core/protocol/duration.js";
import { KINDS } from "../../../src/core/ranking/candidate.js";
import { rank } from "../../../src/core/ranking/rank.js";
import { WEIGHTS } from "../../../src/core/ranking/weights.js";
import { person, repository, rulebookOf, whole } from "../gate/builders.js";
import {
  anIssue,
  aProposal,
  aSite,
  GITHUB,
  LOGINS,
  listed,
  memberOf,
  NOW,
  opened,
  pullAt,
  ranked,
  roster,
} from "./builders.js";

const HOSTILE = "$(touch x); `id` '\" & \n-rf";
const HEAD = "a".repeat(40);
const review = { evidence: { review: "reviewer" } };
const green = { evidence: { check: "test" } };
const one = (pull, rest) => ({ pulls: [opened(pull, rest)] });
const offers = (state) => listed(ranked(state).actions);
const barOn = (kind, state) =>
  Object.values(
    ranked(state)
      .forbidden.find((each) => each.kind === kind)
      .explain(),
  ).join(" ");

test("adopting a protocol changes the ranking, and no weight", () => {
  const table = { ...WEIGHTS };
  const mine = opened(pullAt(1).with({ opener: person("bo"), authors: whole(), pushers: whole() }));
  const pulls = [mine, opened(pullAt(2))];
  const [before, after] = [ranked({ pulls }), ranked({ pulls, protocols: [review] })];
  expect(listed(before.actions)).toEqual(["merge 1", "review 2"]);
  expect(listed(after.actions)).toEqual(["review 2"]);
  expect(listed(after.forbidden)).toContain("merge 1");
  expect(after.actions[0].score).toBeGreaterThan(before.actions[1].score);

  const contributions = [...before.actions, ...after.actions].flatMap((action) => action.explain().contributions);
  for (const { feature, weight } of contributions) expect(weight).toBe(table[feature]);
  expect(() => Object.assign(WEIGHTS, { asked: 1 })).toThrow();
});

test("what is forbidden says why, and what would allow it", () => {
  const held = { protocols: [review], ...one(pullAt(1)) };
  expect(barOn("merge", held)).toBe("The gate holds it for `rule-0`. Get 1 approval from the role reviewer.");
  expect(barOn("review", { ...held, as: "sam" })).toMatch(/`sam` does not hold the role `reviewer`\. Holding/);
  expect(barOn("review", { ...held, as: "critic[bot]" })).toMatch(/operator who answers for a contributor\. Another/);
  expect(barOn("merge", one(pullAt(1), { passes: [] }))).toMatch(/has not passed this head/);
  expect(barOn("merge", one(pullAt(1), { judged: false }))).toMatch(/has not passed this head/);
  expect(barOn("merge", one(pullAt(1).opposedBy("cy")))).toMatch(/`cy` asked for changes/);
  expect(barOn("merge", one(pullAt(1).checked("lint", "failure")))).toMatch(/`lint` failed/);
  expect(barOn("merge", { as: "ana", writes: false, ...one(pullAt(1)) })).toMatch(/Write access/);
  const stacked = [opened(pullAt(2).with({ base: "branch-1" })), opened(pullAt(1), { merging: true })];
  expect(barOn("merge", { pulls: stacked })).toMatch(/Merging #1 first/);
  expect(barOn("review_proposal", { as: "ana", proposals: [aProposal(1, { needs: ["approvals"] })] })).toMatch(
    /proposed it/,
  );
});

test("a request for another's review is named, and does not count against an App", () => {
  const cy = person("cy");
  const state = {
    protocols: [{ evidence: { review: "reviewer" } }],
    ...one(pullAt(1).with({ asked: [cy], requested: [cy.id] })),
  };
  const taken = (as) =>
    ranked({ ...state, as })
      .actions[0].explain()
      .contributions.find(({ feature }) => feature === "taken")?.reason;
  expect(taken("bo")).toBe("Someone else is on it: a review was requested from `cy`.");
  expect(taken("auditor[bot]")).toBeUndefined();
});

test("a review of one's own pull request is not among the first that are forbidden", () => {
  const { forbidden } = ranked({ as: "ana", protocols: [review], ...one(pullAt(1)) });
  expect([listed(forbidden), listed(forbidden.filter(({ near }) => near))]).toEqual([
    ["merge 1", "review 1"],
    ["merge 1"],
  ]);
});

test("a merge waits, for ten minutes at most, after another that changed the same files", () => {
  const after = (ago, cleanAt) => ({
    ...{ as: "ana", ...one(pullAt(1), { cleanAt }) },
    landed: [{ number: 9, base: "main", at: NOW - ago, by: 0, paths: ["1/a.ts"] }],
  });
  expect(barOn("merge", after(MINUTE, 0))).toMatch(/#9 has just changed/);
  expect(offers(after(MINUTE, NOW))).toEqual(["merge 1"]);
  expect(offers(after(11 * MINUTE, 0))).toEqual(["merge 1"]);
});

test("a change request is the author's to answer, and then its reviewer's to look at again", () => {
  const turns = (pull) => ["ana", "bo"].map((as) => offers({ as, protocols: [review], ...one(pull) }));
  expect(turns(pullAt(1).opposedBy("bo"))).toEqual([["answer_feedback 1"], []]);
  expect(turns(pullAt(1).opposedBy("bo", { commit: "0".repeat(40) }))).toEqual([[], ["re_review 1"]]);
  expect(
    turns(
      pullAt(1)
        .opposedBy("bo")
        .with({ requested: [person("bo").id] }),
    ),
  ).toEqual([[], ["re_review 1"]]);
});

test("where one reviewer would fill two items, another is asked for either", () => {
  const protocols = [{ evidence: [{ review: "reviewer" }, { review: "security" }] }];
  const asked = (as) => offers({ as, protocols, ...one(pullAt(1).approvedBy("bo")) });
  expect(["bo", "cy", "sam"].map(asked)).toEqual([[], ["review 1"], ["review 1"]]);
});

test("a failure is to be fixed before it is rerun, and a cancelled run is anyone's to rerun", () => {
  const after = (conclusion, as, rest) =>
    offers({ as, protocols: [green], ...one(pullAt(1).checked("test", conclusion, rest)) });
  expect(after("failure", "ana")).toEqual(["fix_check 1", "rerun_check 1"]);
  expect(after("failure", "bo")).toEqual([]);
  expect(after("cancelled", "bo")).toEqual(["rerun_check 1"]);
  expect(after("cancelled", "ana", { app: "circleci" })).toEqual(["fix_check 1"]);
  expect(after(null, "ana")).toEqual([]);
});

test("an author is not asked to fix what only time or the base can supply", () => {
  const data = {
    ...ageReached.supplied([[MINUTE, { dueAt: NOW + 1, certain: true }]]).data,
    ...baseResults.supplied([[{ check: "test" }, "failure"]]).data,
  };
  const under = (evidence) => offers({ as: "ana", protocols: [{ evidence }], ...one(pullAt(1).with({ data })) });
  expect([{ age: "1m" }, { base_check: "test" }, { title: "^fix" }].map(under)).toEqual([[], [], ["fix_check 1"]]);
});

test("a stranger's work is offered for review, and not for merging until the member has approved it", () => {
  const fromFork = (pull) => offers({ protocols: [green], ...one(pull.checked("test"), { fork: true }) });
  expect(fromFork(pullAt(1).approvedBy("eve"))).toEqual(["review 1"]);
  expect(fromFork(pullAt(1).approvedBy("bo"))).toEqual(["merge 1"]);
});

test("while Relic only observes, a protocol advises and holds nothing", () => {
  const observing = { charter: { mode: "observe" }, protocols: [review], ...one(pullAt(1)) };
  expect(offers({ ...observing, as: "ana" })).toEqual(["merge 1"]);
  expect(
    ranked(observing)
      .actions[0].explain()
      .contributions.map(({ feature }) => feature),
  ).toContain("meets_advisory");
});

test("a vote or a review leaves the way to the member, and its command does not run until they choose", () => {
  const { actions } = ranked({ ...one(pullAt(1)), proposals: [aProposal(2, { needs: ["support", "approvals"] })] });
  const commands = Object.fromEntries(actions.map((action) => [action.kind, action.explain()]));
  expect(commands.vote.call).toMatchObject({ operation: "vote", blanks: { vote: ["support", "oppose"] } });
  expect(commands.review_proposal.call.blanks.vote).toEqual(["approve", "request-changes", "reject"]);
  expect(commands.review.call).toMatchObject({
    body: { commit_id: HEAD },
    blanks: { event: ["APPROVE", "REQUEST_CHANGES"] },
  });
  for (const { says, call, contributions } of [commands.vote, commands.review_proposal]) {
    expect(JSON.stringify([says, call.input, contributions])).not.toMatch(/support|oppose|approve|reject/);
  }
  const run = (env) =>
    execFileSync("/bin/sh", ["-c", `echo ${commands.vote.command}`], { env, stdio: "pipe" }).toString();
  expect(() => run({})).toThrow(/VOTE: support or oppose/);
  expect(run({ VOTE: "oppose" })).toBe(`relic vote 2 oppose --revision ${"b".repeat(64)} --repo acme/app\n`);
});

const login = fc.constantFrom(...LOGINS);
const rarely = fc.nat(5).map((roll) => roll === 0);
const commit = fc.constantFrom(HEAD, HEAD, "0".repeat(40));
const EVIDENCE = [
  { review: "reviewer" },
  { review: "security", independent: "opener" },
  { review: "writer", count: 2, fresh: "any" },
  { attest: "tried", by: "security" },
  { label: HOSTILE.replace("\n", ""), by: "reviewer" },
  { check: "test" },
  { check: "test", fresh: "base" },
  { no_objection: "reviewer" },
  { title: "^feat" },
  { any_of: [{ review: "security" }, { all_of: [{ check: "test" }, { attest: "seen", by: "reviewer" }] }] },
];
const anyProtocol = fc.record({
  evidence: fc.subarray(EVIDENCE, { minLength: 1, maxLength: 2 }),
  consequence: fc.constantFrom("block", "block", "advise", "shadow"),
});
const anyPull = fc.record({
  ...{ opener: login, coauthors: fc.array(login, { maxLength: 1 }), asked: fc.array(login, { maxLength: 1 }) },
  reviews: fc.array(fc.tuple(login, fc.constantFrom("approved", "approved", "changes_requested"), commit), {
    maxLength: 3,
  }),
  run: fc.constantFrom("success", "success", "failure", "cancelled", null),
  ...{ draft: rarely, behind: rarely, conflicts: rarely, fork: rarely, unjudged: rarely, unpassed: rarely },
});
const anyProposal = fc.record({ by: login, approvers: fc.array(login, { maxLength: 1 }), invalid: rarely });

function build({ opener, coauthors, asked, reviews, run, draft, behind, unjudged, unpassed, ...rest }, index) {
  const snapshot = reviews
    .reduce((pull, [by, verdict, commit]) => pull.reviewedBy(by, { verdict, commit }), pullAt(index + 1))
    .checked("test", run)
    .with({ opener: person(opener), authors: whole(coauthors.map(person)), pushers: whole(), commands: whole() })
    .with({
      title: HOSTILE,
      draft,
      behind: whole(behind ? [HOSTILE] : []),
      requested: asked.map((each) => person(each).id),
    });
  return opened(snapshot, { ...rest, branch: HOSTILE, judged: !unjudged, passes: unpassed ? [] : ["relic"] });
}

const anyScene = fc
  .record({
    ...{ protocols: fc.array(anyProtocol, { maxLength: 2 }), pulls: fc.array(anyPull, { minLength: 1, maxLength: 4 }) },
    ...{ proposals: fc.array(anyProposal, { maxLength: 2 }), as: login, reader: rarely },
  })
  .map(({ protocols, pulls, proposals, as, reader }) => {
    const written = protocols.map((protocol, index) => ({ id: `rule-${index}`, title: "A rule", ...protocol }));
    const rulebook = rulebookOf(written, { governance: { approver_role: "reviewer" } });
    const repoState = aSite({
      pulls: pulls.map(build),
      issues: [anIssue(20, { title: HOSTILE }), anIssue(21, { assignees: [1] })],
      proposals: proposals.map(({ by, approvers, invalid }, index) =>
        aProposal(30 + index, {
          valid: !invalid,
          needs: ["approvals"],
          proposers: [person(by)],
          approvers: approvers.map(person),
        }),
      ),
      drafts: ["friction", "harm"].map((cause) => ({ id: cause, cause, title: HOSTILE, says: "", episodes: 2 })),
      followUps: [
        { pull: 40, by: person(pulls[0].opener), contributors: [], role: "reviewer", mergedAt: NOW, dueAt: NOW },
      ],
    });
    const hidden = { ...repoState, repository: { ...repository, id: 7, name: "hidden" } };
    return {
      rulebook,
      repoState,
      sites: [repoState, hidden],
      member: memberOf(rulebook, as, !reader),
      writes: !reader,
    };
  });

const leaves = (items) => items.flatMap((item) => (item.items ? leaves(item.items) : [item]));

test("no forbidden action is ever offered: the gate itself is asked what would come of each", () => {
  const seen = new Set();
  const holds = ({ rulebook, repoState, sites: repoStates, member, writes }) => {
    const { actor } = member;
    const { members } = member.access.get(repository.id);
    const { actions, forbidden } = rank({ github: GITHUB, rulebook, repoStates }, member, NOW);
    const verdictOn = (snapshot) => judge(rulebook, repository, snapshot, roster);
    expect([...actions, ...forbidden].filter(({ repo }) => repo !== "app")).toEqual([]);

    for (const { kind, number, explain } of actions) {
      seen.add(kind);
      const { call, command, contributions } = explain();
      const pull = repoState.pulls.find((each) => each.number === number);
      const head = pull?.snapshot;
      expect(command.replace(/"\$\{[A-Z_]+:\?[\w -]+\}"|'labels\[\]='|'body=\/relic reviewed '/g, "")).toMatch(
        /^(gh|relic) [\w ./=@-]+$/,
      );
      if (["merge", "rerun_check", "take_issue"].includes(kind)) expect(writes).toBe(true);
      if (kind === "merge") {
        expect([verdictOn(head).state, head.draft, pull.conflicts]).toEqual(["met", false, false]);
        expect([pull.judged, pull.passes, call.body.sha]).toEqual([true, ["relic"], head.head]);
      }
      if (kind.endsWith("review")) expect(head.opener).not.toEqual(actor);
      if (kind.endsWith("review") && contributions.some(({ feature }) => feature.startsWith("meets_"))) {
        const given = { id: 99, by: actor, verdict: "approved", at: NOW, commit: head.head, dismissedBy: null };
        const said = (snapshot) =>
          leaves(verdictOn(snapshot).protocols.flatMap(({ evidence }) => evidence)).map(({ says }) => says);
        expect(said({ ...head, reviews: whole([...head.reviews.items, given]) })).not.toEqual(said(head));
      }
      if (call.operation === "attest") {
        const given = {
          id: 1,
          by: actor,
          at: NOW,
          verb: "attest",
          name: call.input.name,
          sha: HEAD,
          commit: HEAD,
          note: "",
        };
        const items = leaves(
          verdictOn({ ...head, commands: whole([given]) }).protocols.flatMap(({ evidence }) => evidence),
        );
        expect(items.some(({ kind, state }) => kind === "attest" && state === "met")).toBe(true);
      }
      if (kind === "review_emergency") {
        expect(members.holds(actor, "reviewer")).toBe("yes");
        expect(members.principal(actor)).not.toBe(members.principal(repoState.followUps[0].by));
      }
      if (kind === "review_proposal") {
        const { valid, summary } = repoState.proposals.find((each) => each.number === number);
        const tied = [...summary.proposers, ...summary.approvers].map((each) => members.principal(each));
        expect([valid, members.holds(actor, "reviewer"), tied.includes(members.principal(actor))]).toEqual([
          true,
          "yes",
          false,
        ]);
      }
      if (kind !== "attest") expect(listed(forbidden)).not.toContain(`${kind} ${number}`);
    }
    for (const each of forbidden)
      expect(each.explain()).toEqual({ why: expect.stringMatching(/\.$/), allowedBy: expect.stringMatching(/\.$/) });
  };
  fc.assert(fc.property(anyScene, holds), { seed: 6, numRuns: 300 });
  expect([...seen].sort()).toEqual([...KINDS].sort());
});

test("a score is the sum of its contributions, and the order owes nothing to the order of the state", () => {
  const holds = ({ rulebook, repoState, member }) => {
    const order = (each) => rank({ github: GITHUB, rulebook, repoStates: [each] }, member, NOW).actions;
    const lists = ["pulls", "issues", "proposals", "drafts"].map((key) => [key, repoState[key].toReversed()]);
    const calls = (actions) => actions.map((action) => action.explain().call);
    expect(calls(order({ ...repoState, ...Object.fromEntries(lists) }))).toEqual(calls(order(repoState)));
    for (const { score, explain } of order(repoState)) {
      const { contributions } = explain();
      expect(contributions.filter(({ value }) => !(value > 0 && value <= 1))).toEqual([]);
      expect(contributions.reduce((sum, { value, weight }) => sum + value * weight, 0)).toBeCloseTo(score, 5);
    }
  };
  fc.assert(fc.property(anyScene, holds), { seed: 6, numRuns: 100 });
});
