import { z } from "zod";
import type { Roster } from "../../gate/members.js";
import type { Actor, Listing } from "../../gate/snapshot.js";
import { Lagging } from "../errors.js";
import { followPages, nodesOf, Variables } from "../graphql.js";
import type { Installation, Place } from "../installation.js";
import { aliased, parsePermissions, parseTeams, selectPermissions, selectTeams, withTeams } from "../roster.js";
import { type Checks, completeChecks } from "./checks.js";
import { CHECKS, COMMITS, checksAnswer, LABELS, type List, PULL, pullAnswer, REVIEWS, TIMELINE } from "./selections.js";

/** GitHub lists no more of a pull request's commits than this, and does not say that it stopped. */
const MOST_COMMITS = 250;

async function wholeList<Node>(
  github: Installation,
  place: Place,
  pull: z.infer<typeof pullAnswer>,
  list: List<Node>,
  first: unknown,
): Promise<Listing<Node>> {
  const query = `query($id: ID!, $number: Int!, $after: String!) {
    node(id: $id) { ... on Repository { pullRequest(number: $number) { headRefOid ${list.select("$after")} } } } }`;
  return followPages(list.page.parse(first), async (after) => {
    const answer = z.object({ node: z.object({ pullRequest: aliased }) });
    const { pullRequest } = (await github.graphql(query, { id: place.nodeId, number: pull.number, after }, answer))
      .node;
    if (pullRequest.headRefOid !== pull.headRefOid) throw new Lagging("The head moved between two pages.");
    return list.page.parse(pullRequest[list.field]);
  });
}

async function completePull(github: Installation, place: Place, pull: z.infer<typeof pullAnswer>) {
  const commits = await wholeList(github, place, pull, COMMITS, pull.commits);
  const listed = commits.items.length;
  commits.complete &&= listed >= pull.commits.totalCount && listed !== MOST_COMMITS;
  const { timelineItems, ...rest } = pull;
  return {
    ...rest,
    commits,
    commitCount: pull.commits.totalCount,
    reviews: await wholeList(github, place, pull, REVIEWS, pull.reviews),
    labels: await wholeList(github, place, pull, LABELS, pull.labels),
    timeline: await wholeList(github, place, pull, TIMELINE, timelineItems),
  };
}

/** A pull request as GitHub answers, with every page of its lists. */
export type PullRead = Awaited<ReturnType<typeof completePull>>;

/** Where a pull request is, in the store's words. */
export function hintOf(pull: {
  number: number;
  headRefOid: string;
  baseRefName: string;
  headRefName: string;
  autoMergeRequest?: unknown;
}) {
  const { number, headRefOid: head, baseRefName: base, headRefName: branch } = pull;
  return { number, head, base, branch, autoMerge: Boolean(pull.autoMergeRequest) };
}

export interface HeadRead {
  repository: { name: string; defaultBranch: string | undefined };
  /** By number. Null for one that GitHub does not show. */
  pulls: Map<number, PullRead | null>;
  /** The open pull requests that GitHub says have this head. It may leave out those from forks. */
  sharing: number[];
  /** Undefined where GitHub does not show the commit. */
  checks: Checks | undefined;
  roster: Roster;
}

const commitAnswer = checksAnswer.extend({
  associatedPullRequests: z
    .object({ nodes: nodesOf(z.object({ number: z.number(), state: z.string(), headRefOid: z.string() })) })
    .nullable(),
});

const headAnswer = withTeams.extend({
  node: z.looseObject({
    name: z.string(),
    defaultBranchRef: z.object({ name: z.string() }).nullable(),
    object: commitAnswer.nullable(),
  }),
});

/** One query, and its further pages, for a commit's checks, the pull requests at it, and who holds which role. */
export async function readHead(
  github: Installation,
  place: Place,
  wanted: { sha: string; numbers: readonly number[]; teams: readonly string[]; people: readonly Actor[] },
): Promise<HeadRead> {
  const { sha, numbers, teams, people } = wanted;
  const variables = new Variables();
  const pulls = numbers.map(
    (number, index) => `pull${index}: pullRequest(number: ${variables.add("Int!", number)}) { ${PULL} }`,
  );
  const query = variables.query(`
    node(id: ${variables.add("ID!", place.nodeId)}) { ... on Repository {
      name defaultBranchRef { name }
      object(oid: ${variables.add("GitObjectID!", sha)}) { ... on Commit {
        associatedPullRequests(last: 100) { nodes { number state headRefOid } } ${CHECKS} } }
      ${pulls.join(" ")} ${selectPermissions(variables, people)} } }
    ${selectTeams(variables, teams)}`);
  const { node, organization } = await github.graphql(query, variables.values, headAnswer, numbers.length || 1);

  const read = new Map<number, PullRead | null>();
  for (const [index, number] of numbers.entries()) {
    const pull = pullAnswer.nullable().parse(node[`pull${index}`]);
    read.set(number, pull && (await completePull(github, place, pull)));
  }
  return {
    repository: { name: node.name, defaultBranch: node.defaultBranchRef?.name },
    pulls: read,
    sharing: (node.object?.associatedPullRequests?.nodes ?? [])
      .filter(({ state, headRefOid }) => state === "OPEN" && headRefOid === sha)
      .map(({ number }) => number),
    checks: node.object ? await completeChecks(github, place, sha, node.object) : undefined,
    roster: {
      teams: await parseTeams(github, organization, teams),
      permissions: new Map(parsePermissions(node, people)),
    },
  };
}

const WHERE = `query($id: ID!, $number: Int!) { node(id: $id) { ... on Repository {
  pullRequest(number: $number) { number headRefOid headRefName baseRefName updatedAt } } } }`;
const whereAnswer = z.object({
  number: z.number(),
  headRefOid: z.string(),
  headRefName: z.string(),
  baseRefName: z.string(),
  updatedAt: z.string(),
});

/** Null where there is no such pull request. */
export async function locatePull(github: Installation, place: Place, number: number) {
  const answer = z.object({ node: z.object({ pullRequest: whereAnswer.nullable() }) });
  return (await github.graphql(WHERE, { id: place.nodeId, number }, answer)).node.pullRequest;
}
