import type { z } from "zod";
import type { FollowUp } from "../gate/emergency/follow-up.js";
import type { Members, Roster } from "../gate/members.js";
import type { Repository } from "../gate/repository.js";
import type { Rulebook } from "../gate/rulebook.js";
import type { Actor, Snapshot } from "../gate/snapshot.js";
import type { Summary } from "../governance/summary.js";
import type { Edits } from "../overlaps/edits.js";
import type { cardDetailsSchema, cardListsSchema, cardReadSchema, RepositoryInfo } from "./card.js";

/** What an issue and a pull request have in common. */
export interface Work
  extends Omit<z.infer<typeof cardDetailsSchema>, "pull">,
    Omit<z.infer<typeof cardListsSchema>, "requested"> {
  number: number;
}

export interface OpenPull extends Work, z.infer<typeof cardReadSchema> {
  /** The last read, updated from later webhooks. Lists that were never read are marked incomplete. */
  snapshot: Snapshot;
  roster: Roster;
  /** Whether the gate has judged this head by the rules in force. */
  judged: boolean;
  /** The names of Relic's checks that are a pass on the head. */
  passes: string[];
  branch: string;
  /** The branch that it merges into. In a stack, this differs from the base whose rules judge it. */
  onto: string;
  fork: boolean;
  /** Auto-merge is on. */
  merging: boolean;
  conflicts: boolean;
  /** Where it edits, if its diff has been read. */
  edits?: Edits | undefined;
}

export interface RecentMerge {
  number: number;
  base: string;
  at: number;
  /** The opener's id. */
  by: number;
  paths: string[];
}

export interface OpenProposal {
  number: number;
  valid: boolean;
  summary: Summary;
  /** The size of the friction pattern that it was drafted from, or 0. */
  episodes: number;
}

/** A proposal that Relic has drafted and nobody has submitted. */
export interface OpenDraft {
  id: string;
  /** Whether it answers a pattern of friction, or repairs a protocol that does harm. */
  cause: "friction" | "harm";
  title: string;
  /** Markdown. */
  says: string;
  episodes: number;
}

/** One repository's open work. */
export interface RepositoryState extends RepositoryInfo {
  repository: Repository;
  pulls: OpenPull[];
  issues: Work[];
  /** The numbers of the issues that someone has claimed. */
  claimed: number[];
  /** Recent merges. */
  landed: RecentMerge[];
  episodes: { at: number; paths: string[] }[];
  proposals: OpenProposal[];
  drafts: OpenDraft[];
  /** The merges in an emergency that await a review. */
  followUps?: FollowUp[];
}

/** Where the account's GitHub has its pages and its REST API. */
export interface Addresses {
  webUrl: string;
  apiUrl: string;
}

export interface State {
  github: Addresses;
  rulebook: Rulebook;
  repoStates: RepositoryState[];
}

export interface Access {
  members: Members;
  /** Whether GitHub lets them push and merge. */
  writes: boolean;
}

export interface Member {
  actor: Actor;
  /** By repository id. The member cannot see a repository that is absent. */
  access: ReadonlyMap<number, Access>;
}
