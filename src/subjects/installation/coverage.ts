import type { AccountRecord, RepositoryRecord } from "../../platform/store/accounts.js";
import { addCoverageEvents, type CoverageEvent, saveWatches } from "../../platform/store/coverage.js";
import type { Db } from "../../platform/store/database.js";

type Listed = Pick<RepositoryRecord, "id" | "present">;

interface InstallationChange {
  /** Undefined for an account that is new to the store. */
  before: AccountRecord | undefined;
  after: Pick<AccountRecord, "id" | "status">;
  known?: readonly Listed[];
  /** Undefined while GitHub lists no repositories, as for a suspended installation. */
  listed?: readonly Listed[] | undefined;
}

/** Records what Relic can now see, or can see no longer, for the audit's coverage. */
export async function recordCoverage(tx: Db, change: InstallationChange, at: number): Promise<void> {
  const { before, after, known = [], listed = known } = change;
  const presentIn = (some: readonly Listed[]) => new Set(some.filter(({ present }) => present).map(({ id }) => id));
  const [was, is] = [presentIn(known), presentIn(listed)];
  const added = [...is].filter((id) => !was.has(id));
  const unknown = listed.filter(({ id }) => !is.has(id) && !known.some((each) => each.id === id)).map(({ id }) => id);
  const events: CoverageEvent[] = [
    ...(before ? [] : [{ kind: "installed", at } as const]),
    ...(after.status === (before?.status ?? "active") ? [] : [{ kind: after.status, at }]),
    ...(before ? added : []).map((repository) => ({ kind: "present", at, repository }) as const),
    ...[...was].filter((id) => !is.has(id)).map((repository) => ({ kind: "absent", at, repository }) as const),
    // It was archived before Relic first saw it.
    ...unknown.map((repository) => ({ kind: "absent", at: 0, repository }) as const),
  ];
  await addCoverageEvents(tx, after.id, events);
  // What was pushed while Relic was not installed passed no gate, and bypassed none.
  const anew = before?.status === "uninstalled" ? [...is] : added;
  await saveWatches(tx, after.id, new Map(anew.map((id) => [id, { since: at, at }])));
}
