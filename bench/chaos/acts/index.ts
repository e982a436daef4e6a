import { changeTeam, deleteRuleset, moveBase } from "./accounts.js";
import { pushToHome } from "./charters.js";
import { claim, openForIssue, tamperWithClaim } from "./claims.js";
import { checkDeployed, deploy, endDeployment, redeploy, supplyDeployment } from "./deployments.js";
import { askAgain, check, dismiss, finishCheck, review, supply } from "./evidence.js";
import { callEmergency, closeFollowUp, reviewEmergency, shipExcused, waive } from "./exceptions.js";
import { freeze, thaw } from "./freezes.js";
import { closeOrReopen, propose, revise, tamper, vote } from "./proposals.js";
import { close, merge, mergeRegardless, open, openTwin, push, reopen, reset, retarget, update } from "./pulls.js";
import { checkGroup, dequeue, enqueue, supplyGroup } from "./queue.js";
import type { Act, Scene } from "./scene.js";

const WEIGHTS: [Act, number][] = [
  [open, 11],
  [openTwin, 2],
  [push, 14],
  [update, 6],
  [reset, 3],
  [retarget, 3],
  [close, 3],
  [reopen, 2],
  [merge, 3],
  [mergeRegardless, 2],
  [enqueue, 24],
  [dequeue, 2],
  [supplyGroup, 16],
  [checkGroup, 6],
  [review, 20],
  [supply, 70],
  [dismiss, 8],
  [check, 18],
  [finishCheck, 14],
  [askAgain, 2],
  [moveBase, 5],
  [changeTeam, 6],
  [deleteRuleset, 1],
  [pushToHome, 2],
  [deploy, 4],
  [redeploy, 1],
  [supplyDeployment, 10],
  [checkDeployed, 3],
  [endDeployment, 3],
  [propose, 2],
  [vote, 28],
  [revise, 1],
  [closeOrReopen, 3],
  [tamper, 3],
  [claim, 14],
  [tamperWithClaim, 2],
  [openForIssue, 3],
  [callEmergency, 9],
  [waive, 10],
  [shipExcused, 12],
  [reviewEmergency, 9],
  [closeFollowUp, 2],
  [freeze, 3],
  [thaw, 14],
];

/** Where Relic only observes, nothing waits for it. */
const OBSERVED_WEIGHTS: [Act, number][] = [
  [open, 3],
  [push, 1],
  [review, 1],
  [supply, 10],
  [check, 1],
  [mergeRegardless, 3],
  [moveBase, 1],
];

const deckOf = (weights: [Act, number][]) => weights.flatMap(([act, weight]) => Array<Act>(weight).fill(act));
const DECK = deckOf(WEIGHTS);
const OBSERVED_DECK = deckOf(OBSERVED_WEIGHTS);

/** Makes one event happen in the scene's account. */
export function happen(scene: Scene): void {
  const deck = scene.account.observes ? OBSERVED_DECK : DECK;
  for (let done = false; !done; ) done = scene.chance.one(deck)(scene);
}
