import { z } from "zod";
import { ENTRY_KINDS } from "../../../app/dashboard/entries.js";
import { type Entry, ledgerOf, wholeLedgerOf } from "../../../app/dashboard/ledger.js";
import { narrowed } from "../../../app/operations/viewer.js";
import { DAY } from "../../../protocol/duration.js";
import { FORMATS, streamOf } from "../export.js";
import type { Links } from "../links.js";
import { Button, Card, Choice, Empty, Heading, RepoChoice } from "../parts/blocks.js";
import { useAccount } from "../parts/layout.js";
import { Badge, toneOf } from "../parts/states.js";
import { longDay, timeOfDay } from "../parts/text.js";
import { line, type Page, read, type Visit, whole } from "../visit.js";

const PER_PAGE = 50;
const day = z.iso.date("Write a date such as 2026-01-31.").optional();
const FILTERS = {
  repo: line.optional(),
  kind: line.optional(),
  actor: line.optional(),
  subject: line.optional(),
  from: day,
  to: day,
};

function filtersOf(visit: Visit) {
  const typed = read(visit, FILTERS);
  const { from, to, actor, ...rest } = typed;
  const times = { from: from ? Date.parse(from) : undefined, until: to ? Date.parse(to) + DAY : undefined };
  return { typed, query: { ...rest, ...times, actor: actor?.replace(/^@/, "") } };
}

function linkOf({ kind, repo, subject }: Entry, links: Links): string | undefined {
  if (["adoption", "amendment", "retirement"].includes(kind)) return links.protocol(subject);
  const [, number, sha] = /(?:#(\d+)|@([0-9a-f]+))$/.exec(subject) ?? [];
  if (!repo) return undefined;
  if (!number) return sha && links.github(repo, `commit/${sha}`);
  return links[["hold", "waiver", "merge", "bypass"].includes(kind) ? "pull" : "proposal"](repo, Number(number));
}

function Line(entry: Entry) {
  const { at, kind, subject, actor, says } = entry;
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
      </p>
      <span class="soft">{actor}</span>
    </li>
  );
}

export const ledger: Page = async (visit) => {
  const { viewer, links } = visit;
  const { typed, query } = filtersOf(visit);
  const { before } = read(visit, { before: whole.optional() });
  const found = await ledgerOf(viewer, { ...query, before }, PER_PAGE + 1);
  const days: Entry[][] = [];
  for (const entry of found.slice(0, PER_PAGE)) {
    const last = days.at(-1);
    if (last?.[0]?.at.slice(0, 10) === entry.at.slice(0, 10)) last.push(entry);
    else days.push([entry]);
  }
  const field = (label: string, name: keyof typeof typed, more: object) => (
    <label>
      {label}
      <input name={name} value={typed[name]} {...more} />
    </label>
  );
  const content = (
    <>
      <Heading
        title="Ledger"
        actions={Object.keys(FORMATS).map((format) => (
          <Button href={links.page(`ledger.${format}`, typed)}>Export {format.toUpperCase()}</Button>
        ))}
      >
        Every vote, hold, waiver and merge, the last recorded first. Times are in UTC.
      </Heading>
      <form class="fields">
        <RepoChoice viewer={viewer} repo={typed.repo} />
        <Choice label="Kind" name="kind" any="All" options={ENTRY_KINDS} chosen={typed.kind} />
        {field("Who", "actor", { placeholder: "A login" })}
        {field("About", "subject", { placeholder: "app#12, or an id" })}
        {field("From", "from", { type: "date" })}
        {field("To", "to", { type: "date" })}
        <button type="submit">Filter</button>
      </form>
      {days.map((entries) => (
        <Card title={longDay(entries[0]?.at ?? 0)}>
          <div>
            <ol class="timeline">
              {entries.map((entry) => (
                <Line {...entry} />
              ))}
            </ol>
          </div>
        </Card>
      ))}
      {days.length === 0 && (
        <Card>
          {Object.keys(typed).length > 0 || before ? (
            <Empty title="No entry matches">
              <a href={links.page("ledger")}>Clear the filters</a> to see them all.
            </Empty>
          ) : (
            <Empty title="Nothing is recorded yet">The first entry comes with a charter, a proposal or a merge.</Empty>
          )}
        </Card>
      )}
      {(before || found.length > PER_PAGE) && (
        <nav class="row" aria-label="Pages">
          {before && <Button href={links.page("ledger", typed)}>Newest</Button>}
          {found.length > PER_PAGE && (
            <Button href={links.page("ledger", { ...typed, before: found[PER_PAGE - 1]?.seq })}>Older</Button>
          )}
        </nav>
      )}
    </>
  );
  return { title: "Ledger", section: "ledger", content };
};

export const exportLedger =
  (format: keyof typeof FORMATS): Page =>
  async (visit) => {
    const { query } = filtersOf(visit);
    // Once the download has begun, it is too late to refuse.
    narrowed(visit.viewer, query.repo);
    const { type, write } = FORMATS[format];
    return visit.context.body(streamOf(write(wholeLedgerOf(visit.viewer, query))), 200, {
      "content-type": type,
      "content-disposition": `attachment; filename="ledger-${encodeURIComponent(visit.account)}.${format}"`,
    });
  };
