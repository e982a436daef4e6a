import { authorshipOf } from "../../core/audit/push.js";
import { MINUTE } from "../../core/protocol/duration.js";
import { defineRoute, inRepository } from "../../platform/webhooks/route.js";
import { branchPushIn } from "../../sources/commits/pushes.js";
import { factOf, rulesOn } from "./facts.js";

/** Every update of a governed branch goes on the ledger, as a merge or as a push. Creating a branch is neither. */
const pushRoute = defineRoute(["push"], (event, context) => {
  const { account, repository, now } = context;
  const found = branchPushIn(event, now);
  if (!found?.push.before || !account || !repository) return {};
  const { branch, push } = found;
  const rules = rulesOn(account.rulebook, repository, branch);
  const late = now - push.at > MINUTE;
  // The branch may have been governed when a late webhook's push was made.
  if (!rules && !(late && branch === repository.defaultBranch)) return {};
  const listed = { commits: event.commits.length, authorship: authorshipOf(event.commits) };
  return {
    facts: [factOf({ ...push, branch, ...listed, ...(!late && { rules }) })],
    jobs: [{ subject: { kind: "push", ...inRepository(context), branch, sha: push.after }, priority: "bulk" }],
  };
});

export const PUSH_ROUTES = [pushRoute];
