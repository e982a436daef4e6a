import type { PullSubject } from "../../core/gate/subject.js";
import { draftsByCause } from "../../core/learning/causes.js";
import { CommitHistory } from "../../core/learning/commits.js";
import type { Draft } from "../../core/learning/drafts.js";
import { describeEpisode, type Episode, frictionId, NOUNS } from "../../core/learning/episode.js";
import { groupedBy } from "../../core/learning/group-by.js";
import { patchOf, subjectOf } from "../../core/learning/landed.js";
import { describePattern, type Pattern, patternsOf, placesOf } from "../../core/learning/patterns.js";
import type { Patch } from "../../core/learning/quick-fixes.js";
import { count, series, shortSha } from "../../core/protocol/words.js";
import { Clone, GitError } from "../../platform/git/clone.js";
import { readCommits, readPatches } from "../../platform/git/log.js";
import { plain, printable } from "../terminal.js";

const DEPTH = 2000;
const BATCH = 100;
const PATTERNS_SHOWN = 3;
const EPISODES_SHOWN = 3;

const CAVEAT =
  "The counts show where friction gathers, and not that a protocol would have prevented it. A clone does not show who reviewed, so every change counts as unreviewed.";

type Drafted = Pattern & { drafts: Draft[] };

const day = (at: number) => new Date(at).toISOString().slice(0, 10);

/** On a terminal, one line that is rewritten. Elsewhere, a line for each quarter. */
function showProgress(done: number, total: number): void {
  const line = `Reading changes: ${done} of ${total}`;
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[K${done < total ? line : ""}`);
  else if (Math.floor((4 * done) / total) > Math.floor((4 * (done - BATCH)) / total)) console.error(line);
}

/** The patches that episodes are found in, and the last changes as the gate would see them. */
async function readChanges(clone: Clone, history: CommitHistory) {
  const [patches, subjects] = [new Map<string, Patch[]>(), new Map<string, PullSubject>()];
  const forEpisodes = new Set(history.commitsToDiff());
  const changes = new Map(history.changes.map((each) => [each.commit.sha, each]));
  const wanted = [...new Set([...changes.keys(), ...forEpisodes])];
  for (let from = 0; from < wanted.length; from += BATCH) {
    const shas = wanted.slice(from, from + BATCH);
    for (const [sha, files] of await readPatches(clone, shas)) {
      const change = changes.get(sha);
      if (change) subjects.set(sha, subjectOf(change, files));
      if (forEpisodes.has(sha)) patches.set(sha, files.map(patchOf));
    }
    showProgress(from + shas.length, wanted.length);
  }
  return { patches, subjects, unread: wanted.filter((sha) => !patches.has(sha) && !subjects.has(sha)) };
}

/** The files and folders in `HEAD`. Undefined if git cannot read them all. */
function existingPlaces(clone: Clone): Promise<Set<string> | undefined> {
  return clone.git("ls-tree", "-r", "-z", "--name-only", "--full-tree", "HEAD").then(
    (files) => placesOf({ paths: files.split("\0") }),
    () => undefined,
  );
}

/** Episode ids here differ from the server's, so a draft cites the commits that caused them. */
function draftedFrom(
  history: CommitHistory,
  subjects: ReadonlyMap<string, PullSubject>,
  episodes: readonly Episode[],
  exists: (place: string) => boolean,
) {
  const causesOf = (episode: Episode) => history.causesOf(episode).map(({ sha }) => sha);
  const caused = groupedBy(episodes, causesOf);
  const cite = (episode: Episode) => causesOf(episode).map((sha) => sha.slice(0, 12));
  return draftsByCause(
    [...subjects].map(([sha, subject]) => ({ subject, episodes: caused.get(sha) ?? [] })),
    { takenIds: [], reviewer: "writer", cite, isNew: () => true, exists },
  );
}

function episodeLines(episodes: readonly Episode[]): string[] {
  const lines = episodes
    .slice(0, EPISODES_SHOWN)
    .map((each) => `  ${day(each.at)} ${shortSha(each.commits.at(-1) ?? "")}  ${plain(describeEpisode(each))}`);
  const rest = episodes.length - lines.length;
  return rest > 0 ? [...lines, `  And ${count(rest, "more episode")}, which --json lists.`] : lines;
}

function report(
  commits: number,
  episodes: readonly Episode[],
  { patterns, whyNone }: { patterns: readonly Drafted[]; whyNone: string | undefined },
  since: number | undefined,
  unreadable: readonly string[],
): string[] {
  const tally = (kind: "revert" | "quick_fix") =>
    count(episodes.filter((each) => each.kind === kind).length, ...NOUNS[kind]);
  const heading = [
    `${tally("revert")} and ${tally("quick_fix")} in ${count(commits, "commit")}.`,
    ...(since === undefined
      ? []
      : [
          `Quick fixes, places and drafts are from the last ${count(DEPTH, "change")} to the branch, since ${day(since)}.`,
        ]),
    ...(unreadable.length === 0
      ? []
      : [
          `Passed over ${count(unreadable.length, "commit")} that git could not read in full (${series(unreadable.map(shortSha))}), so episodes may be missing. Run \`git fsck\` to see why, or clone again.`,
        ]),
  ];
  const most = Math.max(PATTERNS_SHOWN, patterns.filter(({ drafts }) => drafts.length > 0).length);
  const shown = patterns.slice(0, most).flatMap((pattern) => [
    ...["", plain(describePattern(pattern)), ...episodeLines(pattern.episodes)],
    ...pattern.drafts.flatMap(({ says = "", yaml }) => [
      ...["", `  A draft. ${plain(says)}`, ""],
      ...yaml
        .trimEnd()
        .split("\n")
        .map((line) => `    ${printable(line)}`),
    ]),
  ]);
  const more = patterns.length - most;
  return [
    ...heading,
    ...(shown.length > 0 || episodes.length === 0 ? shown : ["", ...episodeLines(episodes)]),
    "",
    ...(whyNone
      ? [`Relic has no draft. ${whyNone}`]
      : [CAVEAT, "To propose a draft, open an issue with it in a yaml block."]),
    ...(more > 0 ? [`With --json you get every episode, and ${count(more, "more pattern")}.`] : []),
  ];
}

