import { z } from "zod";
import { commandFault } from "../core/gate/commands.js";
import type { Protocol } from "../core/gate/formats.js";
import type { GateSubject } from "../core/gate/subject.js";
import { DAY } from "../core/protocol/duration.js";
import { code } from "../core/protocol/markdown.js";
import type { Repo } from "../platform/accounts.js";
import { fallbackTo } from "../platform/github/errors.js";
import { listOwnComments } from "../platform/github/issues/own.js";
import { IssueWriter } from "../platform/github/issues/write.js";
import type { Scope } from "../platform/scope.js";
import { answeredFact, type Conversation, type PostedCommand } from "../sources/comments/commands.js";
import { aboutPull, defineFact, LAG_MS, loadFacts, storeFacts, storeNewFact } from "../sources/facts.js";

/** So that nobody can spend the account's budget for comments. */
const MAX_REPLIES_EACH = 10;

/** The first line of each reply. The comments are not always read, so it is stored too. */
const repliedFact = defineFact("replied", z.string());
const markerOf = ({ by, id }: PostedCommand) => `<!-- relic:reply ${by.id} ${id} -->`;

/** The head whose job has begun to reply to a comment. */
const replyingFact = defineFact("replying", z.string());

/**
 * The jobs of a pull request's old and new heads can run at once, so the first to come has two minutes to reply. An
 * earlier try may have posted the reply and lost GitHub's answer.
 */
async function turnToReply(scope: Scope, repository: Repo, number: number, command: PostedCommand, head: string) {
  const about = aboutPull(number);
  const turn = replyingFact.about(about, head, command.id);
  if (await storeNewFact(scope, repository, turn)) return "mine";
  const taken = (await loadFacts(scope, repository, about)).filter(({ key }) => key === turn.key);
  const isOver = taken.every(({ at }) => scope.clock.now() - at > LAG_MS);
  if (!isOver && !replyingFact.in(taken, about).includes(head)) return "another's";
  const own = await listOwnComments(scope.github, repository, number);
  return own.some(({ body }) => body.startsWith(markerOf(command))) ? "posted" : "mine";
}

/** Replies to the commands on a pull request or a deployment that do not count. */
export function answerCommands(
  scope: Scope,
  repository: Repo,
  conversation: Conversation,
  { subject, applying }: { subject: GateSubject; applying: readonly Protocol[] },
) {
  const { emergency } = scope.account.rulebook.charter;
  const { head, commands } = subject.commit;
  return refuseCommands(scope, repository, { ...conversation, head }, commands.items, (command) =>
    commandFault(subject, applying, command, emergency),
  );
}

/** Replies once to each command that has a fault, with the reason. */
export async function refuseCommands<Command extends PostedCommand>(
  scope: Scope,
  repository: Repo,
  { number, comments, facts, head = "" }: Conversation & { head?: string },
  commands: readonly Command[],
  faultOf: (command: Command) => string | undefined,
) {
  const about = aboutPull(number);
  const answered = answeredFact.in(facts, about);
  const fresh = commands.filter(({ id, at }) => !answered.includes(id) && scope.clock.now() - at < DAY);
  const markers = new Set([
    ...repliedFact.in(facts, about),
    ...comments.filter(({ own }) => own).map(({ body }) => body.split("\n", 1).join()),
  ]);
  for (const command of new Map(fresh.map((each) => [each.id, each])).values()) {
    const faults = fresh
      .filter(({ id }) => id === command.id)
      .flatMap((each) => {
        const fault = faultOf(each);
        return fault
          ? [`${code(`/relic ${each.verb} ${each.name}`)} from ${code(each.by.login)} does not count: ${fault}`]
          : [];
      });
    const marker = markerOf(command);
    const theirs = [...markers].filter((each) => each.startsWith(`<!-- relic:reply ${command.by.id} `));
    const done = [answeredFact.about(about, command.id, command.id)];
    if (faults.length > 0 && theirs.length < MAX_REPLIES_EACH && !markers.has(marker)) {
      const turn = await turnToReply(scope, repository, number, command, head);
      if (turn === "another's") continue;
      markers.add(marker);
      done.push(repliedFact.about(about, marker, command.id));
      const writer = new IssueWriter(scope.github, repository, number);
      // The conversation may be locked. The check, or the deployment's issue, then says so.
      if (turn === "mine")
        await writer.comment([marker, ...faults].join("\n\n")).catch(fallbackTo(null, 403, 404, 422));
    }
    await storeFacts(scope, repository, done);
  }
}
