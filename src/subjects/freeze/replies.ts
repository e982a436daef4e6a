import { describeOutcome, describeRefusal, replyMarker } from "../../core/freezes/words.js";
import { DAY, HOUR } from "../../core/protocol/duration.js";
import type { Repo } from "../../platform/accounts.js";
import { fallbackTo } from "../../platform/github/errors.js";
import type { RecentComment } from "../../platform/github/issues/recent-comments.js";
import { IssueWriter } from "../../platform/github/issues/write.js";
import type { Scope } from "../../platform/scope.js";
import { storeFacts } from "../../sources/facts.js";
import { FREEZES, freezeReplyFact } from "../../sources/freezes/facts.js";
import { readFreezeHistory } from "./history.js";
import { loadCommands } from "./rulings.js";

/** For each person, so that nobody can spend the account's budget for comments. */
const MAX_REPLIES_AN_HOUR = 30;

/** Replies once to each command that has a ruling. `seen` shows a reply that a job posted just before it was stopped. */
export async function answerFreezeCommands(scope: Scope, repository: Repo, seen: readonly RecentComment[]) {
  const { account, database, clock } = scope;
  const { facts, commands } = await loadCommands(scope, repository);
  const answered = new Set(freezeReplyFact.in(facts, FREEZES));
  const github = scope.github.inLane(scope.github.lane === "bulk" ? "bulk" : "live");
  for (const [index, command] of commands.entries()) {
    const { comment, issue, by, at, ruling } = command;
    const now = clock.now();
    if (!ruling || answered.has(comment) || now - at > DAY) continue;
    const marker = replyMarker(by, comment, !ruling.fault);
    const earlier = commands.slice(0, index).filter((each) => each.by.id === by.id && at - each.at < HOUR);
    if (earlier.length < MAX_REPLIES_AN_HOUR && !seen.some(({ own, body }) => own && body.startsWith(marker))) {
      const history = await readFreezeHistory(database.prisma, account.id);
      const says = ruling.fault
        ? describeRefusal(command, ruling.fault)
        : describeOutcome(command, { rulebook: account.rulebook, repositoryId: repository.id, history, now });
      // The conversation may be locked, or gone.
      await new IssueWriter(github, repository, issue)
        .comment(`${marker}\n\n${says}`)
        .catch(fallbackTo(null, 403, 404, 410, 422));
    }
    await storeFacts(scope, repository, [freezeReplyFact.about(FREEZES, comment, comment)]);
  }
}
