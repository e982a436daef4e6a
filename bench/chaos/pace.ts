/** A clock that runs `speed` times as fast as the real one. Every process that is given the same pace agrees on it. */
export interface Pace {
  origin: number;
  speed: number;
  /** The time that was jumped over, while Relic had nothing to do. */
  skippedMs: number;
}

export function timeAt({ origin, speed, skippedMs }: Pace): number {
  return origin + (Date.now() - origin) * speed + skippedMs;
}
