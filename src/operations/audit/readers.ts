import { isApp, Members } from "../../core/gate/members.js";
import type { Actor } from "../../core/gate/snapshot.js";
import { SECOND } from "../../core/protocol/duration.js";
import { isTeam } from "../../core/protocol/holders.js";
import { presentRepositories } from "../../platform/accounts.js";
import { Throttled } from "../../platform/github/errors.js";
import { readRoster } from "../../platform/github/roster.js";
import { type Scope, scopeFor } from "../../platform/scope.js";
import { readAccounts } from "../../platform/store/accounts.js";
import { homeOf } from "../../sources/charter/changes.js";
import { rosterIn } from "../../sources/stored.js";
import { Refusal } from "../api/operations.js";
import { limitRate, secondsUntil, type Viewers } from "../member/viewer.js";
import { type AuditAccess, accessToAll } from "./audit.js";

/** An audit verifies the whole ledger, and may ask GitHub about a role. */
const RATE = { intervalMs: SECOND, burst: 60 };

export interface AuditReader extends AuditAccess {
  scope: Scope;
  /** False for someone who may read the audit and nothing else. */
  isMember: boolean;
}

/** GitHub is asked each time, so that losing the role ends the right at once. A permission counts on the home repository. */
async function isAuditor(scope: Scope, actor: Actor): Promise<boolean> {
  const { charter, pins } = scope.account.rulebook;
  const role = charter.auditors;
  if (role === undefined) return false;
  const unasked = new Members(charter, pins, rosterIn(null));
  const known = unasked.holds(actor, role);
  const home = homeOf(scope);
  const place = home ?? presentRepositories(scope.account)[0];
  if (known !== "unknown" || !place) return known === "yes";
  // Anyone with a token gets this far, so this must not use the quota that verdicts need.
  const wanted = { teams: unasked.entriesOf(role).filter(isTeam), people: [actor] };
  const roster = await readRoster(scope.github.inLane("bulk"), place, wanted).catch((error) => {
    if (!(error instanceof Throttled)) throw error;
    const message = "Relic's quota on GitHub is too low to ask who holds the auditors' role. Try again later.";
    throw new Refusal(429, message, secondsUntil(scope, error.retryAt));
  });
  return new Members(charter, pins, home ? roster : { ...roster, permissions: new Map() }).holds(actor, role) === "yes";
}

/** What a token may audit. Someone who is neither a member nor an auditor is refused as by any other route. */
export async function auditReader(viewers: Viewers, token: string, login: string, options = {}): Promise<AuditReader> {
  const { scope, access } = await viewers.identify(token, login);
  const { actor, owners } = access;
  // An app is one login in every account, so it must have a token of this one.
  const mayBeOurs = !isApp(actor) || owners.size > 0;
  await limitRate(viewers.runtime, `audit:${actor.id}:${owners.size > 0 ? scope?.account.id : 0}`, RATE, "60 audits");
  const member = viewers.authenticate(token, login, options);
  const viewer = await member.catch(() => undefined);
  if (scope && (viewer?.isOwner || (mayBeOurs && (await isAuditor(scope, actor)))))
    return { ...accessToAll(scope.account), scope, isMember: viewer !== undefined };
  const { recorded, scope: own } = await member;
  return { account: own.account, repositories: recorded, whole: false, scope: own, isMember: true };
}

/** The logins of the accounts that name this token's user as an auditor. GitHub lists no installation for such a person. */
export async function auditedAccounts({ runtime }: Viewers, token: string): Promise<string[]> {
  const scopes = [];
  for (const { id } of await readAccounts(runtime.database.prisma)) {
    const scope = await scopeFor(runtime, id, "bulk");
    if (scope?.account.rulebook.charter.auditors) scopes.push(scope);
  }
  if (scopes.length === 0) return [];
  const { actor } = await runtime.app.as(token).access([]);
  await limitRate(runtime, `audit:${actor.id}:0`, RATE, "60 audits");
  const logins = [];
  for (const scope of scopes) if (await isAuditor(scope, actor)) logins.push(scope.account.login);
  return logins;
}
