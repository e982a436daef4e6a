import { protocolChanges, protocolsStaying, readCharterFiles, rolesDropped } from "../../core/gate/charter-change.js";
import type { Charter } from "../../core/gate/formats.js";
import { packOf } from "../../core/gate/packs/read.js";
import { charterInForce, charterRefused, charterUnapproved, withGaps } from "../../core/gate/report/charter.js";
import type { Report } from "../../core/gate/report/report.js";
import { boundsAfter, scopeChanges, scopesBroken } from "../../core/gate/scope-changes.js";
import type { Actor } from "../../core/gate/snapshot.js";
import { CHARTER_PATH, CHARTER_PATHS, loginsOf, teamsOf } from "../../core/protocol/charter.js";
import { SECOND } from "../../core/protocol/duration.js";
import { hashOf } from "../../core/protocol/hash.js";
import { cutTextWarnings } from "../../core/protocol/truncated-text.js";
import type { Account, Repo } from "../../platform/accounts.js";
import { writeCheckRun } from "../../platform/github/check-runs.js";
import { findTeamIds, findUserId } from "../../platform/github/installations.js";
import { jobFor } from "../../platform/jobs.js";
import { outdatedPacks } from "../../platform/pack-files.js";
import type { Scope } from "../../platform/scope.js";
import type { CharterState } from "../../platform/store/accounts.js";
import { appendToLedger } from "../../platform/store/ledger.js";
import { charterFilesAt, charterPathAt } from "../../sources/charter/files.js";
import { freezesUnder } from "../freeze/state.js";
import { changeRules, recordAct, reloadAccount } from "./change-rules.js";
import { findGaps } from "./gaps.js";

export const CHARTER_CHECK = "relic/charter";
/** Limits the branch listing for the charter's check to 60 requests. */
const MAX_LISTED = { repositories: 20, branches: 300 };
export const EMPTY_CHARTER_STATE: CharterState = {
  homeRepositoryId: null,
  seenCommit: null,
  charter: null,
  pins: [],
  reposSince: 0,
};

/** A login keeps the id that it had when the charter first named it. */
async function pinsFor({ account, github }: Scope, charter: Charter): Promise<Map<string, number>> {
  const pins = new Map<string, number>();
  for (const login of loginsOf(charter)) {
    const id = account.rulebook.pins.get(login) ?? (await findUserId(github, login));
    if (id !== null) pins.set(login, id);
  }
  return pins;
}

interface CharterChange {
  home: Repo;
  commit: string;
  by: Actor | null;
  /** When it happened, if that is not now. */
  at?: number;
  /** The charter and pack files that it changed. Left out if the whole commit is trusted. */
  paths?: readonly string[];
}

type CharterFile = { text: string; path: string; charter: Charter };

const packTexts = ({ packs }: Charter) => packs.map(({ name, text }): [string, string] => [name, text]);

/**
 * The protocols that a charter adopts and retires, except those that a vote has changed since the push. A scope's vote
 * stands only over a protocol that the charter puts in that scope.
 */
function actsAt({ rulebook, acts }: Account, next: Charter, at: number) {
  const { adopted, retired } = protocolChanges(rulebook, next);
  const votesOn = (id: string) =>
    acts.flatMap(({ protocolId, origin, at: votedAt }) =>
      protocolId === id && origin.by === "vote" && votedAt >= at + SECOND ? [origin] : [],
    );
  return {
    adopted: adopted.filter(({ id, scope }) => !votesOn(id).some((vote) => (vote.scope ?? scope) === scope)),
    retired: retired.filter((id) => votesOn(id).length === 0),
  };
}

async function recordCharter(
  scope: Scope,
  { home, commit, by, at, paths }: CharterChange,
  data: object,
  pending: Pick<CharterState, "awaited" | "unvouched">,
  next?: CharterFile & { pins: Map<string, number> },
) {
  return changeRules(scope, async (change) => {
    const readAt = change.now;
    change.now = Math.min(at ?? readAt, readAt);
    const { tx, account, now } = change;
    const before = account.charterState ?? EMPTY_CHARTER_STATE;
    const acts = next ? actsAt(account, next.charter, now) : { adopted: [], retired: [] };
    const about = { subject: `${home.name}@${commit}`, repositoryId: home.id, actor: by, at: now };
    const key = `charter:${before.seenCommit}:${commit}`;
    await appendToLedger(tx, account.id, { ...about, key, kind: "charter", data });
    const late = paths !== undefined && readAt >= now + SECOND;
    const named = next && next.path !== CHARTER_PATH && { path: next.path };
    const origin = { by: "charter", repositoryId: home.id, commit, ...named, ...(late && { readAt }) } as const;
    for (const protocol of acts.adopted) {
      const pack = next && packOf(next.charter, protocol.id);
      await recordAct(change, { id: protocol.id, protocol, origin: pack ? { ...origin, pack } : origin, actor: by });
    }
    for (const id of acts.retired) await recordAct(change, { id, protocol: null, origin, actor: by });

    // Open pull requests that change the charter are now out of date, even if this change was refused.
    const base = { kind: "base", account: account.id, repository: home.id, branch: home.defaultBranch } as const;
    if (paths) await scope.queue.enqueue([jobFor(base, "retraction")], tx);

    const samePending =
      hashOf(pending) === hashOf({ awaited: before.awaited ?? [], unvouched: before.unvouched ?? [] });
    change.changed = next !== undefined || account.charterState === null || !samePending;
    change.charterState = { ...before, ...pending, homeRepositoryId: home.id, seenCommit: commit, bothNamesRead: true };
    if (next) {
      const sameRepos = hashOf(next.charter.repos) === hashOf(account.rulebook.charter.repos);
      const charter = { text: next.text, commit, packs: packTexts(next.charter) };
      const reposSince = sameRepos ? before.reposSince : now;
      const freezes = await freezesUnder(next.charter, change, by);
      const scopes = boundsAfter(new Map(before.scopes), next.charter, { pushedAt: now, readAt: late ? readAt : now });
      change.charterState = { ...change.charterState, charter, pins: [...next.pins], reposSince, freezes, scopes };
    }
    return acts;
  });
}

