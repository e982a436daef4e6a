import { z } from "zod";
import type { Collaborators } from "../../gate/members.js";
import { actorSchema, listing, UNREAD } from "../../gate/snapshot.js";
import { GitHubError, Throttled } from "../../github/errors.js";
import { readCollaborators } from "../../github/issues/collaborators.js";
import { MINUTE } from "../../protocol/duration.js";
import { readMemo, saveMemos } from "../../store/memos.js";
import type { Repo } from "../accounts.js";
import type { Scope } from "../scope.js";

const PREFIX = "collaborators:";

const remembered = listing(
  z.object({ actor: actorSchema, permission: z.enum(["admin", "write", "read", "none"]) }),
).extend({ at: z.number() });

/** Who has access to a repository, as GitHub said in the last minute. It is only for naming whom to ask. */
export async function collaboratorsOf(scope: Scope, repository: Repo): Promise<Collaborators> {
  const { database, account, clock, github, log } = scope;
  const known = await readMemo(database.prisma, account.id, `${PREFIX}${repository.id}`, remembered);
  if (known && clock.now() - known.at < MINUTE) return known;
  const read = await readCollaborators(github.inLane("bulk"), [repository]).catch((error) => {
    if (!(error instanceof Throttled || error instanceof GitHubError)) throw error;
    log.warn({ reason: error.message }, "Could not ask GitHub for a repository's collaborators");
  });
  const found = read?.get(repository.id) ?? UNREAD;
  await saveMemos(database.prisma, account.id, PREFIX, [[repository.id, { ...found, at: clock.now() }]]);
  return found;
}
