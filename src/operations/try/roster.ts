import type { Roster } from "../../core/gate/members.js";
import { needsIn, peopleForTeams, peopleNeeded, teamsNeeded } from "../../core/gate/needs.js";
import type { Rulebook } from "../../core/gate/rulebook.js";
import { distinctActors } from "../../core/gate/snapshot.js";
import { participantsIn, peopleIn } from "../../core/gate/subject.js";
import { names } from "../../core/protocol/words.js";
import { repoParams } from "../../platform/github/installation.js";
import { listCollaborators } from "../../platform/github/permissions.js";
import type { ReadOnlyGitHub } from "../../platform/github/read-only.js";
import { readRoster } from "../../platform/github/roster.js";
import { lookUpInTeams } from "../../platform/github/teams.js";
import type { Gaps } from "./gaps.js";
import type { ReadPull } from "./read.js";
import type { Overview } from "./repository.js";

const COLLABORATOR_PAGES = 2;
export const ROSTER_REQUESTS = 12;

/**
 * Reads who holds which role. Most of that comes before the pull requests, so that a trial that is cut short can judge
 * what it has. The function that it returns looks up the rest, for the people who took part in them.
 */
export async function beginRoster(github: ReadOnlyGitHub, overview: Overview, rulebook: Rulebook, gaps: Gaps) {
  const { repository } = overview;
  const needs = needsIn(rulebook, repository);
  const readTeams = async (teams: readonly string[]) => {
    const wanted = { teams, people: [] };
    return (await github.one((client) => readRoster(client, repository, wanted)).catch(gaps.tolerate))?.teams ?? [];
  };
  const teams = new Map(await readTeams(needs.teams));
  // GitHub lists collaborators only to someone who can push.
  const listed = await github
    .one((client) => listCollaborators(client, repoParams(repository), COLLABORATOR_PAGES))
    .catch(gaps.tolerate);
  const permissions = new Map(listed?.items.map(({ actor, permission }) => [actor.id, permission]));

  return async (read: readonly ReadPull[]): Promise<Roster> => {
    const pulls = read.map(({ snapshot }) => snapshot);
    const canPush = new Map(read.flatMap(({ reviewers }) => reviewers.map((each) => [each.actor.id, each.canPush])));
    const owners = teamsNeeded(needs, pulls, rulebook.account).filter((team) => !needs.teams.includes(team));
    const named = new Map([...teams, ...(await readTeams(owners))]);
    const inTeams = pulls.flatMap((pull) => peopleForTeams(needs, pull));
    const searched = await github
      .one((client) => lookUpInTeams(client, named, inTeams), ROSTER_REQUESTS)
      .catch(gaps.tolerate);

    if (listed?.complete) {
      for (const { id } of pulls.flatMap(peopleIn)) permissions.set(id, permissions.get(id) ?? "none");
    } else if (listed) {
      const needed = distinctActors(pulls.flatMap((pull) => [...participantsIn(pull), ...peopleNeeded(needs, pull)]));
      const people = needed.filter(({ id }) => !permissions.has(id));
      const rest = await github
        .one((client) => readRoster(client, repository, { teams: [], people }), ROSTER_REQUESTS)
        .catch(gaps.tolerate);
      for (const [id, permission] of rest?.permissions ?? []) permissions.set(id, permission);
    } else {
      const owner = overview.owner.personal && pulls.flatMap(peopleIn).find(({ login }) => login === repository.owner);
      if (owner) permissions.set(owner.id, "admin");
      gaps.note(
        "GitHub did not list who can write here, which it tells only someone who can. An approval counts as a writer's if GitHub shows that the reviewer can push. What rests on any other access is unknown.",
      );
    }
    const hidden = [...needs.teams, ...owners].filter((team) => !named.has(team));
    if (hidden.length > 0)
      gaps.note(
        `GitHub did not show ${names(hidden)}. That takes a member's token with the scope \`read:org\`. What rests on it is unknown.`,
      );
    return { teams: searched ?? named, permissions, canPush };
  };
}
