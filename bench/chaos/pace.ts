/** A clock that runs `speed` times as fast as the real one. Every process that is given the same pace agrees on it. */
export interface Pace {
  origin: number;
  speed: number;
}

export function timeAt({ origin, speed }: Pace): number {
  return origin + (Date.now() - origin) * speed;
}
