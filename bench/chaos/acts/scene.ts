import type { GitHub } from "../../../src/sandbox/github/index.js";
import type { Chance } from "../chance.js";
import type { Chronicle } from "../chronicle.js";
import type { Account, Protocol } from "../model/history.js";
import type { Weather } from "../weather.js";

export interface Scene {
  github: GitHub;
  chronicle: Chronicle;
  chance: Chance;
  weather: Weather;
  /** Runs an action as soon as GitHub has answered Relic's next read of a head, a queue or a deployment there. */
  duringRead(account: Account, action: () => void): void;
  account: Account;
}

/** False where there was nothing to do it to. */
export type Act = (scene: Scene) => boolean;

export const OWNER = "root";
/** Holds the role in `auditors`, and no other. */
export const AUDITOR = "ida";
export const AUTHORS = ["ana", "abe", "bo", "robo"];
export const REVIEWERS = ["bo", "cy", "di", "ed", "robo"];
export const COUNCIL = ["kim", "kai"];
export const RELEASERS = ["mia", "max", "bo", "cy"];
export const ENVIRONMENT = "production";
export const QUEUE_RULESET = "Merge queue";

/** The rulesets that Relic made. */
export const ownRulesets = (github: GitHub, { repo }: Account) =>
  github.rulesets(repo).filter(({ name }) => name !== QUEUE_RULESET);

/** How one of Relic's checks stands on a commit. */
export function shownOn(github: GitHub, { repo }: Account, sha: string, check = "relic"): string {
  const run = github.checkRuns(repo, sha).findLast(({ name }) => name === check);
  return run ? (run.conclusion ?? run.status) : "absent";
}

/** The protocol as its author would write it. */
export function written({ id, base, folder, evidence, waivable, emergency }: Protocol, title: string) {
  const trigger = { ...(base !== "main" && { base }), ...(folder && { paths: [`${folder}/**`] }) };
  return {
    id,
    title,
    ...(Object.keys(trigger).length > 0 && { trigger }),
    ...(waivable && { waiver: "maintainer" }),
    emergency,
    evidence: evidence.map((item) =>
      "review" in item
        ? { review: item.review, count: item.count, ...(item.fresh !== "head" && { fresh: item.fresh }) }
        : { check: item.check, ...(item.freshBase && { fresh: "base" }) },
    ),
  };
}
