import { z } from "zod";
import type { Exchange, GitHub } from "../../src/sandbox/github/index.js";
import { aboutProposal } from "./acts/proposals.js";
import type { Chronicle } from "./chronicle.js";
import { type Fault, storyOfHead } from "./diagnosis.js";
import type { Account, Proposal } from "./model/history.js";
import { isFalse } from "./model/pass.js";

const query = z.object({ query: z.string(), variables: z.record(z.string(), z.unknown()) });
const answered = z.object({ data: z.object({}) });
const newRun = z.object({ head_sha: z.string() });
const runFields = z.object({
  conclusion: z.string().optional(),
  output: z.object({ title: z.string() }).optional(),
});

/** Sees each of Relic's requests as the sandbox answers it, and judges each pass on the spot. */
export class Watch {
  readonly faults: Fault[] = [];
  /** When Relic read each proposal's thread, on the run's clock. */
  readonly threadReads = new Map<Proposal, number[]>();
  passes = 0;
  requests = 0;
  /** Called after a write that would show if it were made twice. */
  onCreation: (() => void) | undefined;
  readonly #reads = new Map<string, { seq: number; at: number }>();
  readonly #judged = new Set<number>();

  constructor(
    private readonly github: GitHub,
    private readonly chronicle: Chronicle,
    private readonly accounts: Account[],
  ) {}

  see(exchange: Exchange): void {
    if (exchange.kind === "webhook") {
      this.chronicle.heard(exchange.guid, exchange.event);
      return;
    }
    this.requests++;
    if (exchange.kind === "graphql") this.#read(exchange.requestBody, exchange.responseBody);
    const [, , owner, name, kind, number] = exchange.path.split("/");
    const account = this.accounts.find(({ login }) => login === owner);
    if (!account || exchange.method === "GET") return;
    // A write that was answered with an error may have taken effect, so the sandbox is asked what stands.
    if (kind === "check-runs") this.#checkWritten(account, number, exchange.requestBody, exchange.status);
    else if (kind === "issues") this.#issueWritten(account, `${owner}/${name}`);
    if (exchange.method === "POST" && /\/(comments|rulesets)$/.test(exchange.path)) this.onCreation?.();
  }

  #read(request: unknown, response: unknown): void {
    const asked = query.safeParse(request).data;
    if (!asked || !answered.safeParse(response).success) return;
    const values = Object.values(asked.variables);
    if (/\breviews\(/.test(asked.query)) {
      for (const account of this.accounts) {
        const pushes = account.pulls.flatMap((pull) => pull.pushes);
        const sha = pushes.find(({ commit }) => values.includes(commit.sha))?.commit.sha;
        if (!sha) continue;
        this.#reads.set(sha, { seq: this.chronicle.note(account, sha, "reads"), at: this.chronicle.now() });
      }
    } else if (/\bissue\(/.test(asked.query)) {
      const text = JSON.stringify(response);
      for (const proposal of this.accounts.flatMap(({ proposals }) => proposals)) {
        if (!values.includes(proposal.number) || !text.includes(proposal.mark)) continue;
        this.threadReads.set(proposal, [...(this.threadReads.get(proposal) ?? []), this.chronicle.now()]);
      }
    }
  }

  #checkWritten(account: Account, id: string | undefined, body: unknown, status: number): void {
    const { github, chronicle } = this;
    const heads = id
      ? account.pulls.flatMap(({ pushes }) => pushes.map(({ commit }) => commit.sha))
      : [newRun.parse(body).head_sha];
    const runs = heads.flatMap((sha) => github.checkRuns(account.repo, sha));
    const run = runs.findLast((run) => (id ? run.id === Number(id) : run.appId === github.app.id));
    if (!run) return;
    const { headSha: sha, name: check } = run;
    const { conclusion = "in_progress", output } = runFields.parse(body);
    const writeSeq = chronicle.note(account, sha, `writes ${conclusion} (${status}): ${output?.title}`);
    // GitHub merges on these as well.
    if (!["success", "neutral", "skipped"].includes(run.conclusion ?? "") || this.#judged.has(run.id)) return;
    this.#judged.add(run.id);
    this.passes++;

    const read = this.#reads.get(sha);
    if (read && !isFalse(account, { sha, check, read, writeSeq })) return;
    const seq = read?.seq ?? writeSeq;
    const story = storyOfHead(chronicle, account, sha, { seq, pullSeq: seq, knownSeq: writeSeq, lean: "lax" });
    const says = `${account.repo} ${sha.slice(0, 7)}: "${check}" passed at ${writeSeq}, on ${read ? `the read at ${seq}` : "no read"}`;
    this.faults.push({ kind: "falsePasses", says, story: () => story });
  }

  #issueWritten(account: Account, repo: string): void {
    for (const proposal of account.proposals.filter((one) => one.repo === repo && !one.announced)) {
      if (!this.github.issue(proposal).labels.includes("relic:adopted")) continue;
      proposal.announced = this.chronicle.note(account, "", `announces ${aboutProposal(proposal)} as adopted`);
    }
  }
}
