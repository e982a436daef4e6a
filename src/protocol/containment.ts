import { RE2JS } from "re2js";
import { alternativesOf, compileOne, literalsOf, splitGlobs, TOKENS } from "./glob.js";

/** Pairs of patterns are compared, so longer lists are not looked into. */
const MOST_PATTERNS = 100;

/** Stand for a wildcard of the narrower glob: in one name, of one character, of whole folders, and of anything. */
const [NAME, ONE, FOLDERS, ANY] = ["\u0001", "\u0002", "\u0003", "\u0004"];

const isBrackets = (token: string) => /^\[.+\]$/.test(token);
const isRest = (token: string, at: number, glob: string) =>
  token === "**" && at + 2 === glob.length && (at === 0 || glob[at - 1] === "/");

function asSpecimen(glob: string): string {
  return glob.replace(TOKENS, (token, at: number) => {
    if (token === "**/") return FOLDERS;
    if (isRest(token, at, glob)) return FOLDERS + NAME;
    if (token.startsWith("*")) return NAME;
    if (token === "?") return ONE;
    // A range may take in the slash.
    if (isBrackets(token)) return compileOne(token)("/") ? ANY : NAME;
    return token;
  });
}

/** Each wildcard takes only the wildcards that are no wider than itself. Brackets take none, and no text either. */
function asSieve(glob: string): string {
  return glob.replace(TOKENS, (token, at: number) => {
    if (token === "**/") return `(?:.*[/${FOLDERS}])?`;
    if (isRest(token, at, glob)) return ".*";
    if (token.startsWith("*")) return `[^/${FOLDERS}${ANY}]*`;
    return token === "?" ? `[^/${FOLDERS}${ANY}${NAME}]` : RE2JS.quote(token);
  });
}

function isInside(narrow: string, wide: string): boolean {
  if (narrow === wide) return true;
  if (literalsOf(narrow).length === 1) return compileOne(wide)(narrow);
  if (!literalsOf(wide).every((literal) => narrow.includes(literal))) return false;
  return RE2JS.compile(asSieve(wide), RE2JS.DOTALL).testExact(asSpecimen(narrow));
}

/** Whether the two start or end so differently that no path matches both. */
function areApart(one: string, other: string): boolean {
  const [mine, theirs] = [literalsOf(one), literalsOf(other)];
  if (mine.length === 1 || theirs.length === 1) return !isInside(one, other) && !isInside(other, one);
  const [start = "", otherStart = "", end = "", otherEnd = ""] = [mine[0], theirs[0], mine.at(-1), theirs.at(-1)];
  const startAlike = start.startsWith(otherStart) || otherStart.startsWith(start);
  return !startAlike || !(end.endsWith(otherEnd) || otherEnd.endsWith(end));
}

function patternsOf(globs: readonly string[]) {
  const { included, excluded } = splitGlobs(globs);
  return {
    included: included.length === 0 ? ["**"] : included.flatMap(alternativesOf),
    excluded: excluded.flatMap(alternativesOf),
  };
}

/** True only where `wide` is sure to match whatever `narrow` does. False proves nothing. */
export function isWithin(narrow: readonly string[], wide: readonly string[]): boolean {
  if (narrow.toSorted().join("\n") === wide.toSorted().join("\n")) return true;
  const [inner, outer] = [patternsOf(narrow), patternsOf(wide)];
  if ([inner, outer].some(({ included, excluded }) => included.length + excluded.length > MOST_PATTERNS)) return false;
  const isAmong = (glob: string, others: readonly string[]) => others.some((other) => isInside(glob, other));
  const kept = inner.included.filter((glob) => !isAmong(glob, inner.excluded));
  return (
    kept.every((glob) => isAmong(glob, outer.included)) &&
    outer.excluded.every((hole) => isAmong(hole, inner.excluded) || kept.every((glob) => areApart(glob, hole)))
  );
}
