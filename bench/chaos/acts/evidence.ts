import { latest, MAINTAINERS, type Run } from "../model/history.js";
import { change, headOf, onPull, refTo } from "./pulls.js";
import { type Act, OWNER, REVIEWERS, type Scene } from "./scene.js";

const outcome = ({ chance }: Scene) => chance.weighted({ success: 14, failure: 2, skipped: 1 });

export const review = onPull((scene, pull) => {
  const { github, chance } = scene;
  const objector = pull.reviews.findLast(({ by }) => by === chance.any(pull.reviews)?.by);
  const asked = chance.chance(latest(pull.bases).branch === "release" ? 0.7 : 0.2) ? MAINTAINERS : REVIEWERS;
  const by = objector?.state === "request_changes" ? objector.by : chance.one(asked);
  if (by === pull.opener) return false;
  const state = chance.weighted({ approve: 12, request_changes: 1, comment: 1 });
  const commit = chance.chance(0.1) ? chance.one(pull.pushes).commit : headOf(pull);
  const [moment] = change(scene, pull, `${by} reviews ${commit.sha.slice(0, 7)}: ${state}`, () =>
    github.review({ by, state, pull: refTo(scene, pull), commit: commit.sha }),
  );
  pull.reviews.push({ ...moment, by, state, commit });
  return true;
});

export const dismiss = onPull((scene, pull) => {
  const opinions = pull.reviews.filter(({ state }) => state !== "comment");
  const standing = scene.chance.any([...new Map(opinions.map((one) => [one.by, one])).values()]);
  if (!standing || standing.dismissal) return false;
  const by = scene.chance.one([OWNER, ...MAINTAINERS, pull.opener]);
  const [moment] = change(scene, pull, `${by} dismisses the review of ${standing.by}`, () =>
    scene.github.dismissReview({ by, pull: refTo(scene, pull), reviewer: standing.by }),
  );
  standing.dismissal = { ...moment, by };
  return true;
});

export const check = onPull((scene, pull) => {
  const { github, chronicle, chance, account } = scene;
  const { sha } = headOf(pull);
  const name = chance.weighted({ test: 6, build: 3, lint: 1 });
  const workflow = `.github/workflows/${chance.weighted({ ci: 12, extra: 1 })}.yml`;
  const event = chance.weighted({ pull_request: 15, workflow_dispatch: 1 });
  const conclusion = chance.chance(0.25) ? "pending" : outcome(scene);
  const says = `${name} from ${workflow.split("/").at(-1)} on ${event}: ${conclusion}`;
  const [moment, id] = chronicle.act(account, sha, says, () =>
    github.check({ repo: account.repo, sha, name, workflow, event, conclusion }),
  );
  const run: Run = { ...moment, id, sha, name, workflow, event };
  account.runs.push(conclusion === "pending" ? run : { ...run, end: { ...moment, conclusion } });
  return true;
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
    github.rerequestCheck({ by: pull.opener, repo: account.repo, run: own.id }),
  );
  return true;
});
