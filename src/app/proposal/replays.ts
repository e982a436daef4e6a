import { openCase, ownerTeamsIn, peopleIn } from "../../gate/case.js";
import type { Protocol } from "../../gate/formats.js";
import { replay } from "../../gate/judge.js";
import type { Members } from "../../gate/members.js";
import { distinctActors } from "../../gate/snapshot.js";
import type { Replayed } from "../../governance/score.js";
import { CODEOWNER, goesByPermission } from "../../protocol/roles.js";
import type { PastPull } from "../history.js";
import { alsoAbout, readMembers } from "../roster.js";
import type { Scope } from "../scope.js";

/** What the protocol makes of these pull requests, in their order. Roles are today's: GitHub keeps no others. */
export async function replayAll(
  scope: Scope,
  protocol: Protocol,
  members: Members,
  pulls: readonly PastPull[],
): Promise<Replayed[]> {
  const byRepository = new Map<number, Members>();
  if (protocol.roles.some(({ role }) => goesByPermission(role) || role === CODEOWNER)) {
    for (const { repository } of pulls) {
      if (byRepository.has(repository.id)) continue;
      const snapshots = pulls.filter((pull) => pull.repository.id === repository.id).map(({ snapshot }) => snapshot);
      const owners = snapshots.flatMap((snapshot) => ownerTeamsIn(snapshot, scope.account.login));
      byRepository.set(
        repository.id,
        await readMembers(scope, repository, distinctActors(snapshots.flatMap(peopleIn)), owners),
      );
    }
  }
  const asksTeams = byRepository.size === 0 && protocol.roles.some(({ role }) => members.largeTeamsOf(role).length > 0);
  const known = await alsoAbout(scope, members, asksTeams ? pulls.flatMap(({ snapshot }) => peopleIn(snapshot)) : []);
  return pulls.map(({ repository, snapshot }) => ({
    repository,
    number: snapshot.number,
    outcome: replay(protocol, openCase(snapshot, repository, byRepository.get(repository.id) ?? known)),
  }));
}
