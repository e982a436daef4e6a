import fc from "fast-check";
import { expect, test } from "vitest";
import { clockIn, parsePeriod } from "../../../src/operations/audit/period.js";

const NOW = Date.parse("2026-03-10T23:30Z");
function span(date: string, timeZone?: string) {
  const { from, until } = parsePeriod({ from: date, to: date, timeZone }, NOW);
  return [from, until].map((at) => new Date(at).toISOString().replace(/(T00:00)?:00.000Z/, "")).join(" ");
}

test.each([
  ...[
    "2026-03-01",
    "2026/3/1",
    "2026.03.01",
    "20260301",
    "1 March 2026",
    "1st of mar 2026",
    "March 1, 2026",
    " 1-Mar-2026 ",
  ].map((date) => [date, "2026-03-01 2026-03-02"]),
  ...["25/03/2026", "3/25/2026"].map((date) => [date, "2026-03-25 2026-03-26"]),
  ...["2026-03", "March 2026", "3/2026"].map((date) => [date, "2026-03-01 2026-04-01"]),
  ...["2026-Q1", "q1 2026", "2026q1"].map((date) => [date, "2026-01-01 2026-04-01"]),
  ...["2026-03-01T09:00+01:00", "2026-03-01T09:00 01:00", "2026-03-01 08:00", "2026-03-01T03:00-0500"].map((date) => [
    date,
    "2026-03-01T08:00 2026-03-01T08:01",
  ]),
  ["1 August 2026", "2026-08-01 2026-08-02"],
  ["2026", "2026-01-01 2027-01-01"],
  ["Today", "2026-03-10 2026-03-11"],
  ["yesterday", "2026-03-09 2026-03-10"],
])("%s is %s", (date, meant) => expect(span(date)).toBe(meant));

test("a day is the time zone's, however long it is", () => {
  expect(span("2026-03-29", "Europe/Berlin")).toBe("2026-03-28T23:00 2026-03-29T22:00");
  expect(span("today", "Asia/Tokyo")).toBe("2026-03-10T15:00 2026-03-11T15:00");
  expect(clockIn("Europe/Berlin")("2026-07-01T10:00:00Z")).toBe("2026-07-01 12:00:00");
  expect(span("2026-10-25", "Europe/Berlin")).toBe("2026-10-24T22:00 2026-10-25T23:00");
  expect(span("2026-09-06", "America/Santiago")).toBe("2026-09-06T04:00 2026-09-07T03:00");
  expect(span("2026-04-04", "America/Santiago")).toBe("2026-04-04T03:00 2026-04-05T04:00");
  expect(span("2026-10-25T02:59+02:00", "Europe/Berlin")).toBe("2026-10-25T00:59 2026-10-25T01:00");
  expect(span("2026-10-25T02:30+01:00", "Europe/Berlin")).toBe("2026-10-25T01:30 2026-10-25T01:31");
});

test("the hour that comes twice is told apart", () => {
  const times = ["00:30", "01:30", "02:00"].map((time) => clockIn("Europe/Berlin")(`2026-10-25T${time}Z`).slice(11));
  expect(times).toEqual(["02:30:00+02:00", "02:30:00+01:00", "03:00:00"]);
});

test("what is unclear is refused with the form to use", () => {
  expect(() => span("03/04/2026")).toThrow("Write 2026-04-03 for 3 April, or 2026-03-04 for 4 March.");
  for (const date of ["2026-02-30", "2026-13", "2026-Q5", "1/2/26", "March 1", "", "2026-03-01T25:00", "soon"])
    expect(() => span(date)).toThrow("is not a date. Write it as 2026-03-01");
  for (const zone of ["Mars/Base", "BST", "est"]) expect(() => span("today", zone)).toThrow("is not a time zone");
  expect(() => parsePeriod({ from: "2026-03-02", to: "2026-03-01" }, NOW)).toThrow("Write the earlier date first");
});

test("any text is a period or a refusal", () => {
  fc.assert(
    fc.property(fc.oneof(fc.string(), fc.stringMatching(/^[0-9TQZ:+./ -]{1,22}$/)), (date) => {
      try {
        span(date);
      } catch (error) {
        expect(error).toMatchObject({ status: 400 });
      }
    }),
    { seed: 1, numRuns: 200 },
  );
});
