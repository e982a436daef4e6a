import fc from "fast-check";
import { expect, test } from "vitest";
import { judge } from "../../src/core/gate/judge.js";
import { aPull } from "../core/gate/builders.js";
import { useStage } from "../support/story.js";

const { begin } = useStage();

const rule = (id, rest = {}) => ({ id, title: "A rule", evidence: [{ review: "maintainer" }], ...rest });
const governance = (role) => ({ approver_role: role, approvers: 1, supporters: 1, max_open: 100 });
const CHARTER = {
  version: 1,
  roles: { payments: ["pia", "pat"], web: ["wes"], maintainer: ["dee", "eli"] },
  governance: { approver_role: "maintainer", approvers: 1, review_steps: 0, min_score: 0, max_open: 100 },
  scopes: {
    payments: { repos: ["app"], paths: ["payments/**"], governance: governance("payments") },
    web: { paths: ["web/**"], governance: governance("web") },
  },
  protocols: [
    rule("docs", { trigger: { paths: ["docs/**"] } }),
    rule("site", { scope: "web" }),
    rule("pay", { scope: "payments" }),
  ],
};
const OTHERS = ["docs", "site", "charter"];

const often = (usual, ...others) => fc.constantFrom(usual, usual, ...others);
const keys = fc.record({
  scope: often("payments", "payments", "web", undefined),
  repos: often(undefined, ["*"], [".github"]),
  trigger: often({}, { paths: ["**"] }, { paths: ["docs/**"] }, { base: ["main", "release/*"] }),
  evidence: fc.constantFrom([{ review: "payments" }], [{ max_lines: 1000 }], [{ title: "^never" }]),
  amendment: often({}, { approvers: 2 }),
});
const proposals = fc.record({
  act: fc.constantFrom(
    ...["one", "two", "three", "docs"].map((id) => ["adopt", id]),
    ...["pay", "one", "docs", "site"].flatMap((id) => [
      ["amend", id],
      ["retire", id],
    ]),
  ),
  repo: often(".github", ".github", "app"),
  keys,
  /** What the block is changed to between the first votes and the last. */
  revised: fc.option(keys, { freq: 2 }),
});

const blockOf = ([propose, id], keys) => ({
  propose,
  grounds: ["app#1", "app#2"],
  protocol: JSON.parse(JSON.stringify(rule(id, keys))),
});

/** Every change that the test judges, with whether it is inside the scope. */
const CHANGES = ["app", ".github"].flatMap((repo) =>
  ["main", "release/1"].flatMap((base) =>
    [
      ["payments/a.ts"],
      ["docs/a.md"],
      ["web/a.ts"],
      ["a.ts"],
      [".github/relic.yml"],
      ["payments/a.ts", "docs/a.md", "web/a.ts"],
    ].map((paths) => ({
      name: `${paths} into ${base} of ${repo}`,
      repo,
      snapshot: aPull()
        .changing(...paths)
        .with({ base }).snapshot,
      inside: repo === "app" && base === "main" && paths.includes("payments/a.ts"),
    })),
  ),
);

/** All of each verdict outside the scope, and inside it the part that is not the scope's own. */
function verdictsBeyondScope({ rulebook, repositories }) {
  return CHANGES.map(({ name, repo, snapshot, inside }) => {
    const repository = [...repositories.values()].find((each) => each.name === repo);
    const { protocols } = judge(rulebook, repository, snapshot, { teams: new Map(), permissions: new Map() });
    return [name, protocols.filter(({ id }) => !inside || OTHERS.includes(id))];
  });
}

/** Adoptions that differ from a harmless one in a single key. Chance seldom makes one that is valid in all the others. */
const probes = [{ repos: ["*"] }, { trigger: { base: ["release/*"] } }, { amendment: { approvers: 2 } }].map(
  (key, index) => ({
    act: ["adopt", `probe-${index}`],
    repo: ".github",
    keys: { scope: "payments", evidence: [{ title: `^probe-${index}` }], ...key },
    revised: null,
  }),
);

// Each sequence has a test, and so a sandbox, of its own.
const sequences = fc.sample(
  fc
    .array(proposals, { minLength: 12, maxLength: 12 })
    .chain((some) => fc.shuffledSubarray([...some, ...probes], { minLength: some.length + probes.length })),
  { seed: 15, numRuns: 2 },
);

test.each(sequences.map((each, index) => [index, each]))(
  "no votes of a scope change a verdict outside it, or a protocol that is not its own (sequence %i)",
  async (_index, sequence) => {
    const { stage, github, play } = await begin({ charter: CHARTER });
    const account = () => stage.relic.runtime.accounts.get(stage.database, github.userId("acme"));
    await play({ issue: { issue: "x", by: "ana" } }, { issue: { issue: "y", by: "ana" } });
    const first = await account();

    for (const [index, { act, repo, keys, revised }] of sequence.entries()) {
      const issue = `p${index}`;
      const vote = (by, body) => ({ comment: { issue, by, body } });
      await play({ wait: "2s" }, { issue: { issue, by: "bo", repo, proposal: blockOf(act, revised ?? keys) } });
      if (revised)
        await play(vote("pia", "/relic approve"), { edit: { issue, by: "bo", proposal: blockOf(act, keys) } });
      await play({ wait: "2s" }, vote("pia", "/relic support\n/relic approve"), vote("pat", "/relic approve"));
      expect(verdictsBeyondScope(await account()), JSON.stringify(sequence[index])).toEqual(verdictsBeyondScope(first));
    }
    expect((await account()).acts.length, "Some of the votes must succeed").toBeGreaterThan(first.acts.length);
  },
  120_000,
);
