import { DateTime, type DateTimeUnit, Info } from "luxon";
import { HOUR, MINUTE } from "../../core/protocol/duration.js";
import { code } from "../../core/protocol/markdown.js";
import { Refusal } from "../api/operations.js";

/** `from` is included, and `until` is not. */
export interface Period {
  from: number;
  until: number;
  timeZone: string;
}

const FORM = "Write it as 2026-03-01, 1 March 2026, 2026-03, 2026-Q1, 2026-03-01T09:00+01:00, today or yesterday.";

/** Luxon's formats, by how long a time each names. Separators have become single spaces by then. */
const FORMATS: [DateTimeUnit, string[]][] = [
  [
    "day",
    ["yyyy M d", "yyyyMMdd", "d MMMM yyyy", "d MMM yyyy", "MMMM d yyyy", "MMM d yyyy", "yyyy MMMM d", "yyyy MMM d"],
  ],
  ["month", ["yyyy M", "M yyyy", "MMMM yyyy", "MMM yyyy"]],
  ["quarter", ["yyyy 'Q'q", "yyyy'Q'q", "'Q'q yyyy"]],
  ["year", ["yyyy"]],
];
const DAYS_AGO = new Map([
  ["today", 0],
  ["yesterday", 1],
]);
// In a URL, the plus sign of an offset that was not encoded arrives as a space.
const WITH_TIME = /^(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d(:\d\d(?:\.\d+)?)?) ?(Z|UTC|[-+]?\d\d(?::?\d\d)?)?$/i;

/** These mean different places to different people. Node reads BST as Bangladesh, and EST as having no summer time. */
const ABBREVIATION = /^(?!utc|gmt)[a-z]{3}$/i;

type Span = { start: DateTime; unit: DateTimeUnit };

function timeIn(text: string, zone: string): Span | undefined {
  const [, day, time, seconds, offset = ""] = WITH_TIME.exec(text) ?? [];
  if (!day) return undefined;
  const signed = offset.replace(/^(?=\d)/, "+").replace(/^utc$/i, "Z");
  return { start: DateTime.fromISO(`${day}T${time}${signed}`, { zone }), unit: seconds ? "second" : "minute" };
}

function dayIn(name: string, text: string, zone: string): Span | undefined {
  const words = text
    .replace(/(?<=\d)(st|nd|rd|th)\b( of)?/gi, "")
    .replace(/\bsept\b/i, "Sep")
    .replace(/[\s,./-]+/g, " ")
    .trim();
  const read = (format: string) => DateTime.fromFormat(words, format, { zone, locale: "en-US" });
  const [dayFirst, monthFirst] = [read("d M yyyy"), read("M d yyyy")];
  if (dayFirst.isValid && monthFirst.isValid && !dayFirst.equals(monthFirst)) {
    const readings = `${dayFirst.toISODate()} for ${dayFirst.toFormat("d MMMM")}, or ${monthFirst.toISODate()} for ${monthFirst.toFormat("d MMMM")}`;
    throw new Refusal(400, `${name}: ${code(text)} can be read in two ways. Write ${readings}.`);
  }
  const spans: Span[] = [
    ...[dayFirst, monthFirst].map((start) => ({ start, unit: "day" }) as const),
    ...FORMATS.flatMap(([unit, formats]) => formats.map((format) => ({ start: read(format), unit }))),
  ];
  return spans.find(({ start }) => start.isValid);
}

function spanOf(name: string, written: string, zone: string, now: number): Span {
  const text = written.trim();
  const ago = DAYS_AGO.get(text.toLowerCase());
  if (ago !== undefined)
    return { start: DateTime.fromMillis(now, { zone }).minus({ days: ago }).startOf("day"), unit: "day" };
  const span = timeIn(text, zone) ?? dayIn(name, text, zone);
  if (span?.start.isValid && span.start.year >= 1970 && span.start.year < 9999) return span;
  throw new Refusal(400, `${name}: ${code(text)} is not a date. ${FORM}`);
}

/** Reads a period as people write it. `to` includes the whole of the day, month, quarter or year that it names. */
export function parsePeriod(written: { from: string; to: string; timeZone?: string | undefined }, now: number): Period {
  const zone = Info.normalizeZone(written.timeZone ?? "UTC");
  if (!zone.isValid || zone.type === "system" || ABBREVIATION.test(written.timeZone ?? ""))
    throw new Refusal(
      400,
      `${code(written.timeZone ?? "")} is not a time zone that Relic takes. Write one such as UTC or Europe/Berlin.`,
    );
  const from = spanOf("from", written.from, zone.name, now).start.toMillis();
  const { start, unit } = spanOf("to", written.to, zone.name, now);
  const until = start.endOf(unit).toMillis() + 1;
  if (until <= from) {
    const swapped = `from ${code(written.to)} to ${code(written.from)}`;
    throw new Refusal(400, `The period ends before it begins. Write the earlier date first: ${swapped}.`);
  }
  return { from, until, timeZone: zone.name };
}

/** Such as `2026-03-01 09:30:00`. Where the clocks go back, an hour comes twice, and so gets its offset. */
export function clockIn(timeZone: string): (at: string) => string {
  const zone = Info.normalizeZone(timeZone);
  return (at) => {
    const ms = Date.parse(at);
    const [earlier, later] = [zone.offset(ms - HOUR), zone.offset(ms + HOUR)];
    const offset = earlier === later ? earlier : zone.offset(ms);
    const time = new Date(ms + offset * MINUTE).toISOString().slice(0, 19).replace("T", " ");
    return earlier > later ? `${time}${zone.formatOffset(ms, "short")}` : time;
  };
}
