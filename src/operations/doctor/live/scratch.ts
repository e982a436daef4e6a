import { required, timeOf } from "../../../platform/github/answers.js";
import { hasStatus, Lagging } from "../../../platform/github/errors.js";
import { repoParams } from "../../../platform/github/installation.js";
import { graphql } from "../../../platform/github/query.js";
import { branchName, LABEL, TITLE } from "./leftovers.js";
import { type Target, Unfit } from "./target.js";

const MERGE_STATE = graphql(`query MergeState($id: ID!, $number: Int!) { node(id: $id) { ... on Repository {
  pullRequest(number: $number) { headRefOid mergeStateStatus } } } }`);

const CONTENTS = "/repos/{owner}/{repo}/contents/{path}";
const ISSUE = "/repos/{owner}/{repo}/issues/{issue_number}";
const ABOUT = "Made by `relic doctor --live`, which tests Relic against GitHub.\n";
const BY_A_RULE = /status check|rule violation/i;

export interface ScratchPull {
  number: number;
  branch: string;
  head: string;
  /** By GitHub's clock. */
  openedAt: number;
  labelled: boolean;
}

/** For `catch`: an answer that GitHub gives for a moment after a change is tried again. */
const laggingIf =
  (...statuses: number[]) =>
  (error: unknown): never => {
    throw hasStatus(error, ...statuses) ? new Lagging(error.message, { cause: error }) : error;
  };

/**
 * What the person does in the repository. Their pull request goes into a branch of its own, where a running server
 * neither writes a check nor keeps a ruleset.
 */
export class Scratch {
  readonly base: string;
  /** Every pull request that was opened. A second is needed only if GitHub merges one that it should have refused. */
  readonly pulls: ScratchPull[] = [];
  /** The last merge, as the base's tip before and after it. */
  merged: { pull: ScratchPull; from: string; to: string } | undefined;
  /** The commit that the base began with, and the file that it added. */
  private start = { commit: "", path: "", blob: "" };
  private files = 0;
  private readonly repo: { owner: string; repo: string };

  constructor(private readonly target: Target) {
    this.base = branchName(target.run, "base");
    this.repo = repoParams(target.repository);
  }

  async setUp(): Promise<void> {
    const { github, firstCommit } = this.target;
    await this.createBranch(this.base, firstCommit ?? (await this.commitReadme()));
    this.start = await this.addFile(this.base);
    await github.rest("POST /repos/{owner}/{repo}/labels", { ...this.repo, name: LABEL, color: "ededed" });
  }

  /** The open pull request. It has two commits, so that a rebase differs from a squash. */
  async pull(): Promise<ScratchPull> {
    const last = this.pulls.at(-1);
    if (last && last !== this.merged?.pull) return last;
    const branch = branchName(this.target.run, `change-${this.pulls.length + 1}`);
    await this.createBranch(branch, this.start.commit);
    await this.addFile(branch);
    const { commit: head } = await this.addFile(branch);
    const fields = { ...this.repo, title: TITLE, body: ABOUT, base: this.base, head: branch };
    const { number, created_at } = await this.target.person.rest("POST /repos/{owner}/{repo}/pulls", fields);
    const pull = { number, branch, head, openedAt: timeOf(created_at), labelled: false };
    this.pulls.push(pull);
    return pull;
  }

  /** Gives the pull request a head that has no check and no status. */
  async push(pull: ScratchPull): Promise<void> {
    pull.head = (await this.addFile(pull.branch)).commit;
  }

  /** Pushes a commit that deletes a file of the base, and gives its path. */
  async pushDeletion(pull: ScratchPull): Promise<string> {
    const { path, blob: sha } = this.start;
    const fields = { ...this.repo, path, sha, branch: pull.branch, message: `Delete ${path}` };
    const { commit } = await this.target.person.rest(`DELETE ${CONTENTS}`, fields);
    pull.head = required(commit.sha, "the new commit");
    return path;
  }

  async setLabel(pull: ScratchPull, labelled: boolean): Promise<void> {
    const { person } = this.target;
    const issue = { ...this.repo, issue_number: pull.number };
    if (pull.labelled === labelled) return;
    if (labelled) await person.rest(`POST ${ISSUE}/labels`, { ...issue, labels: [LABEL] });
    else await person.rest(`DELETE ${ISSUE}/labels/{name}`, { ...issue, name: LABEL });
    pull.labelled = labelled;
  }

  /** Waits for GitHub to work out that the merge is blocked, or that it is not. False if it never does. */
  async showsBlocked({ number, head }: ScratchPull, blocked: boolean): Promise<boolean> {
    const { person, pace, repository } = this.target;
    const wanted = blocked ? ["BLOCKED"] : ["CLEAN", "UNSTABLE", "HAS_HOOKS"];
    const isShown = async () => {
      const shown = (await person.query(MERGE_STATE, { id: repository.nodeId, number })).node?.pullRequest;
      return shown?.headRefOid === head && wanted.includes(shown.mergeStateStatus);
    };
    return pace.until(isShown, Boolean);
  }

  /** False if a rule refuses the merge. */
  async tryMerging(pull: ScratchPull): Promise<boolean> {
    const { person, pace, mergeMethod } = this.target;
    const fields = { ...this.repo, pull_number: pull.number, sha: pull.head, merge_method: mergeMethod };
    const result = await pace.retry(() =>
      person.rest("PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge", fields).catch((error) => {
        if (hasStatus(error, 405) && BY_A_RULE.test(error.message)) return undefined;
        // GitHub also answers so while it works out whether the branches merge.
        return laggingIf(405, 409)(error);
      }),
    );
    if (result) this.merged = { pull, from: this.merged?.to ?? this.start.commit, to: result.sha };
    return result !== undefined;
  }

  /** No branch can be made in an empty repository. The contents API alone can give it a commit. */
  private async commitReadme(): Promise<string> {
    const fields = { ...this.repo, path: "README.md", message: "Add a README", content: btoa(ABOUT) };
    const { commit } = await this.target.person.rest(`PUT ${CONTENTS}`, fields).catch((error) => {
      if (!hasStatus(error, 409, 422)) throw error;
      throw new Unfit("GitHub refused the repository's first commit. Have an owner add a README, and run this again.");
    });
    return required(commit.sha, "the new commit");
  }

  private async createBranch(branch: string, sha: string): Promise<void> {
    const { person, pace } = this.target;
    const fields = { ...this.repo, ref: `refs/heads/${branch}`, sha };
    await pace.retry(() => person.rest("POST /repos/{owner}/{repo}/git/refs", fields).catch(laggingIf(409)));
  }

  private async addFile(branch: string) {
    const { person, pace, run } = this.target;
    const path = `${run}-${++this.files}.txt`;
    const fields = { ...this.repo, path, branch, message: `Add ${path}`, content: btoa(`${path}\n`) };
    const { commit, content } = await pace.retry(() =>
      person.rest(`PUT ${CONTENTS}`, fields).catch(laggingIf(404, 409)),
    );
    return { commit: required(commit.sha, "the new commit"), path, blob: required(content?.sha, "the new file") };
  }
}
