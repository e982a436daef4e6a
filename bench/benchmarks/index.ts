import type { Benchmark } from "../benchmark.js";
import { burst } from "./burst.js";
import { evaluate } from "./evaluate.js";
import { latency } from "./latency.js";
import { storm } from "./storm.js";

export const BENCHMARKS: readonly Benchmark[] = [latency, burst, storm, evaluate];
