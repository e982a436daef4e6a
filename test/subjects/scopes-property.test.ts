import fc from "fast-check";
import { expect, test } from "vitest";
import { blockOf, CHARTER, proposals, verdictsBeyondScope } from "../support/scopes.js";
import { useStage } from "../support/story.js";

const { begin } = useStage();

/** Adoptions that differ from a harmless one in a single key. Chance seldom makes one that is valid in all the others. */
const probes = [{ repos: ["*"] }, { trigger: { base: ["release/*"] } }, { amendment: { approvers: 2 } }].map(
  (key, index) => ({
    act: ["adopt", `probe-${index}`],
    repo: ".github",
    keys: { scope: "payments", evidence: [{ title: `^probe-${index}` }], ...key },
    revised: null,
  }),
);

// Each needs a sandbox of its own, so the hundreds are in test/core/governance/scopes.test.ts.
const sequences = fc.sample(
  fc
    .array(proposals, { minLength: 12, maxLength: 12 })
    .chain((some) => fc.shuffledSubarray([...some, ...probes], { minLength: some.length + probes.length })),
  { seed: 15, numRuns: 1 },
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