/** `relic friction --git DIR` */
export async function frictionInClone(directory: string, { json }: { json?: boolean }): Promise<void> {
  const clone = await Clone.open(directory);
  const [shallow, { commits, unreadable: lost }] = [await clone.isShallow(), await readCommits(clone)];
  const cut = `This clone is shallow: it has only ${count(commits.length, "commit")}. Run \`git fetch --unshallow\` in it to see all.`;
  if (shallow && commits.length === 1) throw new GitError(cut);
  if (shallow) console.error(cut);
  console.error(`Looking through ${count(commits.length, "commit")}`);

  const history = new CommitHistory(commits, { depth: DEPTH, shallow });
  const { patches, subjects, unread } = await readChanges(clone, history);
  const episodes = history
    .episodes(patches)
    .map((sighting, index, all) => ({ ...sighting, id: frictionId(all.length - index) }));
  const existing = await existingPlaces(clone);
  const tip = existing ? [] : commits.slice(0, 1).map(({ sha }) => sha);
  const unreadable = [...new Set([...tip, ...unread, ...lost])];
  const since = history.mainline[DEPTH]?.at;
  // A rule for a place that is gone would guard nothing.
  const exists = (place: string) => place === "" || (existing?.has(place) ?? true);
  const { patterns: byCause, whyNone } = draftedFrom(history, subjects, episodes, exists);
  const byPlace = patternsOf(
    episodes
      .filter(({ at }) => at >= (since ?? at))
      .map((each) => ({ ...each, paths: each.paths.filter((path) => exists(path.replace(/[^/]*$/, ""))) })),
  );
  const patterns: Drafted[] = [...byCause, ...byPlace.map((pattern) => ({ ...pattern, drafts: [] }))];
  if (!json) return console.log(report(commits.length, episodes, { patterns, whyNone }, since, unreadable).join("\n"));
  const shown = {
    ...{ commits: commits.length, shallow, unreadable },
    episodes: episodes.map(({ id, key: _key, causes: _causes, ...episode }) => ({
      id,
      ...episode,
      at: new Date(episode.at),
    })),
    patterns: patterns.map((pattern) => ({
      ...{ kind: pattern.kind, place: pattern.place, says: describePattern(pattern) },
      episodes: pattern.episodes.map(({ id }) => id),
      drafts: pattern.drafts.map(({ title, body, yaml, says }) => ({ title, body, yaml, says })),
    })),
    why_no_draft: whyNone ?? null,
  };
  console.log(JSON.stringify(shown, null, 2));
}
