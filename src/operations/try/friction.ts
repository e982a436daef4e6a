import { pathsOf } from "../../core/gate/snapshot.js";
import type { PullSubject } from "../../core/gate/subject.js";
import type { Episode } from "../../core/learning/episode.js";
import { episodesAtMerge } from "../../core/learning/merges.js";
import { revertedBy } from "../../core/learning/reverts.js";
import type { Repo } from "../../platform/accounts.js";
import { nextCursor, nodesIn, timeOf } from "../../platform/github/answers.js";
import type { Installation } from "../../platform/github/installation.js";
import { graphql } from "../../platform/github/query.js";
import type { ReadOnlyGitHub } from "../../platform/github/read-only.js";
import { placeOf, type Scope } from "../../platform/scope.js";
import { addEpisodes, readEpisodes } from "../../platform/store/episodes.js";
import { AFTER_MERGE_KINDS } from "../../subjects/learning/backtest.js";
import { analyzeRevert, findQuickFix, revertsBy } from "../../subjects/learning/follow-ups.js";
import { readAftermath } from "../../subjects/learning/read-merge.js";
import type { Gaps } from "./gaps.js";
import { toleratingGaps } from "./read.js";
import type { Scopes } from "./scope.js";

const HISTORY_PAGES = 5;
const HISTORY = graphql(`
  query TriedHistory($id: ID!, $after: String) { node(id: $id) { ... on Repository { defaultBranchRef { target {
    ... on Commit { history(first: 100, after: $after) { pageInfo { ...Page } nodes { oid message committedDate } } }
  } } } } }
`);

interface Merge {
  subject: PullSubject;
  at: number;
}

/** As `analyzeMerge`, but for collisions at an interface, which cost many requests. */
async function analyze(scope: Scope, repository: Repo, { subject, at }: Merge): Promise<void> {
  const snapshot = subject.pull;
  const details = await readAftermath(scope.github, repository, snapshot);
  if (!details) return;
  const { number, title, body, files } = snapshot;
  const commit = details.commit ?? snapshot.head;
  const followUp = { number, title, at, commit, text: [body, ...details.messages].join("\n") };
  await addEpisodes(scope.database, placeOf(scope, repository.id), [
    ...episodesAtMerge({ ...details, subject, at, bypassed: [] }),
    ...(await revertsBy(scope, repository, { ...followUp, paths: pathsOf(files.items) })),
    ...(await findQuickFix(scope, repository, { snapshot, at, commit })),
  ]);
}

/** The default branch's commits since a time that say that they revert one. The App hears of these by webhook. */
async function listReverts(github: Installation, { nodeId: id }: Repo, since: number): Promise<string[]> {
  const reverts: string[] = [];
  let after: string | null = null;
  for (let page = 0; page < HISTORY_PAGES && (page === 0 || after); page++) {
    const variables: { id: string; after: string | null } = { id, after };
    const history = (await github.query(HISTORY, variables)).node?.defaultBranchRef?.target?.history;
    const recent = nodesIn(history).filter(({ committedDate }) => timeOf(committedDate) >= since);
    reverts.push(...recent.filter(({ message }) => revertedBy(message).commits.length > 0).map(({ oid }) => oid));
    after = history && recent.length === nodesIn(history).length ? nextCursor(history) : null;
  }
  return reverts;
}

/** The friction that came after these merges. */
export async function findFriction(
  github: ReadOnlyGitHub,
  scopes: Scopes,
  { repository, merges }: { repository: Repo; merges: readonly Merge[] },
  gaps: Gaps,
): Promise<Episode[]> {
  if (merges.length === 0) return [];
  const since = Math.min(...merges.map(({ at }) => at));
  const reverts = await github.one((client) => listReverts(client, repository, since)).catch(gaps.record);
  const searches = [
    ...merges.map((merge) => (scope: Scope) => analyze(toleratingGaps(scope), repository, merge)),
    ...(reverts ?? []).map((sha) => (scope: Scope) => analyzeRevert(scope, repository, sha)),
  ];
  const results = await github.each(searches, (search, client) => search(scopes.with(client)));
  const failed = results.filter((each) => each.status === "rejected");
  for (const { reason } of failed) gaps.record(reason);
  if (failed.length > 0 || !reverts) gaps.note("The search for friction was cut short, so there may be more of it.");
  const { database, account } = scopes;
  return readEpisodes(database.prisma, account.id, { repositoryIds: [repository.id], kinds: AFTER_MERGE_KINDS });
}
