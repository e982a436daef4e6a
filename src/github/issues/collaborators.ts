import { z } from "zod";
import type { Permission } from "../../gate/members.js";
import type { Collaborators } from "../../governance/attachment.js";
import { actor, chunks, nodesOf } from "../graphql.js";
import type { Installation, Place } from "../installation.js";

const PERMISSIONS: Record<string, Permission> = { ADMIN: "admin", MAINTAIN: "write", WRITE: "write" };

const COLLABORATORS = `query($ids: [ID!]!) { nodes(ids: $ids) { ... on Repository { databaseId
  collaborators(first: 100) { pageInfo { hasNextPage } edges { permission node { databaseId login } } } } } }`;
const listed = z.object({
  pageInfo: z.object({ hasNextPage: z.boolean() }),
  edges: nodesOf(z.object({ permission: z.string(), node: actor })),
});
const answer = z.object({ nodes: nodesOf(z.object({ databaseId: z.number(), collaborators: listed.nullable() })) });

/** The first hundred of each repository, by its id. They only ever show that a role is too small. */
export async function readCollaborators(
  github: Installation,
  places: readonly Place[],
): Promise<Map<number, Collaborators>> {
  const found = new Map<number, Collaborators>();
  for (const group of chunks(places, 20)) {
    const { nodes } = await github.graphql(COLLABORATORS, { ids: group.map(({ nodeId }) => nodeId) }, answer);
    for (const { databaseId, collaborators } of nodes) {
      if (!collaborators) continue;
      const items = collaborators.edges.map(({ node, permission }) => ({
        actor: node,
        permission: PERMISSIONS[permission] ?? "read",
      }));
      found.set(databaseId, { items, complete: !collaborators.pageInfo.hasNextPage });
    }
  }
  return found;
}
