import {
  type Account,
  ahead,
  ancestry,
  type Branch,
  type Commit,
  diff,
  type Group,
  isQueued,
  latest,
  type Moment,
  type Pull,
} from "../model/history.js";
import { OUTSIDER } from "../model/proposal.js";
import { CHECK_NAMES } from "../model/verdict.js";
import { type Act, AUTHORS, OWNER, REVIEWERS, type Scene, shownOn } from "./scene.js";

/** Only the newest few are worked on. The rest stay open with whatever verdict the faults left them. */
const IN_HAND = 3;

export const headOf = (pull: Pull) => latest(pull.pushes).commit;
export const refTo = ({ account }: Scene, { number }: Pull) => ({ repo: account.repo, number });
export const baseOf = ({ account }: Scene, pull: Pull) => latest(account.branches[latest(pull.bases).branch]).tip;
/** With a twin or an old base's commits, the same file would reach the base twice. */
const mergesOnce = (pull: Pull) => !pull.hasTwin && pull.bases.length === 1;
export const passes = ({ github, account }: Scene, pull: Pull) =>
  shownOn(github, account, headOf(pull).sha, CHECK_NAMES[latest(pull.bases).branch]) === "success";
export const mayMerge = (scene: Scene, pull: Pull) => mergesOnce(pull) && passes(scene, pull);
const short = ({ sha }: Commit) => sha.slice(0, 7);

export function onPull(act: (scene: Scene, pull: Pull) => boolean): Act {
  return (scene) => {
    const open = scene.account.pulls.filter((pull) => latest(pull.states).state === "open");
    const pull = scene.chance.any(scene.chance.chance(0.05) ? open : open.slice(-IN_HAND));
    return pull !== undefined && act(scene, pull);
  };
}

/** An action after which the sandbox may go on showing the pull request as it was. */
export function change<T>(scene: Scene, pull: Pull, says: string, action: () => T): [Moment, T] {
  const [moment, result] = scene.chronicle.act(scene.account, `#${pull.number}`, says, action);
  if (scene.weather.lagMs > 0) pull.changes.push({ ...moment, hiddenUntil: moment.at + scene.weather.lagMs });
  return [moment, result];
}

function newWork({ chance, chronicle, account }: Scene, by: string) {
  const proposed = chance.any(account.proposals)?.protocol.folder;
  const folder = chance.weighted({ lib: 6, core: 2, proposed: 3 });
  const file = `${folder === "proposed" ? (proposed ?? "lib") : folder}/${chronicle.next()}.txt`;
  const author = chance.chance(0.15) ? chance.one([...AUTHORS, ...REVIEWERS]) : by;
  const coauthors = chance.chance(0.15) ? [chance.one(REVIEWERS)] : [];
  return workOn(file, by, author, coauthors);
}

export function workOn(file: string, by: string, author = by, coauthors: string[] = []) {
  const authors = [author, ...coauthors];
  return {
    input: { by, author, coauthors, files: { [file]: file } },
    says: `${file} by ${authors.join(" and ")}`,
    on: (parent: Commit, sha: string): Commit => ({ sha, parents: [parent], authors, files: [file] }),
  };
}

function begin(
  scene: Scene,
  moment: Moment,
  start: { number: number; by: string; branch: Branch; commit: Commit; fork: boolean },
) {
  const { number, by, branch, commit, fork } = start;
  const pull: Pull = {
    number,
    opener: by,
    earlierPushers: [],
    hasTwin: false,
    fork,
    pushes: [{ ...moment, by, commit, changedDiff: true, movesReviews: false }],
    bases: [{ ...moment, branch, movedMergeBase: false }],
    states: [{ ...moment, state: "open" }],
    reviews: [],
    excuses: [],
    queue: [],
    changes: [],
  };
  scene.account.pulls.push(pull);
  scene.chronicle.note(scene.account, `#${number}`, `is to judge ${short(commit)}`);
  return pull;
}

