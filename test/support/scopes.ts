import fc from "fast-check";
import { judge } from "../../src/core/gate/judge.js";
import { aPull } from "../core/gate/builders.js";

// The proposals that the team of the scope `payments` may try, and the verdicts that they must never change.

const rule = (id, rest = {}) => ({ id, title: "A rule", evidence: [{ review: "maintainer" }], ...rest });
const governance = (role) => ({ approver_role: role, approvers: 1, supporters: 1, max_open: 100 });
export const CHARTER = {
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
export const OTHERS = ["docs", "site", "charter"];

const often = (usual, ...others) => fc.constantFrom(usual, usual, ...others);
const keys = fc.record({
  scope: often("payments", "payments", "web", undefined),
  repos: often(undefined, ["*"], [".github"]),
  trigger: often({}, { paths: ["**"] }, { paths: ["docs/**"] }, { base: ["main", "release/*"] }),
  evidence: fc.constantFrom([{ review: "payments" }], [{ max_lines: 1000 }], [{ title: "^never" }]),
  amendment: often({}, { approvers: 2 }),
});
export const proposals = fc.record({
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

export const blockOf = ([propose, id], keys) => ({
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
export function verdictsBeyondScope({ rulebook, repositories }) {
  return CHANGES.map(({ name, repo, snapshot, inside }) => {
    const repository = [...repositories.values()].find((each) => each.name === repo);
    const { protocols } = judge(rulebook, repository, snapshot, { teams: new Map(), permissions: new Map() });
    return [name, protocols.filter(({ id }) => !inside || OTHERS.includes(id))];
  });
}
