import { DAY } from "../protocol/duration.js";

export const QUICK_FIX_WINDOW_MS = 2 * DAY;

/** One file's changed lines, as `normalizeLine` gives them. */
export interface Patch {
  path: string;
  previousPath?: string | undefined;
  added: string[];
  removed: string[];
}

interface MergedChange {
  at: number;
  patches: Patch[];
}

/** "Fix" starts the title, or follows a scope such as `api:` or `[api]`. */
const FIX = /^(?:[^:\s]+: |\[[^\]]*\] ?){0,2}(?:hot|bug)?[ -]?fix(?:e[sd]|ing|up)?\b(?!-)/i;
const COSMETIC = /\b(?:typos?|spelling|wording|grammar|lint(?:ing|er)?|formatting|whitespace|changelog)\b/i;
/** Tools rewrite these with every change. */
export const GENERATED =
  /\.(?:lock|sum|snap|map|min\.js)$|(?:^|\/)(?:package-lock\.json|pnpm-lock\.yaml|(?:changelog|changes)[^/]*)$/i;
const TRIVIAL_LINE =
  /^(?:\/\/|\/\*|\* |# |<!--)|^[^\p{L}\p{N}]*(?:else|end|return|break|continue|try|pass|fi|done)?[^\p{L}\p{N}]*$/u;

export function isFixTitle(title: string): boolean {
  return FIX.test(title) && !COSMETIC.test(title);
}

/** Normalizes a line for comparison. Undefined for a comment, or a trivial line such as `else {`. */
export function normalizeLine(line: string): string | undefined {
  const normalized = line.slice(0, 400).trim().replace(/\s+/g, " ");
  return TRIVIAL_LINE.test(normalized) ? undefined : normalized;
}

/** A line that a change both removes and adds has only moved. */
const without = (lines: readonly string[], others: readonly string[]) => {
  const moved = new Set(others);
  return lines.filter((line) => !moved.has(line));
};

/** Of the changes that landed in the two days before a fix, the one whose added lines it rewrote most. */
export function rewrittenBy<Earlier extends MergedChange>(
  fix: MergedChange,
  earlier: readonly Earlier[],
): { cause: Earlier; paths: string[]; lines: number } | undefined {
  const newestFirst = earlier
    .filter(({ at }) => at <= fix.at && fix.at - at <= QUICK_FIX_WINDOW_MS)
    .sort((a, b) => b.at - a.at);
  const addedByFix = fix.patches.flatMap(({ added }) => added);
  const found = new Map<Earlier, { cause: Earlier; paths: string[]; lines: number }>();

  for (const { path, previousPath = path, removed } of fix.patches.filter(({ path }) => !GENERATED.test(path))) {
    let unclaimed = without(removed, addedByFix);
    for (const cause of newestFirst) {
      const patch = cause.patches.find((each) => each.path === previousPath);
      if (!patch) continue;
      const moved = cause.patches.flatMap((each) => each.removed);
      const rest = without(unclaimed, without(patch.added, moved));
      if (rest.length === unclaimed.length) continue;
      const { paths = [], lines = 0 } = found.get(cause) ?? {};
      found.set(cause, { cause, paths: [...paths, path], lines: lines + unclaimed.length - rest.length });
      unclaimed = rest;
    }
  }
  return [...found.values()].sort((a, b) => b.lines - a.lines)[0];
}