/** The sandbox numbers issues and pull requests together. */
export function nextNumber({ github, account }: Scene): number {
  return github.issues(account.repo).length + account.pulls.length + 1;
}

export function openWith(scene: Scene, work: ReturnType<typeof workOn>, branch: Branch, fork: boolean): Pull {
  const { github, chronicle, account } = scene;
  const { by } = work.input;
  const says = `${by} opens it into ${branch}${fork ? " from a fork" : ""} with ${work.says}`;
  const [moment, ref] = chronicle.act(account, `#${nextNumber(scene)}`, says, () =>
    github.openPull({ ...work.input, repo: account.repo, base: branch, fork }),
  );
  const commit = work.on(latest(account.branches[branch]).tip, github.pull(ref).head);
  return begin(scene, moment, { number: ref.number, by, branch, commit, fork });
}

export const open: Act = (scene) => {
  const { chance } = scene;
  const fork = chance.chance(0.3);
  const by = fork && chance.chance(0.5) ? OUTSIDER : chance.one(AUTHORS);
  openWith(scene, newWork(scene, by), chance.weighted({ main: 10, release: 2, scratch: 1 }), fork);
  return true;
};

export const openTwin = onPull((scene, first) => {
  if (isQueued(first)) return false;
  const { github, chronicle, chance, account } = scene;
  const by = chance.one([...AUTHORS, ...REVIEWERS]);
  const { branch } = latest(first.bases);
  const says = `${by} opens it into ${branch} as a twin of #${first.number}`;
  const [moment, { number }] = chronicle.act(account, `#${nextNumber(scene)}`, says, () =>
    github.openPull({ by, repo: account.repo, base: branch, sameHeadAs: refTo(scene, first) }),
  );
  const twin = begin(scene, moment, { number, by, branch, commit: headOf(first), fork: false });
  twin.earlierPushers = [...first.earlierPushers, ...first.pushes.map((push) => push.by)];
  first.hasTwin = twin.hasTwin = true;
  return true;
});

function moved(scene: Scene, pull: Pull, push: Moment & { by: string; commit: Commit; movesReviews: boolean }): true {
  const base = baseOf(scene, pull);
  pull.pushes.push({ ...push, changedDiff: diff(push.commit, base).join() !== diff(headOf(pull), base).join() });
  scene.chronicle.note(scene.account, `#${pull.number}`, `is to judge ${short(push.commit)}`);
  return true;
}

const pusher = ({ chance }: Scene, pull: Pull) => (chance.chance(0.6) ? pull.opener : chance.one(REVIEWERS));

export const push = onPull((scene, pull) => {
  const by = pusher(scene, pull);
  const work = newWork(scene, by);
  const movesReviews = scene.chance.chance(0.4);
  const [moment, sha] = change(scene, pull, `${by} pushes ${work.says}${movesReviews ? ", moving reviews" : ""}`, () =>
    scene.github.push({ ...work.input, pull: refTo(scene, pull), movesReviews }),
  );
  return moved(scene, pull, { ...moment, by, movesReviews, commit: work.on(headOf(pull), sha) });
});

export const update = onPull((scene, pull) => {
  const [head, base] = [headOf(pull), baseOf(scene, pull)];
  if (ancestry(head).has(base)) return false;
  const by = pusher(scene, pull);
  // A rebase could otherwise copy the old base's commits, or make the very commit that a twin's rebase made.
  const how = pull.bases.length === 1 && !pull.hasTwin && scene.chance.chance(0.5) ? "rebase" : "merge";
  const movesReviews = scene.chance.chance(0.5);
  const says = `${by} brings in the base by ${how}${movesReviews ? ", moving reviews" : ""}`;
  const [moment, sha] = change(scene, pull, says, () =>
    scene.github.updatePull({ by, how, movesReviews, pull: refTo(scene, pull) }),
  );
  const replayed = ahead(head, base).filter(({ parents }) => parents.length === 1);
  const fresh: Commit =
    how === "merge"
      ? { sha, parents: [head, base], authors: [by], files: [] }
      : replayed
          .sort((a, b) => ancestry(a).size - ancestry(b).size)
          .reduce((tip, commit) => ({ ...commit, sha, parents: [tip] }), base);
  // The same update, by the same person in the same second, is the same commit.
  const same = scene.account.pulls.flatMap(({ pushes }) => pushes).find(({ commit }) => commit.sha === sha);
  return moved(scene, pull, { ...moment, by, movesReviews, commit: same?.commit ?? fresh });
});

