import { count } from "../../../core/protocol/words.js";
import { fallbackTo, GitHubError, orMissing } from "../../../platform/github/errors.js";
import { repoParams } from "../../../platform/github/installation.js";
import { listBranches } from "../../../platform/github/protection.js";
import { deleteRuleset, listRulesets } from "../../../platform/github/rulesets.js";
import type { Target } from "./target.js";

// What a run makes is known by its name, so a later run can clean up after one that was killed.

export const LABEL = "relic-live";
export const TITLE = "Test by relic doctor --live";
/** A server deletes a ruleset that is named like its own and that its charter does not ask for. */
export const RULESET = "Ruleset of relic doctor --live";

export const branchName = (run: string, part: "base" | `change-${number}`) => `relic-live/${run}/${part}`;
export const isOwnBranch = (name: string) => /^relic-live\/[\da-f]{8}\/(base|change-\d+)$/.test(name);
export const isOwnThread = (thread: { title: string; pull_request?: unknown }) =>
  thread.title === TITLE && Boolean(thread.pull_request);

const CLEAN_UP_MS = 10_000;

interface Leftover {
  kind: "open pull request" | "ruleset" | "branch" | "label";
  remove(): Promise<unknown>;
}

/** In the order in which they can be removed. */
async function findLeftovers({ github, person, rulesetWriter, repository }: Target): Promise<Leftover[]> {
  const repo = repoParams(repository);
  const pulls = (await github.all("GET /repos/{owner}/{repo}/issues", repo)).filter(isOwnThread);
  const rulesets = (await listRulesets(github, repository)).filter(({ name }) => name === RULESET);
  const branches = (await listBranches(github, repository).catch(fallbackTo([], 409))).filter(isOwnBranch);
  const labels = (await github.all("GET /repos/{owner}/{repo}/labels", repo)).filter(({ name }) => name === LABEL);
  const each = <T>(kind: Leftover["kind"], items: readonly T[], remove: (item: T) => Promise<unknown>) =>
    items.map((item) => ({ kind, remove: () => remove(item) }));
  return [
    ...each("open pull request", pulls, ({ number }) =>
      github.rest("PATCH /repos/{owner}/{repo}/issues/{issue_number}", {
        ...repo,
        issue_number: number,
        state: "closed",
      }),
    ),
    ...each("ruleset", rulesets, ({ id }) => deleteRuleset(rulesetWriter, repository, id)),
    ...each("branch", branches, (name) =>
      person.rest("DELETE /repos/{owner}/{repo}/git/refs/{ref}", { ...repo, ref: `heads/${name}` }),
    ),
    ...each("label", labels, ({ name }) =>
      orMissing(github.rest("DELETE /repos/{owner}/{repo}/labels/{name}", { ...repo, name })),
    ),
  ];
}

/** Removes what this run or an earlier one made. Gives what is still there, such as "1 ruleset", and GitHub's last refusal. */
export async function removeLeftovers(target: Target): Promise<{ left: string[]; refusal?: unknown }> {
  let refusal: unknown;
  const removeAll = async () => {
    const found = await findLeftovers(target);
    for (const { remove } of found) {
      await remove().catch((error) => {
        if (!(error instanceof GitHubError)) throw error;
        refusal = error;
      });
    }
    return found.length > 0 ? findLeftovers(target) : [];
  };
  const left = await target.pace.until(removeAll, ({ length }) => length === 0, CLEAN_UP_MS);
  const kinds = [...new Set(left.map(({ kind }) => kind))];
  const counted = (kind: string) =>
    count(left.filter((each) => each.kind === kind).length, kind, kind === "branch" ? "branches" : undefined);
  return { left: kinds.map(counted), refusal };
}
