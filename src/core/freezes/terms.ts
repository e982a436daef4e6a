import { distance } from "fastest-levenshtein";
import { DAY, duration, MINUTE } from "../protocol/duration.js";
import { code } from "../protocol/markdown.js";

const LONGEST_MS = 366 * DAY;
const USAGE = "Write it as `/relic freeze 2h cutting the release`, or with no duration to freeze until a thaw";

/** One number with its unit, and the punctuation or the word that joins it to what follows. */
const PART =
  /^(\d+(?:\.\d+)?)[ -]?(seconds?|secs?|s|minutes?|mins?|m|hours?|hrs?|h|days?|d|weeks?|w)(?:(?=\d)|[,.:;]?(?:\s+(?:and\s+(?=\d))?|$))/i;
/** From the largest unit to the smallest. */
const UNITS = "wdhms";
/** As in "500s on checkout". */
const STATUS_CODES = /^[45]\d\ds\b/;
/** As in "3D viewer", "1M users", "5 second timeouts" and "2 days before the launch". */
const AMBIGUOUS = /^(?:[23]D|[\d.]+M)\s|^\d+[ -]sec(?:ond)?\s|^\d+ [a-z]+ (?:ago|before|left|old|late)\b/;
const UNIT_WORDS = ["minute", "hour", "day", "week", "month", "year"];
const NUMBER_WORD = "an?|one|two|three|four|five|six|seven|eight|nine|ten|twelve|half an?|a few|a couple of";
/** As in "-2h", "1,5h", "2-3 hours", "1h30", "2mo", "PT2H", "18:00" and a number alone. */
const NEARLY =
  /^(?:[-+~<([`"']|pt?)?[\d.,-]*\d ?(?:[hmdwy]|hh|hrs?|mins?|mos?|ms|wks?|yrs?)(?![a-z-])|^\d+(?:$|:\d\d\b)/i;
const AMOUNT_AND_WORD = new RegExp(`^(?:[-+~]?[\\d.,-]*\\d[ -]?|(${NUMBER_WORD}) )([a-z]+)`, "i");

/** Whether a text that starts with no duration was meant to. */
function looksLikeDuration(text: string): boolean {
  const [, inWords, word = ""] = AMOUNT_AND_WORD.exec(text.toLowerCase()) ?? [];
  const singular = word.replace(/s$/, "");
  const sorted = (letters: string) => [...letters].sort().join("");
  const isMisspelled = (unit: string) =>
    sorted(unit) === sorted(singular) || (unit.length > 3 && unit[0] === singular[0] && distance(unit, singular) <= 1);
  return NEARLY.test(text) || UNIT_WORDS.some((unit) => (inWords ? unit === singular : isMisspelled(unit)));
}

/** The parts of the duration that a text starts with, such as `1d` and `12h`, and what is left. */
function splitDuration(text: string): { parts: string[]; rest: string } {
  const parts: string[] = [];
  let [rest, lastUnit] = [text, -1];
  for (let found = PART.exec(rest); found && !STATUS_CODES.test(rest); found = PART.exec(rest)) {
    const [whole, amount, unit = ""] = found;
    const rank = UNITS.indexOf(unit.charAt(0).toLowerCase());
    if (rank <= lastUnit) break;
    parts.push(`${amount}${UNITS[rank]}`);
    [rest, lastUnit] = [rest.slice(whole.length), rank];
  }
  return { parts, rest };
}

/** How long a freeze lasts and why, or what is wrong, as the end of a sentence. */
export type Terms = { lasts: number | null; reason: string } | { fault: string };

/** Reads what follows `/relic freeze`. What could be either a duration or the start of a reason is refused. */
export function termsIn(written: string): Terms {
  const text = written.replace(/^for\s+/i, "");
  const { parts, rest } = splitDuration(text);
  const opening = code(text.split(/\s+/, 2).join(" "));
  const endsInDigit = parts.length > 0 && /[a-z]$/i.test(text.slice(0, text.length - rest.length)) && rest !== "";
  if (parts.length === 0 ? looksLikeDuration(text) : endsInDigit || /^and an? half\b/i.test(rest))
    return { fault: `${opening} does not start with a duration that Relic can read. ${USAGE}` };
  if (parts.length > 0 && AMBIGUOUS.test(text))
    return { fault: `${opening} could be a duration or the start of the reason. ${USAGE}` };
  const lasts = parts.length > 0 ? (duration.safeParse(parts.join("")).data ?? 0) : null;
  if (lasts !== null && (lasts < MINUTE || lasts > LONGEST_MS))
    return { fault: `a freeze lasts from a minute to a year. ${USAGE}` };
  const reason = (lasts === null ? written : rest).replace(/^[-–—:]\s+/, "");
  return /[\p{L}\p{N}]/u.test(reason) ? { lasts, reason } : { fault: `a freeze needs a reason. ${USAGE}` };
}
