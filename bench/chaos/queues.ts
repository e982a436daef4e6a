import { z } from "zod";
import { headOf, squashed } from "./acts/pulls.js";
import type { Chronicle } from "./chronicle.js";
import { type Account, latest, type Word } from "./model/history.js";
import type { Weather } from "./weather.js";

const inRepository = z.object({ repository: z.object({ full_name: z.string() }) });
const pullEvent = z.object({ pull_request: z.object({ number: z.number(), merged: z.boolean() }) });
const groupEvent = z.object({
  reason: z.string().optional(),
  merge_group: z.object({ head_sha: z.string(), head_ref: z.string(), base_sha: z.string() }),
});

const FOLLOWED = /^merge_group\.|^pull_request\.(enqueued|dequeued|closed)$/;

/**
 * Adds to the history what GitHub's merge queues do by themselves: build, merge and remove. It goes by the webhooks
 * that the sandbox starts, whether or not they reach Relic.
 */
export class Queues {
  readonly #unread: { payload: unknown; word: Word }[] = [];

  constructor(
    private readonly chronicle: Chronicle,
    private readonly weather: Weather,
    private readonly accounts: Account[],
  ) {}

  /** The webhook waits for `catchUp`, since whatever caused it is not in the history yet. */
  hear(payload: unknown, word: Word): void {
    if (FOLLOWED.test(`${word.event}.${word.action}`)) this.#unread.push({ payload, word });
  }

  catchUp(): void {
    for (const { payload, word } of this.#unread.splice(0)) {
      const { full_name } = inRepository.parse(payload).repository;
      const account = known(
        this.accounts.find(({ repo }) => repo === full_name),
        full_name,
      );
      if (word.event === "pull_request") this.#pullMoved(account, pullEvent.parse(payload), word);
      else if (word.action === "destroyed") this.#destroyed(account, groupEvent.parse(payload), word);
      else this.#built(account, groupEvent.parse(payload), word);
    }
  }

  #pullMoved(account: Account, { pull_request: { number, merged } }: z.infer<typeof pullEvent>, word: Word): void {
    const pull = pullIn(account, number);
    const follow = (says: string) => this.chronicle.follow(account, `#${number}`, says, word);
    if (word.action !== "closed") pull.queue.push({ ...follow(`${word.action}`), queued: word.action === "enqueued" });
    else if (merged && latest(pull.states).state === "open") {
      const moment = follow("the queue merges it");
      pull.states.push({ ...moment, state: "merged" });
      if (this.weather.lagMs > 0) pull.changes.push({ ...moment, hiddenUntil: moment.at + this.weather.lagMs });
    }
  }

  #built(account: Account, { merge_group }: z.infer<typeof groupEvent>, word: Word): void {
    const { head_sha: sha, head_ref, base_sha } = merge_group;
    const pull = pullIn(account, Number(/\/pr-(\d+)-/.exec(head_ref)?.[1]));
    const { tip } = latest(account.branches.main);
    const ahead = tip.sha === base_sha ? undefined : groupIn(account, base_sha);
    const own = { pull, head: headOf(pull) };
    const members = [...(ahead?.members ?? []), own];
    const says = `the queue builds it from ${members.map((member) => `#${member.pull.number}`).join(", ")}`;
    const commit = squashed(account, own, ahead?.commit ?? tip, sha);
    account.groups.push({ ...this.chronicle.follow(account, sha, says, word), commit, members });
  }

  #destroyed(account: Account, { reason, merge_group }: z.infer<typeof groupEvent>, word: Word): void {
    const group = groupIn(account, merge_group.head_sha);
    const merged = reason === "merged";
    const says = merged ? `the queue lands ${group.commit.files.join(", ")} on main` : `the group is ${reason}`;
    const moment = this.chronicle.follow(account, merged ? "" : group.commit.sha, says, word);
    group.end = { ...moment, merged };
    const merges = group.members.at(-1)?.pull;
    if (merged && merges) account.branches.main.push({ ...moment, tip: group.commit, merges });
  }
}

function known<T>(found: T | undefined, what: string): T {
  if (found === undefined) throw new Error(`The merge queue names ${what}, which the history lacks.`);
  return found;
}

const pullIn = ({ pulls }: Account, number: number) =>
  known(
    pulls.find((pull) => pull.number === number),
    `#${number}`,
  );
const groupIn = ({ groups }: Account, sha: string) =>
  known(
    groups.findLast(({ commit }) => commit.sha === sha),
    sha,
  );
