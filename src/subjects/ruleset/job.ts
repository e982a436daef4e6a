import { z } from "zod";
import { type GovernedBranches, governedBranches, refConditions } from "../../core/gate/branches.js";
import { actorSchema } from "../../core/gate/snapshot.js";
import { HOUR, MINUTE } from "../../core/protocol/duration.js";
import { expandBraces } from "../../core/protocol/glob.js";
import { hashOf } from "../../core/protocol/hash.js";
import { isTeam } from "../../core/protocol/holders.js";
import { code, escapeText } from "../../core/protocol/markdown.js";
import type { Repo } from "../../platform/accounts.js";
import { hasStatus } from "../../platform/github/errors.js";
import { findTeamIds } from "../../platform/github/installations.js";
import {
  type BypassActor,
  deleteRuleset,
  findAppId,
  isRelicRulesetName,
  isRequired,
  listRulesets,
  readRuleset,
  rulesetFor,
  sameRuleset,
} from "../../platform/github/rulesets.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import {
  markAccountChanged,
  type RulesetState,
  readRepositories,
  updateRepository,
} from "../../platform/store/accounts.js";
import { factsOfKind, readFacts } from "../../platform/store/facts.js";
import { appendToLedger, type NewEntry } from "../../platform/store/ledger.js";
import { ASK_FOR_STATUSES, type Bypass, describeRefused, reasonOf, writeRuleset } from "./write.js";

const ADMIN_ROLE_ID = 5;

type Notes = RulesetState["notes"];

export const RULESET_FACTS = "rulesets";
export const rulesetChangeSchema = z.object({ action: z.string(), id: z.number(), name: z.string(), by: actorSchema });

/** The branches on which a check has to be required. */
export function guardedBranches({ account: { rulebook } }: Scope, repository: Repo): GovernedBranches[] {
  return rulebook.charter.mode === "observe"
    ? []
    : governedBranches(rulebook, repository).filter(({ blocking }) => blocking);
}

function wantedDigest(scope: Scope, repository: Repo): string {
  const { charter, pins } = scope.account.rulebook;
  const branches = guardedBranches(scope, repository).map((each) =>
    rulesetFor(each, refConditions(each, repository), scope.github.appId, []),
  );
  const bypass = branches.length > 0 && charter.bypass.map((entry) => [entry, pins.get(entry) ?? null]);
  return hashOf([branches, bypass, charter.rulesets, repository.rulesetsRemoved]);
}

/** A webhook can be lost, so rulesets are also polled, at about a hundred requests an hour for the account. */
export function rulesetsAreDue(scope: Scope, repository: Repo, state: RulesetState | null): boolean {
  if (state?.digest !== wantedDigest(scope, repository)) return true;
  const interval = Math.min(24 * HOUR, Math.max(9 * MINUTE, scope.account.repositories.size * 1.5 * MINUTE));
  return (
    state.ids.length + state.unrequired.length + guardedBranches(scope, repository).length > 0 &&
    scope.clock.now() - state.checkedAt >= interval
  );
}

export async function bypassActors({ account, github }: Scope): Promise<Bypass> {
  const { charter, pins } = account.rulebook;
  const teams = await findTeamIds(github, charter.bypass.filter(isTeam));
  const identify = async (entry: string): Promise<[BypassActor["actor_type"], number | null | undefined]> => {
    if (entry === "owners") return account.personal ? ["RepositoryRole", ADMIN_ROLE_ID] : ["OrganizationAdmin", 1];
    if (entry === "deploy-keys") return ["DeployKey", null];
    if (isTeam(entry)) return ["Team", teams.get(entry)];
    return entry.endsWith("[bot]")
      ? ["Integration", (await findAppId(github, entry)) ?? undefined]
      : ["User", pins.get(entry)];
  };
  const actors = new Map<string, BypassActor>();
  for (const entry of new Set(charter.bypass)) {
    const [actor_type, actor_id] = await identify(entry);
    if (actor_id !== undefined) actors.set(entry, { actor_type, actor_id, bypass_mode: "always" });
  }
  return actors;
}

