import { compileGlobs, pathGlobs } from "../protocol/glob.js";
import { code } from "../protocol/markdown.js";
import { count, series } from "../protocol/words.js";
import { type Episode, KINDS, type Kind, NOUNS } from "./episode.js";
import { groupedBy } from "./group-by.js";

/** Two or more episodes of one kind, in one repository, that share a place. */
export interface Pattern<Each extends Episode = Episode> {
  kind: Kind;
  /** A file, a folder with its closing slash, or "" for the whole repository. */
  place: string;
  /** The check or the protocol that they are all about, for the kinds that have one. */
  about: string | undefined;
  /** Newest first. */
  episodes: Each[];
  /** Set where the episodes share a cause and not a kind. It completes "changes that …". */
  cause?: string;
}

/** These come from how a team works, not from a folder, so they are not grouped by path. */
const REPOSITORY_WIDE_KINDS: readonly Kind[] = ["unreviewed", "stale_approval", "red_merge", "broken_base", "bypass"];

/** Some files, and every folder above them. */
export function placesOf({ paths }: { paths: readonly string[] }): Set<string> {
  return new Set(
    paths.flatMap((path) => [path, ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))]),
  );
}

const folderOf = (path: string) => path.slice(0, path.lastIndexOf("/") + 1) || path;
const depthOf = (place: string) => place.split("/").filter(Boolean).length;
const deepestFirst = (a: string, b: string) => depthOf(b) - depthOf(a) || (a < b ? -1 : 1);

/** The deepest file or folder under `within` that all the episodes touch. */
function sharedPlace(episodes: readonly Episode[], within = ""): string {
  const [first = new Set<string>(), ...others] = episodes.map(placesOf);
  const shared = [...first].filter((place) => place.startsWith(within) && others.every((each) => each.has(place)));
  return shared.sort(deepestFirst)[0] ?? "";
}

/** Repeatedly groups the episodes of the folder that has the most. The rest are then tried in parent folders. */
function groupByFolder<Each extends Episode>(episodes: readonly Each[]): { place: string; episodes: Each[] }[] {
  const groups: { place: string; episodes: Each[] }[] = [];
  let rest = episodes;
  for (const placesFor of [(each: Each) => new Set(each.paths.map(folderOf)), placesOf]) {
    for (;;) {
      const byPlace = groupedBy(rest, (each) => [...placesFor(each)]);
      const [busiest] = [...byPlace].sort(
        ([a, some], [b, others]) => others.length - some.length || deepestFirst(a, b),
      );
      if (!busiest || busiest[1].length < 2) break;
      const [place, gathered] = busiest;
      groups.push({ place: sharedPlace(gathered, place), episodes: gathered });
      rest = rest.filter((each) => !gathered.includes(each));
    }
  }
  return groups;
}

const subjectsOf = ({ kind, facts }: Episode) =>
  facts.protocols ?? [kind === "interface_collision" ? "" : (facts.check ?? "")];

/** The patterns among one repository's episodes, the largest first. */
export function patternsOf<Each extends Episode>(episodes: readonly Each[]): Pattern<Each>[] {
  const newestFirst = episodes.toSorted((a, b) => b.at - a.at || (a.key < b.key ? -1 : 1));
  const patterns = [...new Set(newestFirst.map(({ kind }) => kind))].flatMap((kind) => {
    const ofKind = newestFirst.filter((each) => each.kind === kind);
    return [...groupedBy(ofKind, subjectsOf)].flatMap(([subject, alike]) => {
      const groups = REPOSITORY_WIDE_KINDS.includes(kind)
        ? [{ place: sharedPlace(alike), episodes: alike }]
        : groupByFolder(alike);
      return groups.map((group) => ({ kind, about: subject || undefined, ...group }));
    });
  });
  return patterns.filter(({ episodes }) => episodes.length > 1).sort((a, b) => b.episodes.length - a.episodes.length);
}

/** The narrowest valid glob that covers a place. Undefined for the whole repository. */
export function globOf(place: string): string | undefined {
  if (place === "") return undefined;
  const glob = place.replace(/[^\p{L}\p{N}_./+@-]/gu, "?").replace(/\/$/, "/**");
  const fits = pathGlobs.safeParse(glob).success && compileGlobs([glob])(place.replace(/\/$/, "/file"));
  return fits ? glob : globOf(place.replace(/[^/]*\/?$/, ""));
}

/** Markdown, such as "3 reverts in `src/billing/`". */
export function describePattern({ kind, place, about, episodes, cause }: Pattern): string {
  if (cause) return `${describeKinds(episodes)} after changes that ${cause}`;
  return `${count(episodes.length, ...NOUNS[kind])}${about ? ` (${code(about)})` : ""}${place ? ` in ${code(place)}` : ""}`;
}

/** Such as "1 revert and 4 quick fixes". */
function describeKinds(episodes: readonly Episode[]): string {
  const byKind = KINDS.map((kind) => [kind, episodes.filter((each) => each.kind === kind).length] as const);
  return series(byKind.flatMap(([kind, amount]) => (amount > 0 ? count(amount, ...NOUNS[kind]) : [])));
}
