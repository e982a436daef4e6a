import type { Benchmark } from "../benchmark.js";
import { audit } from "./audit.js";
import { backtest } from "./backtest.js";
import { burst } from "./burst.js";
import { evaluate } from "./evaluate.js";
import { footprint } from "./footprint.js";
import { hook } from "./hook.js";
import { ingest } from "./ingest.js";
import { interfaces } from "./interfaces.js";
import { latency } from "./latency.js";
import { lines } from "./lines.js";
import { next } from "./next.js";
import { outsiders } from "./outsiders.js";
import { overlaps } from "./overlaps.js";
import { pages } from "./pages.js";
import { reports } from "./reports.js";
import { scale } from "./scale.js";
import { storm } from "./storm.js";

export const BENCHMARKS: readonly Benchmark[] = [
  latency,
  burst,
  storm,
  outsiders,
  ingest,
  evaluate,
  interfaces,
  lines,
  reports,
  backtest,
  next,
  overlaps,
  pages,
  audit,
  scale,
  footprint,
  hook,
];
