import { expect, test } from "vitest";
import { protocolFormat } from "../../src/core/gate/formats.js";
import { readCharter } from "../../src/core/gate/packs/read.js";
import { describeBinding } from "../../src/core/protocol/binding.js";

const protocol = (more = {}) => protocolFormat.parse({ id: "a", title: "A", evidence: [{ check: "test" }], ...more });
const charter = (emergency: string) =>
  readCharter(`version: 1\nroles: { on-call: ana }\nemergency: ${emergency}`, () => undefined, { account: "acme" });

test("only `emergency: false` changes a protocol's hash and its words", () => {
  expect(protocol({ emergency: true }).textHash).toBe(protocol().textHash);
  expect(protocol({ emergency: false }).hash).not.toBe(protocol().hash);
  expect(describeBinding(protocol({ emergency: false }))).toEqual([
    ...describeBinding(protocol()),
    "An emergency does not pass it.",
  ]);
});

test("a review is due in a day unless the charter says otherwise", () => {
  expect(charter("{ by: on-call, review: admin }").value.emergency.within).toBe(24 * 3_600_000);
});

test.each([
  ["{ by: oncall, review: admin }", "is not defined"],
  ["{ by: on-call, review: nobody }", "is not defined"],
  ["{ by: author, review: admin }", "describes contributors"],
  ["{ by: on-call, review: codeowner }", "a whole change"],
  ["{ by: on-call, review: admin, within: 24 }", "with its unit"],
  ["{ by: on-call }", "review"],
])("the charter refuses %s", (emergency, says) => {
  expect(charter(emergency).problems).toMatchObject([{ message: expect.stringContaining(says) }]);
});
