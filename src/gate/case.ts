import { type Members, type Truth, truthOf } from "./members.js";
import type { Repository } from "./rulebook.js";
import { type Actor, distinctActors, type Listing, NOBODY, pathsOf, type Snapshot } from "./snapshot.js";

/** A pull request before the gate, with what several protocols would each have to work out. */
export interface Case {
  pull: Snapshot;
  repository: Repository;
  members: Members;
  /** The changed files, under both their names. */
  paths: string[];
  contributors: Listing<Actor>;
  holds(actor: Actor, role: string): Truth;
  /** Whether this actor shares a principal with a contributor. */
  contributed(actor: Actor): Truth;
}

export function contributorsOf(pull: Snapshot, members: Members): Listing<Actor> {
  const direct = [pull.opener, ...pull.authors.items, ...pull.pushers.items];
  const delegated = direct.some((actor) => members.actsForAssignees(actor));
  return {
    items: distinctActors(delegated ? [...direct, ...pull.assignees.items] : direct),
    complete: pull.authors.complete && pull.pushers.complete && (!delegated || pull.assignees.complete),
  };
}

export function openCase(pull: Snapshot, repository: Repository, members: Members): Case {
  const contributors = contributorsOf(pull, members);
  const principals = new Set(contributors.items.map((actor) => members.principal(actor)));
  return {
    pull,
    repository,
    members,
    paths: pathsOf(pull.files.items),
    contributors,
    holds: (actor, role) => (role === "author" ? truthOf(actor.id === pull.opener.id) : members.holds(actor, role)),
    contributed: (actor) => {
      if (actor.id === NOBODY.id) return "unknown";
      if (principals.has(members.principal(actor))) return "yes";
      return contributors.complete ? "no" : "unknown";
    },
  };
}

/** Everyone whose permission the gate may ask about. */
export function peopleIn(pull: Snapshot): Actor[] {
  const reviewers = pull.reviews.items.map((review) => review.by);
  const everyone = [pull.opener, ...pull.authors.items, ...pull.pushers.items, ...pull.assignees.items, ...reviewers];
  return distinctActors(everyone).filter(({ id }) => id !== NOBODY.id);
}
