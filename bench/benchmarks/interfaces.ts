import { defineBenchmark } from "../benchmark.js";
import { Acme, AUTHOR, OWNER, TEAM_RULE } from "../rig/acme.js";
import { until, withRig } from "../rig/rig.js";
import { median, range, rounded, spread } from "../samples.js";

const [FILES, FUNCTIONS, ROUNDS] = [100, 40, 5];
const RULE = { ...TEAM_RULE, trigger: { paths: ["src/**"], interface_changed: true } };

const SUM = "total = total + weigh(items[limit - 1], limit) * 2";
const body = (end: string, indent = "  ") => `${indent}${SUM}${end}\n`.repeat(5);

/** An extension, and an exported function whose last parameter has a given name. */
const LANGUAGES: [string, (name: string, last: string) => string][] = [
  ["ts", (name, last) => `export function ${name}(items: Item[], ${last}: number): number {\n${body(";")}}\n`],
  ["js", (name, last) => `exports.${name} = function (items, ${last}) {\n${body(";")}};\n`],
  ["py", (name, last) => `def ${name}(items: list[Item], ${last}: int) -> int:\n${body("", "    ")}`],
  ["go", (name, last) => `func ${name}(items []Item, ${last} int) int {\n${body("")}}\n`],
  ["rs", (name, last) => `pub fn ${name}(items: &[Item], ${last}: u32) -> u32 {\n${body(";")}}\n`],
  ["java", (name, last) => `public class ${name} { public int of(Item[] items, int ${last}) {\n${body(";")}} }\n`],
];

/** No two rounds share a blob, so that every file is parsed on both sides. */
function filesOf(folder: string, round: number, changed: boolean): Record<string, string> {
  const files = range(FILES).map((file) => {
    const [extension, write] = LANGUAGES[file % LANGUAGES.length] ?? [];
    const functions = range(FUNCTIONS).map((index) =>
      write?.(`Sum${round}x${file}x${index}`, changed && index === 0 ? "most" : "limit"),
    );
    return [`${folder}/${round}/part${file}.${extension}`, functions.join("\n")];
  });
  return Object.fromEntries(files);
}

export const interfaces = defineBenchmark({
  name: "interfaces",
  about: "The requests and the time that the interfaces of 100 changed files add to a verdict",
  run: (options) =>
    withRig(options, async (rig) => {
      const { github } = rig;
      const { acme, repo } = await Acme.served(rig, [RULE]);

      const judge = async (folder: string, round: number) => {
        github.land({ by: OWNER, repo, files: filesOf(folder, round, false) });
        await rig.quiet();
        const pull = github.openPull({ by: AUTHOR, repo, files: filesOf(folder, round, true) });
        const [startedAt, before] = [performance.now(), github.requests.length];
        await until("a verdict", () => acme.verdict(pull) !== undefined, 5);
        const ms = performance.now() - startedAt;
        await rig.quiet();
        const requests = github.requests.length - before;
        const said = JSON.stringify(github.checkRuns(repo, github.pull(pull).head));
        if (said.includes(`${FILES} exported declarations`) !== (folder === "src"))
          throw new Error(`The verdict on ${folder}/ has the wrong count of changed declarations.`);
        return { ms, requests };
      };
      await judge("other", ROUNDS);
      const rounds = [];
      for (const round of range(ROUNDS)) {
        const [unparsed, parsed] = [await judge("other", round), await judge("src", round)];
        rounds.push({ ms: parsed.ms - unparsed.ms, requests: parsed.requests - unparsed.requests });
      }

      const times = rounds.map(({ ms }) => ms);
      const bytes = Object.values(filesOf("src", 0, false)).join("").length;
      options.say(`Files of ${rounded(bytes / FILES / 1000)} kB. Added time, in ms: ${spread(times)}.`);
      return {
        requests: Math.max(...rounds.map(({ requests }) => requests)),
        ms: rounded(median(times)),
        firstMs: rounded(times[0] ?? 0),
      };
    }),
  targets: ({ requests, ms, firstMs }) => ({
    "at most 5 more requests": requests <= 5,
    "at most 2 s more": ms <= 2000,
    "at most 2 s more with the grammars still to load": firstMs <= 2000,
  }),
});
