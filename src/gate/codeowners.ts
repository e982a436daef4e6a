import { RE2JS } from "re2js";
import type { Matcher } from "../protocol/pattern.js";
import type { Listing, Owners } from "./snapshot.js";

/** GitHub reads the first of these that exists. */
export const CODEOWNERS_PATHS: readonly string[] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS"];

/** GitHub does not load a larger CODEOWNERS. */
export const MOST_CODEOWNERS_BYTES = 3 * 1024 * 1024;

const OWNER = /^(@[a-z\d][\w-]*(\/[\w.-]+)?|[^@\s]+@[^@\s]+\.[^@\s]+)$/i;
const PATHS_KEPT = 3;

interface Rule {
  matches: Matcher;
  owners: string[];
  /** GitHub knows none of its owners. */
  vacant: boolean;
}

/** An owner of whom GitHub says that they do not exist, or cannot write. `source` is the text of the line. */
export interface UnknownOwner {
  line: number;
  column: number;
  source?: string | undefined;
}

function syntaxFault(pattern: string, owners: readonly string[]): string | undefined {
  const unescaped = pattern.replace(/\\./g, "");
  if (pattern.startsWith("!")) return "`!` does not work here";
  if (pattern.startsWith("\\#")) return "`\\#` does not work here";
  if (/[[\]]/.test(unescaped)) return "`[ ]` does not work here";
  if (unescaped.includes("***") || pattern === "/") return "its pattern can match nothing";
  return owners.every((owner) => OWNER.test(owner))
    ? undefined
    : "an owner is not `@login`, `@org/team` or an email address";
}

/** As in a .gitignore, but that a pattern ending in `/*` does not reach into folders. */
function compileRule(pattern: string): Matcher {
  const body = pattern.replace(/^\/|\/$/g, "");
  const anchored = pattern.startsWith("/") || body.includes("/");
  const source = body.replace(
    /\\(.)|(?<=^|\/)\*\*(?:\/|$)|\*+|\?|[^\\*?]+|\\/g,
    (token, escaped: string | undefined, at: number) => {
      if (escaped !== undefined) return RE2JS.quote(escaped);
      if (token === "**/") return "(?:.*/)?";
      if (token === "**" && (at === 0 || body[at - 1] === "/") && at + 2 === body.length) return ".*";
      if (token.startsWith("*")) return "[^/]*";
      return token === "?" ? "[^/]" : RE2JS.quote(token);
    },
  );
  const below = pattern.endsWith("/") ? "/.*" : pattern.endsWith("/*") ? "" : "(?:/.*)?";
  const literal = body.split(/\\.|\*\*\/|[*?\\]+/).reduce((a, b) => (b.length > a.length ? b : a));
  let compiled: RE2JS | undefined;
  return (path) => {
    if (!path.includes(literal)) return false;
    compiled ??= RE2JS.compile(`${anchored ? "" : "(?:.*/)?"}${source}${below}`, RE2JS.DOTALL);
    return compiled.testExact(path);
  };
}

export function parseCodeowners(
  text: string,
  unknown: readonly UnknownOwner[],
): { rules: Rule[]; skipped: Owners["skipped"] } {
  const rules: Rule[] = [];
  const skipped: Owners["skipped"] = [];
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const words = line.trim().match(/(?:\\.|\S)+/g) ?? [];
    const comment = words.findIndex((word) => word.startsWith("#"));
    const [pattern, ...owners] = comment < 0 ? words : words.slice(0, comment);
    if (pattern === undefined) continue;
    const why = syntaxFault(pattern, owners);
    if (why) skipped.push({ line: index + 1, why });
    else {
      const here = unknown.filter((each) => each.line === index + 1 && (each.source ?? line).trim() === line.trim());
      const vacant = owners.length > 0 && new Set(here.map(({ column }) => column)).size >= owners.length;
      if (vacant) skipped.push({ line: index + 1, why: "no owner on it exists and has write access" });
      rules.push({
        matches: compileRule(pattern),
        owners: [...new Set(owners.map((owner) => owner.toLowerCase().replace(/^@/, "")))].sort(),
        vacant,
      });
    }
  }
  return { rules, skipped };
}

/** The changed files that have owners, grouped by them. The last line that matches a file decides. */
export function ownersOf(
  file: { path: string; text: string } | null,
  paths: Listing<string>,
  unknown: readonly UnknownOwner[] = [],
): Owners {
  const { rules, skipped } = parseCodeowners(file?.text ?? "", unknown);
  const passedOver = new Set<string>();
  const groups = new Map<string, Owners["groups"]["items"][number]>();
  for (const path of paths.items) {
    const deciding = rules.findLastIndex(({ matches, vacant }) => !vacant && matches(path));
    for (const rule of rules.slice(deciding + 1))
      if (rule.vacant && rule.matches(path)) for (const owner of rule.owners) passedOver.add(owner);
    const owners = rules[deciding]?.owners ?? [];
    if (owners.length === 0) continue;
    const group = groups.get(owners.join(" ")) ?? { owners, paths: [], files: 0 };
    if (group.paths.length < PATHS_KEPT) group.paths.push(path);
    groups.set(owners.join(" "), { ...group, files: group.files + 1 });
  }
  const complete = paths.complete || rules.length === 0;
  return {
    file: file?.path ?? null,
    groups: { items: [...groups.values()], complete },
    skipped: skipped.slice(0, 100),
    ...(passedOver.size > 0 && { unknown: [...passedOver].sort() }),
  };
}
