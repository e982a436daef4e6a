import { parseInput } from "../../../api/operations.js";
import { proposalStory } from "../../../app/dashboard/proposals.js";
import { perform } from "../../../app/operations/index.js";
import { shortRevision } from "../../../governance/proposal.js";
import { reaches, toPlaces, WEIGHTS } from "../../../governance/score.js";
import { describeDuration } from "../../../protocol/duration.js";
import { count, series } from "../../../protocol/words.js";
import { withQuery } from "../links.js";
import { Button, Card, Empty, Figures, Heading } from "../parts/blocks.js";
import { Gauge } from "../parts/charts.js";
import { Csrf, useAccount } from "../parts/layout.js";
import { Grounds, Replayed } from "../parts/rows.js";
import { Badge, Banner } from "../parts/states.js";
import { moment, When, Words, Yaml } from "../parts/text.js";
import { line, type Page, read, whole } from "../visit.js";

type Examined = NonNullable<Awaited<ReturnType<typeof proposalStory>>["examined"]>;

const who = (people: readonly { login: string }[]) =>
  series(
    people.map(({ login }) => login),
    "and",
    30,
  );

function Votes({ supporters, opposers, approvers, changeRequesters, toppedUp, thresholds }: Examined) {
  const gauge = (name: string, has: number, needs: number, names: string) => (
    <Gauge
      name={name}
      reading={`${has} of ${needs}`}
      share={needs === 0 ? 1 : has / needs}
      tone={has >= needs ? "good" : "wait"}
    >
      {names || "Nobody yet"}
    </Gauge>
  );
  const supplied = toppedUp > 0 ? `, and ${toppedUp} that Relic supplied` : "";
  return (
    <div class="stack">
      {gauge("Supporters", supporters.length, thresholds.supporters, who(supporters))}
      {gauge("Approvals", approvers.length + toppedUp, thresholds.approvers, who(approvers) + supplied)}
      {opposers.length > 0 && <p>Opposed by {who(opposers)}.</p>}
      {changeRequesters.length > 0 && <p>Changes are asked for by {who(changeRequesters)}.</p>}
    </div>
  );
}

const Ballot = ({ action, revision }: { action: string; revision: string }) => (
  <form class="stack tight" method="post" action={action}>
    <Csrf />
    <input type="hidden" name="revision" value={shortRevision(revision)} />
    <label>
      Your reason, if you like
      <textarea name="text" rows={2} maxlength={300} />
    </label>
    <div class="row">
      {["Support", "Approve", "Oppose"].map((name) => (
        <button type="submit" name="vote" value={name.toLowerCase()}>
          {name}
        </button>
      ))}
    </div>
    <p>A vote is a comment in your name. The issue says who may approve.</p>
  </form>
);

function Clock({ openedAt, earliest, lastVoteAt, topUpAt, thresholds: { review_steps, step } }: Examined) {
  const { now } = useAccount();
  const span = review_steps * step;
  const times = { Opened: openedAt, "Last vote": lastVoteAt, "Relic supplies the missing approvals": topUpAt };
  return (
    <div class="stack">
      {earliest !== null && (
        <Gauge
          name={`Review of ${describeDuration(span)}`}
          reading={earliest > now ? ["ends ", <When at={earliest} />] : "over"}
          share={span === 0 ? 1 : 1 - (earliest - now) / span}
          tone={earliest > now ? "wait" : "good"}
        >
          The earliest adoption is at {moment(earliest)} UTC.
        </Gauge>
      )}
      <dl class="plain">
        {Object.entries(times).map(
          ([name, at]) =>
            at !== null && (
              <div class="row spread">
                <dt class="soft">{name}</dt>
                <dd>
                  <When at={at} />
                </dd>
              </div>
            ),
        )}
      </dl>
    </div>
  );
}

function Score({ score, thresholds: { min_score: least } }: Examined) {
  if (!score) return <Empty title="No score">A proposal gets one once it is valid.</Empty>;
  const { value, relevance, backing, burden } = score;
  const part = (name: string, share: number, weight: number, about: string) => (
    <Gauge name={name} reading={`${toPlaces(share)} × ${toPlaces(weight)}`} share={share}>
      {about}
    </Gauge>
  );
  return (
    <div class="stack">
      <Gauge
        name="In all"
        reading={`${toPlaces(value)}, and it needs ${toPlaces(least)}`}
        share={value}
        goal={least}
        tone={reaches(score, least) ? "good" : "wait"}
      />
      {relevance !== undefined && part("Relevance", relevance, WEIGHTS.relevance, "How well it answers its grounds")}
      {part("Backing", backing, relevance === undefined ? 1 : WEIGHTS.backing, "Supporters, of all who took a side")}
      {burden !== undefined && part("Ease", 1 - burden, WEIGHTS.ease, "Past merges that it would not have blocked")}
    </div>
  );
}

