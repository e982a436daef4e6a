import { count } from "../../../../core/protocol/words.js";
import { deliveriesSince } from "../../../../platform/github/deliveries.js";
import { ok, type Probe, type Trial, untested, wrong } from "./probe.js";

/** Relic's answer to a webhook that it has stored. A proxy such as smee answers 200, whether or not a server listens. */
const STORED = 202;
/** A busy App's list is long, and the newest pages have the run's last webhooks. */
const MAX_PAGES = 3;

async function tally({ app, repository, scratch, receivedByServer }: Trial) {
  const { openedAt } = scratch.pulls[0] ?? (await scratch.pull());
  const [sent, answered] = [new Set<string>(), new Set<string>()];
  let pages = 0;
  for await (const page of deliveriesSince(app.client, openedAt)) {
    for (const { guid, status_code } of page.filter(({ repository_id }) => repository_id === repository.id)) {
      sent.add(guid);
      if (status_code === STORED) answered.add(guid);
    }
    if (++pages === MAX_PAGES) break;
  }
  const stored = await receivedByServer([...sent]);
  return { sent: sent.size, reached: stored ?? answered.size, running: stored !== null || answered.size > 0 };
}

export const webhooksArrive: Probe = {
  id: "webhooks",
  claim: "The run's webhooks reach the server.",
  risk: "Verdicts would be up to ten minutes late, and passes taken back as late. `relic doctor` checks the webhook.",
  async run(trial) {
    const { sent, reached, running } = await trial.pace.until(
      () => tally(trial),
      ({ sent, reached, running }) => !running || (sent > 0 && reached === sent),
    );
    if (!running)
      return untested("No server is running on this store, and none answered. Start it with `relic serve`.");
    if (sent === 0) return wrong("A server is running, and GitHub lists no delivery yet.");
    const says = `${reached} of ${count(sent, "delivery", "deliveries")} did.`;
    return reached === sent ? ok(says) : wrong(says);
  },
};
