import { z } from "zod";
import { freezeSchema } from "../../core/freezes/replay.js";
import type { Repository } from "../../core/gate/repository.js";
import { type ProtocolOrigin, protocolOriginSchema } from "../../core/gate/rulebook.js";
import type { Db, RawDb } from "./database.js";

const globs = z.array(z.string()).optional();
const boundsSchema = z.object({ repos: globs, paths: globs, since: z.number(), reposSince: z.number() }).partial();

const charterStateSchema = z.object({
  homeRepositoryId: z.number().nullable(),
  /** The last commit of the home repository that was read, even if its charter was refused. */
  seenCommit: z.string().nullable(),
  /** The last good charter, and the text of each pack that it inherits, the built-in ones included. */
  charter: z
    .object({ text: z.string(), commit: z.string(), packs: z.array(z.tuple([z.string(), z.string()])).optional() })
    .nullable(),
  /** The packs that a newer charter names, which has not taken effect. */
  awaited: z.array(z.string()).optional(),
  /** The files whose last change neither passed the built-in protocol nor was an admin's. */
  unvouched: z.array(z.string()).optional(),
  /** Absent where `seenCommit` was searched for `relic.yml` alone, and so may hold an unread `relic.yaml`. */
  bothNamesRead: z.literal(true).optional(),
  pins: z.array(z.tuple([z.string(), z.number()])),
  reposSince: z.number(),
  /** Set while the charter has `freeze`. `since` is when it got that key. */
  freezes: z.object({ since: z.number(), inForce: z.array(freezeSchema) }).optional(),
  /** The bounds of each scope that a charter in force has ever had. */
  scopes: z.array(z.tuple([z.string(), boundsSchema])).optional(),
});
export type CharterState = z.infer<typeof charterStateSchema>;

const rulesetStateSchema = z.object({
  /** A digest of the rulesets that were wanted when they were last updated on GitHub. */
  digest: z.string(),
  /** A digest of the rulesets as they were sent. A later difference means that someone else changed them. */
  applied: z.string(),
  checkedAt: z.number(),
  ids: z.array(z.number()),
  /** The checks that should be required and are not, and why. */
  unrequired: z.array(z.object({ check: z.string(), why: z.string() })),
  /** What else GitHub would not take, such as a bypass actor. */
  notes: z.array(z.object({ check: z.string(), why: z.string() })).default([]),
});
export type RulesetState = z.infer<typeof rulesetStateSchema>;

const formerNamesSchema = z.array(z.object({ name: z.string(), until: z.number() }));
const statusSchema = z.enum(["active", "suspended", "uninstalled"]);

export interface AccountRecord {
  id: number;
  login: string;
  personal: boolean;
  installationId: number;
  status: z.infer<typeof statusSchema>;
  /** Null until the home repository has been read once. */
  charterState: CharterState | null;
  /** Set while GitHub has adoptions that this store lacks. Every gate is then held. */
  behind: string | null;
  /** Whether its acts have been compared with GitHub's copy. */
  compared: boolean;
  edition: number;
}

export interface RepositoryRecord extends Repository {
  nodeId: string;
  present: boolean;
  rulesetsRemoved: boolean;
  rulesets: RulesetState | null;
  issuesSeen: string | null;
}

export interface Act {
  protocolId: string;
  version: number;
  at: number;
  /** As JSON. Null for a retirement. */
  protocol: string | null;
  hash: string | null;
  origin: ProtocolOrigin;
}

export function parseJson<T>(schema: z.ZodType<T>, json: string | null): T | null {
  return json === null ? null : schema.parse(JSON.parse(json));
}

