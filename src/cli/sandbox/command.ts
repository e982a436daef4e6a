import { once } from "node:events";
import { requireGit } from "../../sandbox/ci/checkout.js";
import { startTrial } from "../../sandbox/trial.js";
import { catchSignals } from "../prove/run.js";
import { type Options, readOptions } from "./options.js";
import { rehearse } from "./rehearsal.js";
import { describeTrial } from "./trial.js";

export async function sandbox(written: Options): Promise<void> {
  await requireGit();
  const options = await readOptions(written);
  const { port, agents, ci, source, charter, faults = {} } = options;
  const interrupt = catchSignals();
  const undo: (() => unknown)[] = [];
  try {
    if (agents.length > 0 || ci || source || charter) console.log(await rehearse(options, (step) => undo.push(step)));
    else {
      const github = await startTrial(port);
      undo.push(() => github.close());
      github.setFaults(faults);
      console.log(describeTrial(github));
    }
    if (!interrupt.aborted) await once(interrupt, "abort");
  } catch (error) {
    const { syscall, code } = error as NodeJS.ErrnoException;
    if (syscall !== "listen") throw error;
    const why = code === "EADDRINUSE" ? "something else is using it" : code;
    throw new Error(`The sandbox cannot listen on port ${port}: ${why}. Give another with --port.`);
  } finally {
    for (const step of undo.reverse()) await step();
  }
}
