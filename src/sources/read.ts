import type { Actor } from "../core/gate/snapshot.js";
import type { CheckNeed, Topic } from "../core/protocol/clause.js";
import { nodesIn, required } from "../platform/github/answers.js";
import type { Installation, RepoRef } from "../platform/github/installation.js";
import { ACCESS_LISTS, parseWhoHasAccess, selectWhoHasAccess } from "../platform/github/issues/collaborators.js";
import { parsePermissions, seesTeams, selectPermissions } from "../platform/github/permissions.js";
import { type Fragment, fieldsOf, graphql, objectAt, Query } from "../platform/github/query.js";
import { parseTeams, type Search, selectTeams } from "../platform/github/teams.js";
import { cardFields } from "./cards/read.js";
import { parseRuleChanges, type RuleSource, selectRuleChanges } from "./charter/changes.js";
import { parseChecks } from "./checks/read.js";
import { declareCommitPage } from "./commits/read.js";
import { sourcesFor } from "./index.js";
import { PULL, type PullRead, parsePull, stackFields } from "./pull/read.js";

/** How many lists about people a read can ask for and still cost one point. */
const SPARE_LISTS = 18;

const HEAD_REPOSITORY = graphql(`fragment HeadRepository on Repository { name defaultBranchRef { name } }`);
const HEAD_COMMIT = graphql(`
  fragment HeadCommit on Commit { associatedPullRequests(last: 100) { nodes { number state headRefOid } } ...CommitChecks }
`);

export interface HeadQuery {
  sha: string;
  numbers: readonly number[];
  topics: readonly Topic[];
  checks: readonly CheckNeed[];
  teams?: readonly string[];
  people?: readonly Actor[];
  searches?: readonly Search[];
  /** The most commits that any of the pull requests had when it was last read. */
  commits?: number;
  rules?: RuleSource | undefined;
  /** Whether to ask who has access to the repository. */
  access?: boolean;
  /** More to read of each pull request, for the caller to take from its `answer`. */
  fields?: readonly Fragment[];
}

/** One query for a commit's checks, the pull requests at it, who holds which role, and whether the rules have changed. */
export async function queryHead(github: Installation, place: RepoRef, wanted: HeadQuery) {
  const { sha, numbers, topics, teams = [], people = [], searches = [], access = false } = wanted;
  const query = new Query();
  const pointsEach = declareCommitPage(query, topics, wanted.commits ?? 0);
  const fragments = [PULL, ...(await stackFields(github)), ...cardFields(topics), ...(wanted.fields ?? [])];
  fragments.push(...sourcesFor(topics).flatMap(({ fields }) => fields ?? []));
  const pulls = numbers.map(
    (number, index) =>
      `pull${index}: pullRequest(number: ${query.variable("Int!", number)}) { ${query.spread(...fragments)} }`,
  );
  const withTeams = await seesTeams(github);
  const inRepository = `${query.spread(HEAD_REPOSITORY)} ${pulls.join(" ")}
    object(oid: ${query.variable("GitObjectID!", sha)}) { ${query.spread(HEAD_COMMIT)} }
    ${selectPermissions(query, people, withTeams)} ${access ? selectWhoHasAccess(query, withTeams) : ""}`;
  const selection = `${query.repository(place, inRepository)} ${selectRuleChanges(query, wanted.rules)}
    ${selectTeams(query, teams, searches)}`;
  const aboutPeople = 2 * people.length + teams.length + searches.length + (access ? ACCESS_LISTS : 0);
  const points = (numbers.length * pointsEach || 1) + Math.ceil(Math.max(0, aboutPeople - SPARE_LISTS) / 100);
  const answer = await github.send(query, selection, points);

  const node = required(objectAt(answer, "node"), "the repository");
  const repository = fieldsOf(HEAD_REPOSITORY, node);
  const commit = fieldsOf(HEAD_COMMIT, node.object);
  const found = new Map<number, PullRead | null>();
  for (const [index, number] of numbers.entries()) {
    const pull = objectAt(node, `pull${index}`);
    found.set(number, pull && (await parsePull(github, place, pull, topics)));
  }
  return {
    name: repository?.name,
    defaultBranch: repository?.defaultBranchRef?.name,
    rules: parseRuleChanges(answer),
    /** The ids of everyone who has access, where that was asked and GitHub listed them all. */
    withAccess: access ? parseWhoHasAccess(node) : undefined,
    /** By number. Null for one that GitHub does not show. */
    pulls: found,
    /** The open pull requests that GitHub says have this head. It may leave out those from forks. */
    sharing: nodesIn(commit?.associatedPullRequests)
      .filter(({ state, headRefOid }) => state === "OPEN" && headRefOid === sha)
      .map(({ number }) => number),
    /** Undefined where GitHub does not show the commit. */
    checks: commit ? await parseChecks(github, place, commit, wanted.checks) : undefined,
    roster: {
      teams: await parseTeams(github, answer, teams, searches),
      permissions: await parsePermissions(github, place, node, people),
    },
  };
}
