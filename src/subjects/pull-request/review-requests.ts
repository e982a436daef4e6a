import { chooseReviewers, type ReviewNeed, silentOn } from "../../core/gate/review-requests.js";
import { type Actor, distinctActors, NOBODY } from "../../core/gate/snapshot.js";
import type { PullSubject } from "../../core/gate/subject.js";
import type { MissingApprovals } from "../../core/gate/verdict.js";
import { isAtLeast } from "../../core/protocol/holders.js";
import { CODEOWNER } from "../../core/protocol/roles.js";
import type { Repo } from "../../platform/accounts.js";
import { hasStatus } from "../../platform/github/errors.js";
import { readCollaborators } from "../../platform/github/issues/collaborators.js";
import { IssueWriter } from "../../platform/github/issues/write.js";

import { readRoster } from "../../platform/github/roster.js";
import type { Scope } from "../../platform/scope.js";
import { reviewLoads } from "../../platform/store/pulls.js";
import { withTeamLookups } from "../../sources/roles/members.js";

/** GitHub takes no more on one pull request. */
const MAX_REQUESTED = 15;

/** Asks for the reviews that are lacking. GitHub's timeline is the record of who was asked. True if it asked anyone. */
export async function askForReviews(
  scope: Scope,
  repository: Repo,
  subject: PullSubject,
  needs: readonly ReviewNeed[],
): Promise<boolean> {
  const { github, database, account } = scope;
  const { pull, members } = subject;
  if (needs.length === 0 || pull.draft) return false;
  const now = scope.clock.now();

  const largeTeams = ({ role, owners }: MissingApprovals) => members.largeTeamsOf(role, owners);
  const named = (want: MissingApprovals, known = members) => [
    ...(want.owners ? subject.ownersAmong(want.owners) : members.holders(want.role)),
    ...largeTeams(want).flatMap((team) => known.knownMembersOf(team)),
  ];
  const unlisted = (want: MissingApprovals) =>
    members.isByPermission(want.role) || named(want).some(({ id }) => id === NOBODY.id);
  // People who were already asked are expected to review, so most calls end here with no request.
  const candidatesSoFar = (want: MissingApprovals) => (unlisted(want) ? pull.asked : named(want));
  const wants = needs.flatMap((call) => call.wants);
  const expected = pull.asked.length - new Set(needs.flatMap((need) => silentOn(pull, need, now))).size;
  const covered = (want: MissingApprovals) =>
    !unlisted(want) || expected >= wants.reduce((sum, each) => sum + each.count + each.approved.length, 0);
  const soFar = { candidates: candidatesSoFar, load: () => 0 };
  if (wants.every(covered) && chooseReviewers(subject, needs, soFar, now).length === 0) return false;

  const known = await withTeamLookups(scope, members, pull.asked);
  const collaborators = wants.some(unlisted)
    ? ((await readCollaborators(github, [repository])).get(repository.id)?.items ?? [])
    : [];
  const holdersOf = (want: MissingApprovals) => {
    const byPermission = members.holdersByPermission(want.role, collaborators);
    // A stand-in's `owners` are those whom they replace.
    if (want.owners && want.role !== CODEOWNER) return byPermission;
    const byName = named(want, known).flatMap((one) =>
      one.id === NOBODY.id
        ? collaborators.filter(({ actor }) => actor.login.toLowerCase() === one.login).map(({ actor }) => actor)
        : [one],
    );
    return distinctActors([...byName, ...byPermission]);
  };
  const loads = await reviewLoads(database.prisma, account.id);
  const load = ({ id }: Actor) => loads.get(id) ?? 0;
  const byLoad = (a: Actor, b: Actor) => load(a) - load(b);
  const likeliest = distinctActors(wants.flatMap((want) => holdersOf(want).sort(byLoad).slice(0, 50)));
  // One person who cannot be asked would fail the request for all.
  const people = distinctActors([...likeliest, ...pull.asked]);
  const { permissions } = await readRoster(github, repository, { teams: [], people });
  const canBeAsked = (want: MissingApprovals, { id }: Actor) =>
    isAtLeast(permissions.get(id) ?? "none", want.owners ? "write" : "read");
  const candidates = (want: MissingApprovals) => holdersOf(want).filter((actor) => canBeAsked(want, actor));
  const room = Math.max(0, MAX_REQUESTED - pull.requested.length);
  const chosen = chooseReviewers(subject, needs, { candidates, load }, now).slice(0, room);
  if (chosen.length === 0) return false;
  try {
    await new IssueWriter(github, repository, pull.number).requestReviews(chosen.map(({ login }) => login));
    return true;
  } catch (error) {
    if (!hasStatus(error, 403, 404, 422)) throw error;
    scope.log.warn({ reason: error.message }, "GitHub refused the request for reviews");
    return false;
  }
}
