import { setTimeout as sleep } from "node:timers/promises";
import { defineBenchmark } from "../benchmark.js";
import { Acme, checkRule, TEAM_RULE } from "../rig/acme.js";
import { openFloor } from "../rig/floor.js";
import { until, withRig } from "../rig/rig.js";
import { median, range, rounded } from "../samples.js";

const PULLS = 20;
const FLOOR_SAMPLES = 21;
/** The bucket for check runs fills from empty in this time. */
const REFILL_MS = 12_000;

export const burst = defineBenchmark({
  name: "burst",
  about: "The time to the last verdict after approvals on 20 pull requests at once",
  run: (options) =>
    withRig(options, async (rig) => {
      const timeFloor = await openFloor(rig.github);
      const { acme, repo } = await Acme.served(rig, [TEAM_RULE, checkRule("test")]);
      const pulls = range(PULLS).map(() => acme.open(repo));
      for (const pull of pulls) acme.check(pull, "test");
      await until("the first verdicts", () => pulls.every((pull) => acme.verdict(pull) !== undefined));
      await rig.quiet(1000);

      const refilled = sleep(REFILL_MS);
      const floors = [];
      for (const _ of range(FLOOR_SAMPLES)) floors.push(await timeFloor());
      await refilled;

      const before = rig.github.requests.length;
      const { verdictMs, ackMs } = await acme.timeApprovals(pulls);
      await rig.quiet();
      options.say(
        `${rig.github.requests.length - before} requests. The last acknowledgement took ${rounded(ackMs)} ms.`,
      );
      return { lastVerdictMs: rounded(verdictMs), floorMs: rounded(median(floors)) };
    }),
  targets: ({ lastVerdictMs, floorMs }) => ({
    "all verdicts within 10 times the floor": lastVerdictMs <= 10 * floorMs,
  }),
});
