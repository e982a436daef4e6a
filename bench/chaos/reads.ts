import { z } from "zod";
import type { ApiExchange } from "../../src/sandbox/github/index.js";
import type { Chronicle } from "./chronicle.js";
import { aboutDeployment } from "./diagnosis.js";
import type { Account, Proposal } from "./model/history.js";
import type { Read } from "./model/pass.js";

const query = z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()) });
const answered = z.object({ data: z.object({}) });

/** When Relic began to read each subject, as far as its requests show. */
export class Reads {
  /** When Relic read each proposal's thread, on the run's clock. */
  readonly threads = new Map<Proposal, number[]>();
  /** Called once, after the account's next read of a head, a queue or a deployment. */
  readonly onNext = new Map<Account, () => void>();
  /** By SHA. A read that is `shared` may have been for the queue, and not for the head's own check. */
  readonly #heads = new Map<string, (Read & { shared: boolean })[]>();
  readonly #queues = new Map<Account, Read & { answer: string }>();
  readonly #runs = new Map<number, Read>();

  constructor(private readonly chronicle: Chronicle) {}

  /** The earliest read that a check on this head can rest on, given when that check was last written. */
  ofHead(sha: string, writtenSeq: number): Read | undefined {
    const all = this.#heads.get(sha) ?? [];
    const since = all.filter(({ seq }) => seq > writtenSeq);
    return since.findLast(({ shared }) => !shared) ?? since[0] ?? all.at(-1);
  }

  ofQueue(account: Account): Read | undefined {
    return this.#queues.get(account);
  }

  ofDeployment(run: number): Read | undefined {
    return this.#runs.get(run);
  }

  see(account: Account, { kind, path, status, requestBody, responseBody }: ApiExchange): void {
    const run = Number(/\/actions\/runs\/(\d+)$/.exec(path)?.[1]);
    if (run && status === 200) this.#runs.set(run, this.#note(account, aboutDeployment({ run })));
    const asked = kind === "graphql" ? query.safeParse(requestBody).data : undefined;
    if (!asked || !answered.safeParse(responseBody).success) return;
    const values = Object.values(asked.variables);
    if (/\breviews\(/.test(asked.query)) this.#head(account, values);
    else if (/\bissue\(/.test(asked.query)) this.#thread(account, values, JSON.stringify(responseBody));
    else if (/\bmergeQueue\(/.test(asked.query))
      this.#queues.set(account, { ...this.#note(account, "queue"), answer: JSON.stringify(responseBody) });
  }

  #head(account: Account, values: unknown[]): void {
    const pushes = account.pulls.flatMap((pull) => pull.pushes);
    const sha = pushes.find(({ commit }) => values.includes(commit.sha))?.commit.sha;
    if (!sha) return;
    const shared = this.#queues.get(account)?.answer.includes(sha) ?? false;
    this.#heads.set(sha, [...(this.#heads.get(sha) ?? []), { ...this.#note(account, sha), shared }]);
  }

  #thread({ proposals }: Account, values: unknown[], answer: string): void {
    for (const proposal of proposals.filter(({ number, mark }) => values.includes(number) && answer.includes(mark)))
      this.threads.set(proposal, [...(this.threads.get(proposal) ?? []), this.chronicle.now()]);
  }

  #note(account: Account, about: string): Read {
    const read = { seq: this.chronicle.note(account, about, "reads"), at: this.chronicle.now() };
    const action = this.onNext.get(account);
    this.onNext.delete(account);
    action?.();
    return read;
  }
}
