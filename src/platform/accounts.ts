import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Freeze } from "../core/freezes/replay.js";
import { DEFAULT_CHARTER, protocolFormat } from "../core/gate/formats.js";
import { readCharter } from "../core/gate/packs/read.js";
import type { FreezeInForce, InForce, ProtocolOrigin, Rulebook } from "../core/gate/rulebook.js";
import { inScope } from "../core/gate/scopes.js";
import { CHARTER_PATH } from "../core/protocol/charter.js";
import { identifier } from "../core/protocol/fields.js";
import { describeProblem } from "../core/protocol/yaml.js";
import type { RepoRef } from "./github/installation.js";
import {
  type AccountRecord,
  type Act,
  type CharterState,
  type RepositoryRecord,
  readAccounts,
  readActs,
  readEdition,
  readRepositories,
} from "./store/accounts.js";
import type { Database, Db } from "./store/database.js";

export type Repo = RepositoryRecord & RepoRef;

/** An account with its rules compiled. */
export interface Account extends AccountRecord {
  rulebook: Rulebook;
  /** Every act, oldest first. */
  acts: readonly Act[];
  /** By id, those that are no longer `present` included. */
  repositories: ReadonlyMap<number, Repo>;
}

export function presentRepositories(account: Account): Repo[] {
  return [...account.repositories.values()].filter(({ present }) => present);
}

/** The proposal or the charter that made an act. `where` is the origin's repository. */
export function originUrl(webUrl: string, where: Repo, origin: ProtocolOrigin): string {
  const page = origin.by === "vote" ? `issues/${origin.issue}` : `blob/${origin.commit}/${origin.path ?? CHARTER_PATH}`;
  return `${webUrl}/${where.owner}/${where.name}/${page}`;
}

const latestOf = (acts: readonly Act[]) => [...new Map(acts.map((act) => [act.protocolId, act])).values()];

/** The protocols that these acts leave in force, each within its scope's bounds. */
export function inForce(acts: readonly Act[], scopes?: CharterState["scopes"]): InForce[] {
  const bounds = new Map(scopes);
  return latestOf(acts).flatMap(({ protocol, version, at: since, origin }) =>
    protocol === null
      ? []
      : [{ protocol: inScope(protocolFormat.parse(JSON.parse(protocol)), bounds), version, since, origin }],
  );
}

const scoped = z.object({ scope: identifier.optional() });

export function retiredIn(acts: readonly Act[]): NonNullable<Rulebook["retired"]> {
  const lastTexts = new Map(acts.flatMap(({ protocolId, protocol }) => (protocol ? [[protocolId, protocol]] : [])));
  return new Map(
    latestOf(acts)
      .filter(({ protocol }) => protocol === null)
      .map(({ protocolId: id }) => [id, scoped.parse(JSON.parse(lastTexts.get(id) ?? "{}"))]),
  );
}

export const placedIn = (
  repositories: Account["repositories"],
  home: number | null,
  freezes: readonly Freeze[],
): FreezeInForce[] =>
  freezes.map((freeze) => ({
    ...freeze,
    inPublic: repositories.get(freeze.repositoryId)?.private === false,
    ...(freeze.everywhere && !repositories.get(home ?? 0)?.present && { homeIsGone: true }),
  }));

export function rulebookOf(
  { login, personal, charterState }: AccountRecord,
  acts: readonly Act[],
  repositories: Account["repositories"],
): Rulebook {
  const packs = new Map(charterState?.charter?.packs?.map(([name, text]) => [name, { text }]));
  const parsed = charterState?.charter && readCharter(charterState.charter.text, (name) => packs.get(name));
  if (parsed && !parsed.ok)
    throw new Error(`The stored charter is unreadable. ${parsed.problems.map(describeProblem)}`);
  return {
    account: login,
    personal,
    charter: parsed ? parsed.value : DEFAULT_CHARTER,
    chartered: Boolean(parsed),
    awaited: charterState?.awaited ?? [],
    pins: new Map(charterState?.pins),
    reposSince: charterState?.reposSince ?? 0,
    homeRepositoryId: charterState?.homeRepositoryId ?? null,
    protocols: inForce(acts, charterState?.scopes),
    retired: retiredIn(acts),
    freezes: placedIn(repositories, charterState?.homeRepositoryId ?? null, charterState?.freezes?.inForce ?? []),
  };
}

/** Caches compiled accounts. An account's `edition` goes up with each change, and every call checks it in the store. */
export class Accounts {
  private readonly compiled = new LRUCache<number, Account>({ max: 500 });
  /** The accounts whose edition has gone down, as it does when the database is put back to an earlier state. */
  readonly rolledBack = new Set<number>();

  async get(database: Database, id: number, tx?: Db): Promise<Account | undefined> {
    const db = tx ?? database.prisma;
    const seen = this.compiled.peek(id)?.edition ?? 0;
    const edition = await readEdition(tx ?? database.direct, id);
    if (edition !== undefined && edition < seen) this.rolledBack.add(id);
    if (edition === undefined) return undefined;
    const cached = this.compiled.get(id);
    if (cached?.edition === edition) return cached;

    // The record is read first. If a change lands after it, this copy has an old edition and is never used again.
    const [record] = await readAccounts(db, { id });
    if (!record) return undefined;
    const acts = await readActs(db, id);
    const repositories = new Map(
      (await readRepositories(db, id)).map((each) => [each.id, { ...each, owner: record.login }]),
    );
    if ((await readEdition(db, id)) !== record.edition) return this.get(database, id, tx);
    const account = { ...record, acts, repositories, rulebook: rulebookOf(record, acts, repositories) };
    this.compiled.set(id, account);
    return account;
  }
}
