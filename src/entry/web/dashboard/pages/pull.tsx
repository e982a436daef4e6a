import { z } from "zod";
import { isMet } from "../../../../core/gate/verdict.js";
import { describeWhoCould } from "../../../../core/gate/who-could.js";
import { overlapLines } from "../../../../core/overlaps/report.js";
import { code } from "../../../../core/protocol/markdown.js";
import { count, sentence, series, shortSha } from "../../../../core/protocol/words.js";
import { pullAt, pullDetails } from "../../../../operations/dashboard/pulls.js";
import { ISSUE_PARAMS, oneLine, type Page, parseParams } from "../page.js";
import { Button, Card, Empty, Heading, List, TitleLink } from "../parts/blocks.js";
import { useAccount } from "../parts/layout.js";
import { Badge, Banner, toneOf, WithStateIcon } from "../parts/states.js";
import { dateAndTime, Markdown, Paragraph } from "../parts/text.js";

type Details = Awaited<ReturnType<typeof pullDetails>>;
type Verdict = Details["protocols"][number];

function Evidence(item: Verdict["evidence"][number]) {
  const { state, asks, says, who, who_complete: complete, discounted, evidence } = item;
  const suppliers = state === "missing" ? describeWhoCould({ who, othersCould: !complete }) : "";
  // The names have a line of their own, so they are left out of the finding.
  const finding = says.replace(` Ask ${suppliers}.`, "").replace(`Ask ${suppliers} to`, "Ask a holder to");
  return (
    <WithStateIcon state={state}>
      <strong>
        <Markdown text={sentence(asks)} />
      </strong>
      {[...(evidence ? [] : [finding]), ...discounted].map((text) => (
        <Paragraph soft text={text} />
      ))}
      {suppliers && <p>Who can supply it: {series(who, "or", 20) + (complete ? "" : ", among others")}</p>}
      {evidence && <List look="tree" of={evidence} row={Evidence} />}
    </WithStateIcon>
  );
}

function Protocol({ verdict, open, builtIn }: { verdict: Verdict; open: boolean; builtIn: boolean }) {
  const { id, title, state, consequence, responsible, because, notes, evidence } = verdict;
  const why = because.length > 0 ? [sentence(`it applies because ${series(because)}`)] : [];
  const responsibility =
    isMet({ state }) || !open || responsible === "author"
      ? []
      : [`The role ${code(responsible)} is responsible for it.`];
  const note = [...why, ...notes, ...responsibility].map((text) => <Paragraph text={text} />);
  return (
    <Card
      // A built-in protocol has no page.
      title={builtIn ? title : <TitleLink href={useAccount().links.protocol(id)} title={title} />}
      aside={[consequence !== "block" && <Badge state={consequence} />, <Badge state={state} />]}
      note={note.length > 0 && <div class="stack tight">{note}</div>}
      wrap
    >
      <List look="tree" of={evidence} row={Evidence} />
    </Card>
  );
}

function Overlaps(details: Details) {
  const { links } = useAccount();
  const lines = overlapLines(details);
  if (lines.length === 0) return null;
  return (
    <Card title="Overlaps" wrap>
      <div class="stack tight">
        {lines.map((text, nth) => {
          const other = details.overlaps[nth]?.number;
          return (
            <p>
              <Markdown text={text} /> {other && <a href={links.pull(details.repo, other)}>Open #{other}</a>}
            </p>
          );
        })}
      </div>
    </Card>
  );
}

function Pushes({ repo, pushes, earlier }: Details) {
  const { links } = useAccount();
  if (pushes.length === 0) return <Empty title="No history yet">Each change of verdict is added here.</Empty>;
  return (
    <div>
      <ol class="timeline">
        {pushes.map(({ head, changes }) => (
          <li class="stack tight">
            <a href={links.github(repo, `commit/${head}`)}>
              <code>{shortSha(head)}</code>
            </a>
            {changes.toReversed().map(({ at, pull, protocols }) => (
              <div>
                <p class="soft">
                  {dateAndTime(at)} {pull !== "open" && <Badge state={pull} />}
                </p>
                {protocols.map(({ id, state }) => (
                  <p>
                    {id} <Badge state={state} />
                  </p>
                ))}
                {protocols.length === 0 && pull === "open" && <p>No protocol holds it.</p>}
              </div>
            ))}
          </li>
        ))}
        {earlier > 0 && <li class="soft">{count(earlier, "earlier push", "earlier pushes")}</li>}
      </ol>
    </div>
  );
}

export const pull: Page = async (request) => {
  const asked = parseParams(request, ISSUE_PARAMS);
  const details = await pullDetails(request.viewer, asked.repo, asked.number);
  const { repo, number, title, author, base, head, state, standing, next, url, protocols } = details;
  const name = `${repo}#${number}`;
  const open = state === "open";
  const isBuiltIn = (id: string) => !request.viewer.scope.account.acts.some(({ protocolId }) => protocolId === id);
  const content = (
    <>
      <Heading
        above={[<Badge state={standing} />, <span>Pull request {name}</span>]}
        title={title || name}
        actions={[
          <Button href={request.links.page("ledger", { subject: name })}>In the ledger</Button>,
          <Button href={url}>Open on GitHub</Button>,
        ]}
      >
        {author && `By ${author}, `}into <code>{base}</code>, at <code>{shortSha(head)}</code>
      </Heading>
      <Banner tone={open ? toneOf(standing) : "calm"}>
        <strong>{next}</strong>
        {!open && protocols.length > 0 && (
          <p>This is its {state === "merged" ? "verdict at the merge" : "last verdict"}.</p>
        )}
      </Banner>
      <div class="columns">
        <div class="stack">
          {protocols
            .toSorted((a, b) => Number(isMet(a)) - Number(isMet(b)))
            .map((verdict) => (
              <Protocol verdict={verdict} open={open} builtIn={isBuiltIn(verdict.id)} />
            ))}
          {protocols.length === 0 && (
            <Card>
              {details.gate === "in_progress" && open ? (
                <Empty title="Relic is judging this commit">Reload the page in a moment.</Empty>
              ) : details.gate === "in_progress" ? (
                <Empty title="There is no verdict">It ended before Relic had judged this commit.</Empty>
              ) : (
                <Empty title="No protocol applies">None of their triggers matches this pull request.</Empty>
              )}
            </Card>
          )}
          <Overlaps {...details} />
        </div>
        <Card title="Push by push" aside="In UTC">
          <Pushes {...details} />
        </Card>
      </div>
    </>
  );
  return { title: `${name} ${title}`, section: "pulls", content };
};

/** Where a check's Details link leads. */
export const commit: Page = async (request) => {
  const { repo, sha } = parseParams(request, {
    repo: oneLine,
    sha: z.string().regex(/^[0-9a-f]{40,64}$/, "Write a commit's whole SHA."),
  });
  const found = await pullAt(request.viewer, repo, sha);
  return request.context.redirect(request.links.pull(found.repo, found.number));
};
