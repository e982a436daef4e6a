import { z } from "zod";
import type { GitHub } from "../../src/sandbox/github/index.js";
import { aboutProposal } from "./acts/proposals.js";
import type { Chronicle } from "./chronicle.js";
import { type Fault, storyOfHead } from "./diagnosis.js";
import { type Account, latest, type Proposal } from "./model/history.js";
import { adoptableBetween, standing } from "./model/proposal.js";
import { atEnd, CHECK_NAMES, END, STATES, sits, strictest, verdict } from "./model/verdict.js";
import type { Enacted, Records } from "./records.js";
import type { Watch } from "./watch.js";

const requiredChecks = z.object({ required_status_checks: z.array(z.object({ context: z.string() })) });

/** Compares all that GitHub and the store show, once the faults have stopped, with the model. */
export class Audit {
  readonly faults: Fault[] = [];
  /** `verdictsOpen` are those where the model allows both a pass and a hold. */
  readonly counts = { verdicts: 0, verdictsPassing: 0, verdictsOpen: 0, proposals: 0, adoptions: 0 };

  constructor(
    private readonly github: GitHub,
    private readonly chronicle: Chronicle,
    private readonly watch: Watch,
  ) {}

  async run(accounts: Account[], records: Records): Promise<this> {
    const acknowledged = [...this.chronicle.words].filter(([, word]) => word.acknowledged);
    const inbox = await records.inbox();
    for (const [guid, { event }] of acknowledged) {
      if (!inbox.has(guid)) this.faults.push({ kind: "lost", says: `${event} ${guid} is not in the inbox` });
    }
    const [acts, ledger] = [await records.acts(), await records.ledger()];
    for (const account of accounts) {
      this.#verdicts(account);
      this.#rulesets(account);
      for (const proposal of account.proposals) {
        const { id } = proposal.protocol;
        const own = acts.filter(({ login, protocolId }) => login === account.login && protocolId === id);
        const entries = ledger.filter(({ login, subject }) => login === account.login && subject === id);
        this.#proposal(account, proposal, own, entries.length);
      }
    }
    return this;
  }

  #verdicts(account: Account): void {
    const judged = new Set<string>();
    for (const pull of account.pulls) {
      const { sha } = latest(pull.pushes).commit;
      const check = CHECK_NAMES[latest(pull.bases).branch];
      if (!check || judged.has(sha + check)) continue;
      judged.add(sha + check);
      const sharing = account.pulls.filter((one) => sits(one, sha, check, END));
      const run = this.github.checkRuns(account.repo, sha).findLast(({ name }) => name === check);
      const shown = run ? (run.conclusion ?? run.status) : "absent";
      const wrong = (wanted: string) =>
        this.faults.push({
          kind: "wrong",
          says: `${account.repo}#${pull.number} at ${sha.slice(0, 7)}: "${check}" is ${shown}, and should be ${wanted}`,
          story: () => storyOfHead(this.chronicle, account, sha, atEnd("lax")),
        });

      if (sharing.length === 0) {
        // A twin that has since moved on may have earned the pass.
        const abandoned = latest(pull.states).state === "closed" && !pull.hasTwin;
        if (abandoned && shown === "success") wrong("taken back, as it was closed unmerged");
        continue;
      }
      const bound = (lean: "lax" | "strict") =>
        STATES.indexOf(strictest(sharing.map((one) => verdict(account, one, atEnd(lean)))));
      const allowed: string[] = STATES.slice(bound("lax"), bound("strict") + 1);
      this.counts.verdicts++;
      if (shown === "success") this.counts.verdictsPassing++;
      if (allowed.length > 1 && allowed.includes("success")) this.counts.verdictsOpen++;
      if (!allowed.includes(shown)) wrong(allowed.join(" or "));
    }
  }

  #rulesets(account: Account): void {
    const required = this.github
      .rulesets(account.repo)
      .flatMap(({ rules }) => rules)
      .flatMap(({ parameters }) => requiredChecks.safeParse(parameters).data?.required_status_checks ?? []);
    for (const check of Object.values(CHECK_NAMES).filter(Boolean)) {
      const { length } = required.filter(({ context }) => context === check);
      if (length === 1) continue;
      this.faults.push({
        kind: length === 0 ? "wrong" : "doubled",
        says: `${account.repo}: ${length} rulesets require "${check}"`,
        story: () => this.chronicle.tell(account, []),
      });
    }
  }

  #proposal(account: Account, proposal: Proposal, acts: Enacted[], entries: number): void {
    const about = aboutProposal(proposal);
    const fault = (kind: Fault["kind"], says: string) =>
      this.faults.push({
        kind,
        says: `${proposal.repo}#${proposal.number}: ${says}`,
        story: () => this.chronicle.tell(account, [about]),
      });
    const issue = this.github.issue(proposal);
    this.counts.proposals++;

    const own = issue.comments.filter(({ author }) => author === `${this.github.app.slug}[bot]`);
    const markers = own.map(({ body }) => /^<!--.*?-->/.exec(body)?.[0] ?? body);
    if (new Set(markers).size < markers.length) fault("doubled", `Relic's comments are ${markers.join(", ")}`);
    if (own.length === 0) fault("wrong", "it has no status comment");
    if (Math.max(acts.length, entries) > 1)
      fault("doubled", `it has ${acts.length} acts and ${entries} ledger entries`);
    else if (acts.length !== entries) fault("wrong", `it has ${acts.length} acts and ${entries} ledger entries`);

    const [act] = acts;
    const { state, adoptableAt } = standing(account, proposal, END);
    const wanted = `relic:${act || adoptableAt !== undefined ? "adopted" : state}`;
    if (issue.labels.join() !== wanted) fault("wrong", `its labels are [${issue.labels}], and should be ${wanted}`);
    else if (!act && adoptableAt !== undefined) fault("wrong", "it is labelled as adopted, with no act");
    if (!act) return;

    this.counts.adoptions++;
    const readAt = this.watch.threadReads.get(proposal)?.findLast((at) => at <= act.at + 1) ?? act.at;
    const titles = adoptableBetween(account, proposal, readAt, act.at + 1);
    if (!titles.some((title) => act.protocol.includes(`"${title}"`))) {
      const when = new Date(act.at).toISOString();
      fault("wrong", `${act.protocol} was adopted at ${when}, when the votes allowed [${[...new Set(titles)]}]`);
    }
    if (issue.state === "open" && proposal.turns.every(({ did }) => did !== "reopen")) {
      fault("wrong", "it was adopted and left open");
    }
  }
}
