import { atEnd, END } from "../model/case.js";
import { groupFindings, unmerged } from "../model/group.js";
import { type Account, type Group, isQueued, latest, type Pull } from "../model/history.js";
import { anyOutcome, runCheck } from "./evidence.js";
import { mayMerge, refTo } from "./pulls.js";
import { type Act, QUEUE_RULESET, type Scene } from "./scene.js";

export const IN_GROUP = { workflow: "ci", event: "merge_group" };

/** It requires Relic's check itself, so that no group merges unjudged while Relic's own ruleset is deleted. */
export function queueRuleset({ allGreen }: Account) {
  const queue = {
    check_response_timeout_minutes: 360,
    grouping_strategy: allGreen ? "ALLGREEN" : "HEADGREEN",
    max_entries_to_build: 5,
    max_entries_to_merge: 5,
    merge_method: "SQUASH",
    min_entries_to_merge: 1,
    min_entries_to_merge_wait_minutes: 0,
  };
  const checks = { required_status_checks: [{ context: "relic" }], strict_required_status_checks_policy: false };
  return {
    name: QUEUE_RULESET,
    conditions: { ref_name: { include: ["refs/heads/main"], exclude: [] } },
    bypass_actors: [{ actor_type: "OrganizationAdmin" as const }],
    rules: [
      { type: "merge_queue", parameters: queue },
      { type: "required_status_checks", parameters: checks },
    ],
  };
}

export function addToQueue(scene: Scene, pull: Pull): true {
  scene.chronicle.act(scene.account, `#${pull.number}`, "mia adds it to the queue", () =>
    scene.github.enqueue({ by: "mia", pull: refTo(scene, pull) }),
  );
  return true;
}

export const mayQueue = (scene: Scene, pull: Pull) => latest(pull.bases).branch === "main" && mayMerge(scene, pull);

/** Goes by the check that GitHub shows, so a pass that Relic has yet to take back gets in too. */
export const enqueue: Act = (scene) => {
  const outside = scene.account.pulls.filter((pull) => latest(pull.states).state === "open" && !isQueued(pull));
  const pull = scene.chance.any(outside.filter((one) => mayQueue(scene, one)));
  return pull !== undefined && addToQueue(scene, pull);
};

export const dequeue: Act = (scene) => {
  const pull = scene.chance.any(scene.account.pulls.filter((one) => isQueued(one)));
  if (!pull) return false;
  scene.chronicle.act(scene.account, `#${pull.number}`, "mia takes it out of the queue", () =>
    scene.github.dequeue({ by: "mia", pull: refTo(scene, pull) }),
  );
  return true;
};

function onGroup(act: (scene: Scene, group: Group) => boolean): Act {
  return (scene) => {
    const group = scene.chance.any(scene.account.groups.filter(({ end }) => !end));
    return group !== undefined && act(scene, group);
  };
}

export const supplyGroup = onGroup((scene, group) => {
  const needed = unmerged(group, END).flatMap(({ pull }) => groupFindings(scene.account, group, pull, atEnd("lax")));
  const item = scene.chance.any(needed.filter(({ state }) => state !== "success"))?.item;
  return (
    item !== undefined &&
    "check" in item &&
    runCheck(scene, group.commit.sha, { ...IN_GROUP, name: item.check }, "success")
  );
});

export const checkGroup = onGroup((scene, { commit }) =>
  runCheck(scene, commit.sha, { ...IN_GROUP, name: scene.chance.weighted({ test: 3, build: 1 }) }, anyOutcome(scene)),
);
