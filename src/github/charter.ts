import { z } from "zod";
import { CHARTER_DELETED, type CharterFile } from "../gate/charter-change.js";
import { CHARTER_PATH } from "../protocol/charter.js";
import { LIMITS, NOT_UTF8, TOO_LARGE } from "../protocol/yaml.js";
import { Lagging } from "./errors.js";
import { chunks, commitId, Variables } from "./graphql.js";
import type { Installation, Place } from "./installation.js";
import { aliased } from "./roster.js";

const TIP = "query($id: ID!) { node(id: $id) { ... on Repository { defaultBranchRef { name target { oid } } } } }";
const tip = z.object({
  node: z.object({ defaultBranchRef: z.object({ name: z.string(), target: commitId }).nullable() }).nullable(),
});

/** Null for a repository that is empty or out of reach. */
export async function readDefaultTip(github: Installation, place: Place) {
  const ref = (await github.graphql(TIP, { id: place.nodeId }, tip)).node?.defaultBranchRef;
  return ref ? { branch: ref.name, commit: ref.target } : null;
}

/** The id of the charter's blob at each commit, or null where it has none. */
export async function charterBlobs(github: Installation, place: Place, commits: readonly string[]) {
  const blobs = new Map<string, string | null>();
  for (const group of chunks(commits, 100)) {
    const variables = new Variables();
    const fields = group.map(
      (commit, index) =>
        `at${index}: object(expression: ${variables.add("String!", `${commit}:${CHARTER_PATH}`)}) { oid }`,
    );
    const query = variables.query(
      `node(id: ${variables.add("ID!", place.nodeId)}) { ... on Repository { ${fields.join(" ")} } }`,
    );
    const { node } = await github.graphql(query, variables.values, z.object({ node: aliased }));
    for (const [index, commit] of group.entries()) blobs.set(commit, commitId.nullable().parse(node[`at${index}`]));
  }
  return blobs;
}

const FILE = `query($id: ID!, $sha: GitObjectID!, $path: String!) { node(id: $id) { ... on Repository {
  commit: object(oid: $sha) { oid } file: object(expression: $path) { ... on Blob { text byteSize isTruncated } } } } }`;
const file = z.object({
  node: z.object({
    commit: commitId.nullable(),
    file: z
      .object({ text: z.string().nullable(), byteSize: z.number(), isTruncated: z.boolean() })
      .partial()
      .nullable(),
  }),
});

export async function readCharterAt(github: Installation, place: Place, sha: string): Promise<CharterFile> {
  const { node } = await github.graphql(FILE, { id: place.nodeId, sha, path: `${sha}:${CHARTER_PATH}` }, file);
  if (!node.commit) throw new Lagging("GitHub does not show the commit yet.");
  if (node.file?.byteSize === undefined) return { fault: CHARTER_DELETED };
  if (node.file.byteSize > LIMITS.bytes || node.file.isTruncated) return { fault: TOO_LARGE };
  return typeof node.file.text === "string" ? { text: node.file.text } : { fault: NOT_UTF8 };
}
