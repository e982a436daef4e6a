import type { Child } from "hono/jsx";
import { count } from "../../../../core/protocol/words.js";
import { ENTRY_KINDS, PROTOCOL_ACTS } from "../../../../operations/dashboard/entries.js";
import { type Entry, entriesHiddenFrom, ledgerOf, wholeLedgerOf } from "../../../../operations/dashboard/ledger.js";
import type { Viewer } from "../../../../operations/member/viewer.js";
import { FORMATS, streamOf } from "../export.js";
import { type Filters, filtersOf, LABELS, likelyTypos } from "../ledger-filters.js";
import type { Links } from "../links.js";
import type { Page, PageRequest, View } from "../page.js";
import { Button, Card, Empty, Heading, Submit } from "../parts/blocks.js";
import { useAccount } from "../parts/layout.js";
import { ARCHIVED_OR_GONE, RepoSelect } from "../parts/repositories.js";
import { Badge, MessageBanner, toneOf } from "../parts/states.js";
import { longDay, timeOfDay } from "../parts/text.js";

const PER_PAGE = 50;

function linkOf({ kind, repo, subject, details }: Entry, links: Links): string | undefined {
  if (PROTOCOL_ACTS.includes(kind)) return links.protocol(subject);
  const [, number, sha] = /(?:#(\d+)|@([0-9a-f]+))$/.exec(subject) ?? [];
  if (!repo) return undefined;
  const isPull = ["hold", "waiver", "emergency", "emergency_review", "merge", "bypass"].includes(kind);
  // Such a repository has no page for a pull request, so the link leads to its other entries.
  if (details.archivedOrGone) return links.page("ledger", { subject });
  if (!number) return sha && links.github(repo, `commit/${sha}`);
  return links[isPull ? "pull" : "proposal"](repo, Number(number));
}

function EntryRow(entry: Entry) {
  const { at, kind, subject, actor, says, details } = entry;
  const notes = [
    details.formerName && `then called ${details.formerName}`,
    details.archivedOrGone && ARCHIVED_OR_GONE,
  ].filter(Boolean);
  const href = linkOf(entry, useAccount().links);
  const name = subject.replace(/(@[0-9a-f]{7})[0-9a-f]+$/, "$1");
  return (
    <li class={`entry ${toneOf(kind)}`}>
      <time class="soft" datetime={at}>
        {timeOfDay(at)}
      </time>
      <Badge state={kind} />
      <p>
        {href ? <a href={href}>{name}</a> : name} <bdi>{says}</bdi>
        {notes.length > 0 && <span class="soft"> (repository {notes.join(", now ")})</span>}
      </p>
      <span class="soft">{actor}</span>
    </li>
  );
}

/** The export buttons submit this form, so an export uses the filters as they are shown, even before Filter is pressed. */
function FilterForm({ viewer, filters: { typed, kinds } }: { viewer: Viewer; filters: Filters }) {
  const { links } = useAccount();
  const field = (name: keyof typeof LABELS, more: object) => (
    <label>
      {LABELS[name]}
      <input name={name} value={typed[name]} {...more} />
    </label>
  );
  return (
    <form class="stack tight" action={links.page("ledger")}>
      <div class="fields">
        <RepoSelect repositories={viewer.recorded} repo={typed.repo} />
        {field("actor", { placeholder: "A login" })}
        {field("subject", { placeholder: "app#12, or an id" })}
        {field("from", { type: "date" })}
        {field("to", { type: "date" })}
      </div>
      <details open={kinds.length > 0}>
        <summary>Kinds of entry</summary>
        <div class="checks">
          {ENTRY_KINDS.map((kind) => (
            <label>
              <input type="checkbox" name="kind" value={kind} checked={kinds.includes(kind)} />
              {kind}
            </label>
          ))}
        </div>
      </details>
      <div class="row">
        <Submit class="primary" label="Filter" />
        {Object.keys(FORMATS).map((format) => (
          <Submit formaction={links.page(`ledger.${format}`)} label={`Export ${format.toUpperCase()}`} />
        ))}
      </div>
    </form>
  );
}

function timelineOf(entries: readonly Entry[]) {
  const days: Entry[][] = [];
  for (const entry of entries) {
    const last = days.at(-1);
    if (last?.[0]?.at.slice(0, 10) === entry.at.slice(0, 10)) last.push(entry);
    else days.push([entry]);
  }
  return days.map((day) => (
    <Card title={longDay(day[0]?.at ?? 0)} wrap>
      <ol class="timeline">
        {day.map((entry) => (
          <EntryRow {...entry} />
        ))}
      </ol>
    </Card>
  ));
}

/** `results` is missing if the filters are invalid. `notice` goes above the form, because the form fills a phone's screen. */
async function renderLedger(
  { viewer, account }: PageRequest,
  filters: Filters,
  notice: Child,
  results?: Child,
): Promise<View> {
  const hidden = await entriesHiddenFrom(viewer);
  const content = (
    <>
      <Heading title="Ledger">Every vote, hold, waiver and merge, the last recorded first. Times are in UTC.</Heading>
      {notice}
      <FilterForm viewer={viewer} filters={filters} />
      {hidden > 0 && (
        <p class="soft">
          This page and its exports leave out {count(hidden, "entry", "entries")} of the whole ledger, about
          repositories that you cannot read or that are gone. An owner of {account} sees them all.
        </p>
      )}
      {results}
    </>
  );
  return { title: "Ledger", section: "ledger", content, status: results ? 200 : 400 };
}

const refuseFilters = (request: PageRequest, filters: Filters, title: string, problems: string[]) =>
  renderLedger(request, filters, <MessageBanner title={title} messages={problems} tone="bad" />);

export const ledger: Page = async (request) => {
  const { viewer, links } = request;
  const filters = filtersOf(request);
  const { typed, query, problems } = filters;
  if (problems.length > 0) return refuseFilters(request, filters, "Correct the filters", problems);
  const found = await ledgerOf(viewer, query, PER_PAGE + 1);
  const typos = found.length === 0 ? await likelyTypos(viewer, query) : [];
  const results = (
    <>
      {timelineOf(found.slice(0, PER_PAGE))}
      {found.length === 0 && (
        <Card>
          {Object.values(typed).some(Boolean) || query.before ? (
            <Empty title="No entry matches">
              <a href={links.page("ledger")}>Clear the filters</a> to see them all.
            </Empty>
          ) : (
            <Empty title="Nothing that you can read is recorded yet">
              The first entry comes with a charter, a proposal or a merge.
            </Empty>
          )}
        </Card>
      )}
      {(query.before || found.length > PER_PAGE) && (
        <nav class="row" aria-label="Pages">
          {query.before && <Button href={links.page("ledger", typed)}>Newest</Button>}
          {found.length > PER_PAGE && (
            <Button href={links.page("ledger", { ...typed, before: found[PER_PAGE - 1]?.seq })}>Older</Button>
          )}
        </nav>
      )}
    </>
  );
  const notice = typos.length > 0 && <MessageBanner title="Check the spelling" messages={typos} tone="wait" />;
  return renderLedger(request, filters, notice, results);
};

export const exportLedger =
  (format: keyof typeof FORMATS): Page =>
  async (request) => {
    const { viewer, account, context } = request;
    const filters = filtersOf(request);
    // Once the download has begun, it is too late to refuse.
    const problems = filters.problems.length > 0 ? filters.problems : await likelyTypos(viewer, filters.query);
    if (problems.length > 0) return refuseFilters(request, filters, "Nothing was exported", problems);
    // A notice inside the file would break parsers, so the file's name says how much is left out.
    const hidden = await entriesHiddenFrom(viewer);
    const name = `ledger-${encodeURIComponent(account)}${hidden > 0 ? `-${hidden}-entries-left-out` : ""}`;
    const { type, write } = FORMATS[format];
    return context.body(streamOf(write(wholeLedgerOf(viewer, filters.query))), 200, {
      "content-type": type,
      "content-disposition": `attachment; filename="${name}.${format}"`,
    });
  };
