import type { Actor } from "../core/gate/snapshot.js";
import type { Topic } from "../core/protocol/clause.js";
import type { Permission } from "../core/protocol/holders.js";
import type { Card, RepositoryInfo } from "../core/ranking/card.js";
import { allPages, type Connection, nodesIn, required, timeOf } from "../platform/github/answers.js";
import { parseOwnerErrors, selectOwnerErrors } from "../platform/github/codeowners.js";
import type { Installation, RepoRef } from "../platform/github/installation.js";
import { parsePermissions, seesTeams, selectPermissions } from "../platform/github/permissions.js";
import { type Answer, type Fragment, fieldsOf, graphql, objectAt, Query } from "../platform/github/query.js";
import { parseTeams, selectTeams } from "../platform/github/teams.js";
import type { PullHint } from "../platform/store/pulls.js";
import { cardIn, MERGEABLE, repositoryCardOf } from "./cards/read.js";
import { SOURCES } from "./index.js";
import { isStacked, placeIn, stackFields } from "./pull/read.js";
import { wants } from "./source.js";

/** What the sweep asks of one repository. */
export interface FingerprintQuery {
  place: RepoRef;
  /** Only what the repository's rules care about is read. */
  topics: readonly Topic[];
  /** How many open pull requests it is thought to have. GitHub charges for the size of a page, full or not. */
  expected: number;
  people: readonly Actor[];
  /** The branches whose CODEOWNERS a verdict depends on. */
  owned: readonly string[];
  /** The most pull requests to ask for in one query. */
  most: number;
  /** Whether to have GitHub try each merge, which is slow. */
  mergeable: boolean;
  /** Whether to ask when a pull request last changed, a closed one included. */
  lastPull: boolean;
}

export interface SweptRepository {
  /** `fields` holds all that was read of it which can change a verdict. */
  pulls: { hint: PullHint; queued: boolean; stacked: boolean; editedAt: number | null; fields: Answer }[];
  cards: Card[];
  info: RepositoryInfo;
  permissions: Map<number, Permission>;
  /** By branch. */
  ownerErrors: Map<string, string>;
  defaultTip: string | undefined;
  /** When any branch was last pushed to. */
  pushedAt: number;
  /** When an issue last changed. */
  issuesUpdatedAt: string | undefined;
  pullsUpdatedAt: string | undefined;
}

const PULL = graphql(`fragment SweepPull on PullRequest { ...CardFace changedFiles isInMergeQueue lastEditedAt }`);
const PAGE = graphql(`fragment SweepPage on PullRequestConnection { pageInfo { ...Page } nodes { number } }`);
const REPOSITORY = graphql(
  `fragment SweepRepository on Repository { pushedAt defaultBranchRef { target { oid } } ...CardRepository }`,
);
const LAST_ISSUE = graphql(`
  fragment SweepLastIssue on Repository { issues(first: 1, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { updatedAt } } }
`);
const LAST_PULL = graphql(`
  fragment SweepLastPull on Repository { lastPull: pullRequests(first: 1, orderBy: { field: UPDATED_AT, direction: DESC }) { nodes { updatedAt } } }
`);
const COUNTS = graphql(`
  query SweepCounts($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository { pullRequests(states: [OPEN]) { totalCount } } } }
`);

const fingerprintsFor = (wanted: FingerprintQuery) =>
  SOURCES.flatMap(({ fingerprint }) => (fingerprint && wants(wanted, ...fingerprint.topics) ? [fingerprint] : []));

function selectPulls(query: Query, wanted: FingerprintQuery, stack: Fragment[], size: number, after: string | null) {
  const ofSources = fingerprintsFor(wanted).map(({ fields }) => fields);
  const fields = [PULL, ...stack, ...ofSources, ...(wanted.mergeable ? [MERGEABLE] : [])];
  const page = `first: ${size}, after: ${query.variable("String", after)}`;
  return `pullRequests(states: [OPEN], ${page}) { ${query.spread(PAGE)} nodes { ${query.spread(...fields)} } }`;
}

