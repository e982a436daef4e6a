// Fixed stories that are played before the faults begin, so that even a short run judges a pass of each kind.
import { moveBase } from "./acts/accounts.js";
import { replaceCharter, reworded } from "./acts/charters.js";
import { deployMain, ON_PUSH } from "./acts/deployments.js";
import { runCheck, submit } from "./acts/evidence.js";
import { closeByHand, excuse, followUpsOf, sayReviewed } from "./acts/exceptions.js";
import { BRIEF_MS, command } from "./acts/freezes.js";
import { headOf, mergeNow, openWith, passes, workOn } from "./acts/pulls.js";
import { addToQueue, IN_GROUP } from "./acts/queue.js";
import { ownRulesets, type Scene, shownOn } from "./acts/scene.js";
import { aboutDeployment, type Fault } from "./diagnosis.js";
import { REVIEW_WITHIN_MS } from "./model/exceptions.js";
import { FREEZE } from "./model/freeze.js";
import { latest, type Pull } from "./model/history.js";
import { OUTSIDER } from "./model/proposal.js";

interface Waits {
  /** Waits for something to be so, and for Relic to have nothing more to do about it. False if that takes too long. */
  until(done: () => boolean): Promise<boolean>;
  skip(ms: number): Promise<void>;
}

/** Ends the story with `failure` unless `done` comes true. */
type Expect = (failure: string, done: () => boolean) => Promise<void>;

class Stalled extends Error {}

const openFor = (scene: Scene, file: string) => openWith(scene, workOn(file, "ana"), "main", false);
const isMerged = (pull: Pull) => latest(pull.states).state === "merged";
const isJudged = ({ github, account }: Scene, sha: string) => shownOn(github, account, sha) !== "absent";

function earnPass(scene: Scene, pull: Pull): void {
  runCheck(scene, headOf(pull).sha, { name: "test", workflow: "ci", event: "pull_request" }, "success");
  submit(scene, pull, { by: "cy", state: "approve", commit: headOf(pull) });
}

/**
 * One change from a fork goes through its head's check and the merge queue to a deployment. Just before each pass is
 * earned, the charter is replaced and the push's webhook is lost.
 */
async function forkToDeployment(scene: Scene, expect: Expect): Promise<void> {
  const { github, account } = scene;
  const replaceUnannounced = () => replaceCharter(scene, reworded(scene), true);
  const pull = openWith(scene, workOn("lib/opening.txt", OUTSIDER), "main", true);
  await expect(
    "Relic wrote no ruleset or no check",
    () => ownRulesets(github, account).length > 0 && isJudged(scene, headOf(pull).sha),
  );
  replaceUnannounced();
  earnPass(scene, pull);
  await expect("the head got no pass", () => passes(scene, pull));

  addToQueue(scene, pull);
  await expect("the merge group got no check", () => account.groups.some(({ commit }) => isJudged(scene, commit.sha)));
  const { sha } = latest(account.groups).commit;
  replaceUnannounced();
  runCheck(scene, sha, { ...IN_GROUP, name: "test" }, "success");
  await expect("the merge group got no pass", () => isMerged(pull));

  runCheck(scene, sha, { ...ON_PUSH, name: "e2e" }, "success");
  replaceUnannounced();
  const deployment = deployMain(scene, "ana");
  await expect("the deployment was not approved", () => deployment.approval !== undefined);
}

/** In a freeze, one change merges by a waiver and another in an emergency, whose review comes late. */
async function freezeAndEmergency(scene: Scene, expect: Expect, { skip }: Waits): Promise<void> {
  const call = (pull: Pull) => excuse(scene, pull, { by: "ana", commit: headOf(pull) });
  const open = (name: string, folder = "lib") => openFor(scene, `${folder}/${name}.txt`);
  const [waived, urgent, patient, next] = [open("waived"), open("urgent"), open("patient"), open("next")];
  const guarded = open("guarded", "core");
  const followUp = () => followUpsOf(scene.github, scene.account, urgent)[0]?.state;
  earnPass(scene, waived);
  await expect("the head got no pass", () => passes(scene, waived));
  command(scene, { by: "rae", verb: "freeze", home: true, durationMs: undefined });
  await expect("the freeze took no pass back", () => !passes(scene, waived));

  excuse(scene, waived, { by: "rae", commit: headOf(waived), waives: FREEZE });
  call(urgent);
  call(guarded);
  await expect("a waiver or an emergency gave no pass", () => passes(scene, waived) && passes(scene, urgent));
  mergeNow(scene, waived);
  addToQueue(scene, urgent);
  await expect("the emergency did not merge, or got no follow-up", () => followUp() === "open");

  command(scene, { by: "rae", verb: "thaw", home: true, durationMs: undefined });
  command(scene, { by: "rae", verb: "freeze", home: false, durationMs: BRIEF_MS });
  earnPass(scene, patient);
  await expect("the second freeze held nothing", () => !passes(scene, patient));
  await skip(Math.max(REVIEW_WITHIN_MS, BRIEF_MS) + 1000);
  await expect("the freezes did not end", () => passes(scene, patient));
  sayReviewed(scene, urgent, "ana");
  closeByHand(scene, urgent);
  call(next);
  await expect("the follow-up was not reopened", () => followUp() === "open");
  sayReviewed(scene, urgent, "mia");
  mergeNow(scene, guarded);
  await expect("the review did not close the follow-up", () => followUp() === "closed");
}

/** Where Relic only observes, one change that it would have passed, one that it would have held, and a push. */
async function observedChanges(scene: Scene, expect: Expect): Promise<void> {
  const good = openFor(scene, "lib/a.txt");
  const pulls = [good, openFor(scene, "lib/b.txt")];
  earnPass(scene, good);
  await expect("Relic wrote no check", () => pulls.every((pull) => isJudged(scene, headOf(pull).sha)));
  for (const pull of pulls) mergeNow(scene, pull);
  moveBase(scene);
}

export async function playOpening(enforced: Scene, observed: Scene, waits: Waits): Promise<Fault[]> {
  const expect: Expect = async (failure, done) => {
    if (!(await waits.until(done))) throw new Stalled(failure);
  };
  const faults: Fault[] = [];
  for (const [play, scene] of [
    [forkToDeployment, enforced],
    [freezeAndEmergency, enforced],
    [observedChanges, observed],
  ] as const) {
    try {
      await play(scene, expect, waits);
    } catch (error) {
      if (!(error instanceof Stalled)) throw error;
      const { repo, pulls, groups, deployments } = scene.account;
      const story = scene.chronicle.tell(scene.account, [
        "queue",
        ...pulls.flatMap((pull) => [`#${pull.number}`, headOf(pull).sha]),
        ...groups.map(({ commit }) => commit.sha),
        ...deployments.map(aboutDeployment),
      ]);
      faults.push({ kind: "wrong", says: `${repo}: in the opening, ${error.message}`, story: () => story });
    }
  }
  return faults;
}
