import { noveltyFaults } from "../../core/governance/novelty.js";
import { repairFor } from "../../core/learning/notices.js";
import { describePattern } from "../../core/learning/patterns.js";
import { code } from "../../core/protocol/markdown.js";
import type { OpenDraft } from "../../core/ranking/state.js";
import type { Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { listProposals } from "../../platform/store/proposals.js";
import { frictionIn, type PlacedDraft } from "../../subjects/learning/friction.js";
import { healthIn } from "../../subjects/learning/health.js";

/** An amendment for each protocol that is harmful or unfillable, and that was adopted in one of these repositories. */
export async function repairsIn(scope: Scope, repositories: readonly Repo[]) {
  const { charter } = scope.account.rulebook;
  return (await healthIn(scope, { repositories })).flatMap(({ inForce, standings, gaps }) => {
    const venue = repositories.find(({ id }) => id === inForce.origin.repositoryId);
    const repair = repairFor(inForce.protocol, standings, { gaps, charter });
    const isNew = venue && repair && noveltyFaults(repair.protocol, scope.account.rulebook, [venue]).length === 0;
    return isNew ? [{ ...repair, venue, since: inForce.since }] : [];
  });
}

export interface OfferedDraft extends OpenDraft {
  /** The repository in which it is offered. `venue` is the one in which its issue would be opened. */
  repositoryId: number;
  venue: Repo;
  /** The ids of all the alternative drafts for the same problem. */
  alternativeIds: string[];
}

/**
 * Draft protocols for the friction in `repositories`, and draft amendments for the harmful protocols in `readable`. A
 * draft that was rejected or withdrawn is not offered again until there is a newer episode.
 */
export async function draftsIn(scope: Scope, repositories: readonly Repo[], readable: readonly Repo[]) {
  const { episodes, patterns } = await frictionIn(scope, repositories);
  const ended = await listProposals(scope.database.prisma, scope.account.id, { states: ["rejected", "withdrawn"] });
  const wasTurnedDown = ({ protocol, venue }: PlacedDraft, since: number) =>
    ended.some(
      ({ protocolId, repositoryId, summary }) =>
        protocolId === protocol.id && repositoryId === venue.id && (summary?.examinedAt ?? 0) >= since,
    );
  const offered = ({ protocol, title, venue, propose }: PlacedDraft) =>
    ({ id: protocol.id, title, venue, cause: propose === "adopt" ? "friction" : "harm" }) as const;

  const answers = patterns.flatMap((pattern): OfferedDraft[] => {
    const draft = pattern.drafts.find((each) => !wasTurnedDown(each, pattern.episodes[0]?.at ?? 0));
    const about = { repositoryId: pattern.repository.id, episodes: pattern.episodes.length };
    const says = `Relic has seen ${describePattern(pattern)}.`;
    return draft
      ? [{ ...offered(draft), ...about, says, alternativeIds: pattern.drafts.map(({ protocol }) => protocol.id) }]
      : [];
  });
  const repairs = (await repairsIn(scope, readable))
    .filter((draft) => !wasTurnedDown(draft, draft.since) && !answers.some(({ id }) => id === draft.protocol.id))
    .map((draft): OfferedDraft => {
      const { protocol, venue, faults } = draft;
      const says = `The protocol ${code(protocol.id)} needs repair. ${faults}`;
      return { ...offered(draft), repositoryId: venue.id, episodes: 0, says, alternativeIds: [protocol.id] };
    });
  return { episodes, drafts: [...answers, ...repairs] };
}
