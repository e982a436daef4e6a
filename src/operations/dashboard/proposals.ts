import { stringify } from "yaml";
import { protocolFormat } from "../../core/gate/formats.js";
import type { Verb } from "../../core/governance/commands.js";
import { groundsFormat } from "../../core/governance/grounds.js";
import type { ParsedProposal } from "../../core/governance/proposal.js";
import type { Change } from "../../core/governance/status/protocol.js";
import { describeEpisode } from "../../core/learning/episode.js";
import { inForce, type Repo } from "../../platform/accounts.js";
import { readEpisodes } from "../../platform/store/episodes.js";
import { readProposals, type StoredProposal } from "../../platform/store/proposals.js";
import { readPulls } from "../../platform/store/pulls.js";
import { knownPull } from "../../sources/stored.js";
import { describeChange, proposalRepositoryOf } from "../member/descriptions.js";
import { notFound, recordedRepositoryNamed, type Viewer } from "../member/viewer.js";
import type { IssueAct } from "../member/votes.js";
import { showsAction, voteChoicesFor } from "./voting.js";

const MAX_HELD = 20;

export interface Ground {
  written: string;
  /** These three are set only if the viewer can see what is cited. `says` is Markdown. */
  url?: string;
  says?: string;
  title?: string | undefined;
}

async function titleOf({ scope }: Viewer, repository: Repo, number: number): Promise<string | undefined> {
  const [row] = await readPulls(scope.database.prisma, repository.id, [number]);
  return row && knownPull(row).stored?.snapshot.title;
}

/** What a proposal cites. `repository` is where it was opened. */
export async function groundsOf(viewer: Viewer, repository: Repo, written: readonly string[]): Promise<Ground[]> {
  const { scope, repositories } = viewer;
  const citations = groundsFormat.safeParse(written).data ?? [];
  const episodes = await readEpisodes(scope.database.prisma, scope.account.id, {
    repositoryIds: repositories.map(({ id }) => id),
    numbers: citations.flatMap((each) => ("friction" in each ? [each.friction] : [])),
  });
  return Promise.all(
    citations.map(async (citation): Promise<Ground> => {
      const { written } = citation;
      if ("friction" in citation) {
        const episode = episodes.find(({ id }) => id === `F-${citation.friction}`);
        return { written, ...(episode && { says: describeEpisode(episode) }) };
      }
      const { owner = repository.owner.toLowerCase(), repository: name = repository.name.toLowerCase() } = citation;
      const where = repositories.find((each) => `${each.owner}/${each.name}`.toLowerCase() === `${owner}/${name}`);
      if (!where) return { written };
      const home = `${scope.webUrl}/${where.owner}/${where.name}`;
      if ("commit" in citation) return { written, url: `${home}/commit/${citation.commit}` };
      return {
        written: written.replace(/^\d+$/, "#$&"),
        url: `${home}/issues/${citation.number}`,
        title: await titleOf(viewer, where, citation.number),
      };
    }),
  );
}

/** The history to compare a proposal with: all of it while the proposal is open, and otherwise up to its end. */
function actsBefore({ scope }: Viewer, repository: Repo, number: number, { state, summary }: StoredProposal) {
  const { acts } = scope.account;
  if (state === "review" || state === "invalid") return acts;
  const own = acts.find(
    ({ origin }) => origin.by === "vote" && origin.repositoryId === repository.id && origin.issue === number,
  );
  return acts.filter(({ version, at }) => (own ? version < own.version : at <= (summary?.examinedAt ?? 0)));
}

function changeOf(viewer: Viewer, repository: Repo, number: number, stored: StoredProposal): Change {
  const { protocolId: id, summary } = stored;
  if (!id || !summary?.kind) return {};
  const protocol = protocolFormat.safeParse(summary.source).data;
  const written: ParsedProposal | undefined =
    summary.kind === "retire"
      ? { propose: "retire", grounds: [], protocol: { id } }
      : protocol && { propose: summary.kind, grounds: [], protocol };
  const protocols = inForce(
    actsBefore(viewer, repository, number, stored).filter(({ protocolId }) => protocolId === id),
    viewer.scope.account.charterState?.scopes,
  );
  const venue = proposalRepositoryOf(viewer, repository);
  return written ? describeChange(viewer, written, { ...venue, rulebook: { ...venue.rulebook, protocols } }) : {};
}

/** Everything on a proposal's page. `did` is what the viewer has just done to the proposal. */
export async function proposalDetails(viewer: Viewer, repo: string, number: number, did?: Verb | IssueAct) {
  const { scope, repositories } = viewer;
  const repository = recordedRepositoryNamed(viewer, repo);
  const stored = (await readProposals(scope.database.prisma, repository.id, [number])).get(number);
  if (!stored || stored.state === "none") throw notFound("proposal");
  const { state, protocolId } = stored;
  const url = `${scope.webUrl}/${repository.owner}/${repository.name}/issues/${number}`;
  const shown = did !== undefined && showsAction(viewer, stored, did);
  const heading = { repo: repository.name, number, state, protocolId, url, showsAction: shown };
  if (!stored.summary) return { ...heading, summary: undefined };

  const { backtest, source, grounds, ...rest } = stored.summary;
  const protocol = protocolFormat.safeParse(source).data;
  const seen = (backtest?.held ?? []).flatMap(({ repositoryId, number }) =>
    repositories.filter(({ id }) => id === repositoryId).map((where) => ({ where, number })),
  );
  const held = await Promise.all(
    seen
      .slice(0, MAX_HELD)
      .map(async ({ where, number }) => ({ repo: where.name, number, title: await titleOf(viewer, where, number) })),
  );
  const summary = {
    ...rest,
    change: changeOf(viewer, repository, number, stored),
    yaml: protocol && stringify(protocol.source, { lineWidth: 0 }),
    grounds: await groundsOf(viewer, repository, grounds),
    // The issue shows the counts to all its readers. Only pull requests that the viewer can see are listed.
    backtest: backtest && { ...backtest, holds: backtest.held.length, held },
    choices: repository.present ? voteChoicesFor(viewer, repository, state, stored.summary) : undefined,
  };
  return { ...heading, summary };
}
