import { HOUR, MINUTE, SECOND } from "../../core/protocol/duration.js";
import { Throttled } from "./errors.js";

/** A request's priority. `retraction` withdraws a passing check, and `bulk` is work that nobody is waiting for. */
export type Lane = "retraction" | "live" | "bulk";
export type Resource = "core" | "graphql";
export type Headers = Record<string, string | number | undefined>;

export interface Rate {
  /** The time between two tokens. */
  intervalMs: number;
  burst: number;
}

/** Token buckets that every process shares. */
export interface Buckets {
  /** Takes tokens and resolves to null, or takes none and resolves to the time at which they will be there. */
  take(key: string, rate: Rate, tokens: number, now: number): Promise<number | null>;
}

/** For a command that only reads, as only writes and bulk work draw on buckets. */
export const UNMETERED: Buckets = { take: async () => null };

const perMinute = (count: number, burst: number): Rate => ({ intervalMs: MINUTE / count, burst });

// With its burst, each stays within GitHub's secondary limits: 180 writes a minute to one endpoint, and for
// content 80 a minute and 500 an hour.
const WRITES = {
  checks: { checks: perMinute(150, 30) },
  content: { "content-minute": perMinute(60, 20), "content-hour": perMinute(450 / 60, 50) },
  redelivery: { redelivery: perMinute(120, 30) },
  settings: { settings: perMinute(40, 30) },
} satisfies Record<string, Record<string, Rate>>;
export type WriteKind = keyof typeof WRITES;

/** In requests. `lookups` ask whether people are members, and `work` is the jobs of those who are not. */
const OUTSIDERS = { lookups: perMinute(4, 20), work: perMinute(2, 30) } satisfies Record<string, Rate>;

const RETRACTION_RESERVE = 5;
const DEFAULT_QUOTA = 5000;
/** With a smaller quota than this, the wait between two bulk requests could exceed the hour. */
const MIN_PACED_QUOTA = 60;
/** The last tenth of the hour's quota is for live events, and the last hundredth for taking passes back. */
const RESERVED: Record<Lane, number> = { bulk: 0.1, live: 0.01, retraction: 0 };
const SLOWDOWN_MS = 10 * MINUTE;
/** The message for a secondary limit. */
export const PAUSE = "GitHub asked for a pause.";

export interface Quota {
  limit: number;
  remaining: number;
  resetAt: number;
}

export interface Spending {
  lane: Lane;
  resource: Resource;
  write: WriteKind | undefined;
  points: number;
}

/** What one installation may still ask of GitHub. It refuses, and never waits: the queue does the waiting. */
export class Budget {
  readonly quotas: Partial<Record<Resource, Quota>> = {};
  private readonly pausedUntil = { core: 0, graphql: 0 };
  private readonly lastRetry = new Map<string, { at: number; intervalMs: number }>();
  private refusals = 0;
  private refusedAt = Number.NEGATIVE_INFINITY;

  constructor(
    private readonly name: string,
    private readonly buckets: Buckets,
    private readonly now: () => number,
  ) {}

  /** Throws `Throttled` unless the request may go now. */
  async admit({ lane, resource, write, points }: Spending): Promise<void> {
    const now = this.now();
    if (this.pausedUntil[resource] > now) throw new Throttled(PAUSE, this.pausedUntil[resource]);
    const quota = this.quotas[resource];
    if (quota && quota.resetAt > now && quota.remaining <= quota.limit * RESERVED[lane]) {
      throw new Throttled("The hour's quota is nearly spent.", quota.resetAt);
    }
    if (lane === "bulk") await this.take(`bulk-${resource}`, this.bulkRate(resource), points);
    for (const [name, rate] of Object.entries<Rate>(write ? WRITES[write] : {})) {
      const intervalMs = rate.intervalMs * this.slowdown();
      if (lane === "bulk") await this.take(`bulk-${name}`, { intervalMs: 2 * intervalMs, burst: rate.burst / 2 }, 1);
      const reserve = write === "checks" && lane !== "retraction" ? RETRACTION_RESERVE : 0;
      await this.take(name, { intervalMs, burst: rate.burst - reserve }, 1);
    }
  }

  /** Throws `Throttled` unless outsiders may cause this many requests now. */
  async admitOutsiders(bucket: keyof typeof OUTSIDERS, requests: number): Promise<void> {
    const rate = OUTSIDERS[bucket];
    const key = `${this.name}:outsiders-${bucket}`;
    const retryAt = await this.buckets.take(key, rate, Math.min(requests, rate.burst), this.now());
    if (retryAt !== null) throw new Throttled("The budget for outsiders is spent for now.", retryAt);
  }

  /** How fast bulk jobs can start without running into these limits, at two requests and one write each. */
  bulkPace(): number {
    const write = 2 * WRITES.checks.checks.intervalMs * this.slowdown();
    return Math.max(write, 2 * this.bulkRate("core").intervalMs);
  }

  observe(resource: Resource, headers: Headers): void {
    const [limit, remaining, reset] = ["limit", "remaining", "reset"].map((name) =>
      Number(headers[`x-ratelimit-${name}`]),
    );
    if (limit && reset && remaining !== undefined && remaining >= 0) {
      this.quotas[resource] = { limit, remaining, resetAt: reset * SECOND };
    }
  }

  /** Records that GitHub rate-limited a request, and returns the error to throw. */
  rateLimited(resource: Resource, headers: Headers): Throttled {
    const now = this.now();
    const quota = this.quotas[resource];
    const asked = Number(headers["retry-after"]) * SECOND;
    if (!asked && String(headers["x-ratelimit-remaining"]) === "0" && quota && quota.resetAt > now) {
      return new Throttled("The hour's quota is spent.", quota.resetAt);
    }
    // Requests that were under way together are refused together, and count as one refusal.
    if (now >= this.pausedUntil[resource]) this.refusals = now - this.refusedAt < SLOWDOWN_MS ? this.refusals + 1 : 1;
    this.refusedAt = now;
    this.pausedUntil[resource] = now + (asked || MINUTE * Math.min(2 ** (this.refusals - 1), 8));
    return new Throttled(PAUSE, this.pausedUntil[resource]);
  }

  /** The factor by which writes are slowed after GitHub has rate-limited a request. */
  private slowdown(): number {
    return this.now() - this.refusedAt < SLOWDOWN_MS ? Math.min(2 ** this.refusals, 32) : 1;
  }

  /** 42% of the hour's quota at an even pace and 8% at once: half in all. */
  private bulkRate(resource: Resource): Rate {
    const limit = Math.max(this.quotas[resource]?.limit ?? DEFAULT_QUOTA, MIN_PACED_QUOTA);
    return { intervalMs: HOUR / (0.42 * limit), burst: 0.08 * limit };
  }

  private async take(bucket: string, rate: Rate, tokens: number): Promise<void> {
    const retryAt = await this.buckets.take(`${this.name}:${bucket}`, rate, Math.min(tokens, rate.burst), this.now());
    if (retryAt === null) return;
    // Each refused job gets its own retry time. Otherwise all would retry at once, and read GitHub for nothing.
    const last = this.lastRetry.get(bucket);
    const next = last?.intervalMs === rate.intervalMs ? last.at + tokens * rate.intervalMs : 0;
    // The wait is capped, because a slowdown may end long before a distant retry.
    const at = Math.max(retryAt, Math.min(next, this.now() + SLOWDOWN_MS));
    this.lastRetry.set(bucket, { at, intervalMs: rate.intervalMs });
    throw new Throttled(`The budget for ${bucket} is spent for now.`, Math.ceil(at));
  }
}
