import type { Context } from "hono";
import { auditFile, scopeOf } from "../../operations/audit/audit.js";
import type { AuditReader } from "../../operations/audit/readers.js";
import { type AuditRequest, LEDGER_HEADER } from "../../operations/audit/shapes.js";
import { streamOf } from "./dashboard/export.js";

/** The audit as a download, for the API and the dashboard. */
export async function auditResponse(context: Context, reader: AuditReader, request: AuditRequest): Promise<Response> {
  const { database, clock } = reader.scope;
  const scope = scopeOf(reader, request, clock.now());
  const { type, name, ledger, pieces } = await auditFile(database.prisma, scope, request.format, clock.now());
  return context.body(streamOf(pieces), 200, {
    "content-type": type,
    "content-disposition": `attachment; filename="${name}"`,
    // Without this, the server may read ahead, and send a stream that failed early as a short, whole body.
    "transfer-encoding": "chunked",
    [LEDGER_HEADER]: ledger.ok ? "verified" : "broken",
  });
}
