import { replaceCharter, reworded } from "./acts/charters.js";
import { deployMain, ON_PUSH } from "./acts/deployments.js";
import { runCheck, submit } from "./acts/evidence.js";
import { headOf, openWith, workOn } from "./acts/pulls.js";
import { addToQueue, IN_GROUP } from "./acts/queue.js";
import { ownRulesets, type Scene, shownOn } from "./acts/scene.js";
import { aboutDeployment, type Fault } from "./diagnosis.js";
import { latest } from "./model/history.js";
import { OUTSIDER } from "./model/proposal.js";

/**
 * Takes one change from a fork through its head's check and the merge queue to a deployment, before the faults begin,
 * so that even a short run judges a pass of each kind. Just before each pass is earned, the charter is replaced and
 * the push's webhook is lost.
 */
export async function playOpening(scene: Scene, until: (done: () => boolean) => Promise<boolean>): Promise<Fault[]> {
  const { github, chronicle, account } = scene;
  const stalled = (what: string): Fault[] => {
    const commits = [...account.pulls.map(headOf), ...account.groups.map(({ commit }) => commit)].map(({ sha }) => sha);
    const story = chronicle.tell(account, ["queue", ...commits, ...account.deployments.map(aboutDeployment)]);
    return [{ kind: "wrong", says: `${account.repo}: in the opening, ${what}`, story: () => story }];
  };
  const replaceUnannounced = () => replaceCharter(scene, reworded(scene), true);

  const pull = openWith(scene, workOn("lib/opening.txt", OUTSIDER), "main", true);
  const head = headOf(pull);
  if (!(await until(() => ownRulesets(github, account).length > 0 && shownOn(github, account, head.sha) !== "absent")))
    return stalled("Relic wrote no ruleset or no check");
  replaceUnannounced();
  runCheck(scene, head.sha, { name: "test", workflow: "ci", event: "pull_request" }, "success");
  submit(scene, pull, { by: "cy", state: "approve", commit: head });
  if (!(await until(() => shownOn(github, account, head.sha) === "success"))) return stalled("the head got no pass");

  addToQueue(scene, pull);
  if (!(await until(() => account.groups.some(({ commit }) => shownOn(github, account, commit.sha) !== "absent"))))
    return stalled("the merge group got no check");
  const { sha } = latest(account.groups).commit;
  replaceUnannounced();
  runCheck(scene, sha, { ...IN_GROUP, name: "test" }, "success");
  if (!(await until(() => latest(pull.states).state === "merged"))) return stalled("the merge group got no pass");

  runCheck(scene, sha, { ...ON_PUSH, name: "e2e" }, "success");
  replaceUnannounced();
  const deployment = deployMain(scene, "ana");
  return (await until(() => deployment.approval !== undefined)) ? [] : stalled("the deployment was not approved");
}
