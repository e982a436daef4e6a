import { OUT_OF_PLACE } from "../../core/gate/commands.js";
import { type FollowUp, followUpMarker, threadOf } from "../../core/gate/emergency/follow-up.js";
import { followUpText, followUpTitle, reviewerFault, reviewerRole } from "../../core/gate/emergency/review.js";
import type { Members } from "../../core/gate/members.js";
import { distinctActors } from "../../core/gate/snapshot.js";
import { code } from "../../core/protocol/markdown.js";
import type { Repo } from "../../platform/accounts.js";
import { fallbackTo } from "../../platform/github/errors.js";
import { readConversation, type Thread } from "../../platform/github/issues/conversation.js";
import { findMarkedIssue, openIssue, rewriteIssue } from "../../platform/github/issues/own.js";
import { IssueWriter } from "../../platform/github/issues/write.js";
import { jobFor } from "../../platform/jobs.js";
import type { Scope } from "../../platform/scope.js";
import { appendToLedger } from "../../platform/store/ledger.js";
import { refuseCommands } from "../../reconciler/replies.js";
import { answeredFact, commandsOn, type PostedCommand } from "../../sources/comments/commands.js";
import { loadFollowUp, removeFollowUp, saveFollowUp, saveLateReview } from "../../sources/emergencies/follow-ups.js";
import { aboutPull, LAG_MS, loadFacts } from "../../sources/facts.js";
import { readMembers } from "../../sources/roles/members.js";
import { overdueJob } from "./overdue.js";
import { followUpSubject } from "./start.js";

/** Keeps the issue of a merge in an emergency open until it is reviewed. Each write is safe to repeat after a crash. */
export async function syncFollowUp(scope: Scope, repository: Repo, pull: number): Promise<void> {
  const followUp = await loadFollowUp(scope, { repository: repository.id, pull });
  if (followUp) await new FollowUpJob(scope, repository, followUp).run();
}

class FollowUpJob {
  constructor(
    private readonly scope: Scope,
    private readonly repository: Repo,
    private followUp: FollowUp,
  ) {}

  async run(): Promise<void> {
    const { scope, repository, followUp } = this;
    const { hasIssuesEnabled, thread } = await readConversation(scope.github, repository, threadOf(followUp));
    const inPlace = followUp.onPull || (followUp.issue && hasIssuesEnabled);
    if (thread && inPlace) await this.show(thread, await this.takeReviews(thread));
    else if (!followUp.review) await (hasIssuesEnabled ? this.open() : this.moveToPull());
    if (this.followUp.review) await removeFollowUp(scope, followUp);
    else await this.pointToIssue();
  }

  /** Replies to a review that was given on the pull request, where it has an issue. */
  private async pointToIssue(): Promise<void> {
    const { scope, repository, followUp } = this;
    const { pull: number } = followUp;
    if (threadOf(followUp) === number) return;
    const conversation = { number, comments: [], facts: await loadFacts(scope, repository, aboutPull(number)) };
    const commands = (await commandsOn(scope, repository, conversation)).filter(({ verb }) => verb === "reviewed");
    await refuseCommands(scope, repository, conversation, commands, () => `post it on #${threadOf(followUp)}.`);
  }

  /** Opens the issue, or another in place of one that was deleted or transferred. */
  private async open(): Promise<void> {
    const { scope, repository, followUp } = this;
    const now = scope.clock.now();
    // GitHub may not show a new issue yet.
    const shownBy = (followUp.issue?.openedAt ?? 0) + LAG_MS;
    if (now < shownBy) return scope.queue.schedule(this.again, shownBy);

    const sought = { login: await scope.app.readLogin(), marker: followUpMarker(followUp.pull) };
    const found = await findMarkedIssue(scope.github, repository, { ...sought, since: followUp.mergedAt });
    const body = async () => this.text(await readMembers(scope, repository, []), false);
    const number =
      found?.number ??
      (await openIssue(scope.github, repository, { title: followUpTitle(followUp), body: await body() }));
    if (number === undefined) return this.moveToPull();
    await this.save({ issue: { number, openedAt: now }, onPull: undefined });
    // One that was opened before a crash may have been closed or reviewed since.
    if (found) await scope.queue.enqueue([this.again]);
  }