function Backtest({ backtest, kind }: Examined) {
  if (!backtest) return <Empty title="No backtest">Only a valid adoption or amendment is replayed.</Empty>;
  const { judged, holds, unknowable, held } = backtest;
  const name = kind === "amend" ? "Newly held" : "Would have been held";
  return (
    <div class="stack">
      <Figures of={{ "Merges judged": judged, [name]: holds, "Cannot tell": unknowable }} />
      {holds > 0 && (
        <ul class="plain">
          {held.map((pull) => (
            <li>
              <Replayed {...pull} />
            </li>
          ))}
          {holds > held.length && (
            <li class="soft">{count(holds - held.length, "other is", "others are")} not listed.</li>
          )}
        </ul>
      )}
    </div>
  );
}

export const proposal: Page = async (visit) => {
  const { viewer, links, given } = visit;
  const asked = read(visit, { repo: line, number: whole });
  const { repo, number, state, protocolId, url, examined } = await proposalStory(viewer, asked.repo, asked.number);
  const name = `${repo}#${number}`;
  const title = examined?.title || name;
  const lacks =
    !["review", "invalid"].includes(state) || !examined
      ? []
      : [
          ...examined.defects.map(({ line, message }) => `Line ${line}: ${message}`),
          ...examined.needs.map(({ says }) => says),
        ];
  const content = (
    <>
      <Heading
        above={[<Badge state={state} />, <span>Proposal {name}</span>]}
        title={title}
        actions={[
          state === "adopted" && protocolId && <Button href={links.protocol(protocolId)}>See the protocol</Button>,
          <Button href={url}>Open on GitHub</Button>,
        ]}
      >
        {examined?.kind && [`${examined.opener.login} asks to ${examined.kind} `, <code>{protocolId}</code>]}
      </Heading>
      {given.voted && (
        <Banner tone="good">
          <p>Your vote is on the issue. Reload this page if it is not counted yet.</p>
        </Banner>
      )}
      {lacks.length > 0 && (
        <Banner tone={state === "invalid" ? "bad" : "wait"}>
          <strong>{state === "invalid" ? "Why it is invalid" : "What it still needs"}</strong>
          <Words words={lacks} />
        </Banner>
      )}
      {examined ? (
        <div class="columns">
          <div class="stack">
            {examined.yaml && (
              <Card title="What it would ask">
                <div class="stack tight">
                  <Words words={examined.words} />
                  <Yaml text={examined.yaml} />
                </div>
              </Card>
            )}
            {examined.grounds.length > 0 && (
              <Card title="Its grounds">
                <div>
                  <Grounds grounds={examined.grounds} />
                </div>
              </Card>
            )}
            <Card title="Score">
              <Score {...examined} />
            </Card>
            <Card title="Backtest">
              <Backtest {...examined} />
            </Card>
          </div>
          <div class="stack">
            <Card
              title="Votes"
              note={
                examined.mayVote && (
                  <Ballot action={`${links.proposal(repo, number)}/votes`} revision={examined.revision} />
                )
              }
            >
              <Votes {...examined} />
            </Card>
            <Card title="The clock">
              <Clock {...examined} />
            </Card>
          </div>
        </div>
      ) : (
        <Card>
          <Empty title="Its votes are on GitHub">Relic has kept only the outcome of this proposal.</Empty>
        </Card>
      )}
    </>
  );
  return { title, section: "proposals", content };
};

export const vote: Page = async (visit) => {
  const { viewer, account, links, given, context } = visit;
  const { repo, number } = read(visit, { repo: line, number: whole });
  const reason = given.text?.replace(/\s+/g, " ").trim() || undefined;
  const ballot = { account, repo, number, reason, vote: given.vote, revision: given.revision };
  await perform(viewer, "vote", parseInput("vote", ballot));
  return context.redirect(withQuery(links.proposal(repo, number), { voted: 1 }), 303);
};