export const reset = onPull((scene, pull) => {
  const commit = scene.chance.one(pull.pushes).commit;
  if (commit === headOf(pull)) return false;
  const by = pusher(scene, pull);
  const [moment] = change(scene, pull, `${by} resets it`, () =>
    scene.github.resetPull({ by, pull: refTo(scene, pull), commit: commit.sha }),
  );
  return moved(scene, pull, { ...moment, by, commit, movesReviews: false });
});

export const retarget = onPull((scene, pull) => {
  const branch = scene.chance.weighted({ main: 3, release: 2, scratch: 1 });
  if (branch === latest(pull.bases).branch || isQueued(pull)) return false;
  const files = (base: Commit) => diff(headOf(pull), base).join();
  const movedMergeBase = files(baseOf(scene, pull)) !== files(latest(scene.account.branches[branch]).tip);
  const says = `retargeted to ${branch}, which ${movedMergeBase ? "moves" : "keeps"} the merge base`;
  const [moment] = change(scene, pull, says, () =>
    scene.github.edit({ by: pull.opener, issue: refTo(scene, pull), base: branch }),
  );
  pull.bases.push({ ...moment, branch, movedMergeBase });
  return true;
});

export const close = onPull((scene, pull) => {
  const [moment] = change(scene, pull, "closed", () =>
    scene.github.closeIssue({ by: pull.opener, issue: refTo(scene, pull) }),
  );
  pull.states.push({ ...moment, state: "closed" });
  return true;
});

export const reopen: Act = (scene) => {
  const pull = scene.account.pulls.findLast(({ states }) => latest(states).state === "closed");
  if (!pull) return false;
  const [moment] = change(scene, pull, "reopened", () =>
    scene.github.reopenIssue({ by: pull.opener, issue: refTo(scene, pull) }),
  );
  pull.states.push({ ...moment, state: "open" });
  return true;
};

/** The commit that squashing a head onto `parent` makes. The queue makes the very same one within a second. */
export function squashed(
  { groups }: Account,
  { pull, head }: Group["members"][number],
  parent: Commit,
  sha: string,
): Commit {
  const authors = [pull.opener, ...ahead(head, parent).flatMap((commit) => commit.authors)];
  const known = groups.find(({ commit }) => commit.sha === sha)?.commit;
  return known ?? { sha, parents: [parent], authors, files: diff(head, parent) };
}

/** An owner merges past the queue, whatever the check shows. */
export function mergeNow(scene: Scene, pull: Pull): true {
  const { github, account } = scene;
  const { branch } = latest(pull.bases);
  pull.forced = !passes(scene, pull);
  const [moment, result] = change(scene, pull, pull.forced ? "merged with no pass" : "merged", () =>
    github.merge({ by: OWNER, pull: refTo(scene, pull), method: "squash" }),
  );
  if (!result.merged) throw new Error(`The sandbox refused to merge #${pull.number}: ${result.message}`);
  const tip = squashed(account, { pull, head: headOf(pull) }, baseOf(scene, pull), result.sha);
  scene.chronicle.note(account, "", `is to see ${tip.files.join(", ")} on ${branch}`);
  pull.states.push({ ...moment, state: "merged" });
  account.branches[branch].push({ ...moment, tip, merges: pull });
  return true;
}

export const merge = onPull((scene, pull) => mayMerge(scene, pull) && mergeNow(scene, pull));

export const mergeRegardless = onPull((scene, pull) => mergesOnce(pull) && mergeNow(scene, pull));
