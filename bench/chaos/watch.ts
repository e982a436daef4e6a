import { z } from "zod";
import type { ApiExchange, GitHub } from "../../src/sandbox/github/index.js";
import { marksIn } from "./acts/charters.js";
import { viewOf } from "./acts/deployments.js";
import { BY_HAND, followUpsOf } from "./acts/exceptions.js";
import { aboutProposal } from "./acts/proposals.js";
import type { Chronicle } from "./chronicle.js";
import { aboutDeployment, type Fault, storyOfDeployment, storyOfGroup, storyOfHead } from "./diagnosis.js";
import type { View } from "./model/case.js";
import type { Account } from "./model/history.js";
import { byDeployment, byGroup, byHead, type Earned, judgePass, type Read } from "./model/pass.js";
import { Reads } from "./reads.js";

const newRun = z.object({ head_sha: z.string() });
const runFields = z.object({
  conclusion: z.string().optional(),
  output: z.object({ title: z.string() }).optional(),
});
const answerFields = z.object({ state: z.string().default("pending") });

interface Written {
  says: string;
  /** What Relic wrote with the pass. */
  text: string;
  read: Read | undefined;
  writeSeq: number;
  earned: Earned;
  story(view: View): string;
}

/** Sees each of Relic's requests as the sandbox answers it, and judges each pass and approval on the spot. */
export class Watch {
  readonly faults: Fault[] = [];
  readonly reads: Reads;
  /** `passes` includes the three kinds that follow it. */
  readonly counts = { requests: 0, passes: 0, forkPasses: 0, groupPasses: 0, deploymentApprovals: 0 };
  /** Called after a write that would show if it were made twice. */
  onCreation: (() => void) | undefined;
  readonly #judged = new Set<number>();
  /** By SHA and check. */
  readonly #lastWrites = new Map<string, number>();

  constructor(
    private readonly github: GitHub,
    private readonly chronicle: Chronicle,
    private readonly accounts: Account[],
  ) {
    this.reads = new Reads(chronicle);
  }

  see(exchange: ApiExchange): void {
    const { method, path, requestBody, status } = exchange;
    this.counts.requests++;
    const account = this.accounts.find(({ installation }) => installation === exchange.installation);
    if (!account) return;
    if (method === "GET" || exchange.kind === "graphql") {
      this.reads.see(account, exchange);
      return;
    }
    const [, , owner, name, kind, id, run] = path.split("/");
    // A write that was answered with an error may have taken effect, so the sandbox is asked what stands.
    if (kind === "check-runs") this.#checkWritten(account, id, requestBody, status);
    else if (kind === "actions") this.#deploymentAnswered(account, Number(run), requestBody, status);
    else if (kind === "issues") {
      this.#issueWritten(account, `${owner}/${name}`);
      this.#followUpWritten(account);
    }
    if (method === "POST" && /\/(comments|rulesets|issues|deployment_protection_rule)$/.test(path)) this.onCreation?.();
  }

