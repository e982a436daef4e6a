import { needsAttention } from "../../../../core/learning/health.js";
import { count } from "../../../../core/protocol/words.js";
import { openFollowUpsOf } from "../../../../operations/dashboard/emergencies.js";
import { openPullsOf } from "../../../../operations/dashboard/pulls.js";
import { freezesIn } from "../../../../operations/member/freezes.js";
import { perform } from "../../../../operations/member/index.js";
import { healthIn } from "../../../../subjects/learning/health.js";
import { findLeftoverRulesets, type LeftoverRulesets } from "../../../../subjects/ruleset/leftovers.js";
import type { Query } from "../links.js";
import type { Page } from "../page.js";
import { ActionList } from "../parts/actions.js";
import { Card, Empty, Figures, Heading, Row, Rows } from "../parts/blocks.js";
import { OpenFollowUps } from "../parts/emergencies.js";
import { Freezes } from "../parts/freezes.js";
import { ProposalRow, PullRow } from "../parts/rows.js";
import { Badge, Banner, Notice } from "../parts/states.js";
import { Markdown, Paragraph } from "../parts/text.js";

const FIRST_FEW = { page: 1, per_page: 5 };

/** Only the `visible` repositories are named. */
function StrandedRulesets({ of, visible }: { of: readonly LeftoverRulesets[]; visible: readonly { id: number }[] }) {
  if (of.length === 0) return null;
  const named = of.filter(({ id }) => visible.some((each) => each.id === id));
  const others = of.length - named.length;
  return (
    <Banner tone="bad">
      {named.map(({ name, says, mend, url }) => (
        <p>
          <Markdown text={`${says} ${mend}`} /> <a href={url}>Open the rules of {name}</a>
        </p>
      ))}
      {others > 0 && (
        <p>
          Relic's ruleset blocks every merge in {count(others, "repository", "repositories")} that Relic no longer
          governs, and cannot show you. An owner sees here which, and what to do.
        </p>
      )}
    </Banner>
  );
}

export const overview: Page = async ({ viewer, account, links }) => {
  const { scope, repositories } = viewer;
  const { rulebook } = scope.account;
  const waiting = await perform(viewer, "next", { account, detail: "short", ...FIRST_FEW });
  const open = await openPullsOf(viewer, undefined, FIRST_FEW);
  const proposed = await perform(viewer, "proposals", { account, state: "open", ...FIRST_FEW });
  const health = await healthIn(scope, { repositories });
  const needingAttention = health.flatMap(({ inForce: { protocol }, standings }) =>
    standings.filter(needsAttention).map((standing) => ({ protocol, ...standing })),
  );
  const all = (path: string, total: number, query?: Query) =>
    total > 0 && (
      <a href={links.page(path, query)}>{total > FIRST_FEW.per_page ? `See all ${total}` : "See the list"}</a>
    );

  const attentionRow = ({ protocol, standing, says }: (typeof needingAttention)[number]) => (
    <Row href={links.protocol(protocol.id)} title={protocol.title} aside={<Badge state={standing} />}>
      <Paragraph soft text={says} />
    </Row>
  );

  const content = (
    <>
      <Heading title="Overview">The repositories of {account} that you can read.</Heading>
      <StrandedRulesets of={await findLeftoverRulesets(scope)} visible={viewer.recorded} />
      <Freezes of={freezesIn(viewer, repositories)} />
      {!rulebook.chartered && (
        <Banner tone="info">
          <p>
            <strong>This account has no charter yet.</strong> Relic's setup page has one ready to commit. Whoever runs
            Relic has the link, and <code>npm start -- --setup</code> prints a new one.
          </p>
          <p>
            Or write one with <code>relic init</code>, and push it to the repository <code>{scope.homeRepo}</code>.
          </p>
        </Banner>
      )}
      {rulebook.charter.mode === "observe" && (
        <Notice tone="info">
          Relic is observing: it shows every verdict and holds nothing. To enforce them, take <code>mode: observe</code>{" "}
          out of the charter.
        </Notice>
      )}
      <Card>
        <Figures
          of={{
            "Open pull requests": open.total,
            "Open proposals": proposed.total,
            "Protocols in force": health.length,
            "Uses of those protocols": health.reduce((sum, { tally }) => sum + tally.uses, 0),
          }}
        />
      </Card>
      <OpenFollowUps of={await openFollowUpsOf(viewer)} />
      <div class="columns">
        <div class="stack">
          <Card title="Waits on you" aside={all("next", waiting.total)}>
            <ActionList actions={waiting.actions} />
          </Card>
          <Card title="Open pull requests" aside={all("pulls", open.total)}>
            <Rows of={open.pulls} row={PullRow}>
              <Empty title="None is open">
                Pull requests into a governed branch are listed here, with their verdicts.
              </Empty>
            </Rows>
          </Card>
        </div>
        <div class="stack">
          <Card title="Open proposals" aside={all("proposals", proposed.total, { state: "open" })}>
            <Rows of={proposed.proposals} row={ProposalRow}>
              <Empty title="Nothing is up for a vote">
                Start from <a href={links.page("friction")}>what keeps going wrong</a>, or write a protocol in the{" "}
                <a href={links.page("workbench")}>workbench</a>.
              </Empty>
            </Rows>
          </Card>
          <Card title="Protocols that need attention" aside={<a href={links.page("protocols")}>All protocols</a>}>
            <Rows of={needingAttention} row={attentionRow}>
              <Empty title="None needs attention">
                One that is idle, often waived or impossible to meet shows up here.
              </Empty>
            </Rows>
          </Card>
        </div>
      </div>
    </>
  );
  return { title: "Overview", section: "", content };
};
