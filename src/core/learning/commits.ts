import { MAX_PATHS, type NewEpisode } from "./episode.js";
import { isFixTitle, type Patch, QUICK_FIX_WINDOW_MS, rewrittenBy } from "./quick-fixes.js";
import { revertedBy } from "./reverts.js";
import { isUpdate } from "./updaters.js";

export interface Commit {
  sha: string;
  parents: string[];
  /** When it was committed, which for a merge or a squash is when it landed. */
  at: number;
  /** The author's name and email. */
  author: string;
  email: string;
  message: string;
}

/** A commit of the mainline, as the one change that it brought. */
export interface Landed {
  commit: Commit;
  title: string;
  author: string;
  /** The commit, and those that it merged. */
  commits: Commit[];
}

const MERGE = /^Merge (?:pull request #(\d+)|(?:remote-tracking )?branch|PR)\b/;
const SYNC = /^Merge \S+ into \S/i;

const subjectOf = ({ message }: Commit) => message.split("\n", 1)[0]?.trim() ?? "";

/** The pull request that a merge or a squash names in its subject. */
export function pullOf(commit: Commit | undefined): number[] {
  const subject = commit ? subjectOf(commit) : "";
  const number = MERGE.exec(subject)?.[1] ?? /\(#(\d{1,9})\)$/.exec(subject)?.[1];
  return number ? [Number(number)] : [];
}

/** Finds reverts and quick fixes in a clone's commits, which must be given newest first. */
export class CommitHistory {
  /** The first-parent history of the branch, newest first. */
  readonly mainline: Commit[] = [];
  /** The last changes, newest first. A merge of a whole branch, such as a release line, is not one change. */
  readonly changes: Landed[];
  /** By SHA, the commit of the mainline that brought each commit. */
  readonly #landedBy = new Map<string, Commit>();
  readonly #bySha: Map<string, Commit>;
  readonly #reverts: { revert: Commit; undone: Commit[]; named: string[] }[];
  readonly #fixes: { fix: Commit; earlier: Commit[] }[];

  /**
   * Looks for quick fixes in the last `depth` mainline commits. A shallow clone's oldest has no diff, and is skipped.
   */
  constructor(
    private readonly commits: readonly Commit[],
    { depth, shallow }: { depth: number; shallow: boolean },
  ) {
    this.#bySha = new Map(commits.map((commit) => [commit.sha, commit]));
    for (let commit = commits[0]; commit; commit = this.#bySha.get(commit.parents[0] ?? "")) this.mainline.push(commit);
    const recent = this.mainline.slice(0, depth).filter(({ parents }) => !shallow || parents.length > 0);
    const brought = new Map(this.mainline.toReversed().map((commit) => [commit, this.#land(commit)]));
    const reverts = commits.flatMap((revert) => this.#undoneBy(revert));
    // A merge's message may repeat that of the revert that it brought.
    const isRepeat = ({ revert: merge }: { revert: Commit }) =>
      reverts.some(({ revert }) => revert !== merge && this.#landedBy.get(revert.sha) === merge);
    this.#reverts = reverts.filter((each) => !isRepeat(each));
    this.changes = recent.flatMap((commit) => {
      const [title, commits = []] = [this.#titleOf(commit), brought.get(commit)];
      // Whoever merges a branch is the merge's author, so the branch's first commit tells whose change it is.
      return MERGE.test(title) || SYNC.test(title)
        ? []
        : [{ commit, title, commits, author: (commits.at(-1) ?? commit).author }];
    });
    const byPeople = this.changes.filter(({ title, author }) => !isUpdate(title, author));
    this.#fixes = byPeople.flatMap(({ commit: fix, title }, index) => {
      if (!isFixTitle(title) || reverts.some(({ revert }) => revert === fix)) return [];
      const earlier = byPeople
        .slice(index + 1)
        .map(({ commit }) => commit)
        .filter(({ at }) => Math.abs(fix.at - at) <= QUICK_FIX_WINDOW_MS);
      return earlier.length > 0 ? [{ fix, earlier }] : [];
    });
  }

  /** The commits whose patches `episodes` needs. */
  commitsToDiff(): string[] {
    const fixes = this.#fixes.flatMap(({ fix, earlier }) => [fix, ...earlier]);
    return [...new Set([...this.#reverts.map(({ revert }) => revert), ...fixes].map(({ sha }) => sha))];
  }

  /** The commits of the mainline that caused an episode. A branch that undid its own commit before it merged did not. */
  causesOf({ commits }: NewEpisode): Commit[] {
    const landed = commits.map((sha) => this.#landedBy.get(sha));
    return [...new Set(landed)].filter((each) => each !== undefined).filter((each) => each !== landed.at(-1));
  }

  /** Newest first. */
  episodes(patches: ReadonlyMap<string, Patch[]>): NewEpisode[] {
    const withPatches = (commit: Commit) => ({ commit, at: commit.at, patches: patches.get(commit.sha) ?? [] });
    const episodeFields = (followUp: Commit, cause: Commit | undefined) => ({
      ...{ key: followUp.sha, at: followUp.at, pulls: [...pullOf(cause), ...pullOf(followUp)], causes: pullOf(cause) },
      facts: { title: cause && this.#titleOf(cause), sequel: this.#titleOf(followUp) },
    });
    const reverts = this.#reverts.map(
      ({ revert, undone, named }): NewEpisode => ({
        ...episodeFields(revert, undone[0]),
        kind: "revert",
        commits: [...undone.map(({ sha }) => sha), ...named, revert.sha],
        paths: withPatches(revert)
          .patches.map(({ path }) => path)
          .slice(0, MAX_PATHS),
      }),
    );
    const fixes = this.#fixes.flatMap(({ fix, earlier }): NewEpisode[] => {
      const found = rewrittenBy(withPatches(fix), earlier.map(withPatches));
      if (!found) return [];
      const { cause, paths, lines } = found;
      const { facts, ...rest } = episodeFields(fix, cause.commit);
      return [{ ...rest, kind: "quick_fix", commits: [cause.commit.sha, fix.sha], paths, facts: { ...facts, lines } }];
    });
    return [...reverts, ...fixes].sort((a, b) => b.at - a.at);
  }

  /** The commits that no earlier commit of the mainline brought. It must be called for the oldest first. */
  #land(commit: Commit): Commit[] {
    const brought = new Set([commit]);
    for (const { sha, parents } of brought) {
      this.#landedBy.set(sha, commit);
      for (const parent of parents.flatMap((each) => this.#bySha.get(each) ?? []))
        if (!this.#landedBy.has(parent.sha)) brought.add(parent);
    }
    return [...brought];
  }

  /** GitHub puts a merged pull request's title in the message's body. A merge of a single commit takes that one's. */
  #titleOf(commit: Commit): string {
    const subject = subjectOf(commit);
    if (commit.parents.length < 2 || !MERGE.test(subject)) return subject;
    const bodyLines = commit.message.split("\n").slice(1);
    const title = MERGE.exec(subject)?.[1] && bodyLines.find((line) => line.trim());
    const merged = this.#bySha.get(commit.parents[1] ?? "");
    const forkedAt = this.#bySha.get(merged?.parents[0] ?? "");
    return (
      title ||
      (merged?.parents.length === 1 && forkedAt && this.mainline.includes(forkedAt) ? subjectOf(merged) : subject)
    );
  }

  /** The commits that a revert undoes. `named` are those that it names and the clone lacks. */
  #undoneBy(revert: Commit) {
    if (!/revert/i.test(revert.message)) return [];
    const { commits, pulls } = revertedBy(revert.message);
    const quoted = /^Revert "(.+)"/.exec(subjectOf(revert))?.[1];
    if (commits.length + pulls.length === 0 && quoted === undefined) return [];
    const find = (sha: string) => this.#bySha.get(sha) ?? this.commits.find((each) => each.sha.startsWith(sha));
    const isTarget = (each: Commit) =>
      each !== revert &&
      each.at <= revert.at &&
      (subjectOf(each) === quoted || pullOf(each).some((number) => pulls.includes(number)));
    const found = commits.flatMap((sha) => find(sha) ?? []);
    const undone = found.length > 0 ? found : this.commits.filter(isTarget).slice(0, 1);
    return [{ revert, undone, named: undone.length > 0 ? [] : commits }];
  }
}
