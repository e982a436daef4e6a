import type { Output } from "../../../api/operations.js";
import { protocolIn } from "../../../app/dashboard/workbench.js";
import { perform } from "../../../app/operations/index.js";
import { fenced } from "../../../protocol/markdown.js";
import { count } from "../../../protocol/words.js";
import { newIssueUrl } from "../links.js";
import { toLastPage } from "../paging.js";
import { Button, Card, Empty, Heading, Pager, RepoFilter, Rows } from "../parts/blocks.js";
import { useAccount } from "../parts/layout.js";
import { Markdown, When, Yaml } from "../parts/text.js";
import { listing, type Page, read } from "../visit.js";

type Draft = Output<"friction">["patterns"][number]["drafts"][number];

function DraftRow({ repo, draft: { id, title, body, yaml, venue, backtest } }: { repo: string; draft: Draft }) {
  const { links } = useAccount();
  const issue = newIssueUrl(links.github(venue, "issues/new"), title, [body, fenced("yaml", yaml)]);
  const merges = Object.values(backtest).reduce((sum, each) => sum + each, 0);
  return (
    <div class="stack">
      <h3>
        Draft: <bdi>{protocolIn(yaml)?.title ?? title}</bdi>
      </h3>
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

function Episodes({ episodes }: Pick<Output<"episodes">, "episodes">) {
  const { links } = useAccount();
  return (
    <Rows
      of={episodes}
      row={({ id, says, repo, pulls, at }) => (
        <div class="stack">
          <p>
            <Markdown text={says} />
          </p>
          <p class="row soft">
            <span>{id}</span>
            {pulls.slice(0, 3).map((number) => (
              <a href={links.github(repo, `pull/${number}`)}>
                {repo}#{number}
              </a>
            ))}
            <When at={at} />
          </p>
        </div>
      )}
      empty={
        <Empty title="Nothing has gone wrong">
          Relic looks at each merge for reverts, broken builds and missed reviews.
        </Empty>
      }
    />
  );
}

export const episodes: Page = async (visit) => {
  const { viewer, account } = visit;
  const query = read(visit, listing);
  const found = await perform(viewer, "episodes", { account, ...query, per_page: 20 });
  const moved = toLastPage(visit, "episodes", query, { total: found.total, per_page: 20 });
  if (moved) return moved;
  const content = (
    <>
      <Heading title="Episodes">Each thing that went wrong, newest first.</Heading>
      <RepoFilter viewer={viewer} repo={query.repo} />
      <Card title={count(found.total, "episode")}>
        <Episodes episodes={found.episodes} />
      </Card>
      <Pager path="episodes" query={query} next={found.next_page} />
    </>
  );
  return { title: "Episodes", section: "friction", content };
};

export const friction: Page = async (visit) => {
  const { viewer, account, links } = visit;
  const query = read(visit, listing);
  const found = await perform(viewer, "friction", { account, ...query, per_page: 4 });
  const moved = toLastPage(visit, "friction", query, { total: found.total, per_page: 4 });
  if (moved) return moved;
  const latest = await perform(viewer, "episodes", { account, repo: query.repo, page: 1, per_page: 10 });
  const content = (
    <>
      <Heading title="Friction">What keeps going wrong, each with a protocol that might answer it.</Heading>
      <RepoFilter viewer={viewer} repo={query.repo} />
      <div class="columns">
        <div class="stack">
          {found.patterns.map(({ says, repo, drafts }) => (
            <Card title={<Markdown text={says} />} aside={repo}>
              <Rows
                of={drafts}
                row={(draft) => <DraftRow repo={repo} draft={draft} />}
                empty={
                  <p class="soft">
                    There is no draft: a protocol in force answers this, or Relic knows of none that would.
                  </p>
                }
              />
            </Card>
          ))}
          {found.patterns.length === 0 && (
            <Card>
              <Empty title="No pattern yet">It takes two episodes of one kind in one place, such as two reverts.</Empty>
            </Card>
          )}
          <Pager path="friction" query={query} next={found.next_page} />
        </div>
        <Card
          title="Latest episodes"
          aside={
            latest.total > 0 && (
              <a href={links.page("episodes", { repo: query.repo })}>See all {latest.total.toLocaleString("en-US")}</a>
            )
          }
        >
          <Episodes episodes={latest.episodes} />
        </Card>
      </div>
    </>
  );
  return { title: "Friction", section: "friction", content };
};
