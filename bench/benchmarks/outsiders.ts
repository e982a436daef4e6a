import { setTimeout as sleep } from "node:timers/promises";
import { defineBenchmark } from "../benchmark.js";
import { Acme, AUTHOR, OWNER, TEAM_RULE } from "../rig/acme.js";
import { ACCOUNT, until, withRig } from "../rig/rig.js";
import { median, range, rounded, spread } from "../samples.js";

const OUTSIDER = "olga";
const EACH = 200;
const COMMENT_BYTES = 60_000;
const ROUNDS = 25;
/** A round writes two check runs, and this keeps it within the budget for them. */
const REST_MS = 800;
const BLOCK = "```yaml\npropose: retire\nprotocol: review\n```";

const filled = (start: string, unit: string) => start + unit.repeat((COMMENT_BYTES - start.length) / unit.length);

/** Spans that never close, many small spans, and deep or long lists and quotes. */
const COSTLY = [
  filled("a <!--".repeat(80), "a"),
  filled(
    range(70).reduce((text, length) => `${text}${"`".repeat(length + 1)} `, "a "),
    "a",
  ),
  filled("", "`a` "),
  filled("", "a<b> "),
  filled("", `${"- ".repeat(30)}${"a".repeat(1900)}\n`),
  filled("", `> ${"a".repeat(60)}\n`),
];
const costly = (index: number) => COSTLY[index % COSTLY.length];

export const outsiders = defineBenchmark({
  name: "outsiders",
  about: "A member's time to a verdict while an outsider posts 200 comments of 60 KB, 200 rechecks and 200 issues",
  run: (options) =>
    withRig(options, async (rig) => {
      const { github } = rig;
      // A waiver makes the pull request's comments matter to its verdict.
      const { acme, repo } = await Acme.served(rig, [{ ...TEAM_RULE, waiver: "reviewer" }]);
      github.setAccess({ by: OWNER, account: ACCOUNT, login: OUTSIDER, access: "read" });
      const pull = acme.open(repo);
      const proposal = github.openIssue({ by: AUTHOR, repo, body: BLOCK });
      await until(
        "a first verdict and a status comment",
        () => acme.verdict(pull) !== undefined && github.issue(proposal).comments.length > 0,
      );

      const timeVerdict = async () => {
        acme.push(pull);
        await until("a verdict on the new head", () => acme.verdict(pull) !== undefined);
        await sleep(REST_MS);
        return (await acme.timeApprovals([pull])).verdictMs;
      };
      const usual: number[] = [];
      const startedAt = performance.now();
      while (usual.length < ROUNDS) usual.push(await timeVerdict());
      const gapMs = (performance.now() - startedAt) / (3 * EACH);

      const posts = range(EACH).flatMap((index) => {
        const [issue, command] = index < EACH / 2 ? [pull, "waive review 0123456 now"] : [proposal, "oppose"];
        return [
          () => github.comment({ by: OUTSIDER, issue, body: `${costly(index)}\n/relic ${command}` }),
          () => github.comment({ by: OUTSIDER, issue, body: "/relic recheck" }),
          () => github.openIssue({ by: OUTSIDER, repo, body: `${costly(index)}\n\n${BLOCK}` }),
        ];
      });
      const before = github.requests.length;
      let posting = true;
      const posted = (async () => {
        for (const post of posts) {
          post();
          await sleep(gapMs);
        }
      })().finally(() => {
        posting = false;
      });
      const busy: number[] = [];
      while (posting) busy.push(await timeVerdict());
      await posted;
      await rig.quiet(1000);

      const requests = github.requests.slice(before);
      options.say(`Usual, in ms: ${spread(usual)}.\nWhile the outsider posts: ${spread(busy)}, of ${busy.length}.`);
      return {
        usualMs: rounded(median(usual)),
        verdictMs: rounded(median(busy)),
        slowestMs: rounded(Math.max(...busy)),
        requests: requests.length,
        comments: requests.filter(({ method, route }) => method === "POST" && route.endsWith("/comments")).length,
      };
    }),
  targets: ({ usualMs, verdictMs }) => ({ "a verdict within twice its usual time": verdictMs <= 2 * usualMs }),
});