/** Keeps others from changing an account's rules or adding to its ledger, until the transaction ends. */
export async function lockAccount(tx: Db, accountId: number): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(${accountId}::bigint)`;
}

/** A counter that every change to the account raises. Raw SQL, as every webhook and verdict passes here. */
export async function readEdition(db: RawDb, accountId: number): Promise<number | undefined> {
  const [row] = await db.$queryRaw<{ edition: number }[]>`SELECT edition FROM "Account" WHERE id = ${accountId}`;
  return row?.edition;
}

export async function readAccounts(
  db: Db,
  where: { id?: number; installationId?: number } = {},
): Promise<AccountRecord[]> {
  return (await db.account.findMany({ where, orderBy: { id: "asc" } })).map(({ constitution, ...row }) => ({
    ...row,
    id: Number(row.id),
    installationId: Number(row.installationId),
    status: statusSchema.parse(row.status),
    charterState: parseJson(charterStateSchema, constitution),
  }));
}

/** Prisma ignores case with ILIKE, where the `_` in a login would match any character. */
export async function activeAccountId(db: Db, login: string): Promise<number | undefined> {
  const [row] = await db.$queryRaw<{ id: number }[]>`
    SELECT id::float8 FROM "Account" WHERE lower(login) = lower(${login}) AND status = 'active'`;
  return row?.id;
}

export async function saveInstallation(
  db: Db,
  account: Pick<AccountRecord, "id" | "login" | "personal" | "installationId" | "status">,
): Promise<void> {
  await db.account.upsert({
    where: { id: account.id },
    create: account,
    update: { ...account, edition: { increment: 1 } },
  });
}

/** Call it with every change to an account, its repositories or its acts, so that no process keeps an old copy. */
export async function markAccountChanged(
  db: Db,
  accountId: number,
  { charterState, ...rest }: { charterState?: CharterState; behind?: string | null; compared?: boolean } = {},
): Promise<void> {
  const data = { edition: { increment: 1 }, constitution: charterState && JSON.stringify(charterState), ...rest };
  await db.account.update({ where: { id: accountId }, data, select: { id: true } });
}

/** Has every account's acts compared with GitHub's copy again. */
export async function markAccountsUncompared(db: Db): Promise<void> {
  await db.account.updateMany({ data: { compared: false, edition: { increment: 1 } } });
}

/** How many accounts have adoptions on GitHub that this store lacks. */
export function countAccountsBehind(db: Db): Promise<number> {
  return db.account.count({ where: { behind: { not: null }, status: "active" } });
}

export async function readRepositories(
  db: Db,
  accountId: number,
  ids?: readonly number[],
): Promise<RepositoryRecord[]> {
  const rows = await db.repository.findMany({
    where: { accountId, id: ids && { in: [...ids] } },
    orderBy: { id: "asc" },
  });
  return rows.map(({ accountId: _, ...row }) => ({
    ...row,
    id: Number(row.id),
    formerNames: formerNamesSchema.parse(JSON.parse(row.formerNames)),
    rulesets: parseJson(rulesetStateSchema, row.rulesets),
  }));
}

/** Prisma has no upsert of many rows. */
export async function saveRepositories(
  db: Db,
  accountId: number,
  repositories: readonly (Repository & { nodeId: string; present: boolean })[],
): Promise<void> {
  const rows = repositories.map((each) => ({ ...each, formerNames: JSON.stringify(each.formerNames) }));
  await db.$executeRaw`
    INSERT INTO "Repository" (id, "accountId", "nodeId", name, "formerNames", private, "defaultBranch", present)
    SELECT id, ${accountId}, "nodeId", name, "formerNames", private, "defaultBranch", present
    FROM json_to_recordset(${JSON.stringify(rows)}::json) AS given(
      id bigint, "nodeId" text, name text, "formerNames" text, private boolean, "defaultBranch" text, present boolean)
    ON CONFLICT (id) DO UPDATE SET "accountId" = excluded."accountId", "nodeId" = excluded."nodeId", name = excluded.name,
      "formerNames" = excluded."formerNames", private = excluded.private, "defaultBranch" = excluded."defaultBranch",
      present = excluded.present`;
}

export async function updateRepository(
  db: Db,
  id: number,
  { rulesets, ...rest }: Partial<Pick<RepositoryRecord, "rulesets" | "rulesetsRemoved" | "issuesSeen">>,
): Promise<void> {
  await db.repository.updateMany({ where: { id }, data: { ...rest, rulesets: rulesets && JSON.stringify(rulesets) } });
}

/** Every act, oldest first. */
export async function readActs(db: Db, accountId: number): Promise<Act[]> {
  const rows = await db.act.findMany({ where: { accountId }, orderBy: [{ version: "asc" }, { protocolId: "asc" }] });
  return rows.map(({ accountId: _, ...row }) => ({
    ...row,
    at: row.at.getTime(),
    origin: protocolOriginSchema.parse(JSON.parse(row.origin)),
  }));
}

export async function addAct(db: Db, accountId: number, act: Act): Promise<void> {
  await db.act.create({ data: { ...act, accountId, at: new Date(act.at), origin: JSON.stringify(act.origin) } });
}
