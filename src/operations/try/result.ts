import type { Protocol } from "../../core/gate/formats.js";
import type { Replay } from "../../core/gate/judge.js";
import { protocolsFor, type Rulebook } from "../../core/gate/rulebook.js";
import type { PullSubject } from "../../core/gate/subject.js";
import { describeEpisode, type Episode, type Kind } from "../../core/learning/episode.js";
import type { Counts } from "../../core/learning/exact-test.js";
import type { Consequence } from "../../core/protocol/binding.js";
import type { Repo } from "../../platform/accounts.js";
import { bestPaying, charterToKeep, countsOf } from "./best.js";
import { agentsIn, outcomeOf, whyUnmet, worstOutcome } from "./outcomes.js";
import type { Listed } from "./repository.js";

export interface TriedPull {
  number: number;
  title: string;
  url: string;
  mergedAt?: string;
  /** If not, every outcome is "unknown". */
  read: boolean;
  /** Of the protocols that block, together. */
  outcome: Replay;
  /** By id. */
  protocols: Record<string, Replay>;
  /** In Markdown, for each protocol that held it or is unknown. */
  why: Record<string, string>;
  agents: string[];
  /** What it went on to cause. `says` is Markdown. */
  friction: { kind: Kind; says: string }[];
}

/** What `relic try` found, which is also its JSON. Its sentences are Markdown. */
export interface Trial {
  repository: string;
  /** What GitHub refused or stopped, or why there was nothing to replay. */
  message?: string;
  requests: number;
  protocols: { id: string; title: string; consequence: Consequence }[];
  /** Each newest first. */
  merges: TriedPull[];
  open: TriedPull[];
  /** The merges, by whether they would have been held and went on to cause friction. */
  friction: Counts;
  best: { id: string; title: string; counts: Counts; drafted: boolean; mayBeChance: boolean }[];
  /** A charter of `best`, in YAML. Null if that is empty. */
  charter: string | null;
  /** What was left unread, and what history cannot tell. */
  notes: string[];
}

type Findings = Omit<Trial, "repository" | "message" | "requests" | "notes">;

export const NO_FINDINGS: Findings = {
  protocols: [],
  merges: [],
  open: [],
  friction: countsOf([]),
  best: [],
  charter: null,
};

export interface History {
  rulebook: Rulebook;
  repository: Repo;
  webUrl: string;
  /** `subject` is undefined for one that was not read. */
  pulls: readonly { listed: Listed; subject: PullSubject | undefined }[];
  episodes: readonly Episode[];
}

function judgePull({ listed, subject }: History["pulls"][number], protocols: readonly Protocol[], history: History) {
  const { repository, webUrl, episodes } = history;
  const { number, title, mergedAt } = listed;
  const outcomes = protocols.map((protocol) => ({
    protocol,
    outcome: subject ? outcomeOf(protocol, subject) : ("unknown" as const),
  }));
  const blocking = outcomes.filter(({ protocol }) => protocol.consequence === "block");
  const unmet = outcomes.filter(({ outcome }) => outcome === "held" || outcome === "unknown");
  return {
    ...{ number, title, url: `${webUrl}/${repository.owner}/${repository.name}/pull/${number}` },
    ...(mergedAt !== undefined && { mergedAt: new Date(mergedAt).toISOString() }),
    read: subject !== undefined,
    outcome: subject ? worstOutcome(blocking.map(({ outcome }) => outcome)) : "unknown",
    protocols: Object.fromEntries(outcomes.map(({ protocol, outcome }) => [protocol.id, outcome])),
    why: subject
      ? Object.fromEntries(
          unmet.map(({ protocol }) => [protocol.id, whyUnmet(protocol, subject, mergedAt !== undefined)]),
        )
      : {},
    agents: subject ? agentsIn(subject) : [],
    friction: episodes
      .filter(({ causes }) => causes.includes(number))
      .map((episode) => ({ kind: episode.kind, says: describeEpisode(episode) })),
  } satisfies TriedPull;
}

/** Judges all that was read. It makes no request. */
export function findingsIn(history: History): Findings {
  const { rulebook, repository } = history;
  const protocols = protocolsFor(rulebook, repository);
  const judged = history.pulls.map((each) => ({ ...each, pull: judgePull(each, protocols, history) }));
  const merged = judged
    .filter(({ pull }) => pull.mergedAt)
    .map((each) => ({ ...each, caused: each.pull.friction.length > 0 }));
  const past = merged.flatMap(({ subject, caused }) => (subject ? [{ subject, caused }] : []));
  const best = bestPaying(protocols, past, rulebook.charter);
  const kept = best.map(({ protocol }) => protocol);
  return {
    protocols: protocols.map(({ id, title, consequence }) => ({ id, title, consequence })),
    merges: merged.map(({ pull }) => pull),
    open: judged.map(({ pull }) => pull).filter(({ mergedAt }) => !mergedAt),
    friction: countsOf(merged.map(({ pull: { outcome }, caused }) => ({ outcome, caused }))),
    best: best.map(({ protocol: { id, title }, ...rest }) => ({ id, title, ...rest })),
    charter: kept.length > 0 ? charterToKeep(kept, rulebook.charter) : null,
  };
}
