import { END } from "../model/case.js";
import { FREEZERS, freezeCommands, holdsAt } from "../model/freeze.js";
import type { Account, FreezeCommand } from "../model/history.js";
import { OUTSIDER } from "../model/proposal.js";
import { onceRead } from "./charters.js";
import type { Act, Scene } from "./scene.js";

/** The shortest freeze that there can be. It is left to run out. */
export const BRIEF_MS = 60_000;

/** Each account begins with this issue in both repositories. */
export const freezeIssue = (account: Account, home: boolean) => ({
  repo: home ? account.home : account.repo,
  number: 1,
});

export function command(scene: Scene, what: Pick<FreezeCommand, "by" | "verb" | "home" | "durationMs">): true {
  const { github, chronicle, account } = scene;
  const { by, verb, home, durationMs } = what;
  const body =
    verb === "thaw" ? "/relic thaw" : `/relic freeze ${durationMs ? `${durationMs / 1000}s ` : ""}for the release`;
  const [moment] = chronicle.act(account, "", `${by} comments ${body}${home ? " in the home repository" : ""}`, () =>
    github.comment({ by, issue: freezeIssue(account, home), body }),
  );
  account.freezes.push({ ...moment, ...what });
  return true;
}

const someone = ({ chance }: Scene) => chance.one([...FREEZERS, ...FREEZERS, ...FREEZERS, "ana", OUTSIDER]);

export const freeze = onceRead((scene) => {
  const { chance } = scene;
  const durationMs = chance.any([undefined, undefined, undefined, 10 * BRIEF_MS, 10 * BRIEF_MS, BRIEF_MS]);
  command(scene, { by: someone(scene), verb: "freeze", home: chance.chance(0.4), durationMs });
});

/** Mostly where there is a freeze, so that freezes are short. */
export const thaw: Act = (scene) => {
  const { account, chance, chronicle } = scene;
  const isFrozen = (home: boolean) => {
    const last = freezeCommands(account, home, END).findLast(({ durationMs }) => durationMs !== BRIEF_MS);
    return last !== undefined && holdsAt(last, chronicle.now());
  };
  const frozen = chance.any([false, true].filter(isFrozen));
  if (frozen === undefined) return false;
  const home = chance.chance(0.1) ? !frozen : frozen;
  return command(scene, { by: someone(scene), verb: "thaw", home, durationMs: undefined });
};