const pageIn = (repository: Answer | null) =>
  required<Connection<Answer>>(fieldsOf(PAGE, repository?.pullRequests), "the pull requests");
const pageSize = ({ expected, most }: FingerprintQuery) => Math.min(expected + 1, most);
const listsPerPull = (wanted: FingerprintQuery) => fingerprintsFor(wanted).reduce((sum, { lists }) => sum + lists, 0);
const points = (lists: number) => Math.max(1, Math.round(lists / 100));

/** How many open pull requests each of up to a hundred repositories has, for one point. */
export async function countOpenPulls(github: Installation, places: readonly RepoRef[]): Promise<number[]> {
  const { nodes } = await github.query(COUNTS, { ids: places.map(({ nodeId }) => nodeId) });
  return nodes.map((found) => found?.pullRequests.totalCount ?? 0);
}

/**
 * Reads the fields that change whenever a verdict may have, for several repositories in one query. A repository that is
 * gone is left out of the result.
 */
export async function readFingerprints(
  github: Installation,
  queries: readonly FingerprintQuery[],
  teams: readonly string[],
) {
  const stack = await stackFields(github);
  const withTeams = await seesTeams(github);
  // `issues` cannot be null, so without the permission it would take the whole repository's answer with it.
  const issues = (await github.permissions()).issues ? [LAST_ISSUE] : [];
  const query = new Query();
  const selections = queries.map((wanted, index) => {
    const fields = `${selectPulls(query, wanted, stack, pageSize(wanted), null)} ${query.spread(REPOSITORY, ...issues, ...(wanted.lastPull ? [LAST_PULL] : []))}
      ${selectPermissions(query, wanted.people, withTeams)} ${selectOwnerErrors(query, wanted.owned)}`;
    return `repository${index}: ${query.repository(wanted.place, fields)}`;
  });
  const listsOf = (each: FingerprintQuery) => 3 + 2 * each.people.length + pageSize(each) * listsPerPull(each);
  const lists = queries.reduce((sum, each) => sum + listsOf(each), 0);
  const answer = await github.send(query, `${selections.join(" ")} ${selectTeams(query, teams)}`, points(lists));

  const repositories = new Map<number, SweptRepository>();
  for (const [index, wanted] of queries.entries()) {
    const found = objectAt(answer, `repository${index}`);
    const repository = fieldsOf(REPOSITORY, found);
    if (!found || !repository) continue;
    const readPage = async (after: string) => {
      const next = new Query();
      const selection = next.repository(wanted.place, selectPulls(next, wanted, stack, wanted.most, after));
      return pageIn(objectAt(await github.send(next, selection, points(wanted.most * listsPerPull(wanted))), "node"));
    };
    const { items } = await allPages(pageIn(found), readPage, Number.POSITIVE_INFINITY);
    repositories.set(wanted.place.id, {
      // The fields that are taken out are only for the card and for claims.
      pulls: items.map(({ createdAt, author, isCrossRepository, milestone, mergeable, lastEditedAt, ...fields }) => ({
        ...{ hint: placeIn(fields), stacked: isStacked(fields), fields },
        editedAt: typeof lastEditedAt === "string" ? timeOf(lastEditedAt) : null,
        queued: fieldsOf(PULL, fields)?.isInMergeQueue === true,
      })),
      cards: items.map(cardIn),
      info: repositoryCardOf(repository),
      permissions: await parsePermissions(github, wanted.place, found, wanted.people),
      ownerErrors: parseOwnerErrors(found, wanted.owned),
      defaultTip: repository.defaultBranchRef?.target?.oid,
      pushedAt: timeOf(repository.pushedAt) ?? 0,
      issuesUpdatedAt: nodesIn(fieldsOf(LAST_ISSUE, found)?.issues)[0]?.updatedAt,
      pullsUpdatedAt: nodesIn(fieldsOf(LAST_PULL, found)?.lastPull)[0]?.updatedAt,
    });
  }
  return { repositories, teams: await parseTeams(github, answer, teams) };
}
