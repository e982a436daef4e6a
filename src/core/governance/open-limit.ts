import { Members } from "../gate/members.js";
import type { Rulebook } from "../gate/rulebook.js";
import type { Actor } from "../gate/snapshot.js";
import { code } from "../protocol/markdown.js";
import { governanceOf } from "../protocol/scopes.js";
import { count } from "../protocol/words.js";
import type { Failure } from "./validation.js";

/** A valid proposal, which is in review or waits for a place there. */
export interface Contender {
  repositoryId: number;
  number: number;
  opener: Actor;
  openedAt: number;
  inReview: boolean;
  /** Its `governingScope`. Each scope has its own places, apart from the charter's. */
  scope?: string | undefined;
  /** Relic sees it for the first time, as it was opened. Its webhook may have been late or lost. */
  justFound?: boolean;
}

/** Whether `governance.max_open` is all that keeps a proposal from review. */
export const onlyWaits = (defects: readonly Pick<Failure, "test">[]) =>
  defects.length > 0 && defects.every(({ test }) => test === "Within the limit");

const byAge = (a: Contender, b: Contender) =>
  a.openedAt - b.openedAt || a.repositoryId - b.repositoryId || a.number - b.number;

/** Within one second, only the numbers of one repository tell which came first. */
const isSurelyOlder = (a: Contender, b: Contender) =>
  byAge(a, b) < 0 && (a.openedAt < b.openedAt || a.repositoryId === b.repositoryId);

function isAhead(other: Contender, one: Contender): boolean {
  if (other.inReview === one.inReview) return byAge(other, one) < 0;
  return other.inReview && !(one.justFound && isSurelyOlder(one, other));
}

/**
 * Whether it may be in review. Free places go to the oldest that wait. Those in review keep theirs, except to an older
 * one that would have had it if Relic had heard of it in time.
 */
export function hasPlace(one: Contender, all: readonly Contender[], { charter, pins }: Rulebook): boolean {
  const members = new Members(charter, pins, { teams: new Map(), permissions: new Map() });
  const principal = members.principal(one.opener);
  const ahead = all.filter(
    (other) =>
      (other.repositoryId !== one.repositoryId || other.number !== one.number) &&
      other.scope === one.scope &&
      members.principal(other.opener) === principal &&
      isAhead(other, one),
  );
  return ahead.length < governanceOf(charter, one.scope).max_open;
}

/** It names none of the other proposals, which may be in private repositories. */
export function describeLimit({ login }: Actor, { charter }: Rulebook, scope?: string): string {
  const most = count(governanceOf(charter, scope).max_open, "proposal");
  const where = scope === undefined ? "" : ` for the scope ${code(scope)}`;
  return `${code(login)} already has ${most} in review${where}, which is the limit of \`governance.max_open\`. An agent and its operator count as one.`;
}
