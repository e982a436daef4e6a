import fc from "fast-check";
import { expect, test } from "vitest";
import { freezesAt, freezesInForce } from "../../../src/core/freezes/replay.js";

const command = fc.record({
  thaw: fc.boolean(),
  repositoryId: fc.nat(2),
  after: fc.nat(2),
  lasts: fc.option(fc.integer({ min: 1, max: 9 })),
});

test("the freezes in force are those of playing the commands in order, whatever order they were learned in", () => {
  fc.assert(
    fc.property(fc.array(command, { maxLength: 12 }), fc.nat(5), (drawn, later) => {
      let [at, on] = [0, []];
      const history = { freezes: [], thaws: [] };
      for (const [comment, { thaw, repositoryId, after, lasts }] of drawn.entries()) {
        at += after;
        const made = { comment, repositoryId, everywhere: repositoryId === 0, at, until: lasts && at + lasts };
        history[thaw ? "thaws" : "freezes"].unshift(made);
        on = thaw ? on.filter((each) => each.repositoryId !== repositoryId) : [...on, made];
      }
      const now = at + later + 0.5;
      const expected = on.filter(({ until }) => until === null || until > now);
      expect(freezesInForce(history, now)).toEqual(expected);
      expect(freezesAt(history, now)).toEqual(expected);
    }),
    { seed: 1 },
  );
});
