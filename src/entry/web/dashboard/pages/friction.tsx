import { fenced } from "../../../../core/protocol/markdown.js";
import { count } from "../../../../core/protocol/words.js";
import type { Output } from "../../../../operations/api/operations.js";
import { protocolIn } from "../../../../operations/dashboard/workbench.js";
import { perform } from "../../../../operations/member/index.js";
import { recordedRepositoryNamed, type Viewer } from "../../../../operations/member/viewer.js";
import { newIssueUrl } from "../links.js";
import { LIST_PARAMS, type Page, parseParams } from "../page.js";
import { Button, Card, Empty, Heading, Rows } from "../parts/blocks.js";
import { useAccount } from "../parts/layout.js";
import { listView, Pager, ROWS_PER_PAGE, redirectIfPastEnd } from "../parts/list-view.js";
import { ARCHIVED_OR_GONE, countedRepositoriesNote, RepoFilter } from "../parts/repositories.js";
import { Markdown, Paragraph, RelativeTime, Yaml } from "../parts/text.js";

const PULLS_SHOWN = 3;
const PATTERNS_PER_PAGE = 4;
const NO_DRAFT =
  "There is no draft for you: a protocol in force answers this, Relic knows of none that would, or it would be proposed in a repository that you cannot read.";

type Draft = Output<"friction">["patterns"][number]["drafts"][number];

function DraftRow({ repo, draft: { id, title, body, yaml, venue, backtest, says } }: { repo: string; draft: Draft }) {
  const { links } = useAccount();
  const issue = newIssueUrl(links.github(venue, "issues/new"), title, [body, fenced("yaml", yaml)]);
  const merges = Object.values(backtest).reduce((sum, each) => sum + each, 0);
  return (
    <div class="stack">
      <h3>
        Draft: <bdi>{protocolIn(yaml)?.title ?? title}</bdi>
      </h3>
      {says && <Paragraph text={says} />}
      <p class="soft">
        It would have held {backtest.held} of the last {count(merges, "merge")}.
        {!issue && " It is too long for a link to GitHub, so propose it from the workbench."}
      </p>
      <div class="stack tight">
        <Yaml text={yaml} />
        <div class="row">
          {issue && (
            <Button href={issue} primary>
              Open as an issue
            </Button>
          )}
          <Button href={links.page("workbench", { repo, draft: id })}>Edit in the workbench</Button>
        </div>
      </div>
    </div>
  );
}

function Episodes({ viewer, episodes }: { viewer: Viewer } & Pick<Output<"episodes">, "episodes">) {
  const { links } = useAccount();
  const isPresent = (repo: string) => viewer.repositories.some(({ name }) => name === repo);
  const linkTo = (repo: string, number: number) =>
    isPresent(repo) ? links.github(repo, `pull/${number}`) : links.page("ledger", { subject: `${repo}#${number}` });
  const row = ({ id, says, repo, pulls, at }: (typeof episodes)[number]) => (
    <div class="stack">
      <Paragraph text={says} />
      <p class="row soft">
        <span>{id}</span>
        {pulls.slice(0, PULLS_SHOWN).map((number) => (
          <a href={linkTo(repo, number)}>{`${repo}#${number}`}</a>
        ))}
        {pulls.length > PULLS_SHOWN && <span>and {pulls.length - PULLS_SHOWN} more</span>}
        {pulls.length === 0 && <span>{repo}</span>}
        {!isPresent(repo) && <span>({ARCHIVED_OR_GONE})</span>}
        <RelativeTime at={at} />
      </p>
    </div>
  );
  return (
    <Rows of={episodes} row={row}>
      <Empty title="Nothing has gone wrong">
        Relic looks at each merge for reverts, broken builds and missed reviews.
      </Empty>
    </Rows>
  );
}

export const episodes: Page = async (request) => {
  const { viewer, account } = request;
  const query = parseParams(request, LIST_PARAMS);
  const found = await perform(viewer, "episodes", { account, ...query, per_page: ROWS_PER_PAGE });
  const content = (
    <>
      <Heading title="Episodes">Each thing that went wrong, newest first.</Heading>
      <RepoFilter repositories={viewer.recorded} repo={query.repo} />
      <Card title={count(found.total, "episode")} note={countedRepositoriesNote(viewer)}>
        <Episodes viewer={viewer} episodes={found.episodes} />
      </Card>
    </>
  );
  return listView(request, "episodes", query, found, { title: "Episodes", section: "friction", content });
};

export const friction: Page = async (request) => {
  const { viewer, account, links } = request;
  const query = parseParams(request, LIST_PARAMS);
  const found = await perform(viewer, "friction", { account, ...query, per_page: PATTERNS_PER_PAGE });
  const redirect = redirectIfPastEnd(request, "friction", query, found.total, PATTERNS_PER_PAGE);
  if (redirect) return redirect;
  const chosen = query.repo === undefined ? undefined : recordedRepositoryNamed(viewer, query.repo);
  const latest = await perform(viewer, "episodes", { account, repo: query.repo, page: 1, per_page: 10 });
  const content = (
    <>
      <Heading title="Friction">What keeps going wrong, each with a protocol that might answer it.</Heading>
      <RepoFilter repositories={viewer.recorded} repo={query.repo} />
      <div class="columns">
        <div class="stack">
          {found.patterns.map(({ says, repo, drafts, why_no_draft: why }) => (
            <Card title={<Markdown text={says} />} aside={repo}>
              <Rows of={drafts} row={(draft) => <DraftRow repo={repo} draft={draft} />}>
                <p class="soft">{why ? `There is no draft. ${why}` : NO_DRAFT}</p>
              </Rows>
            </Card>
          ))}
          {found.total === 0 && (
            <Card>
              {chosen?.present === false ? (
                <Empty title={`This repository is ${ARCHIVED_OR_GONE}`}>
                  Its episodes are kept. Nothing can be proposed for it, so Relic looks for no patterns.
                </Empty>
              ) : (
                <Empty title="No pattern yet">
                  It takes two episodes of one kind in one place, such as two reverts.
                  {viewer.recorded.length > viewer.repositories.length &&
                    ` Those in a repository that is ${ARCHIVED_OR_GONE} make none.`}
                </Empty>
              )}
            </Card>
          )}
          <Pager path="friction" query={query} next={found.next_page} />
        </div>
        <Card
          title="Latest episodes"
          note={countedRepositoriesNote(viewer)}
          aside={
            latest.total > 0 && (
              <a href={links.page("episodes", { repo: query.repo })}>See all {latest.total.toLocaleString("en-US")}</a>
            )
          }
        >
          <Episodes viewer={viewer} episodes={latest.episodes} />
        </Card>
      </div>
    </>
  );
  return { title: "Friction", section: "friction", content };
};