/** Creates, updates and deletes Relic's own rulesets to match. `drifted` names those that someone else had changed. */
async function writeRulesets(
  scope: Scope,
  repository: Repo,
  branches: readonly GovernedBranches[],
  before: RulesetState | null,
) {
  const { github } = scope;
  await scope.app.readLogin();
  const bypass: Bypass = branches.length > 0 ? await bypassActors(scope) : new Map();
  const hidden = scope.account.rulebook.charter.bypass
    .filter((entry) => !bypass.has(entry))
    .map((entry) => `GitHub does not show Relic ${code(entry)} in the charter's \`bypass\`, so Relic left that out.`);
  const wanted = branches.map((each) => ({
    check: each.check,
    ruleset: rulesetFor(each, refConditions(each, repository), github.appId, [...bypass.values()]),
  }));
  const ours = (await listRulesets(github, repository)).filter(
    ({ id, name }) => isRelicRulesetName(name) || before?.ids.includes(id),
  );
  const applied = hashOf(wanted.map(({ ruleset }) => ruleset));
  const done = { ids: [] as number[], applied, drifted: [] as string[], notes: [] as Notes, unrequired: [] as Notes };
  const unchanged = before?.applied === done.applied;
  for (const { check, ruleset } of wanted) {
    const listed = ours.find(({ name }) => name === ruleset.name);
    const existing = listed && (await readRuleset(github, repository, listed.id));
    const { id, whole, refused, anySource } = await writeRuleset(scope, repository, ruleset, bypass, existing);
    done.ids.push(id);
    if (!whole) done.applied = "";
    if (unchanged && !(existing && sameRuleset(ruleset, existing))) done.drifted.push(ruleset.name);
    done.notes.push(...[...hidden, ...describeRefused(refused)].map((why) => ({ check, why })));
    if (anySource === undefined) continue;
    const why = `The ruleset takes this check from any source, so any writer can pass it. GitHub refused this App as its source: ${escapeText(anySource)}. ${ASK_FOR_STATUSES}`;
    done.unrequired.push({ check, why });
  }
  for (const { id } of ours.filter((each) => !done.ids.includes(each.id))) await deleteRuleset(github, repository, id);
  return done;
}

/** A name that one of these branches could have. */
export function sampleBranch({ pattern }: Pick<GovernedBranches, "pattern">, repository: Repo): string {
  if (pattern === null) return repository.defaultBranch;
  return (expandBraces(pattern)[0] ?? pattern).replace(/\[(.)[^\]]*\]/g, "$1").replace(/[*?]+/g, "0");
}

async function unrequiredAmong(scope: Scope, repository: Repo, branches: readonly GovernedBranches[], reason: string) {
  const unrequired: Notes = [];
  const needs = (await scope.github.permissions()).statuses === "write" ? "" : ` ${ASK_FOR_STATUSES}`;
  for (const { check, pattern } of branches) {
    const sample = sampleBranch({ pattern }, repository);
    const required = await isRequired(scope.github, repository, sample, check).catch((error) => {
      if (hasStatus(error, 403, 404)) return false;
      throw error;
    });
    const how = `To require it, add a branch ruleset for ${code(pattern ?? repository.defaultBranch)} with the status check ${code(check)}, and this App as its source.`;
    if (!required) unrequired.push({ check, why: `No ruleset requires this check, because ${reason}. ${how}${needs}` });
  }
  return unrequired;
}

