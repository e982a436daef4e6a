import { z } from "zod";
import { CODEOWNERS_PATHS, MOST_CODEOWNERS_BYTES } from "../gate/codeowners.js";
import { Lagging } from "./errors.js";
import { chunks, commitId, Variables } from "./graphql.js";
import type { Installation, Place } from "./installation.js";
import { aliased } from "./roster.js";

const entry = z.object({ mode: z.number(), oid: z.string(), size: z.number() }).nullable();
export type Entry = z.infer<typeof entry>;

/** Each file's tree entry before and after, in the order given. A comparison does not show modes. */
export async function readEntries(
  github: Installation,
  place: Place,
  commits: { from: string; to: string },
  files: readonly { path: string; previousPath?: string | undefined }[],
): Promise<{ before: Entry; after: Entry }[]> {
  const entries: { before: Entry; after: Entry }[] = [];
  for (const group of chunks(files, 150)) {
    const variables = new Variables();
    const side = (sha: string, paths: string[]) => {
      const fields = paths.map(
        (path, index) => `file${index}: file(path: ${variables.add("String!", path)}) { mode oid size }`,
      );
      return `object(oid: ${variables.add("GitObjectID!", sha)}) { ... on Commit { ${fields.join(" ")} } }`;
    };
    const before = side(
      commits.from,
      group.map(({ path, previousPath }) => previousPath ?? path),
    );
    const after = side(
      commits.to,
      group.map(({ path }) => path),
    );
    const query = variables.query(
      `node(id: ${variables.add("ID!", place.nodeId)}) { ... on Repository { before: ${before} after: ${after} } }`,
    );
    const { node } = await github.graphql(
      query,
      variables.values,
      z.object({ node: z.object({ before: aliased, after: aliased }) }),
    );
    entries.push(
      ...group.map((_, index) => ({
        before: entry.parse(node.before[`file${index}`]),
        after: entry.parse(node.after[`file${index}`]),
      })),
    );
  }
  return entries;
}

const blob = z
  .object({ text: z.string().nullable(), byteSize: z.number(), isTruncated: z.boolean() })
  .partial()
  .nullable();

/** `text` is null for one that is too large or is not UTF-8. */
export async function readCodeowners(
  github: Installation,
  place: Place,
  sha: string,
): Promise<{ path: string; text: string | null } | null> {
  const variables = new Variables();
  const files = CODEOWNERS_PATHS.map(
    (path, index) =>
      `file${index}: object(expression: ${variables.add("String!", `${sha}:${path}`)}) { ... on Blob { text byteSize isTruncated } }`,
  );
  const commit = `commit: object(oid: ${variables.add("GitObjectID!", sha)}) { oid }`;
  const query = variables.query(
    `node(id: ${variables.add("ID!", place.nodeId)}) { ... on Repository { ${commit} ${files.join(" ")} } }`,
  );
  const { node } = await github.graphql(query, variables.values, z.object({ node: aliased }));
  if (!node.commit) throw new Lagging("GitHub does not show the base's commit yet.");
  for (const [index, path] of CODEOWNERS_PATHS.entries()) {
    const found = blob.parse(node[`file${index}`]);
    if (found?.byteSize === undefined) continue;
    return { path, text: found.isTruncated || found.byteSize > MOST_CODEOWNERS_BYTES ? null : (found.text ?? null) };
  }
  return null;
}

const TIP =
  "query($id: ID!, $ref: String!) { node(id: $id) { ... on Repository { ref(qualifiedName: $ref) { target { oid } } } } }";

export async function readBranchTip(github: Installation, place: Place, branch: string): Promise<string | undefined> {
  const answer = z.object({ node: z.object({ ref: z.object({ target: commitId }).nullable() }) });
  return (await github.graphql(TIP, { id: place.nodeId, ref: `refs/heads/${branch}` }, answer)).node.ref?.target;
}
