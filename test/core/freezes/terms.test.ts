import { expect, test } from "vitest";
import { termsIn } from "../../../src/core/freezes/terms.js";
import { DAY, HOUR, MINUTE } from "../../../src/core/protocol/duration.js";

test.each([
  ["2h the release", 2 * HOUR, "the release"],
  ["2 Hours the release", 2 * HOUR, "the release"],
  ["for 90 min: the release", 90 * MINUTE, "the release"],
  ["1d12h the release", 36 * HOUR, "the release"],
  ["1 day, 2 hours and 30 minutes - the release", 26.5 * HOUR, "the release"],
  ["1.5h, the release", 90 * MINUTE, "the release"],
  ["2-week code freeze", 14 * DAY, "code freeze"],
  ["3d the release", 3 * DAY, "the release"],
  ["2h after hours work", 2 * HOUR, "after hours work"],
  ["2h release of 2.0", 2 * HOUR, "release of 2.0"],
  ["2h 3 failing tests", 2 * HOUR, "3 failing tests"],
  ["2h 500s on checkout", 2 * HOUR, "500s on checkout"],
  ["2h 3d viewer", 2 * HOUR, "3d viewer"],
  ["2h 发布", 2 * HOUR, "发布"],
])("%s has a duration", (text, lasts, reason) => expect(termsIn(text)).toEqual({ lasts, reason }));

test.each([
  "2.0 release",
  "3 failing tests",
  "500s on checkout",
  "5xx on checkout",
  "2fa rollout",
  "2026-12-31 audit",
  "1st release",
  "2 migrations are running",
  "2 hosts are down",
  "4 more builds",
  "for the release",
  "a release",
  "one more build",
])("%s is all reason", (text) => expect(termsIn(text)).toEqual({ lasts: null, reason: text }));

test.each([
  ...["", "2h", "2 hours.", "2h -"].map((text) => [text, "needs a reason"]),
  ...["0h x", "30s x", "400d x", `${"9".repeat(400)}w x`].map((text) => [text, "a minute to a year"]),
  ...["3D viewer", "1M users", "5 second timeouts", "2 days before the launch"].map((text) => [text, "could be"]),
  ...["2 huors x", "2hh x", "-2h x", "1,5h x", "2-3 hours x", "1h30 x", "2 months x", "1y x", "PT2H x", "18:00 x"]
    .concat(["two hours x", "an hour x", "half an hour x", "1 hour and a half x", "2", "`2h` x", "[2h] x", "2 dyas x"])
    .map((text) => [text, "that Relic can read"]),
])("%s is refused", (text, says) => expect(termsIn(text).fault).toContain(says));