async function reconcile(scope: Scope, repository: Repo, before: RulesetState | null) {
  const branches = guardedBranches(scope, repository);
  const untouched = async (reason: string) => ({
    ...{ ids: before?.ids ?? [], applied: "", drifted: [], notes: [] as Notes },
    unrequired: await unrequiredAmong(scope, repository, branches, reason),
  });
  const { rulesetsRemoved } = repository;
  if (scope.account.rulebook.charter.rulesets === "manual" && !rulesetsRemoved)
    return untouched("the charter says `rulesets: manual`");
  if ((await scope.github.permissions()).administration !== "write")
    return untouched("Relic lacks the administration permission");
  try {
    const done = await writeRulesets(scope, repository, rulesetsRemoved ? [] : branches, before);
    const removed = "its operator ran `relic rulesets remove`";
    return rulesetsRemoved
      ? { ...done, unrequired: await unrequiredAmong(scope, repository, branches, removed) }
      : done;
  } catch (error) {
    if (!hasStatus(error, 403, 422)) throw error;
    scope.log.warn({ reason: error.message }, "GitHub refused the ruleset");
    const reason = reasonOf(error);
    const plan = /^Upgrade to GitHub/.test(reason) ? ", as it does for a private repository on a free plan" : "";
    const refused = `GitHub refused Relic's ruleset${plan}: ${escapeText(reason)}`;
    const outcome = await untouched(refused);
    const required = branches.filter(({ check }) => !outcome.unrequired.some((each) => each.check === check));
    const why = `${refused}. An earlier ruleset, or someone else's, requires this check, and may differ from the charter.`;
    return { ...outcome, notes: required.map(({ check }) => ({ check, why })) };
  }
}

/** Keeps one ruleset for each check that has to be required, and records what anyone else did to them. */
export async function syncRulesets(scope: Scope, repository: Repo): Promise<RulesetState> {
  const { database, account, clock } = scope;
  const before = (await readRepositories(database.prisma, account.id, [repository.id]))[0]?.rulesets ?? null;
  const recent = { subjects: [RULESET_FACTS], since: before?.checkedAt ?? 0 };
  const changes = factsOfKind(
    await readFacts(database.direct, repository.id, [], recent),
    "change",
    rulesetChangeSchema,
  );
  const checkedAt = clock.now();
  // A store that is behind knows too few rules, and would remove rulesets that are still wanted.
  if (account.behind && !repository.rulesetsRemoved)
    return before ?? { digest: "", applied: "", checkedAt, ids: [], unrequired: [], notes: [] };
  const { drifted, ...outcome } = await reconcile(scope, repository, before);
  const state = { ...outcome, digest: wantedDigest(scope, repository), checkedAt };

  const problems = [state.unrequired, state.notes];
  const problemsChanged = hashOf(problems) !== hashOf([before?.unrequired ?? [], before?.notes ?? []]);
  const isIntended = repository.rulesetsRemoved || account.rulebook.charter.rulesets === "manual";
  for (const { check, why } of problemsChanged && !isIntended ? problems.flat() : [])
    scope.log.warn({ repository: repository.name, check }, why);

  const own = changes.length > 0 ? await scope.app.readLogin() : undefined;
  await database.transaction(async (tx) => {
    const record = (key: string, entry: Pick<NewEntry, "at" | "actor" | "data">) => {
      const about = { key: `ruleset:${repository.id}:${key}`, subject: repository.name, repositoryId: repository.id };
      return appendToLedger(tx, account.id, { ...entry, ...about, kind: "ruleset" });
    };
    let explained = false;
    for (const { key, at, data: change } of changes) {
      const { by, ...data } = change;
      if (by.login !== own && (await record(key, { at, actor: by, data })).appended) explained = true;
    }
    for (const name of explained ? [] : drifted) {
      await record(`${name}:${before?.checkedAt}`, { at: checkedAt, actor: null, data: { action: "changed", name } });
    }
    await updateRepository(tx, repository.id, { rulesets: state });
    if (!problemsChanged) return;
    await markAccountChanged(tx, account.id);
    const sweepAt = checkedAt + (account.repositories.size > 50 ? MINUTE : 0);
    await scope.queue.schedule(jobFor({ kind: "sweep", account: account.id, from: 0 }, "bulk"), sweepAt, tx);
  });
  return state;
}
