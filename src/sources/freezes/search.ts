import { z } from "zod";
import { FREEZE_VERBS } from "../../core/freezes/commands.js";
import { replyMarker } from "../../core/freezes/words.js";
import { apparentVerbs } from "../../core/governance/commands.js";
import type { Account, Repo } from "../../platform/accounts.js";
import { fallbackTo } from "../../platform/github/errors.js";
import { commentsSince, uneditedAmong } from "../../platform/github/issues/recent-comments.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import type { Db } from "../../platform/store/database.js";
import { readMemos, saveMemos } from "../../platform/store/memos.js";
import { LAG_MS, loadFacts, storeFacts } from "../facts.js";
import { findMembers, isInsider } from "../outsiders/membership.js";
import { FREEZES, freezeCommandFact, freezeFactOf, freezeReplyFact } from "./facts.js";

const PREFIX = "freezes-searched:";

/** For each repository, the time up to which its comments have been searched. Undefined without the charter's key. */
export async function searchedUpTo(db: Db, { id, charterState }: Account) {
  const since = charterState?.freezes?.since;
  if (since === undefined) return undefined;
  const times = await readMemos(db, id, PREFIX, z.number());
  return (repositoryId: number) => Math.max(since, times.get(String(repositoryId)) ?? 0);
}

/**
 * Stores the commands whose webhooks were missed, and gives the comments that it saw. Writers can edit other
 * people's comments, so one that is first seen edited is ignored. An outsider's is never parsed.
 */
export async function findMissedCommands(scope: Scope, repository: Repo) {
  const { database, account, github, clock } = scope;
  const from = (await searchedUpTo(database.prisma, account))?.(repository.id);
  if (from === undefined) return { seen: [], complete: true };
  const startedAt = clock.now();
  const { items, cutAt } = await commentsSince(github, repository, from).catch(
    fallbackTo({ items: [], cutAt: null }, 403, 404, 410),
  );
  const known = new Set((await loadFacts(scope, repository, FREEZES)).map(({ key }) => key));
  const unparsed = items
    .filter(({ id, at, own }) => at >= from && !own && !known.has(`freeze-command:${id}`))
    .filter(({ body }) => apparentVerbs(body, FREEZE_VERBS).length > 0);
  const missed = await uneditedAmong(github, unparsed);
  const strangers = missed.map(({ by }) => by).filter((by) => !isInsider(repository, by));
  if (strangers.length > 0) await findMembers(scope, repository, strangers);
  // A command with a reply was ruled on by a store that has been lost. Roles may have changed since, so the reply decides.
  const replyTo = ({ by, id }: (typeof missed)[number], among: typeof items, rulings = [true, false]) =>
    among.find(({ own, body }) => own && rulings.some((counted) => body.startsWith(replyMarker(by, id, counted))));
  const replies = await uneditedAmong(
    github,
    missed.flatMap((each) => replyTo(each, items) ?? []),
  );
  const facts = missed.flatMap((each) => {
    const ignored = freezeCommandFact.about(FREEZES, null, each.id);
    if (!replyTo(each, replies)) return isInsider(repository, each.by) ? freezeFactOf(each) : ignored;
    const command = replyTo(each, replies, [true]) ? freezeFactOf(each, { counted: true }) : ignored;
    return [command, freezeReplyFact.about(FREEZES, each.id, each.id)];
  });
  await storeFacts(scope, repository, facts);
  // The margin allows for a lagging read, and for a difference between this clock and GitHub's.
  await saveMemos(database.prisma, account.id, PREFIX, [[repository.id, cutAt ?? startedAt - LAG_MS]]);
  if (cutAt !== null)
    await scope.queue.enqueue([jobFor({ kind: "freezes", account: account.id, repository: repository.id }, "bulk")]);
  return { seen: items, complete: cutAt === null };
}
