import type { GitHub } from "../../../src/sandbox/github/index.js";
import { atEnd } from "../model/case.js";
import { ON_CALL, STEWARDS } from "../model/exceptions.js";
import { FREEZE, FREEZERS } from "../model/freeze.js";
import { type Account, type Excuse, isQueued, latest, MAINTAINERS, type Pull } from "../model/history.js";
import { OUTSIDER } from "../model/proposal.js";
import { findings } from "../model/verdict.js";
import { change, headOf, mayMerge, mergeNow, onPull, refTo } from "./pulls.js";
import { addToQueue, mayQueue } from "./queue.js";
import { type Act, OWNER, type Scene } from "./scene.js";

/** The reason with which people close a follow-up, which tells their closing from Relic's. */
export const BY_HAND = "not_planned";

/** The issues that Relic opened to have its emergency reviewed. */
export function followUpsOf(github: GitHub, { repo }: Account, { number }: Pull) {
  return github.issues(repo).filter(({ body }) => body.startsWith(`<!-- relic:emergency ${number} `));
}

export function excuse(scene: Scene, pull: Pull, what: Pick<Excuse, "by" | "commit" | "waives">): true {
  const { by, commit, waives } = what;
  const command = waives ? `waive ${waives}` : "emergency";
  const [moment] = change(scene, pull, `${by} comments /relic ${command} ${commit.sha.slice(0, 7)}`, () =>
    scene.github.comment({ by, issue: refTo(scene, pull), body: `/relic ${command} ${commit.sha} it cannot wait` }),
  );
  pull.excuses.push({ ...moment, ...what });
  return true;
}

const mostlyHead = ({ chance }: Scene, pull: Pull) =>
  chance.chance(0.2) ? chance.one(pull.pushes).commit : headOf(pull);

export const callEmergency = onPull((scene, pull) =>
  excuse(scene, pull, {
    by: scene.chance.one([...ON_CALL, ...ON_CALL, "cy", OUTSIDER]),
    commit: mostlyHead(scene, pull),
  }),
);

/** Mostly of a protocol that holds it and can be waived. */
export const waive = onPull((scene, pull) => {
  const { chance, chronicle, account } = scene;
  const holding = findings(account, pull, { ...atEnd("lax"), at: chronicle.now() })
    .filter(({ protocol, state }) => state !== "success" && (["core", FREEZE].includes(protocol) || chance.chance(0.1)))
    .map(({ protocol }) => protocol);
  const waives = holding.includes(FREEZE) ? FREEZE : chance.any(holding);
  const by = chance.chance(0.15) ? "di" : chance.one(waives === FREEZE ? FREEZERS : MAINTAINERS);
  return waives !== undefined && excuse(scene, pull, { by, waives, commit: mostlyHead(scene, pull) });
});

/** Merges, past the queue or through it, one that has an excuse and a pass. */
export const shipExcused: Act = (scene) => {
  const waiting = scene.account.pulls.filter((pull) => latest(pull.states).state === "open" && !isQueued(pull));
  const pull = scene.chance.any(waiting.filter((one) => one.excuses.length > 0 && mayMerge(scene, one)));
  if (!pull) return false;
  return mayQueue(scene, pull) && scene.chance.chance(0.5) ? addToQueue(scene, pull) : mergeNow(scene, pull);
};

export function sayReviewed({ github, chronicle, account }: Scene, { number, followUp }: Pull, by: string): boolean {
  if (!followUp) return false;
  const [moment] = chronicle.act(account, `#${number}`, `${by} comments /relic reviewed`, () =>
    github.comment({
      by,
      issue: { repo: account.repo, number: followUp.number },
      body: "/relic reviewed it was right",
    }),
  );
  followUp.reviews.push({ ...moment, by });
  return true;
}

export function closeByHand({ github, chronicle, account }: Scene, { number, followUp }: Pull): boolean {
  if (!followUp) return false;
  chronicle.act(account, `#${number}`, "its follow-up is closed by hand", () =>
    github.closeIssue({ by: OWNER, issue: { repo: account.repo, number: followUp.number }, reason: BY_HAND }),
  );
  return true;
}

function onUnreviewed(act: (scene: Scene, pull: Pull) => boolean): Act {
  return (scene) => {
    const pull = scene.chance.any(scene.account.pulls.filter(({ followUp }) => followUp && !followUp.closedSeq));
    return pull !== undefined && act(scene, pull);
  };
}

export const reviewEmergency = onUnreviewed((scene, pull) =>
  sayReviewed(scene, pull, scene.chance.one([...STEWARDS, "ana", OUTSIDER])),
);

export const closeFollowUp = onUnreviewed(closeByHand);
