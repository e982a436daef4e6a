import { z } from "zod";
import { Members, type Permission, type Roster } from "../../gate/members.js";
import { type Actor, actorSchema } from "../../gate/snapshot.js";
import type { Db } from "../../store/database.js";
import { readMemos, saveMemos } from "../../store/memos.js";
import type { Account } from "../accounts.js";

const TEAM = "team:";
const PERMISSION = "permission:";
const permission = z.enum(["admin", "write", "read", "none"]);

/** A team that was asked about and that GitHub does not show is remembered as having nobody. */
export function rememberTeams(db: Db, accountId: number, asked: readonly string[], teams: Roster["teams"]) {
  return saveMemos(
    db,
    accountId,
    TEAM,
    [...asked, ...teams.keys()].map((team) => [team, teams.get(team) ?? []]),
  );
}

export function rememberPermissions(
  db: Db,
  accountId: number,
  repositoryId: number,
  permissions: Roster["permissions"],
) {
  return saveMemos(db, accountId, `${PERMISSION}${repositoryId}:`, permissions);
}

/** The charter's teams as the last sweep found them, at most ten minutes ago. */
export function rememberedTeams(db: Db, accountId: number): Promise<Map<string, Actor[]>> {
  return readMemos(db, accountId, TEAM, z.array(actorSchema));
}

/** Who held what in each repository when Relic last looked. It costs no request, and no pass may rest on it. */
export async function rememberedMembers(db: Db, account: Account): Promise<(repositoryId: number) => Members> {
  const teams = await rememberedTeams(db, account.id);
  const permissions = new Map<number, Map<number, Permission>>();
  for (const [key, level] of await readMemos(db, account.id, PERMISSION, permission)) {
    const [repositoryId = 0, person = 0] = key.split(":").map(Number);
    permissions.set(repositoryId, (permissions.get(repositoryId) ?? new Map()).set(person, level));
  }
  const { charter, pins } = account.rulebook;
  return (repositoryId) =>
    new Members(charter, pins, { teams, permissions: permissions.get(repositoryId) ?? new Map() });
}
