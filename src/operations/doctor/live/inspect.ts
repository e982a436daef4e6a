import { randomBytes } from "node:crypto";
import { isAtLeast } from "../../../core/protocol/holders.js";
import { series } from "../../../core/protocol/words.js";
import { nodesIn, required, userOf } from "../../../platform/github/answers.js";
import type { GitHubApp } from "../../../platform/github/app.js";
import type { Client } from "../../../platform/github/client.js";
import { fallbackTo, hasStatus } from "../../../platform/github/errors.js";
import { repoParams } from "../../../platform/github/installation.js";
import { installationOn } from "../../../platform/github/installations.js";
import { PERMISSIONS } from "../../../platform/github/permissions.js";
import { graphql } from "../../../platform/github/query.js";
import { listRulesets } from "../../../platform/github/rulesets.js";
import { branchName, isOwnBranch, isOwnThread, TITLE } from "./leftovers.js";
import type { Pace } from "./pace.js";
import { type Target, Unfit } from "./target.js";

const SCRATCH = graphql(`query ScratchRepository($id: ID!) { node(id: $id) { ... on Repository {
  viewerPermission rebaseMergeAllowed squashMergeAllowed
  defaultBranchRef { target { ... on Commit { oid parents(first: 1) { nodes { oid } } tree { entries { name type } } } } } } } }`);

const APP_NEEDS = { checks: "write", contents: "read", issues: "write", pull_requests: "write" };
const STARTER_FILE = /^((readme|licen[cs]e|unlicense|copying)(\.\w+)?|\.gitignore)$/i;
/** Rules of others that stop nothing that a run does. */
const HARMLESS_RULES = ["non_fast_forward", "required_linear_history", "copilot_code_review"];
const NO_COMMIT = "f".repeat(40);

const ANOTHER = "Make a new, empty repository, install the App on it, and name that.";
const TOKEN_RIGHTS =
  "A classic token needs the `repo` scope. A fine-grained one needs this repository, with write access to Contents and Pull requests.";

/** For `catch`: turns these answers into a refusal to run. */
const unfitIf =
  (message: string, ...statuses: number[]) =>
  (error: unknown): never => {
    throw hasStatus(error, ...statuses) ? new Unfit(message) : error;
  };

export interface Parties {
  app: GitHubApp;
  person: Client;
  pace: Pace;
  homeRepo: string;
}

/** Throws `Unfit` unless a run is safe and possible in this repository. It changes nothing. */
export async function inspect(parties: Parties, named: { owner: string; repo: string }): Promise<Target> {
  const { app, person, pace, homeRepo } = parties;
  const user = await person
    .rest("GET /user", {})
    .catch(
      unfitIf(
        "GitHub does not take the token as a person's. Set GH_TOKEN to your own: `gh auth token` prints it.",
        401,
        403,
      ),
    );
  const found = await person
    .rest("GET /repos/{owner}/{repo}", named)
    .catch(
      unfitIf(
        `The token does not show that repository. Check its name, and any single sign-on. ${TOKEN_RIGHTS}`,
        403,
        404,
      ),
    );
  const { name, node_id: nodeId, default_branch: defaultBranch } = found;
  const repository = {
    id: Number(found.id),
    nodeId,
    owner: found.owner.login,
    name,
    private: found.private,
    defaultBranch,
  };
  if (name.toLowerCase() === homeRepo.toLowerCase())
    throw new Unfit(`That is the home repository, which holds the charter. ${ANOTHER}`);
  if (found.archived) throw new Unfit(`That repository is archived. ${ANOTHER}`);

  const installation = await installationOn(app.client, repoParams(repository)).catch(
    unfitIf("GitHub does not accept the App's key. Run `relic doctor`, which says how to fix that.", 401),
  );
  if (!installation?.account)
    throw new Unfit(
      "The App is not installed on that repository. Add it under Install App on the App's settings page.",
    );
  if (installation.suspended) throw new Unfit("The App is suspended on that account. Have an owner unsuspend it.");
  const { permissions } = installation;
  const lacking = Object.entries(APP_NEEDS).filter(
    ([each, level]) => ![level, "write"].includes(permissions[each] ?? ""),
  );
  if (lacking.length > 0) {
    const listed = series(lacking.map(([each, level]) => `\`${each}: ${level}\``));
    throw new Unfit(`The App lacks ${listed} on that account. Run \`relic doctor\`, which says how to grant it.`);
  }

  const github = app.installation(installation.id, "live");
  const seen = required(
    (
      await person
        .query(SCRATCH, { id: nodeId })
        .catch(unfitIf(`The token may not read that repository. ${TOKEN_RIGHTS}`, 403))
    ).node,
    "the repository",
  );
  const tip = seen.defaultBranchRef?.target;
  const target: Target = {
    ...{ run: randomBytes(4).toString("hex"), pace, github, person, repository },
    rulesetWriter: permissions.administration === "write" ? github : person,
    user: { ...userOf(user), permission: PERMISSIONS[seen.viewerPermission ?? ""] ?? "read" },
    account: { ...installation.account, installationId: installation.id },
    firstCommit: tip?.oid,
    mergeMethod: seen.rebaseMergeAllowed ? "rebase" : seen.squashMergeAllowed ? "squash" : "merge",
  };
  const isStarter = ({ name, type }: { name: string; type: string }) => type === "blob" && STARTER_FILE.test(name);
  const hasCommits = Boolean(tip && (nodesIn(tip.parents).length > 0 || !tip.tree.entries?.every(isStarter)));
  await requireNoWork(target, hasCommits);
  await requireRulesets(target);
  await requireRights(target);
  return target;
}

