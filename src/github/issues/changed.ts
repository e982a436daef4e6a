import { z } from "zod";
import { connection, PAGE, time } from "../graphql.js";
import type { Installation, Place } from "../installation.js";

const CHANGED = `query($id: ID!, $states: [IssueState!], $since: DateTime, $after: String) {
  node(id: $id) { ... on Repository {
    issues(first: 100, after: $after, states: $states, filterBy: { since: $since }) {
      ${PAGE} nodes { number body closed updatedAt comments { totalCount } } } } } }`;

const glimpse = z
  .object({
    number: z.number(),
    body: z.string(),
    closed: z.boolean(),
    updatedAt: time,
    comments: z.object({ totalCount: z.number() }),
  })
  .transform(({ comments, ...issue }) => ({ ...issue, comments: comments.totalCount }));
export type Glimpse = z.infer<typeof glimpse>;

const answer = z.object({ node: z.object({ issues: connection(glimpse) }).nullable() });

/** The issues that were updated since a time or, with none, all that are open. A page at a time. */
export async function* changedIssues(
  github: Installation,
  place: Place,
  since: number | null,
): AsyncGenerator<Glimpse[]> {
  const filter = since === null ? { states: ["OPEN"] } : { since: new Date(since).toISOString() };
  let after: string | null = null;
  do {
    const { node }: z.infer<typeof answer> = await github.graphql(
      CHANGED,
      { id: place.nodeId, ...filter, after },
      answer,
    );
    yield node?.issues.nodes ?? [];
    after = node?.issues.next ?? null;
  } while (after !== null);
}