/** Puts a valid charter in force. `more` goes into the ledger's entry. */
async function putInForce(scope: Scope, change: CharterChange, file: CharterFile, more = {}) {
  const { text, charter } = file;
  const pins = await pinsFor(scope, charter);
  const packs = charter.packs.length > 0 && { packs: packTexts(charter) };
  const data = { inForce: true, text, pins: [...pins], ...packs, ...more };
  return { pins, acts: await recordCharter(scope, change, data, { awaited: [], unvouched: [] }, { ...file, pins }) };
}

/** The logins and teams in a charter that GitHub does not know. */
export const unknownIn = (charter: Charter, pins: ReadonlyMap<string, number>, teams: ReadonlyMap<string, number>) => [
  ...loginsOf(charter).filter((login) => !pins.has(login)),
  ...teamsOf(charter).filter((team) => !teams.has(team)),
];

/**
 * Adds the slow findings to the charter's check. Recovery depends on that check, so it is written without them first.
 */
async function addGaps(scope: Scope, { home, commit }: CharterChange, runId: number, written: Report): Promise<void> {
  const report = withGaps(written, await findGaps(await reloadAccount(scope), MAX_LISTED), home);
  if (report) await writeCheckRun(scope.github, home, { head: commit, name: CHARTER_CHECK, report, unfinished: runId });
}

/** Deleting the charter under one name can leave the other to take its place, so a change to one counts for both. */
const underBothNames = (paths: readonly string[]) =>
  paths.some((path) => CHARTER_PATHS.includes(path)) ? [...paths, ...CHARTER_PATHS] : paths;

/** Puts the charter at a commit in force, or says on that commit why it is not. */
export async function applyCharter(scope: Scope, change: CharterChange, trusted: boolean): Promise<void> {
  const { home, commit, paths } = change;
  const { rulebook, charterState } = scope.account;
  const writeCheck = (report: Report) =>
    writeCheckRun(scope.github, home, { head: commit, name: CHARTER_CHECK, report });
  const charterPath = await charterPathAt(scope, home, commit);
  const files = await charterFilesAt(scope, home, commit, paths);
  const file = files.charter;
  const parsed = readCharterFiles(files, rulebook);
  if (!parsed.ok || !trusted || !("text" in file)) {
    await writeCheck(parsed.ok ? charterUnapproved(rulebook) : charterRefused(rulebook, parsed.problems, charterPath));
    const earlier = (charterState?.unvouched ?? []).filter((path) => paths && !paths.includes(path));
    const pending = {
      awaited: files.packs.map(([name]) => name),
      unvouched: trusted ? earlier : [...new Set([...earlier, ...underBothNames(paths ?? [])])],
    };
    const data = { inForce: false, problems: parsed.ok ? [] : parsed.problems, vouched: trusted };
    await recordCharter(scope, change, data, pending);
    return;
  }
  const charter = parsed.value;
  const teams = await findTeamIds(scope.github, teamsOf(charter));
  const { acts, pins } = await putInForce(scope, change, { text: file.text, path: charterPath, charter });
  const [unknown, dropped] = [unknownIn(charter, pins, teams), rolesDropped(rulebook, charter)];
  const staying = protocolsStaying(rulebook, charter);
  const notes = [
    ...scopeChanges(rulebook.charter, charter, staying).map((change) => `It ${change}.`),
    ...scopesBroken(rulebook.charter, charter, staying).map(
      ({ says }) => `${says} Each stays in force. Put the scope back as it was, or amend or retire them.`,
    ),
    ...cutTextWarnings(files),
  ];
  const report = charterInForce(acts, unknown, outdatedPacks(charter), dropped, notes);
  // A failure is only logged: the charter is already in force, and a retry would not come back to this commit.
  await writeCheck(report)
    .then(({ id }) => addGaps(scope, change, id, report))
    .catch((error) => scope.log.warn({ err: error }, "Could not write the charter's check"));
}

/** For recovery: puts back a charter that Relic's own check shows to have been in force. */
export async function restoreCharter(scope: Scope, home: Repo, commit: string, at: number): Promise<void> {
  const files = await charterFilesAt(scope, home, commit);
  const parsed = readCharterFiles(files, scope.account.rulebook);
  if (!parsed.ok || !("text" in files.charter)) return;
  const path = await charterPathAt(scope, home, commit);
  const file = { text: files.charter.text, path, charter: parsed.value };
  await putInForce(scope, { home, commit, by: null, at }, file, { recovered: true });
}

export async function markSeen(scope: Scope, home: Repo | undefined, seenCommit: string | null): Promise<void> {
  await changeRules(scope, async (change) => {
    const before = change.account.charterState;
    const homeRepositoryId = home?.id ?? before?.homeRepositoryId ?? null;
    change.changed = before === null || before.homeRepositoryId !== homeRepositoryId;
    change.charterState = { ...(before ?? EMPTY_CHARTER_STATE), homeRepositoryId, seenCommit, bothNamesRead: true };
  });
}