/** Whether any item of a list is not the run's own. It stops at the first page that has one. */
async function hasOther<T>(pages: AsyncIterable<{ page: T[] }>, isOwn: (item: T) => boolean): Promise<boolean> {
  for await (const { page } of pages) if (!page.every(isOwn)) return true;
  return false;
}

async function requireNoWork({ github, repository, firstCommit }: Target, hasCommits: boolean): Promise<void> {
  const repo = repoParams(repository);
  const isSpare = ({ name }: { name: string }) => name === repository.defaultBranch || isOwnBranch(name);
  const work = [
    hasCommits && "commits",
    firstCommit && (await hasOther(github.pages("GET /repos/{owner}/{repo}/branches", repo), isSpare)) && "branches",
    (await hasOther(github.pages("GET /repos/{owner}/{repo}/tags", repo), () => false).catch(fallbackTo(false, 409))) &&
      "tags",
    (await hasOther(github.pages("GET /repos/{owner}/{repo}/issues", { ...repo, state: "all" }), isOwnThread)) &&
      "issues or pull requests",
  ].filter((each) => typeof each === "string");
  if (work.length > 0) throw new Unfit(`That repository has other work in it: ${series(work)}. ${ANOTHER}`);
}

/** A merge must be refused by the run's own ruleset and by no other, or the report would be false. */
async function requireRulesets({ github, repository, run }: Target): Promise<void> {
  await listRulesets(github, repository).catch(
    unfitIf("GitHub gives that repository no rulesets, as for a private one on a free plan. Make it public.", 403, 404),
  );
  for (const branch of [branchName(run, "base"), branchName(run, "change-1")]) {
    const rules = await github.all("GET /repos/{owner}/{repo}/rules/branches/{branch}", {
      ...repoParams(repository),
      branch,
    });
    if (rules.every(({ type }) => HARMLESS_RULES.includes(type))) continue;
    throw new Unfit(
      "Another ruleset covers the branches `relic-live/**` there, so a refused merge would prove nothing. Exclude them from it. If it is Relic's, add \"!NAME\", with the name of that repository, to the charter's `repos`.",
    );
  }
}

/** GitHub does not tell what a fine-grained token may do. But it checks that first, so a write that cannot succeed shows it. */
async function requireRights({ person, rulesetWriter, repository, user, run }: Target): Promise<void> {
  const repo = repoParams(repository);
  if (!isAtLeast(user.permission, "write"))
    throw new Unfit("The token's owner cannot push to that repository. Give them write access.");
  const absent = branchName(run, "base");
  const tryWriting = (what: string, write: Promise<unknown>) =>
    write
      .catch(fallbackTo(null, 409, 422))
      .catch(unfitIf(`The token may not ${what} there. ${TOKEN_RIGHTS}`, 403, 404));
  await tryWriting(
    "push",
    person.rest("POST /repos/{owner}/{repo}/git/refs", { ...repo, ref: `refs/heads/${absent}`, sha: NO_COMMIT }),
  );
  await tryWriting(
    "open pull requests",
    person.rest("POST /repos/{owner}/{repo}/pulls", {
      ...repo,
      title: TITLE,
      base: absent,
      head: branchName(run, "change-1"),
    }),
  );
  if (rulesetWriter !== person) return;

  const neither =
    "Neither the App nor the token may write a ruleset there. Grant the App Administration, or use an admin's token that has it.";
  if (user.permission !== "admin") throw new Unfit(neither);
  await person
    .rest("DELETE /repos/{owner}/{repo}/rulesets/{ruleset_id}", { ...repo, ruleset_id: 0 })
    .catch(fallbackTo(null, 404))
    .catch(unfitIf(neither, 403));
}
