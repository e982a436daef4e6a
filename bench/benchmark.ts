export interface Options {
  /** Use a private PostgreSQL where the benchmark would use the embedded store. */
  postgres: boolean;
  /** A folder for the servers' CPU profiles and logs. */
  profile?: string | undefined;
  /** Prints progress, or a figure that is not among the results. */
  say(line: string): void;
}

export interface Benchmark<Figures = Record<string, unknown>> {
  name: string;
  /** What it measures, in one line. */
  about: string;
  /** Throws if the work was not done right, since its figures would then mean nothing. */
  run(options: Options): Promise<Figures>;
  /** Each target in words, and whether these figures reach it. */
  targets(figures: Figures): Record<string, boolean>;
}

export const defineBenchmark = <Figures extends Record<string, unknown>>(benchmark: Benchmark<Figures>): Benchmark =>
  benchmark;
