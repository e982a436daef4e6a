import type { Actor } from "../../core/gate/snapshot.js";
import { isStateLabel, LOCKED_LABEL, stateLabel, thresholdsOf } from "../../core/governance/adoption.js";
import { parseProposal } from "../../core/governance/proposal.js";
import { outsiderReply } from "../../core/governance/status/comment.js";
import { reminderMarker, replyMarker, STATUS_MARKER } from "../../core/governance/status/markers.js";
import { type SummaryInput, summarize } from "../../core/governance/summary.js";
import { hashOf } from "../../core/protocol/hash.js";
import type { Repo } from "../../platform/accounts.js";
import { hasStatus } from "../../platform/github/errors.js";
import type { IssueFingerprintFields } from "../../platform/github/issues/changed.js";
import { eventsOf } from "../../platform/github/issues/events.js";
import type { Comment, Issue } from "../../platform/github/issues/read.js";
import { IssueWriter } from "../../platform/github/issues/write.js";
import type { Scope } from "../../platform/scope.js";
import type { Db } from "../../platform/store/database.js";
import { appendToLedger, type NewEntry } from "../../platform/store/ledger.js";
import { type StoredProposal, saveProposal } from "../../platform/store/proposals.js";
import type { Discussion } from "./discussion.js";

/** After this many replies, only the status comment explains, so that a crowd cannot spend the account's rate limit. */
const MAX_REPLIES = 10;

export function fingerprintOf({ body, closed, updatedAt, comments }: Omit<IssueFingerprintFields, "number">): string {
  return hashOf(JSON.stringify([body, closed, updatedAt, comments])).slice(0, 32);
}

/** One proposal's database row and its issue. The row is written first, and the issue is then updated to match. */
export class ProposalRecord {
  private readonly writer: IssueWriter;
  private readonly own: Comment[];
  private refused = false;

  constructor(
    readonly scope: Scope,
    readonly repository: Repo,
    readonly issue: Issue,
    public stored: StoredProposal,
  ) {
    this.writer = new IssueWriter(scope.github, repository, issue.number);
    this.own = issue.comments.filter(({ viewerDidAuthor }) => viewerDidAuthor);
  }

  /** Writers can edit the app's comments, so one whose marker is gone is still known by its id. */
  get statusComment(): Comment | undefined {
    const byId = this.own.find(({ fullDatabaseId }) => fullDatabaseId === this.stored.statusCommentId);
    return byId ?? this.own.find(({ body }) => body.startsWith(STATUS_MARKER));
  }

  /** The row's `protocolId` and `summary` after this evaluation. */
  summaryOf(discussion: Discussion, found: Pick<SummaryInput, "defects" | "review"> = {}) {
    const { issue, scope } = this;
    const parsed = parseProposal(issue.body);
    const written = parsed.ok ? parsed.value : undefined;
    const { protocols } = scope.account.rulebook;
    const before = protocols.find(
      ({ protocol }) => written?.propose !== "adopt" && protocol.id === written?.protocol.id,
    );
    const thresholds = thresholdsOf(discussion.electorate.governance, before?.protocol.amendment);
    const summary = summarize({ ...discussion, ...found, at: scope.clock.now(), issue, written, thresholds });
    // An ended proposal is not scored again, so it keeps the last score and backtest of its revision.
    const last = this.stored.summary;
    const isEnded = !found.review && !found.defects && last?.revision === summary.revision;
    const figures = isEnded && { score: last.score, backtest: last.backtest };
    return { protocolId: written?.protocol.id ?? null, summary: { ...summary, ...figures } };
  }

  async saveIn(tx: Db, changes: Partial<StoredProposal>): Promise<void> {
    const { issue, repository } = this;
    const fingerprint = fingerprintOf({ ...issue, comments: issue.comments.length });
    this.stored = { ...this.stored, ...changes, fingerprint };
    const key = { accountId: this.scope.account.id, repositoryId: repository.id, number: issue.number };
    await saveProposal(tx, key, this.stored);
  }

