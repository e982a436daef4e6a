import type { Context } from "hono";
import type { Child } from "hono/jsx";
import { DAY } from "../../../../core/protocol/duration.js";
import { Refusal } from "../../../../operations/api/operations.js";
import { parseAuditRequest, rowsIn, scopeOf } from "../../../../operations/audit/audit.js";
import { openingOf } from "../../../../operations/audit/opening.js";
import { ChangeRow, ChangesHead, Coverage, Freezes } from "../../../../operations/audit/parts.js";
import { clockIn } from "../../../../operations/audit/period.js";
import type { AuditReader } from "../../../../operations/audit/readers.js";
import { AUDIT_FORMATS, type AuditRow } from "../../../../operations/audit/shapes.js";
import { describePeriod } from "../../../../operations/audit/words.js";
import { iso } from "../../../../operations/member/paging.js";
import { auditResponse } from "../../audit.js";
import type { Links } from "../links.js";
import type { View } from "../page.js";
import { Button, Card, Empty, Heading, Submit } from "../parts/blocks.js";
import { RepoSelect } from "../parts/repositories.js";
import { MessageBanner } from "../parts/states.js";

const PER_PAGE = 50;
const DEFAULT_MS = 30 * DAY;

/** These pages get no `Viewer`, since an auditor need not be a member. */
interface AuditPageRequest {
  context: Context;
  reader: AuditReader;
  links: Links;
  params: Record<string, string>;
}

type AuditPage = (request: AuditPageRequest) => Promise<View | Response>;

function filtersOf({ reader, params }: AuditPageRequest) {
  const { from = iso(reader.scope.clock.now() - DEFAULT_MS).slice(0, 10), to = "today", timeZone = "UTC" } = params;
  return { from, to, timeZone, repo: params.repo, exceptions: params.exceptions };
}

/** The downloads submit this form, so they use the filters as they are shown. */
function FilterForm(request: AuditPageRequest) {
  const { reader, links } = request;
  const filters = filtersOf(request);
  const field = (label: string, name: "from" | "to" | "timeZone") => (
    <label>
      {label}
      <input name={name} value={filters[name]} />
    </label>
  );
  return (
    <form class="stack tight" action={links.page("audit")}>
      <div class="fields">
        {field("From", "from")}
        {field("To", "to")}
        {field("Time zone", "timeZone")}
        <RepoSelect repositories={reader.repositories} repo={filters.repo} />
      </div>
      <div class="checks one">
        <label>
          <input type="checkbox" name="exceptions" value="true" checked={filters.exceptions === "true"} />
          Only exceptions
        </label>
      </div>
      <div class="row">
        <Submit class="primary" label="Filter" />
        {AUDIT_FORMATS.map((format) => (
          <Submit formaction={links.page(`audit.${format}`)} label={`Download ${format.toUpperCase()}`} />
        ))}
      </div>
    </form>
  );
}

function viewOf(request: AuditPageRequest, { notice, results }: { notice?: Child; results?: Child }): View {
  const content = (
    <>
      <Heading title="Audit">Each change that reached a governed branch, and each deployment, oldest first.</Heading>
      {notice}
      <Card wrap>
        <FilterForm {...request} />
      </Card>
      {results}
    </>
  );
  return { title: "Audit", section: "audit", content };
}

/** Shows a mistake in the filters above the form that has it. */
const withForm =
  (page: AuditPage): AuditPage =>
  (request) =>
    page(request).catch((error) => {
      if (!(error instanceof Refusal && error.status === 400)) throw error;
      return {
        ...viewOf(request, { notice: <MessageBanner tone="bad" messages={error.message.split("\n")} /> }),
        status: 400,
      };
    });

async function audit(request: AuditPageRequest): Promise<View> {
  const { reader, links, params } = request;
  const { database, clock: time } = reader.scope;
  const filters = filtersOf(request);
  const scope = scopeOf(reader, parseAuditRequest(filters), time.now());
  const [, at, seq] = /^(\d{1,14})-(\d{1,9})$/.exec(params.after ?? "") ?? [];
  const after = at ? { at: Number(at), seq: Number(seq) } : undefined;
  // Verifying reads the whole ledger, so only the first page does.
  const opening = after ? undefined : await openingOf(database.prisma, scope, time.now());
  const rows: AuditRow[] = [];
  for await (const row of rowsIn(database.prisma, scope, { after })) if (rows.push(row) > PER_PAGE) break;
  const last = rows.length > PER_PAGE ? rows[PER_PAGE - 1] : undefined;
  const clock = clockIn(scope.period.timeZone);
  const results = (
    <>
      {opening && (
        <Card title="Coverage" aside={describePeriod(opening, clock)} wrap="stack tight">
          <Coverage {...{ opening, clock }} />
        </Card>
      )}
      {opening?.freezes[0] && (
        <Card title="Freezes" wrap>
          <Freezes {...{ opening, clock }} />
        </Card>
      )}
      <Card title={scope.exceptions ? "Exceptions" : "Changes and deployments"} wrap>
        {rows.length === 0 ? (
          <Empty title="Nothing in this period">Try a longer period, or fewer filters.</Empty>
        ) : (
          <table class="audit changes stacked">
            <ChangesHead />
            <tbody>
              {rows.slice(0, PER_PAGE).map((row) => (
                <ChangeRow {...{ row, clock }} />
              ))}
            </tbody>
          </table>
        )}
      </Card>
      <div class="row">
        {after && <Button href={links.page("audit", filters)}>First page</Button>}
        {last && (
          <Button href={links.page("audit", { ...filters, after: `${Date.parse(last.at)}-${last.ledger}` })}>
            Later
          </Button>
        )}
      </div>
    </>
  );
  return viewOf(request, { results });
}

const download = (format: string) => async (request: AuditPageRequest) =>
  auditResponse(request.context, request.reader, parseAuditRequest({ ...filtersOf(request), format }));

/** Below `/accounts/:account`. */
export const AUDIT_PAGES: Record<string, AuditPage> = {
  "/audit": withForm(audit),
  ...Object.fromEntries(AUDIT_FORMATS.map((format) => [`/audit.${format}`, withForm(download(format))])),
};
