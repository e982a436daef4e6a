import { pino } from "pino";
import type { Rulebook } from "../../core/gate/rulebook.js";
import { type Account, Accounts } from "../../platform/accounts.js";
import type { Installation } from "../../platform/github/installation.js";
import type { Scope } from "../../platform/scope.js";
import { systemClock } from "../../platform/store/clock.js";
import type { Database } from "../../platform/store/database.js";
import type { Overview } from "./repository.js";

export interface Scopes extends Pick<Scope, "database" | "account"> {
  with(github: Installation): Scope;
}

/** What the sources are given in a trial. It has no queue and no App, which they use only to write. */
export function scopesFor(
  database: Database,
  { repository, owner, pulls }: Overview,
  rulebook: Rulebook,
  { homeRepo, webUrl }: Pick<Scope, "homeRepo" | "webUrl">,
): Scopes {
  const account: Account = {
    ...{ ...owner, login: repository.owner, installationId: 0, status: "active", charterState: null, behind: null },
    ...{ compared: true, edition: 0, rulebook, acts: [], repositories: new Map([[repository.id, repository]]) },
  };
  // With a clock that is behind GitHub's, a merge would be judged as it stood some time before.
  const latest = Math.max(...pulls.map(({ updatedAt }) => updatedAt));
  const shared: Omit<Scope, "github" | "queue" | "app"> = {
    ...{ database, account, accounts: new Accounts(), homeRepo, webUrl, log: pino({ level: "silent" }) },
    clock: { ...systemClock, now: () => Math.max(Date.now(), latest) },
  };
  const app: Pick<Scope["app"], "readLogin"> = { readLogin: async () => "" };
  return { database, account, with: (github) => ({ ...shared, app, github }) as Scope };
}
