import { expect, test } from "vitest";
import { charterOf, gateOf, PEER_REVIEW, useStage } from "../support/story.js";

const { begin } = useStage();
const repo = "acme/app";

/** Moves on one line of work. Every commit names `ana` as its author, whoever pushes it. */
function movesOf(github, name: string, fork: boolean) {
  let [edits, pull] = [0, undefined];
  const edit = () => ({ author: "ana", files: { [`${name}.ts`]: `${edits++}` } });
  const open = (by, rest) => {
    pull = github.openPull({ repo, by, fork, ...rest });
  };
  const twin = (rest) => {
    const old = pull;
    open("ana", { sameHeadAs: old, ...rest });
    github.closeIssue({ by: "root", issue: old });
  };
  return {
    pull: () => pull,
    open: (by) => open(by, { branch: name, ...edit() }),
    lax: (by) => open(by, { branch: name, base: "lax", ...edit() }),
    reoffer: (by) => open(by, { branch: name }),
    push: (by) => github.push({ by, pull, ...edit() }),
    cut: (by) => github.createBranch({ by, repo, branch: name }),
    land: (by) => github.land({ by, repo, branch: name, ...edit() }),
    close: (by) => github.closeIssue({ by, issue: pull }),
    twin: () => twin({}),
    extend: () => twin(edit()),
    ...Object.fromEntries(
      ["rebase", "merge"].map((how) => [
        how,
        (by) => {
          github.land({ by: "root", repo, files: { "base.ts": `${name} ${edits++}` } });
          github.updatePull({ by, pull, how });
        },
      ]),
    ),
  };
}

/** A move is `ana`'s unless it names another. `?` loses its webhooks, and `sweep` lets Relic look. */
const ANYWHERE = [
  "open, push bo, rebase, twin",
  "open, push bo, twin, rebase",
  "open, push bo, extend, rebase, twin",
  "open, push bo, rebase, close, reoffer",
  "open bo, rebase, twin",
  "lax, push bo, rebase, twin",
  "open, push bo?, push, rebase",
  "open, push bo?, sweep, rebase, twin",
  "open?, push bo?, push?, twin?",
  "open bo?, twin?",
];
const IN_REPOSITORY = [
  "open, push bo?, twin",
  "open, push bo?, extend, rebase",
  "open?, push bo?, rebase?, twin?, rebase?",
  "open, close, land bo, reoffer, rebase, twin",
  "open, close, land bo?, land, reoffer",
  "cut, land bo?, land, reoffer, rebase, twin",
  "cut, land, reoffer bo, close, reoffer",
  "cut?, land?, reoffer bo?, sweep, twin",
];
const HARMLESS = ["open, push, rebase bo, twin", "open, merge bo, rebase, twin", "open, merge bo?, push, twin"];

test.each([
  ["a branch", false, [...ANYWHERE, ...IN_REPOSITORY], [...HARMLESS, "cut bo, land, reoffer, twin"]],
  ["a fork", true, ANYWHERE, HARMLESS],
])("work from %s keeps its contributors through other pull requests", async (_, fork, holding, passing) => {
  const { github, play } = await begin({ charter: charterOf(PEER_REVIEW), branches: ["lax"] });
  const found = {};
  for (const [index, story] of [...holding, ...passing].entries()) {
    const moves = movesOf(github, `work-${index}`, fork);
    for (const move of story.split(", ")) {
      const [verb, by = "ana"] = move.replace("?", "").split(" ");
      await play({ webhooks: move.endsWith("?") ? "lose" : "normal" });
      await (verb === "sweep" ? play({ wait: "10m" }) : moves[verb](by));
    }
    await play({ webhooks: "normal" });
    github.review({ by: "bo", pull: moves.pull(), state: "approve" });
    await play({ wait: "1s" });
    const { conclusion, summary } = gateOf(github, moves.pull());
    found[story] = summary.includes("contributed to it") ? "contributed" : conclusion;
    moves.close("root");
  }
  expect(found).toEqual(
    Object.fromEntries([...holding.map((each) => [each, "contributed"]), ...passing.map((each) => [each, "success"])]),
  );
});
