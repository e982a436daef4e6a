import { z } from "zod";
import type { DiffEntry } from "../../github/diffs.js";
import type { PullRead } from "../../github/pulls/read.js";
import { readEntries } from "../../github/trees.js";
import { hashOf } from "../../protocol/hash.js";
import type { Repo } from "../accounts.js";
import type { Scope } from "../scope.js";
import { compareOnce, type Diff, diffAt, diffOf, once } from "./diff.js";
import type { Facts } from "./facts.js";

const byPath = ({ files }: Diff) => files.items.toSorted((a, b) => (a.path < b.path ? -1 : 1));

const contentOf = (diff: Diff) =>
  JSON.stringify(
    byPath(diff).map(({ path, previousPath, status, patch, blob }) => [path, previousPath, status, patch ?? blob]),
  );

/** Whether each hunk starts where the base's own change to the file has carried it. */
const isCarried = (was: DiffEntry, now: DiffEntry, base: DiffEntry | undefined) =>
  was.hunks.every(([start], index) => {
    const above = (base?.hunks ?? []).filter(([other]) => other <= start);
    return now.hunks[index]?.[0] === above.reduce((line, [, gained]) => line + gained, start);
  });

/** A pull request's own diff at each of its commits, fetched as it is needed. */
export class Diffs {
  private readonly fetched = new Map<string, Promise<Diff>>();

  constructor(
    private readonly scope: Scope,
    private readonly repository: Repo,
    private readonly pull: PullRead,
    private readonly facts: Facts,
  ) {}

  at(sha = this.pull.headRefOid): Promise<Diff> {
    const { scope, repository, pull, facts } = this;
    const diff =
      this.fetched.get(sha) ??
      (sha === pull.headRefOid ? diffOf(scope, repository, pull, facts) : diffAt(scope, repository, pull, sha));
    this.fetched.set(sha, diff);
    return diff;
  }

  /** Whitespace, context and modes count, and line numbers do not. Undefined where GitHub does not show enough. */
  async same(one: string, other: string): Promise<boolean | undefined> {
    if (one === other) return true;
    const [first, second] = [await this.at(one), await this.at(other)];
    if (!first.files.complete || !second.files.complete) return undefined;
    if (contentOf(first) !== contentOf(second)) return false;
    const inPlace = await this.inPlace(first, second);
    if (!inPlace) return inPlace;
    const [before, after] = [await this.unpatched(one, first), await this.unpatched(other, second)];
    return before === null || after === null ? undefined : before === after;
  }

  /** A hunk has another heading if the base changed a line above it, but also if the edit moved to another function. */
  private async inPlace(first: Diff, second: Diff): Promise<boolean | undefined> {
    const later = byPath(second);
    const reheaded = byPath(first).flatMap((was, index) => {
      const now = later[index];
      return now && was.patch !== null && was.headings !== now.headings ? [{ was, now }] : [];
    });
    if (reheaded.length === 0) return true;
    if (first.mergeBase === second.mergeBase) return false;
    if (!first.mergeBase || !second.mergeBase) return undefined;
    const base = await compareOnce(this.scope, this.repository, first.mergeBase, second.mergeBase);
    if (base?.mergeBase === second.mergeBase) return this.inPlace(second, first);
    if (base?.mergeBase !== first.mergeBase) return undefined;
    for (const { was, now } of reheaded) {
      const change = base.files.items.find(({ path }) => path === (was.previousPath ?? was.path));
      if (change ? change.hunks.length === 0 : !base.files.complete) return undefined;
      if (!isCarried(was, now, change)) return false;
    }
    return true;
  }

  /** What no patch shows: a change of mode and, for a file that has no patch, the blobs on both sides. */
  private async unpatched(to: string, diff: Diff): Promise<string | null> {
    const from = diff.mergeBase;
    if (from === null) return null;
    return once(this.scope, this.repository, `unpatched:${from}...${to}`, z.string().nullable(), async () => {
      const files = byPath(diff);
      const entries = await readEntries(this.scope.github, this.repository, { from, to }, files);
      if (entries.some(({ before, after }) => !before && !after)) return null;
      const shown = entries.map(({ before, after }, index) => [
        before?.mode === after?.mode ? null : [before?.mode ?? 0, after?.mode ?? 0],
        files[index]?.patch ? null : [before?.oid ?? "", after?.oid ?? ""],
      ]);
      return hashOf(shown);
    });
  }
}
