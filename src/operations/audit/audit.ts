import { code } from "../../core/protocol/markdown.js";
import type { Account, Repo } from "../../platform/accounts.js";
import type { Position } from "../../platform/store/audit.js";
import type { Db } from "../../platform/store/database.js";
import { Refusal } from "../api/operations.js";
import { findByName } from "../member/viewer.js";
import { escapeControls } from "../report/controls.js";
import { auditCsv } from "./csv.js";
import { auditHtml } from "./html.js";
import { type AuditScope, openingOf } from "./opening.js";
import { clockIn, parsePeriod } from "./period.js";
import { auditRows } from "./rows.js";
import { type AuditRequest, type AuditRow, auditRequestSchema, type Opening } from "./shapes.js";
import { lastSecond } from "./words.js";

/** An account, and as much of it as someone may audit. */
export interface AuditAccess {
  account: Account;
  repositories: readonly Repo[];
  /** This adds the records of repositories that were transferred away. */
  whole: boolean;
}

export const accessToAll = (account: Account): AuditAccess => ({
  ...{ account, repositories: [...account.repositories.values()], whole: true },
});

export function parseAuditRequest(given: unknown): AuditRequest {
  const parsed = auditRequestSchema.safeParse(given);
  if (parsed.success) return parsed.data;
  const lines = parsed.error.issues.map(({ path, message }) => [...path, message].join(": "));
  throw new Refusal(400, lines.join("\n").slice(0, 2000));
}

export function scopeOf(access: AuditAccess, request: AuditRequest, now: number): AuditScope {
  const { repo, exceptions } = request;
  const scope = { ...access, readable: access.repositories, period: parsePeriod(request, now), exceptions };
  if (repo === undefined) return scope;
  const repositories = findByName(
    access.repositories,
    repo.toLowerCase().replace(`${access.account.login.toLowerCase()}/`, ""),
  );
  if (repositories.length === 0)
    throw new Refusal(404, `${access.account.login} has no repository ${code(repo)} that you may audit.`);
  return { ...scope, repositories, whole: false };
}

export function rowsIn(db: Db, scope: AuditScope, part: { upTo?: number; after?: Position | undefined }) {
  const { account, repositories, whole, period, exceptions } = scope;
  const repositoryIds = whole ? "all" : repositories.map(({ id }) => id);
  return auditRows(db, account, { ...period, repositoryIds, exceptions, ...part });
}

async function* auditJson(opening: Opening, rows: AsyncIterable<AuditRow>): AsyncGenerator<string> {
  yield `{"coverage":${escapeControls(JSON.stringify(opening, null, 2))},\n"rows":[`;
  let total = 0;
  for await (const row of rows) yield `${total++ > 0 ? "," : ""}\n${escapeControls(JSON.stringify(row))}`;
  yield `\n],\n"total":${total}}\n`;
}

const FORMATS = {
  csv: { type: "text/csv; charset=utf-8", write: auditCsv },
  json: { type: "application/json", write: auditJson },
  html: { type: "text/html; charset=utf-8", write: auditHtml },
};

const PIECE_LENGTH = 32 * 1024;

/** A write for each row would cost more than making the row. */
async function* joined(pieces: AsyncIterable<string>): AsyncGenerator<string> {
  let text = "";
  for await (const piece of pieces) {
    text += piece;
    if (text.length < PIECE_LENGTH) continue;
    yield text;
    text = "";
  }
  yield text;
}

/** The audit as a file. Its rows end at the ledger's head that its opening names, and are read as `pieces` is. */
export async function auditFile(db: Db, scope: AuditScope, format: AuditRequest["format"], now: number) {
  const opening = await openingOf(db, scope, now);
  const { type, write } = FORMATS[format];
  const days = [opening.from, lastSecond(opening.until)].map((at) => clockIn(opening.timeZone)(at).slice(0, 10));
  return {
    ...{ type, ledger: opening.ledger, name: `audit-${opening.account}-${days.join("-to-")}.${format}` },
    pieces: joined(write(opening, rowsIn(db, scope, { upTo: opening.ledger.head.seq }))),
  };
}
