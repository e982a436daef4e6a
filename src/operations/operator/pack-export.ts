import { z } from "zod";
import { type Export, type Exported, exportPack, reposOf } from "../../core/gate/packs/export.js";
import { confinementOf, covers, type InForce } from "../../core/gate/rulebook.js";
import { code } from "../../core/protocol/markdown.js";
import { names } from "../../core/protocol/words.js";
import { originUrl, presentRepositories } from "../../platform/accounts.js";
import type { Runtime, Scope } from "../../platform/scope.js";
import { readAccounts } from "../../platform/store/accounts.js";
import { currentScope, installedAccounts } from "./operator.js";

/** `repo` is `name` or `owner/name`. */
export const exportRequest = z
  .object({ account: z.string(), repo: z.string(), name: z.string(), keepRepos: z.boolean() })
  .partial();
export type ExportRequest = z.infer<typeof exportRequest>;

function exportOf({ account, webUrl }: Scope, { protocol, version, since, origin }: InForce): Export {
  const where = account.repositories.get(origin.repositoryId);
  const pack = origin.by === "charter" ? origin.pack : undefined;
  const only = [...account.repositories.values()].find(({ id }) => id === confinementOf(origin));
  return {
    protocol,
    repos: only ? [only.name] : reposOf(protocol),
    origin: {
      account: account.login,
      by: pack ? "pack" : origin.by,
      pack,
      version,
      topped_up: origin.by === "vote" ? origin.toppedUp : undefined,
      since: new Date(since).toISOString().slice(0, 10),
      url: where && originUrl(webUrl, where, origin),
    },
    linksTo: where && `${where.owner}/${where.name}`,
  };
}

/** One account's protocols in force, as a pack. */
export async function exportAccount(runtime: Runtime, request: ExportRequest): Promise<Exported> {
  const [repo, owner = request.account] = request.repo?.toLowerCase().split("/").reverse() ?? [];
  const ids = await installedAccounts(runtime, owner);
  const [id] = ids;
  if (id === undefined || ids.length > 1) {
    const logins = (await readAccounts(runtime.database.prisma)).filter((each) => ids.includes(each.id));
    throw new Error(`The App is on ${names(logins.map(({ login }) => login))}. Choose one with --account.`);
  }
  const scope = await currentScope(runtime, id);
  const { account } = scope;
  if (account.behind) throw new Error("The store lacks some of this account's rules. Run `relic recover` first.");
  const only = presentRepositories(account).find(({ name }) => name.toLowerCase() === repo);
  if (repo !== undefined && !only)
    throw new Error(`The App is not installed on a repository named ${code(`${account.login}/${repo}`)}.`);

  const chosen = account.rulebook.protocols.filter((each) => !only || covers(each, only));
  const name = request.name ?? account.login.toLowerCase();
  return exportPack(
    chosen.map((each) => exportOf(scope, each)),
    { name, keepRepos: request.keepRepos },
  );
}
