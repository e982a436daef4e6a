import { actorSchema } from "../../gate/snapshot.js";
import { readTimeline, type TimelineFilter } from "../../store/timeline.js";
import { presentRepositories } from "../accounts.js";
import { iso } from "../operations/pages.js";
import { narrowed, type Viewer } from "../operations/viewer.js";
import { type Details, describeEntry, detailsOf } from "./entries.js";

const BATCH = 500;

export type LedgerQuery = Omit<TimelineFilter, "repositoryIds" | "accountWide" | "limit"> & {
  repo?: string | undefined;
};

export interface Entry {
  seq: number;
  at: string;
  kind: string;
  repo: string | null;
  subject: string;
  actor: string | null;
  /** Plain text. */
  says: string;
  details: Details;
  hash: string;
}

/** Newest first. An entry about the whole account is only for someone who can see all of it. */
export async function ledgerOf(viewer: Viewer, { repo, ...query }: LedgerQuery, limit: number): Promise<Entry[]> {
  const { database, account } = viewer.scope;
  const names = new Map(narrowed(viewer, repo).map(({ id, name }) => [id, name]));
  const accountWide = repo === undefined && names.size === presentRepositories(account).length;
  const filter = { ...query, repositoryIds: [...names.keys()], accountWide, limit };
  const rows = await readTimeline(database.prisma, account.id, filter);
  return rows.map(({ seq, at, kind, repositoryId, subject, actor, data, hash }) => {
    const details = detailsOf(JSON.parse(data));
    return {
      ...{ seq, at: iso(at), kind, repo: names.get(repositoryId ?? 0) ?? null, subject },
      actor: actorSchema.nullable().parse(JSON.parse(actor))?.login ?? null,
      ...{ says: describeEntry(kind, details), details, hash },
    };
  });
}

/** All that match, a batch at a time, each read only when it is asked for. The first comes even if it is empty. */
export async function* wholeLedgerOf(viewer: Viewer, query: LedgerQuery): AsyncGenerator<Entry[]> {
  for (let { before } = query, more = true; more; ) {
    const batch = await ledgerOf(viewer, { ...query, before }, BATCH);
    yield batch;
    more = batch.length === BATCH;
    before = batch.at(-1)?.seq;
  }
}
