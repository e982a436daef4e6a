import type { Account, Moment, Word } from "./model/history.js";
import { type Pace, timeAt } from "./pace.js";

/** Puts actions, deliveries and Relic's requests in one order, and keeps each account's story for a diagnosis. */
export class Chronicle {
  readonly words = new Map<string, Word>();
  readonly #stories = new Map<string, { seq: number; at: number; about: string; says: string; words: Word[] }[]>();
  #seq = 0;
  #acting: Moment | undefined;

  constructor(private readonly pace: Pace) {}

  /** Time stands still during an action, so that all which it does bears one second. */
  now(): number {
    return this.#acting?.at ?? timeAt(this.pace);
  }

  next(): number {
    return ++this.#seq;
  }

  /** Does something in the sandbox. The moment gathers the webhooks that it starts. */
  act<T>(account: Account, about: string, says: string, action: () => T): [Moment, T] {
    const moment: Moment = { seq: this.next(), at: this.now(), words: [] };
    this.#acting = moment;
    try {
      const result = action();
      account.moments.push(moment);
      this.#story(account).push({ ...moment, about, says });
      return [moment, result];
    } finally {
      this.#acting = undefined;
    }
  }

  /** Records something that GitHub did by itself, and the webhook that told of it. */
  follow(account: Account, about: string, says: string, word: Word): Moment {
    const [moment] = this.act(account, about, says, () => this.#acting?.words.push(word));
    return moment;
  }

  heard(guid: string, word: Word): void {
    this.words.set(guid, word);
    this.#acting?.words.push(word);
  }

  /** Records something that Relic did, and gives its place in the order. */
  note(account: Account, about: string, says: string): number {
    const seq = this.next();
    this.#story(account).push({ seq, at: this.now(), about, says: `  Relic ${says}`, words: [] });
    return seq;
  }

  /** All that happened to these subjects, and to the account as a whole. */
  tell(account: Account, subjects: string[]): string {
    const fate = ({ event, sent, acknowledged }: Word) =>
      `${event} ${acknowledged ? `stored at ${acknowledged}` : sent ? "unanswered" : "withheld"}`;
    return this.#story(account)
      .filter(({ about }) => about === "" || subjects.includes(about))
      .map(({ seq, at, about, says, words }) => {
        const fates = words.filter(({ event }) => event !== "check_suite").map(fate);
        const time = new Date(at).toISOString().slice(11, 21);
        return `    ${seq} ${time} ${about.slice(0, 7).padEnd(7)} ${says}${fates.length ? ` [${fates.join(", ")}]` : ""}`;
      })
      .join("\n");
  }

  #story({ login }: Account) {
    const story = this.#stories.get(login) ?? [];
    this.#stories.set(login, story);
    return story;
  }
}
