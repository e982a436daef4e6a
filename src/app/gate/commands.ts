import type { z } from "zod";
import type { Case } from "../../gate/case.js";
import { commandFault } from "../../gate/commands.js";
import type { Protocol } from "../../gate/formats.js";
import type { Actor, Command, commandSchema, Listing } from "../../gate/snapshot.js";
import { hasStatus } from "../../github/errors.js";
import { IssueWriter } from "../../github/issues/write.js";
import type { PullRead } from "../../github/pulls/read.js";
import { commandLinesIn } from "../../governance/commands.js";
import { DAY } from "../../protocol/duration.js";
import { clip, code } from "../../protocol/markdown.js";
import { addFacts } from "../../store/facts.js";
import type { Repo } from "../accounts.js";
import type { Scope } from "../scope.js";
import { answeredFact, commandFact, type Facts } from "./facts.js";
import type { Provenance } from "./pushers.js";

const FULL_SHA = 40;
/** So that nobody can spend the account's budget for comments. */
const MOST_REPLIES_EACH = 10;

export type Posted = z.infer<typeof commandSchema>;

/** The attestations and waivers in a comment. */
export function postedIn(comment: { id: number; by: Actor; at: number; body: string }): Posted[] {
  const { body, ...posted } = comment;
  return commandLinesIn(body).flatMap(({ rest: line, place }) => {
    const [first = "", second = "", third = "", ...rest] = clip(line, 600).split(/\s+/);
    const [verb, name = "", sha = ""] = [first, second, third].map((word) =>
      word.toLowerCase().replace(/^[`"']+|[`"'.,:;]+$/g, ""),
    );
    if (verb !== "attest" && verb !== "waive") return [];
    return [{ ...posted, verb, name, sha, note: rest.join(" "), ...(place !== "plain" && { place }) }];
  });
}

/** A short SHA is easy to forge a twin for, so it means only the commit that was the head when it was posted. */
function commitNamed({ sha, at }: Posted, pull: PullRead, { own, arrivedAt }: Provenance): string | null {
  const head = pull.headRefOid;
  if (sha.length >= FULL_SHA)
    return [head, ...own.map(({ after }) => after), ...pull.commits.items.map((commit) => commit.sha)].includes(sha)
      ? sha
      : null;
  const earlier = own.filter((push) => push.at < at).sort((a, b) => a.at - b.at);
  const then = arrivedAt !== undefined && at > arrivedAt ? head : earlier.at(-1)?.after;
  return sha.length >= 7 && then?.startsWith(sha) ? then : null;
}

type Commented = Pick<PullRead, "number" | "comments">;

/** Writers can edit other people's comments, so one that is first seen already edited gives no command. */
function unheardOn(pull: Commented, facts: Facts): Posted[] {
  const told = facts.commands(pull.number);
  return (pull.comments?.items ?? [])
    .filter(
      ({ fullDatabaseId, lastEditedAt, viewerDidAuthor }) =>
        !lastEditedAt && !viewerDidAuthor && !told.some(({ id }) => id === fullDatabaseId),
    )
    .flatMap(({ fullDatabaseId: id, author: by, createdAt: at, body }) => postedIn({ id, by, at, body }));
}

export function postedOn(pull: Commented, facts: Facts): Posted[] {
  return [...facts.commands(pull.number), ...unheardOn(pull, facts)].sort((a, b) => a.id - b.id);
}

/** Keeps the commands that a read found as a webhook's are kept, so that no later edit or deletion unmakes them. */
function keepUnheard(scope: Scope, repository: Repo, pull: Commented, facts: Facts): Promise<void> {
  const unheard = unheardOn(pull, facts);
  const place = { accountId: scope.account.id, repositoryId: repository.id, at: scope.clock.now() };
  const found = [...new Set(unheard.map(({ id }) => id))].map((comment) => {
    const commands = unheard.filter(({ id }) => id === comment);
    return { ...commandFact(pull.number, comment, commands), ...place };
  });
  return addFacts(scope.database.prisma, found);
}

export function commandsOf(pull: PullRead, facts: Facts, provenance: Provenance, until: number): Listing<Command> {
  const items = postedOn(pull, facts).filter(({ at }) => at <= until);
  return {
    items: items.map((posted) => ({ ...posted, commit: commitNamed(posted, pull, provenance) })),
    complete: pull.comments?.complete ?? false,
  };
}

const markerOf = ({ by, id }: Command) => `<!-- relic:reply ${by.id} ${id} -->`;

/** Takes note of each command, and tells whoever gave one that does not count why, once. */
export async function answerCommands(
  scope: Scope,
  repository: Repo,
  heard: { pull: Commented; subject: Case; applying: Protocol[]; facts: Facts },
) {
  const { pull, subject, applying, facts } = heard;
  await keepUnheard(scope, repository, pull, facts);
  const now = scope.clock.now();
  const answered = facts.answered(pull.number);
  const fresh = subject.pull.commands.items.filter(({ id, at }) => !answered.includes(id) && now - at < DAY);
  const replies = (pull.comments?.items ?? []).filter(({ viewerDidAuthor }) => viewerDidAuthor).map(({ body }) => body);

  for (const command of new Map(fresh.map((each) => [each.id, each])).values()) {
    const faults = fresh
      .filter(({ id }) => id === command.id)
      .flatMap((each) => {
        const fault = commandFault(subject, applying, each);
        return fault
          ? [`${code(`/relic ${each.verb} ${each.name}`)} from ${code(each.by.login)} does not count: ${fault}`]
          : [];
      });
    const theirs = replies.filter((body) => body.startsWith(`<!-- relic:reply ${command.by.id} `));
    if (
      faults.length > 0 &&
      theirs.length < MOST_REPLIES_EACH &&
      !theirs.some((body) => body.startsWith(markerOf(command)))
    ) {
      const body = [markerOf(command), ...faults].join("\n\n");
      replies.push(body);
      await new IssueWriter(scope.github, repository, pull.number).comment(body).catch((error) => {
        // The conversation may be locked.
        if (!hasStatus(error, 403, 404, 422)) throw error;
      });
    }
    await addFacts(scope.database.prisma, [
      { ...answeredFact(pull.number, command.id), accountId: scope.account.id, repositoryId: repository.id, at: now },
    ]);
  }
}