  /** Also appends those of the `entries` that the ledger lacks. */
  save(changes: Partial<StoredProposal>, entries: readonly NewEntry[] = []): Promise<void> {
    return this.scope.database.transaction(async (tx) => {
      const ledgered = new Set(this.stored.ledgered);
      for (const entry of entries.filter(({ key }) => !ledgered.has(key))) {
        await appendToLedger(tx, this.scope.account.id, entry);
        ledgered.add(entry.key);
      }
      await this.saveIn(tx, { ledgered: [...ledgered], ...changes });
    });
  }

  /** Writes the status comment, if one is given, and the state label. It skips whatever is already right. */
  async show(comment: string | undefined): Promise<void> {
    if (comment !== undefined) await this.unlessLocked(() => this.writeStatus(comment));
    if (!this.issue.locked && !this.refused && this.hasLockedLabel) await this.writer.removeLabel(LOCKED_LABEL);
    const { state } = this.stored;
    const wanted = state === "none" ? undefined : stateLabel(state);
    const present = this.issue.labels.filter(isStateLabel);
    for (const label of present) if (label.toLowerCase() !== wanted) await this.writer.removeLabel(label);
    if (wanted && !present.some((label) => label.toLowerCase() === wanted)) await this.writer.addLabel(wanted);
  }

  /** Shows the final comment and closes the issue, but only once: if someone reopens it, it stays open. */
  async showEnding(): Promise<void> {
    const { ending, state } = this.stored;
    await this.show(ending?.comment);
    if (!ending || this.issue.closed || eventsOf(this.issue, "ClosedEvent").length > ending.closings) return;
    await this.writer.close(state === "adopted" ? "completed" : "not_planned");
  }

  async replyTo(outsiders: readonly Actor[]): Promise<void> {
    for (const outsider of outsiders.filter(({ id }) => id !== this.issue.author.id)) {
      const { replied } = this.stored;
      if (replied.includes(outsider.id) || replied.length >= MAX_REPLIES) continue;
      const isPosted = this.own.some(({ body }) => body.startsWith(replyMarker(outsider.id)));
      if (!isPosted) await this.unlessLocked(() => this.writer.comment(outsiderReply(outsider)));
      await this.save({ replied: [...replied, outsider.id] });
    }
  }

  /** Posts one reminder for each revision. It is a new comment, because an edit notifies nobody. */
  async remind(since: number, reminder: string | undefined): Promise<void> {
    if (reminder === undefined || this.stored.reminded === since) return;
    const marker = reminderMarker(since);
    if (!this.own.some(({ body }) => body.startsWith(marker)))
      await this.unlessLocked(() => this.writer.comment(`${marker}\n${reminder}`));
    await this.save({ reminded: since });
  }

  private get hasLockedLabel(): boolean {
    return this.issue.labels.some((label) => label.toLowerCase() === LOCKED_LABEL);
  }

  /** GitHub refuses an app's comment on a locked issue, and still takes labels. Trying again would not help. */
  private async unlessLocked(write: () => Promise<unknown>): Promise<void> {
    try {
      await write();
    } catch (error) {
      if (!hasStatus(error, 403) || !(this.issue.locked || /\blocked\b/i.test(error.message))) throw error;
      if (!this.refused && !this.hasLockedLabel) await this.writer.addLabel(LOCKED_LABEL);
      this.refused = true;
    }
  }

  private async writeStatus(body: string): Promise<void> {
    const shown = this.statusComment;
    // A comment that the read lacks may be deleted, or just too new. Trying to edit it shows which.
    let id = shown?.fullDatabaseId ?? this.stored.statusCommentId;
    if (shown?.body !== body && (id === null || !(await this.writer.editComment(id, body))))
      id = await this.writer.comment(body);
    if (id !== this.stored.statusCommentId) await this.save({ statusCommentId: id });
  }
}
