import { defineBenchmark } from "../benchmark.js";
import { Acme, AUTHOR, OWNER } from "../rig/acme.js";
import { whileAskingHealth } from "../rig/health.js";
import { until, withRig } from "../rig/rig.js";
import { median, range, rounded, spread } from "../samples.js";

const [CONDITIONS, LINES, LINES_PER_FILE, ROUNDS] = [50, 20_000, 200, 5];

/** No two conditions share a pattern, and some patterns have no literal text that would rule a line out quickly. */
const PATTERNS = [
  (nth: number) => `\\b(it|test|describe)\\.only${nth}\\(`,
  (nth: number) => `(?i)(secret|token)_?${nth}\\s*[:=]\\s*\\S{16,}`,
  (nth: number) => `^\\s*(assert|expect)\\w*${nth}\\(`,
  (nth: number) => `[A-Z0-9]{${20 + nth}}`,
  (nth: number) => `total\\w* = .*forbidden${nth}\\b`,
];

const RULES = range(CONDITIONS).map((nth) => {
  const key = ["adds", "removes", "loses"][nth % 3] ?? "";
  const paths = nth % 2 === 0 ? {} : { paths: ["src/**", `!src/other${nth}/**`] };
  return {
    id: `rule-${nth}`,
    title: `Rule ${nth}`,
    evidence: [{ not: { [key]: PATTERNS[nth % 5]?.(nth), ...paths } }],
  };
});

/** Half of the changed lines are removed and half are added. No two are the same. */
function filesOf(folder: string, lines: number, version: string): Record<string, string> {
  const line = (file: number, nth: number) =>
    `  const total${nth} = weigh(items[${file}], "${folder}") + ${version};\n`;
  const text = (file: number) => range(LINES_PER_FILE / 2).map((nth) => line(file, nth));
  return Object.fromEntries(range(lines / LINES_PER_FILE).map((file) => [`${folder}/${file}.ts`, text(file).join("")]));
}

export const lines = defineBenchmark({
  name: "lines",
  about: "The time to a verdict by 50 line conditions on a diff of 20,000 lines, against one of 2,000",
  run: (options) =>
    withRig(options, async (rig) => {
      const { github } = rig;
      const { acme, repo, server } = await Acme.served(rig, RULES);
      const healthMs: number[] = [];

      const judge = async (size: number, round: number) => {
        const folder = `src/${size}-${round}`;
        github.land({ by: OWNER, repo, files: filesOf(folder, size, "before") });
        await rig.quiet();
        const files = { ...filesOf(folder, size, "after"), [`${folder}/last.ts`]: "it.only0(x);\n" };
        const pull = github.openPull({ by: AUTHOR, repo, files });
        const [startedAt, before] = [performance.now(), github.requests.length];
        const isJudged = () => acme.verdict(pull) !== undefined;
        const judged = until("a verdict", isJudged, 5).then(() => performance.now() - startedAt);
        const ms = await whileAskingHealth(server.url, healthMs, judged);
        await rig.quiet();
        const annotated = acme.report(pull)?.annotations.map(({ path }) => path);
        if (annotated?.join() !== `${folder}/last.ts`)
          throw new Error(`The verdict on ${folder}/ names the wrong lines.`);
        return { ms, requests: github.requests.length - before };
      };
      await judge(LINES / 10, ROUNDS);
      const rounds = [];
      for (const round of range(ROUNDS))
        rounds.push({ tenth: await judge(LINES / 10, round), whole: await judge(LINES, round) });

      const [tenths, wholes] = [rounds.map(({ tenth }) => tenth.ms), rounds.map(({ whole }) => whole.ms)];
      options.say(`In ms, for 2,000 lines: ${spread(tenths)}. For 20,000: ${spread(wholes)}.`);
      return {
        tenthMs: rounded(median(tenths)),
        ms: rounded(median(wholes)),
        moreRequests: Math.max(...rounds.map(({ tenth, whole }) => whole.requests - tenth.requests)),
        slowestHealthMs: rounded(Math.max(...healthMs)),
      };
    }),
  targets: ({ tenthMs, ms, slowestHealthMs }) => ({
    "at most 12 times what a tenth costs": ms <= 12 * tenthMs,
    "/healthz answers within 1 s meanwhile": slowestHealthMs <= 1000,
  }),
});
