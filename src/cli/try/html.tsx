import type { Replay } from "../../core/gate/judge.js";
import { count } from "../../core/protocol/words.js";
import { Markdown, Paragraph } from "../../entry/web/dashboard/parts/text.js";
import { htmlReport } from "../../operations/report/shell.js";
import type { Trial, TriedPull } from "../../operations/try/result.js";
import { printable } from "../terminal.js";
import { summarize } from "./summary.js";

const EXAMPLES = 3;
const CAUSES = 20;
const TONES: Record<Replay, string> = { held: "bad", passed: "good", exempt: "good", unknown: "calm" };

const STYLE = `
main { max-width: 56rem; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: .8rem 1rem; margin: 1.2rem 0; }
ol { padding-left: 1.6rem; }
h3 code, .counts code { font-weight: 700; }
.pulls li { padding: .35rem 0; border-top: 1px solid var(--line); break-inside: avoid; }
.pulls .soft { display: block; font-size: .9rem; }
.counts td:first-child .soft { display: block; }
.counts code { overflow-wrap: normal; }
@media screen and (max-width: 44rem) { .counts th, .counts td { padding-right: .4rem; } .counts .number { font-size: .8rem; } .wide { display: none; } }
@media print { main { max-width: none; } pre { break-inside: avoid; } }
`;

type Summary = ReturnType<typeof summarize>;

const Paragraphs = ({ of }: { of: readonly string[] }) => <Paragraph text={of.join(" ")} />;

const Pull = ({
  pull,
  says,
  badge,
}: {
  pull: TriedPull;
  says: string;
  badge?: [text: string, tone: string] | false;
}) => (
  <li>
    <a href={pull.url}>#{pull.number}</a> <bdi>{printable(pull.title)}</bdi>{" "}
    {badge && <span class={`badge ${badge[1]}`}>{badge[0]}</span>}
    <span class="soft">
      <Markdown text={says} />
    </span>
  </li>
);

function Figures({ trial, summary: { merges, open, causes } }: { trial: Trial; summary: Summary }) {
  const figures = [
    [`${merges.held} of ${trial.merges.length}`, "merges held"],
    [`${trial.friction.heldCaused} of ${causes.length}`, "causes of friction held"],
    [`${open.held} of ${trial.open.length}`, "open pull requests held"],
    [`${trial.merges.filter(({ agents }) => agents.length > 0).length} of ${trial.merges.length}`, "merges by agents"],
  ];
  return (
    <dl class="figures">
      {figures
        .filter(([value]) => value !== "0 of 0")
        .map(([value, label]) => (
          <div>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

const Protocols = ({ protocols }: Pick<Summary, "protocols">) => (
  <>
    <table class="counts">
      <thead>
        <tr>
          <th>Protocol</th>
          <th class="number">Held</th>
          <th class="number">Passed</th>
          <th class="number wide">Exempt</th>
          <th class="number">Unknown</th>
          <th class="number wide">Open, held</th>
        </tr>
      </thead>
      <tbody>
        {protocols.map(({ id, title, blocks, merges, open }) => (
          <tr>
            <td>
              <code>{id}</code> {!blocks && <span class="badge calm">only advises</span>}
              <span class="soft">{title}</span>
            </td>
            <td class="number">{merges.held}</td>
            <td class="number">{merges.passed}</td>
            <td class="number wide">{merges.exempt}</td>
            <td class="number">{merges.unknown}</td>
            <td class="number wide">{open.held}</td>
          </tr>
        ))}
      </tbody>
    </table>
    {protocols
      .filter(({ examples, doubts }) => examples.length + doubts.length > 0)
      .map(({ id, examples, doubts }) => (
        <>
          <h3>
            Examples for <code>{id}</code>
          </h3>
          <ul class="plain pulls">
            {examples.slice(0, EXAMPLES).map(({ pull, says }) => (
              <Pull
                {...{ pull, says }}
                badge={pull.mergedAt ? pull.friction.length > 0 && ["caused friction", "wait"] : ["open", "calm"]}
              />
            ))}
            {doubts.map((doubt) => (
              <Pull {...doubt} badge={["unknown", TONES.unknown]} />
            ))}
          </ul>
        </>
      ))}
  </>
);

const Findings = ({ trial, summary }: { trial: Trial; summary: Summary }) => (
  <>
    <Figures {...{ trial, summary }} />
    <Paragraphs of={summary.headline} />
    <h2>What would have been held</h2>
    <Protocols protocols={summary.protocols} />
    <h2>Friction</h2>
    <Paragraphs of={summary.friction} />
    {summary.causes.length > 0 && (
      <ul class="plain pulls">
        {summary.causes.slice(0, CAUSES).map((pull) => (
          <li>
            <a href={pull.url}>#{pull.number}</a> <span class={`badge ${TONES[pull.outcome]}`}>{pull.outcome}</span>{" "}
            <Markdown text={pull.friction.map(({ says }) => says).join(" ")} />
          </li>
        ))}
        {summary.causes.length > CAUSES && <li>And {count(summary.causes.length - CAUSES, "other")}.</li>}
      </ul>
    )}
    <h2>Agents</h2>
    <Paragraphs of={summary.agents} />
    <h2>The protocols that would have paid best</h2>
    {trial.charter ? (
      <>
        <ol>
          {summary.best.map((text) => (
            <li>
              <Markdown text={text} />
            </li>
          ))}
        </ol>
        <Paragraph text={summary.keep} />
        <pre>{trial.charter}</pre>
      </>
    ) : (
      <p>{summary.whyNone}</p>
    )}
    <h2>What this cannot tell</h2>
    <ul>
      {trial.notes.map((text) => (
        <li>
          <Markdown text={text} />
        </li>
      ))}
    </ul>
  </>
);

/** The report as one file. `rules` says what it was judged by. */
export function htmlOf(trial: Trial, rules: string): string {
  const summary = summarize(trial);
  const title = `Relic on ${trial.repository}`;
  return htmlReport(
    { title, style: STYLE },
    <>
      <h1>{title}</h1>
      <Paragraph soft text={`A trial under ${rules}. ${summary.period} ${summary.cost}`} />
      {trial.message && (
        <p class="banner wait">
          <Markdown text={trial.message} />
        </p>
      )}
      {summary.found && <Findings {...{ trial, summary }} />}
    </>,
  );
}
