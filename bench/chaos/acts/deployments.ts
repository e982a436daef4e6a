import type { GitHub } from "../../../src/sandbox/github/index.js";
import { aboutDeployment } from "../diagnosis.js";
import { END } from "../model/case.js";
import { deploymentFindings } from "../model/deployment.js";
import { type Account, type Deployment, latest } from "../model/history.js";
import { OUTSIDER } from "../model/proposal.js";
import { SIGNOFF } from "./charters.js";
import { anyOutcome, runCheck } from "./evidence.js";
import { type Act, ENVIRONMENT, RELEASERS, type Scene } from "./scene.js";

const STARTERS = ["ana", "robo", "mia"];
/** Only the newest few are worked on. */
const IN_HAND = 2;

export const ON_PUSH = { workflow: "ci", event: "push" };

/** How GitHub shows the last attempt of the workflow run. */
export const viewOf = (github: GitHub, { repo }: Account, { run }: Deployment) => github.deployment({ repo, run });

/** The issues that Relic opened to hold it. */
export function issuesOf(github: GitHub, { repo }: Account, { run, attempt }: Deployment) {
  return github.issues(repo).filter(({ body }) => body.startsWith(`<!-- relic:deployment ${run} ${attempt} `));
}

export function deployMain({ github, chronicle, account }: Scene, by: string): Deployment {
  const { sha } = latest(account.branches.main).tip;
  const [moment, run] = chronicle.act(account, sha, `${by} deploys it`, () =>
    github.deploy({ by, repo: account.repo, environment: ENVIRONMENT }),
  );
  const deployment = { ...moment, run, attempt: 1, sha, starters: [by], attestations: [] };
  account.deployments.push(deployment);
  chronicle.note(account, aboutDeployment(deployment), `is to judge the deployment begun at ${moment.seq}`);
  return deployment;
}

export const deploy: Act = (scene) => {
  deployMain(scene, scene.chance.one(STARTERS));
  return true;
};

export const redeploy: Act = ({ github, chronicle, chance, account }) => {
  const last = account.deployments.findLast(({ end }) => end);
  if (!last || account.deployments.filter(({ run }) => run === last.run).length > 1) return false;
  const { run, sha, starters } = last;
  const by = chance.one(STARTERS);
  const [moment] = chronicle.act(account, aboutDeployment(last), `${by} runs it again`, () =>
    github.redeploy({ by, repo: account.repo, run }),
  );
  account.deployments.push({ ...moment, run, attempt: 2, sha, starters: [...starters, by], attestations: [] });
  return true;
};

function onWaiting(act: (scene: Scene, deployment: Deployment) => boolean): Act {
  return (scene) => {
    const waiting = scene.account.deployments.filter(({ end, approval }) => !end && !approval);
    const deployment = scene.chance.any(waiting.slice(-IN_HAND));
    return deployment !== undefined && act(scene, deployment);
  };
}

function attest({ github, chronicle, chance, account }: Scene, deployment: Deployment): boolean {
  const [issue] = issuesOf(github, account, deployment);
  if (!issue) return false;
  const by = chance.one([...RELEASERS, OUTSIDER]);
  const body = `/relic attest ${SIGNOFF} ${deployment.sha}`;
  const [moment] = chronicle.act(account, aboutDeployment(deployment), `${by} attests`, () =>
    github.comment({ by, issue: { repo: account.repo, number: issue.number }, body }),
  );
  deployment.attestations.push({ ...moment, by });
  return true;
}

export const supplyDeployment = onWaiting((scene, deployment) => {
  const item = scene.chance.any(deploymentFindings(scene.account, deployment, END).filter(({ met }) => !met))?.item;
  if (!item) return false;
  return "check" in item
    ? runCheck(scene, deployment.sha, { ...ON_PUSH, name: item.check }, "success")
    : attest(scene, deployment);
});

export const checkDeployed = onWaiting((scene, { sha }) =>
  runCheck(scene, sha, { ...ON_PUSH, name: scene.chance.weighted({ e2e: 3, scan: 1 }) }, anyOutcome(scene)),
);

/** One that runs succeeds or fails, and one that waits is cancelled. */
export const endDeployment: Act = ({ github, chronicle, chance, account }) => {
  const deployment = chance.any(account.deployments.filter(({ end }) => !end));
  if (!deployment) return false;
  const { state } = viewOf(github, account, deployment);
  if (state !== "running" && state !== "waiting") return false;
  const conclusion = state === "running" ? chance.weighted({ success: 3, failure: 1 }) : "cancelled";
  [deployment.end] = chronicle.act(account, aboutDeployment(deployment), `it ends: ${conclusion}`, () =>
    github.finishDeployment({ repo: account.repo, run: deployment.run, conclusion }),
  );
  return true;
};
