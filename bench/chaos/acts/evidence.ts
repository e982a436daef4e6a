import { atEnd } from "../model/case.js";
import { type Conclusion, latest, MAINTAINERS, type Pull, type Review, type Run } from "../model/history.js";
import { OUTSIDER } from "../model/proposal.js";
import { findings } from "../model/verdict.js";
import { baseOf, change, headOf, onPull, refTo } from "./pulls.js";
import { type Act, OWNER, REVIEWERS, type Scene } from "./scene.js";

const outcome = ({ chance }: Scene) => chance.weighted({ success: 8, failure: 2, skipped: 1, cancelled: 1 });
export const anyOutcome = (scene: Scene) => (scene.chance.chance(0.35) ? "pending" : outcome(scene));

/** Its opener, unless that is someone who cannot write to the repository. */
const writerFor = ({ opener }: Pull) => (opener === OUTSIDER ? OWNER : opener);

export function submit(
  scene: Scene,
  pull: Pull,
  { by, state, commit }: Pick<Review, "by" | "state" | "commit">,
): boolean {
  if (by === pull.opener) return false;
  const [moment] = change(scene, pull, `${by} reviews ${commit.sha.slice(0, 7)}: ${state}`, () =>
    scene.github.review({ by, state, pull: refTo(scene, pull), commit: commit.sha }),
  );
  pull.reviews.push({ ...moment, by, state, commit, base: baseOf(scene, pull) });
  return true;
}

export const review = onPull((scene, pull) => {
  const { chance } = scene;
  const earlier = chance.any(pull.reviews)?.by;
  const objector = pull.reviews.findLast(({ by }) => by === earlier);
  const asked = chance.chance(latest(pull.bases).branch === "release" ? 0.7 : 0.2) ? MAINTAINERS : REVIEWERS;
  const by = objector?.state === "request_changes" ? objector.by : chance.one(asked);
  const state = chance.weighted({ approve: 8, request_changes: 1, comment: 1 });
  return submit(scene, pull, { by, state, commit: chance.chance(0.2) ? chance.one(pull.pushes).commit : headOf(pull) });
});

/** Offers something that the head lacks. Left to chance, few heads would come near a pass, where a false one is likeliest. */
export const supply = onPull((scene, pull) => {
  const { chance, account } = scene;
  const lacking = findings(account, pull, atEnd("lax")).filter(({ state }) => state !== "success");
  const item = chance.any(lacking)?.item;
  if (!item || "thawed" in item) return false;
  if ("check" in item)
    return runCheck(scene, headOf(pull).sha, { name: item.check, workflow: "ci", event: "pull_request" }, "success");
  const by = chance.one(item.review === "maintainer" ? MAINTAINERS : latest(account.rosters).teams.core);
  return submit(scene, pull, { by, state: "approve", commit: headOf(pull) });
});

export const dismiss = onPull((scene, pull) => {
  const opinions = pull.reviews.filter(({ state }) => state !== "comment");
  const standing = scene.chance.any([...new Map(opinions.map((one) => [one.by, one])).values()]);
  if (!standing || standing.dismissal) return false;
  const by = scene.chance.one([OWNER, ...MAINTAINERS, writerFor(pull)]);
  const [moment] = change(scene, pull, `${by} dismisses the review of ${standing.by}`, () =>
    scene.github.dismissReview({ by, pull: refTo(scene, pull), reviewer: standing.by }),
  );
  standing.dismissal = { ...moment, by };
  return true;
});

export function runCheck(
  scene: Scene,
  sha: string,
  source: Pick<Run, "name" | "workflow" | "event">,
  conclusion: Conclusion | "pending",
) {
  const { github, chronicle, account } = scene;
  const { name, workflow, event } = source;
  const [moment, id] = chronicle.act(account, sha, `${name} from ${workflow} on ${event}: ${conclusion}`, () =>
    github.check({ repo: account.repo, sha, name, workflow: `.github/workflows/${workflow}.yml`, event, conclusion }),
  );
  const run: Run = { ...moment, ...source, id, sha };
  account.runs.push(conclusion === "pending" ? run : { ...run, end: { ...moment, conclusion } });
  return true;
}

export const check = onPull((scene, pull) => {
  const { chance } = scene;
  const name = chance.weighted({ test: 6, build: 3, lint: 1 });
  const workflow = chance.weighted({ ci: 8, extra: 1 });
  const event = chance.weighted({ pull_request: 8, workflow_dispatch: 1 });
  return runCheck(scene, headOf(pull).sha, { name, workflow, event }, anyOutcome(scene));
});

export const finishCheck: Act = (scene) => {
  const { github, chronicle, chance, account } = scene;
  const run = chance.any(account.runs.filter(({ end }) => !end));
  if (!run) return false;
  const conclusion = outcome(scene);
  const [moment] = chronicle.act(account, run.sha, `${run.name} begun at ${run.seq} ends: ${conclusion}`, () =>
    github.finishCheck({ repo: account.repo, run: run.id, conclusion }),
  );
  run.end = { ...moment, conclusion };
  return true;
};

export const askAgain = onPull((scene, pull) => {
  const { github, chronicle, account } = scene;
  const { sha } = headOf(pull);
  const own = github.checkRuns(account.repo, sha).findLast(({ appId }) => appId === github.app.id);
  if (!own) return false;
  chronicle.act(account, sha, "Relic's re-run button is pressed", () =>
    github.rerequestCheck({ by: writerFor(pull), repo: account.repo, run: own.id }),
  );
  return true;
});