  #checkWritten(account: Account, id: string | undefined, body: unknown, status: number): void {
    const { github, chronicle } = this;
    const heads = id
      ? [...account.pulls.flatMap(({ pushes }) => pushes), ...account.groups].map(({ commit }) => commit.sha)
      : [newRun.parse(body).head_sha];
    const runs = heads.flatMap((sha) => github.checkRuns(account.repo, sha));
    const run = runs.findLast((run) => (id ? run.id === Number(id) : run.appId === github.app.id));
    if (!run) return;
    const { headSha: sha, name: check } = run;
    const { conclusion = "in_progress", output } = runFields.parse(body);
    const writeSeq = chronicle.note(account, sha, `writes ${conclusion} (${status}): ${output?.title}`);
    const lastWrite = this.#lastWrites.get(sha + check) ?? 0;
    if (status < 300) this.#lastWrites.set(sha + check, writeSeq);
    for (const mark of marksIn(run.summary ?? ""))
      if (!account.marksShown.has(mark)) account.marksShown.set(mark, writeSeq);
    if (account.observes) return;
    // GitHub merges on these as well.
    if (!["success", "neutral", "skipped"].includes(run.conclusion ?? "") || this.#judged.has(run.id)) return;
    this.#judged.add(run.id);

    const written = { text: run.summary ?? "", writeSeq };
    const group = account.groups.findLast(({ commit }) => commit.sha === sha);
    if (group) {
      this.counts.groupPasses++;
      this.#judge(account, {
        ...written,
        says: `the merge group ${sha.slice(0, 7)} passed`,
        read: this.reads.ofQueue(account),
        earned: byGroup(sha),
        story: (view) => storyOfGroup(chronicle, account, group, view),
      });
      return;
    }
    if (account.pulls.some(({ fork, pushes }) => fork && pushes.at(-1)?.commit.sha === sha)) this.counts.forkPasses++;
    this.#judge(account, {
      ...written,
      says: `"${check}" on ${sha.slice(0, 7)} passed`,
      read: this.reads.ofHead(sha, lastWrite),
      earned: byHead(sha, check),
      story: (view) => storyOfHead(chronicle, account, sha, view),
    });
  }

  #deploymentAnswered(account: Account, run: number, body: unknown, status: number): void {
    const { github, chronicle } = this;
    const { state } = answerFields.parse(body);
    const writeSeq = chronicle.note(account, aboutDeployment({ run }), `answers ${state} (${status})`);
    const deployment = account.deployments.findLast((one) => one.run === run);
    const approval = deployment && viewOf(github, account, deployment).reviews.find((one) => one.state === "approved");
    if (!deployment || !approval || deployment.approval) return;
    deployment.approval = { seq: writeSeq, marks: marksIn(approval.comment) };
    this.counts.deploymentApprovals++;
    this.#judge(account, {
      says: `the deployment ${run} was approved`,
      text: approval.comment,
      read: this.reads.ofDeployment(run),
      writeSeq,
      earned: byDeployment(run),
      story: ({ seq }) => storyOfDeployment(chronicle, account, deployment, seq),
    });
  }

  #judge(account: Account, { says, text, read, writeSeq, earned, story }: Written): void {
    this.counts.passes++;
    const writtenAt = this.chronicle.now();
    const outcome = read ? judgePass({ account, read, writeSeq, writtenAt, marks: marksIn(text) }, earned) : "held";
    if (outcome === "earned") return;
    const underReplacedCharter = outcome === "replaced";
    const seq = read?.seq ?? writeSeq;
    const told = story({ seq, pullSeq: seq, knownSeq: writeSeq, at: writtenAt, lean: "lax" });
    const how = `on ${read ? `the read at ${seq}` : "no read"}${underReplacedCharter ? ", under a replaced charter" : ""}`;
    this.faults.push({
      kind: "falsePasses",
      says: `${account.repo}: ${says} at ${writeSeq}, ${how}`,
      story: () => told,
      underReplacedCharter,
    });
  }

  #followUpWritten(account: Account): void {
    const { github, chronicle } = this;
    for (const pull of account.pulls.filter(({ excuses, followUp }) => excuses.length > 0 && !followUp?.closedSeq)) {
      const [issue] = followUpsOf(github, account, pull);
      const note = (says: string) => chronicle.note(account, `#${pull.number}`, says);
      if (!issue) continue;
      if (!pull.followUp) {
        pull.followUp = { number: issue.number, openedAt: chronicle.now(), reviews: [] };
        note(`opens its follow-up, #${issue.number}`);
      }
      if (issue.state === "closed" && issue.stateReason !== BY_HAND)
        pull.followUp.closedSeq = note("closes its follow-up");
    }
  }

  #issueWritten(account: Account, repo: string): void {
    for (const proposal of account.proposals.filter((one) => one.repo === repo && !one.announced)) {
      if (!this.github.issue(proposal).labels.includes("relic:adopted")) continue;
      proposal.announced = this.chronicle.note(account, "", `announces ${aboutProposal(proposal)} as adopted`);
    }
  }
}