  /** An issue in another repository would show the change to other readers, so the pull request takes its place. */
  private async moveToPull(): Promise<void> {
    if (this.followUp.onPull) return;
    await this.save({ onPull: true });
    await this.scope.queue.enqueue([this.again]);
  }

  /** Records the first `/relic reviewed` that counts, and replies to those before it. */
  private async takeReviews({ comments }: Thread): Promise<Members> {
    const { scope, repository, followUp } = this;
    const number = threadOf(followUp);
    const conversation = { number, comments, facts: await loadFacts(scope, repository, aboutPull(number)) };
    // One that was refused does not come to count when its author gains the role.
    const answered = answeredFact.in(conversation.facts, aboutPull(number));
    const commands = (await commandsOn(scope, repository, conversation)).filter(
      ({ id, verb, at }) => verb === "reviewed" && at >= followUp.mergedAt && !answered.includes(id),
    );
    const members = await readMembers(scope, repository, distinctActors(commands.map(({ by }) => by)));
    const faultOf = ({ by, place }: PostedCommand) => {
      if (place) return `${OUT_OF_PLACE[place]}.`;
      const fault = reviewerFault(scope.account.rulebook.charter, members, followUp, by);
      return fault && `${code(by.login)} ${fault}.`;
    };
    const counted = commands.find((command) => !faultOf(command));
    if (counted && !followUp.review) await this.recordReview(counted);
    await refuseCommands(scope, repository, conversation, commands.filter(faultOf), faultOf);
    return members;
  }

  private async recordReview({ id: comment, by, at, note }: PostedCommand): Promise<void> {
    const { scope, repository } = this;
    const { pull, head } = this.followUp;
    const reviewed = { ...this.followUp, review: { by, note, at, comment } };
    await scope.database.transaction(async (tx) => {
      await appendToLedger(tx, scope.account.id, {
        ...{ key: `emergency_review:${repository.id}:${pull}`, kind: "emergency_review", at, actor: by },
        ...{ subject: `${repository.name}#${pull}`, repositoryId: repository.id },
        data: { head, issue: threadOf(reviewed), note, comment },
      });
      await saveFollowUp(scope, reviewed, tx);
      if (at >= reviewed.dueAt) await saveLateReview(scope, reviewed, tx);
      await scope.queue.enqueue([overdueJob(scope)], tx);
    });
    this.followUp = reviewed;
  }

  private async show(thread: Thread, members: Members): Promise<void> {
    const { scope, repository, followUp } = this;
    const { pull, onPull, review } = followUp;
    const text = this.text(members, thread.locked);
    if (!onPull) {
      if (thread.body === text && thread.closed === (review !== undefined)) return;
      return rewriteIssue(scope.github, repository, threadOf(followUp), text, review && "completed");
    }
    const shown = thread.comments.find(({ own, body }) => own && body.startsWith(followUpMarker(pull)));
    if (thread.locked || shown?.body === text) return;
    const writer = new IssueWriter(scope.github, repository, pull);
    await (shown ? writer.editComment(shown.id, text) : writer.comment(text)).catch(fallbackTo(null, 403, 422));
  }

  private text(members: Members, locked: boolean): string {
    const { followUp, repository } = this;
    const { charter } = this.scope.account.rulebook;
    const role = reviewerRole(charter, followUp);
    // Anyone can read a public repository's issues, so they name no holder of the role.
    const reviewers = (repository.private ? members.holders(role) : [])
      .filter((holder) => !members.isAgent(holder) && !reviewerFault(charter, members, followUp, holder))
      .map(({ login }) => login);
    return followUpText(followUp, { role, reviewers: reviewers.sort(), locked });
  }

  private get again() {
    return jobFor(followUpSubject(this.scope, this.repository.id, this.followUp.pull));
  }

  private save(changes: Partial<FollowUp>): Promise<void> {
    this.followUp = { ...this.followUp, ...changes };
    return saveFollowUp(this.scope, this.followUp);
  }
}
