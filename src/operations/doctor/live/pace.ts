import { MINUTE, SECOND } from "../../../core/protocol/duration.js";
import type { Outgoing, Reply } from "../../../platform/github/client.js";
import { GitHubError, Lagging, Throttled } from "../../../platform/github/errors.js";

/** GitHub asks for this much between writes. */
const WRITE_GAP_MS = SECOND;
const FIRST_POLL_MS = SECOND;
const LONGEST_POLL_MS = 5 * SECOND;
const LONGEST_PAUSE_MS = 2 * MINUTE;
/** How long GitHub gets to show a change. */
const PATIENCE_MS = 30 * SECOND;

export interface Timing {
  now(): number;
  /** Rejects if the signal aborts first. */
  wait(ms: number, signal?: AbortSignal): Promise<void>;
}

const isWrite = (route: string) => /^(POST|PUT|PATCH|DELETE) \/repos\//.test(route);

const isTemporary = (error: unknown) =>
  error instanceof Lagging || error instanceof Throttled || (error instanceof GitHubError && error.status >= 500);

/** Counts a run's requests, spaces its writes, and stops both when the run is interrupted. */
export class Pace {
  readonly sent = { requests: 0, writes: 0 };
  private wroteAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly timing: Timing,
    private interrupt: AbortSignal | undefined,
  ) {}

  readonly schedule = async ({ route, parameters, send }: Outgoing): Promise<Reply> => {
    this.interrupt?.throwIfAborted();
    if (isWrite(route)) {
      await this.wait(this.wroteAt + WRITE_GAP_MS - this.timing.now());
      this.wroteAt = this.timing.now();
      this.sent.writes += 1;
    }
    this.sent.requests += 1;
    return send(parameters);
  };

  /** From now on requests go out even after an interrupt, as those that clean up must. */
  ignoreInterrupt(): void {
    this.interrupt = undefined;
  }

  /** Repeats `attempt` until its result is accepted or the time is up, and gives the last result. */
  async until<T>(attempt: () => Promise<T>, accept: (result: T) => unknown, patienceMs = PATIENCE_MS): Promise<T> {
    const deadline = this.timing.now() + patienceMs;
    for (let poll = FIRST_POLL_MS; ; poll = Math.min(2 * poll, LONGEST_POLL_MS)) {
      const isLast = this.timing.now() >= deadline;
      let pause = poll;
      try {
        const result = await attempt();
        if (isLast || accept(result)) return result;
      } catch (error) {
        if (error instanceof Throttled) pause = error.retryAt - this.timing.now();
        if (isLast || !isTemporary(error) || pause > LONGEST_PAUSE_MS) throw error;
      }
      await this.wait(pause);
    }
  }

  /** Repeats a request that does no harm twice, while GitHub fails or asks for a pause. */
  retry<T>(attempt: () => Promise<T>): Promise<T> {
    return this.until(attempt, () => true);
  }

  private async wait(ms: number): Promise<void> {
    if (ms > 0) await this.timing.wait(ms, this.interrupt);
  }
}
