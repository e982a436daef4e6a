import { z } from "zod";
import { STATUS_APP } from "../../gate/evidence/check.js";
import type { Run } from "../../gate/snapshot.js";
import { chunks, connection, followPages, nodesOf, PAGE } from "../graphql.js";
import type { Installation, Place } from "../installation.js";

const MOST_PAGES = 5;

export type Reported = Pick<Run, "name" | "app" | "appId" | "workflow" | "event">;

const context = z.union([
  z
    .object({ context: z.string() })
    .transform(
      ({ context }): Reported => ({ name: context, app: STATUS_APP, appId: null, workflow: null, event: null }),
    ),
  z
    .object({
      name: z.string(),
      checkSuite: z.object({
        app: z.object({ databaseId: z.number().nullable(), slug: z.string() }).nullable(),
        workflowRun: z.object({ event: z.string(), file: z.object({ path: z.string() }).nullable() }).nullable(),
      }),
    })
    .transform(
      ({ name, checkSuite: { app, workflowRun } }): Reported => ({
        name,
        app: app?.slug ?? "unknown",
        appId: app?.databaseId ?? null,
        workflow: workflowRun?.file?.path ?? null,
        event: workflowRun?.event ?? null,
      }),
    ),
]);

const rollup = (after = "") => `statusCheckRollup { contexts(first: 100${after}) { ${PAGE} nodes {
  ... on StatusContext { context }
  ... on CheckRun { name checkSuite { app { databaseId slug } workflowRun { event file { path } } } } } } }`;
const contexts = z.object({ contexts: connection(context) });

const RECENT = `query($id: ID!, $after: String) { node(id: $id) { ... on Repository {
  pullRequests(first: 10, after: $after, orderBy: { field: UPDATED_AT, direction: DESC }) {
    ${PAGE} nodes { commits(last: 5) { nodes { commit { oid ${rollup()} } } } } } } } }`;
const commit = z.object({ commit: z.object({ oid: z.string(), statusCheckRollup: contexts.nullable() }) });
const recent = z.object({
  node: z.object({ pullRequests: connection(z.object({ commits: z.object({ nodes: nodesOf(commit) }) })) }),
});

const FURTHER = `query($id: ID!, $sha: GitObjectID!, $after: String!) { node(id: $id) { ... on Repository {
  object(oid: $sha) { ... on Commit { ${rollup(", after: $after")} } } } } }`;
const further = z.object({ node: z.object({ object: z.object({ statusCheckRollup: contexts }) }) });

/** What has reported on the last 50 pull requests, a commit at a time, so that the caller can stop early. */
export async function* reportedChecks(github: Installation, place: Place): AsyncGenerator<Reported[]> {
  let after: string | null = null;
  for (let page = 0; page === 0 || (after !== null && page < MOST_PAGES); page++) {
    const { node }: z.infer<typeof recent> = await github.graphql(RECENT, { id: place.nodeId, after }, recent);
    for (const { commit } of node.pullRequests.nodes.flatMap(({ commits }) => commits.nodes.toReversed())) {
      if (!commit.statusCheckRollup) continue;
      const { items } = await followPages(commit.statusCheckRollup.contexts, async (cursor) => {
        const answer = await github.graphql(FURTHER, { id: place.nodeId, sha: commit.oid, after: cursor }, further);
        return answer.node.object.statusCheckRollup.contexts;
      });
      yield items.filter(({ appId }) => appId !== github.appId);
    }
    after = node.pullRequests.next;
  }
}

const COUNTS =
  "query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository { databaseId pullRequests { totalCount } } } }";
const counts = z.object({
  nodes: nodesOf(z.object({ databaseId: z.number(), pullRequests: z.object({ totalCount: z.number() }) })),
});

/** Those that have ever had a pull request. */
export async function withPulls<Repo extends Place>(github: Installation, places: readonly Repo[]): Promise<Repo[]> {
  const ids = new Set<number>();
  for (const group of chunks(places, 100)) {
    const { nodes } = await github.graphql(COUNTS, { ids: group.map(({ nodeId }) => nodeId) }, counts);
    for (const { databaseId, pullRequests } of nodes) if (pullRequests.totalCount > 0) ids.add(databaseId);
  }
  return places.filter(({ id }) => ids.has(id));
}
