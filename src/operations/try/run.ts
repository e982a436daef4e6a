import { pullSubjectOf } from "../../core/gate/judge.js";
import { count, series } from "../../core/protocol/words.js";
import type { Installation } from "../../platform/github/installation.js";
import { OutOfRequests, ReadOnlyGitHub } from "../../platform/github/read-only.js";
import type { Settings } from "../../platform/settings.js";
import { type Database, openDatabase } from "../../platform/store/database.js";
import { findFriction } from "./friction.js";
import { explain, Gaps, lacksPermission, MAX_REQUESTS } from "./gaps.js";
import { storePushes } from "./pushes.js";
import { type ReadPull, readSnapshot } from "./read.js";
import { type Listed, NothingToTry, type Overview, readOverview } from "./repository.js";
import { findingsIn, NO_FINDINGS, type Trial } from "./result.js";
import { beginRoster, ROSTER_REQUESTS } from "./roster.js";
import { type GivenRules, rulebookFor } from "./rules.js";
import { type Scopes, scopesFor } from "./scope.js";

export const MAX_LAST = 200;

export interface TrialOptions extends Pick<Settings, "apiUrl" | "webUrl" | "homeRepo"> {
  owner: string;
  name: string;
  token: string;
  /** Undefined for the charter that `relic init` would write. */
  given: GivenRules;
  last: number;
  /** An empty store, which the trial closes. By default it is a new one in memory. */
  openStore?(): Promise<Database>;
  progress(step: string, done?: number, total?: number): void;
}

/** The search for friction takes a request for ten merges, and a few for reverts. */
const keptForLater = (merges: number) => ROSTER_REQUESTS + Math.ceil(merges / 10) + 8;

async function readSnapshots(
  github: ReadOnlyGitHub,
  scopes: Scopes,
  overview: Overview,
  { progress }: TrialOptions,
  gaps: Gaps,
): Promise<Map<Listed, ReadPull>> {
  const { pulls, openLeftOut } = overview;
  const wasQueued = await github.one((client) => storePushes(scopes.with(client), overview)).catch(gaps.tolerate);
  const snapshots = new Map<Listed, ReadPull>();
  const read = async (listed: Listed, client: Installation) => {
    snapshots.set(listed, await readSnapshot(scopes.with(client), overview, listed, wasQueued));
    progress("Reading pull requests", snapshots.size, pulls.length);
  };
  progress("Reading pull requests", 0, pulls.length);
  const results = await github.each(pulls, read, keptForLater(pulls.filter(({ mergedAt }) => mergedAt).length));

  const reasons = results.flatMap((each) => (each.status === "rejected" ? [each.reason] : []));
  for (const reason of reasons) gaps.record(reason);
  for (const failure of [...snapshots.values()].flatMap(({ snapshot }) => snapshot.readFailures ?? []))
    if (failure.kind === "forbidden") gaps.problems.add(lacksPermission(failure.permission));
  const unread = pulls.filter((each) => !snapshots.has(each)).map(({ number }) => `#${number}`);
  const why = reasons.every((each) => each instanceof OutOfRequests) ? ` within ${MAX_REQUESTS} requests` : "";
  if (unread.length > 0)
    gaps.note(`${count(unread.length, "pull request")} could not be read${why}: ${series(unread)}.`);
  if (openLeftOut > 0) gaps.note(`Left out: the ${count(openLeftOut, "open pull request")} that changed longest ago.`);
  return snapshots;
}

async function replayHistory(github: ReadOnlyGitHub, options: TrialOptions, gaps: Gaps) {
  const { owner, name, last, progress, webUrl } = options;
  progress("Listing pull requests");
  const overview = await github.one((client) => readOverview(client, { owner, name }, last));
  const { repository } = overview;
  Object.assign(github.account, { id: overview.owner.id, permissions: overview.isMember ? { members: "read" } : {} });
  progress("Reading roles");
  const rulebook = await rulebookFor(github, overview, options, gaps);
  const finishRoster = await beginRoster(github, overview, rulebook, gaps);

  const database = await (options.openStore?.() ?? openDatabase({ memory: true }));
  try {
    const scopes = scopesFor(database, overview, rulebook, options);
    const snapshots = await readSnapshots(github, scopes, overview, options, gaps);
    const roster = await finishRoster([...snapshots.values()]);
    const pulls = overview.pulls.map((listed) => {
      const snapshot = snapshots.get(listed)?.snapshot;
      return { listed, subject: snapshot && pullSubjectOf(rulebook, repository, snapshot, roster) };
    });
    progress("Looking for friction");
    const merges = pulls.flatMap(({ listed: { mergedAt: at }, subject }) => (subject && at ? [{ subject, at }] : []));
    const episodes = await findFriction(github, scopes, { repository, merges }, gaps);
    return findingsIn({ rulebook, repository, webUrl, pulls, episodes });
  } finally {
    await database.close();
  }
}

const HISTORY_CANNOT_TELL = [
  "Nobody worked under these rules. Held means that the evidence was missing at the merge, and people might soon have given it.",
  "A hold may not have prevented the friction. The newest merges have had less time to cause any.",
  "Roles are today's. Deleted comments and expired checks are gone, and an agent that leaves no mark counts as a person.",
];

/** A trial that found nothing, and why. */
export function emptyTrial(
  { owner, name }: Pick<TrialOptions, "owner" | "name">,
  message: string,
  requests = 0,
): Trial {
  return { repository: `${owner}/${name}`, message, requests, ...NO_FINDINGS, notes: [] };
}

/** Replays a repository's history through a token. Whatever GitHub refuses, it resolves to what it had found. */
export async function runTrial(options: TrialOptions): Promise<Trial> {
  const github = new ReadOnlyGitHub(options, MAX_REQUESTS);
  const gaps = new Gaps();
  try {
    const findings = await replayHistory(github, options, gaps);
    return {
      repository: `${options.owner}/${options.name}`,
      ...(gaps.problems.size > 0 && { message: [...gaps.problems].slice(0, 3).join(" ") }),
      ...{ requests: github.spent, ...findings, notes: [...gaps.notes, ...HISTORY_CANNOT_TELL] },
    };
  } catch (error) {
    return emptyTrial(options, error instanceof NothingToTry ? error.message : explain(error), github.spent);
  }
}
