import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import { streamHtmlReport } from "../report/shell.js";
import { AUDIT_STYLE, ChangeRow, ChangesHead, Coverage, Freezes } from "./parts.js";
import { clockIn } from "./period.js";
import type { AuditRow, Opening } from "./shapes.js";
import { describeEnd, describePeriod } from "./words.js";

/** A browser shows half a file without complaint, so the warning is there until the end has arrived. */
const STYLE = `${AUDIT_STYLE}main:has(#end) #unfinished { display: none; }\n#end { margin-top: 1rem; font-weight: 600; }\n`;

async function* body(opening: Opening, rows: AsyncIterable<AuditRow>): AsyncGenerator<Child> {
  const clock = clockIn(opening.timeZone);
  yield (
    <>
      <h1>Audit of {opening.account}</h1>
      <p class="soft">
        {describePeriod(opening, clock)} Made by Relic at {clock(opening.madeAt)}.
      </p>
      <p id="unfinished" class="banner bad">
        This file is incomplete unless its last line gives the number of rows. Download it again.
      </p>
      <h2>Coverage</h2>
      <Coverage {...{ opening, clock }} />
      {opening.freezes.length > 0 && [<h2>Freezes</h2>, <Freezes {...{ opening, clock }} />]}
      <h2>{opening.exceptionsOnly ? "Exceptions" : "Changes and deployments"}</h2>
    </>
  );
  let total = 0;
  for await (const row of rows) {
    if (total === 0) yield [raw('<table class="audit changes stacked">'), <ChangesHead />, raw("<tbody>")];
    total += 1;
    yield <ChangeRow {...{ row, clock }} />;
  }
  if (total > 0) yield raw("</tbody></table>");
  yield <p id="end">{describeEnd(total)}</p>;
}

export const auditHtml = (opening: Opening, rows: AsyncIterable<AuditRow>) =>
  streamHtmlReport({ title: `Audit of ${opening.account}`, style: STYLE }, body(opening, rows));
