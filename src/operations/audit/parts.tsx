import type { Child } from "hono/jsx";
import { shortSha } from "../../core/protocol/words.js";
import type { AuditException, AuditRow, Opening } from "./shapes.js";
import * as words from "./words.js";

// The HTML report and the dashboard's page are both made of these.

export const AUDIT_STYLE = `
.audit { table-layout: fixed; }
.audit :where(th, td) { padding: .55rem 1rem .55rem 0; text-align: left; vertical-align: top; }
.audit th { font-weight: 600; }
.audit tr > :last-child { padding-right: 0; }
.audit p { margin: 0; }
.audit tr { break-inside: avoid; }
.audit .date { white-space: nowrap; }
.audit .soft { font-size: inherit; }
.audit .plain { display: grid; gap: .2rem; }
.audit .plain + .plain { margin-top: .4rem; }
.changes th:nth-child(1) { width: 27%; }
.changes th:nth-child(2) { width: 15%; }
.changes th:nth-child(3) { width: 31%; }
.periods th:not(:last-child) { width: 19%; }
`;

const COLUMNS = ["The change", "Who made it", "What stood behind it", "Exceptions"] as const;
const TONES = { waiver: "wait", emergency: "wait", bypass: "bad", observed: "calm" };

const Head = ({ names }: { names: readonly string[] }) => (
  <thead>
    <tr>
      {names.map((name) => (
        <th scope="col">{name}</th>
      ))}
    </tr>
  </thead>
);

export const ChangesHead = () => <Head names={COLUMNS} />;

/** Keeps a line from breaking inside a date. */
const Sentence = ({ text }: { text: string }) => (
  <bdi>
    {text.split(/(\d{4}-\d\d-\d\d)/).map((part, index) => (index % 2 ? <span class="date">{part}</span> : part))}
  </bdi>
);

const Lines = ({ of, soft }: { of: readonly Child[]; soft?: boolean }) =>
  of.length === 0 ? null : (
    <ul class={soft ? "plain soft" : "plain"}>
      {of.map((line) => (
        <li>{typeof line === "string" ? <Sentence text={line} /> : line}</li>
      ))}
    </ul>
  );

function Exception({ of, row, clock }: { of: AuditException; row: AuditRow; clock: words.Clock }) {
  const review = words.describeReview(of, clock);
  return (
    <>
      <span class={`badge ${TONES[of.kind]}`}>{of.kind}</span>{" "}
      <Sentence text={words.describeException(of, row, clock)} />
      {review && <p>{of.review ? <Sentence text={review} /> : <strong>{review}</strong>}</p>}
    </>
  );
}

export function ChangeRow({ row, clock }: { row: AuditRow; clock: words.Clock }) {
  const { repo, pull, title, commit, by, formerName, exceptions } = row;
  const approvals = (counted: boolean) =>
    row.approvals.filter((each) => each.counted === counted).map((each) => words.describeApproval(each, clock));
  const protocols = row.protocols.map(words.describeProtocol);
  return (
    <tr>
      <td>
        <p>
          <strong>{pull === null ? repo : `${repo}#${pull}`}</strong> <bdi>{title}</bdi>
        </p>
        <p>
          <bdi>{words.describeAction(row)}</bdi>
        </p>
        <p class="soft">
          <time datetime={row.at}>{clock(row.at)}</time>
          {by && ` by ${by}`}
        </p>
        <p class="soft">
          {commit && <code title={commit}>{shortSha(commit)}</code>} ledger entry {row.ledger}
          {formerName && `, in what was then ${formerName}`}
        </p>
      </td>
      <td data-label={COLUMNS[1]}>
        <Lines of={row.contributors.map(words.describeContributor)} />
      </td>
      <td data-label={COLUMNS[2]}>
        <Lines of={protocols.map((text) => <strong>{text}</strong>)} />
        <Lines of={[...approvals(true), ...words.describeChecks(row), ...words.describeTests(row)]} />
        <Lines
          soft
          of={[
            ...(protocols.length === 0 && row.kind !== "push" ? ["No protocol applied."] : []),
            ...approvals(false),
            ...row.unknown,
          ]}
        />
      </td>
      <td data-label={COLUMNS[3]}>
        <Lines of={exceptions.map((of) => <Exception {...{ of, row, clock }} />)} />
      </td>
    </tr>
  );
}

function Table({ names, rows }: { names: readonly string[]; rows: readonly (readonly string[])[] }) {
  return (
    <table class="audit periods stacked">
      <Head names={names} />
      <tbody>
        {rows.map((cells) => (
          <tr>
            {cells.map((text, index) => (
              <td data-label={names[index]}>
                <Sentence text={text} />
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

type OpeningProps = { opening: Opening; clock: words.Clock };

export function Coverage({ opening, clock }: OpeningProps) {
  const gaps = opening.gaps.map(({ repo, from, until, says }) => [
    repo ?? "All",
    clock(from),
    clock(words.lastSecond(until)),
    says,
  ]);
  return (
    <>
      <p class={`banner ${opening.ledger.ok ? "good" : "bad"}`}>{words.describeLedger(opening)}</p>
      <p>
        {words.describeExtent(opening)} {gaps.length === 0 && "Relic knows of no gap in what it saw in this period."}
      </p>
      {gaps.length > 0 && <Table names={["Not seen", "From", "To", "Why"]} rows={gaps} />}
      <p class="soft">{opening.limits}</p>
      <p class="soft">{words.TERMS}</p>
    </>
  );
}

export const Freezes = ({ opening, clock }: OpeningProps) => (
  <Table
    names={["Time", "What happened"]}
    rows={opening.freezes.map((each) => [clock(each.at), words.describeFreeze(each, clock)])}
  />
);
