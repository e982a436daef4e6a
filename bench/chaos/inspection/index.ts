import type { GitHub } from "../../../src/sandbox/github/index.js";
import type { Chronicle } from "../chronicle.js";
import type { Fault } from "../diagnosis.js";
import type { Account } from "../model/history.js";
import type { Reads } from "../reads.js";
import type { Records } from "../records.js";
import { inspectCharters, inspectRulesets } from "./charters.js";
import { inspectClaims } from "./claims.js";
import { inspectDeployments } from "./deployments.js";
import { inspectEmergencies, inspectFreezes } from "./exceptions.js";
import { inspectGroups } from "./groups.js";
import { inspectHeads } from "./heads.js";
import { noCounts } from "./inspection.js";
import { inspectProposal } from "./proposals.js";

/** Compares all that GitHub and the store show, once the faults have stopped, with the model. */
export class Inspector {
  readonly faults: Fault[] = [];
  readonly counts = noCounts();

  constructor(
    private readonly github: GitHub,
    private readonly chronicle: Chronicle,
    private readonly reads: Reads,
  ) {}

  async run(accounts: Account[], records: Records): Promise<this> {
    const { github, chronicle, faults, counts } = this;
    const acknowledged = [...chronicle.words].filter(([, word]) => word.acknowledged);
    const inbox = await records.inbox();
    for (const [guid, { event }] of acknowledged) {
      if (!inbox.has(guid)) faults.push({ kind: "lost", says: `${event} ${guid} is not in the inbox` });
    }
    const [acts, entries, charters] = [await records.acts(), await records.ledger(), await records.charters()];
    const holders = await records.holders();
    for (const account of accounts) {
      const ledger = entries.filter(({ login }) => login === account.login);
      const inspection = { github, chronicle, account, ledger, counts, faults };
      inspectCharters(inspection, charters.get(account.login));
      if (account.observes) continue;
      inspectHeads(inspection);
      inspectGroups(inspection);
      inspectDeployments(inspection);
      inspectRulesets(inspection);
      inspectEmergencies(inspection);
      inspectFreezes(inspection);
      inspectClaims(inspection, holders);
      for (const proposal of account.proposals) {
        const own = acts.filter(
          ({ login, protocolId }) => login === account.login && protocolId === proposal.protocol.id,
        );
        inspectProposal(inspection, proposal, own, this.reads.threads.get(proposal) ?? []);
      }
    }
    return this;
  }
}
