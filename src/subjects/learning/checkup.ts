import { z } from "zod";
import { Members } from "../../core/gate/members.js";
import { covers, type InForce, isGoverned } from "../../core/gate/rulebook.js";
import { holdersIn } from "../../core/governance/attachable.js";
import { gapsOf, MISSING_CHECK_HEADS } from "../../core/learning/gaps.js";
import { noticeFor, noticeMarker } from "../../core/learning/notices.js";
import type { Gap } from "../../core/learning/repairs.js";
import { DAY, HOUR } from "../../core/protocol/duration.js";
import { roleFault } from "../../core/protocol/roles.js";
import { presentRepositories } from "../../platform/accounts.js";
import { readCollaborators } from "../../platform/github/issues/collaborators.js";
import { findMarkedIssue, openIssue } from "../../platform/github/issues/own.js";
import type { Scope } from "../../platform/scope.js";
import { updateLedgerCounts } from "../../platform/store/ledger-counts.js";
import { readMemos, saveMemos } from "../../platform/store/memos.js";
import { snapshotsWhereApplied, updateProtocolUses } from "../../platform/store/verdict-history.js";
import { storedSnapshotSchema } from "../../sources/stored.js";
import { proposalRepositoryOf } from "./friction.js";
import { GAPS, type Health, healthIn } from "./health.js";
import { refreshMemberships } from "./memberships.js";
import { readStoredTeams } from "./stored-roles.js";

export const CHECKUP_MS = 6 * HOUR;
const NOTICE_INTERVAL_MS = 90 * DAY;
const NOTICE = "notice:";

async function findGaps(scope: Scope, inForce: InForce): Promise<Gap[]> {
  const { database, account, clock } = scope;
  const { charter, pins } = account.rulebook;
  const { protocol } = inForce;
  const rows = await snapshotsWhereApplied(database.prisma, account.id, protocol.id, {
    before: clock.now() - HOUR,
    most: MISSING_CHECK_HEADS,
  });
  const used = presentRepositories(account).filter(
    (each) => covers(inForce, each) && rows.some(({ repositoryId }) => repositoryId === each.id),
  );
  const teams = await readStoredTeams(database.prisma, account.id);
  const members = new Members(charter, pins, { teams, permissions: new Map() });
  const byPermission = protocol.roles.some(({ role, holders }) => holders > 0 && members.isByPermission(role));
  const roleHolders = { members, collaborators: await readCollaborators(scope.github, byPermission ? used : []) };

  return gapsOf(protocol, {
    holders(role) {
      if (roleFault(role, charter.roles)) return 0;
      const known = charter.roles.get(role)?.every((entry) => members.isFullyListed(entry));
      const named = known ? [members.holders(role)] : [];
      const lists = members.isByPermission(role) ? used.map((each) => holdersIn(roleHolders, role, each)) : named;
      const counts = lists.flatMap((list) =>
        list ? [new Set(list.map((actor) => members.principal(actor))).size] : [],
      );
      return counts.length > 0 ? Math.min(...counts) : undefined;
    },
    heads: used.map(({ id }) =>
      rows
        .filter(({ repositoryId }) => repositoryId === id)
        .map((row) => storedSnapshotSchema.parse(JSON.parse(row.snapshot)).snapshot),
    ),
  });
}

/** Also searches GitHub for an earlier notice, because a crash can come between opening the issue and storing that. */
async function openNotice(scope: Scope, { inForce, standings, gaps }: Health): Promise<void> {
  const { database, account, github, clock } = scope;
  const { protocol, origin } = inForce;
  const notice = noticeFor(protocol, standings, { gaps, charter: account.rulebook.charter });
  const repository = proposalRepositoryOf(account, origin);
  if (!notice || !repository?.present) return;
  const { kind, ...text } = notice;
  const key = `${kind}:${protocol.id}`;
  const since = clock.now() - NOTICE_INTERVAL_MS;
  if (((await readMemos(database.prisma, account.id, NOTICE, z.number())).get(key) ?? 0) > since) return;
  const marked = { login: await scope.app.readLogin(), marker: noticeMarker(kind, protocol.id), since };
  if (!(await findMarkedIssue(github, repository, marked))) await openIssue(github, repository, text);
  await saveMemos(database.prisma, account.id, NOTICE, [[key, clock.now()]]);
}

/** Works out each protocol's standing, and opens an issue about one that needs repair or retirement. */
export async function runCheckup(scope: Scope): Promise<void> {
  const { database, account } = scope;
  const { rulebook } = account;
  await refreshMemberships(scope);
  if (rulebook.protocols.length === 0 || account.behind) return;
  await updateProtocolUses(database, account.id);
  // So that the next visitor to the dashboard has few entries left to count.
  await updateLedgerCounts(database.prisma, account.id);
  const gaps: [string, Gap[]][] = [];
  for (const each of rulebook.protocols)
    gaps.push([`${each.protocol.id}:${each.version}`, await findGaps(scope, each)]);
  await saveMemos(database.prisma, account.id, GAPS, gaps);
  if (rulebook.charter.mode === "observe") return;
  const repositories = presentRepositories(account).filter((each) => isGoverned(rulebook, each));
  for (const health of await healthIn(scope, { repositories })) await openNotice(scope, health);
}
