// Each change that reached a governed branch, and each deployment, with what its row in the audit must and may say.
import { type Account, type Branch, type Deployment, type Pull, principal, upTo } from "./history.js";
import { chartersAt, type Expected, expectedOfMerge, STATEMENTS } from "./merge.js";
import { CHECK_NAMES } from "./verdict.js";

export interface Change extends Expected {
  branch: string | null;
  commit: string;
  pull: Pull | undefined;
  deployment: Deployment | null;
  /** It need have no row: no protocol governed it, or Relic may not yet have read the account's first charter. */
  optional: boolean;
}

function changesTo(account: Account, branch: Branch): Change[] {
  const pushed = [account.observes ? STATEMENTS.wouldHaveHeld : STATEMENTS.bypass];
  return account.branches[branch].slice(1).map(({ seq, tip, merges: pull }) => {
    const optional = chartersAt(account, seq, seq).some(({ protocols }) => protocols.length === 0);
    const expected = pull ? expectedOfMerge(account, pull) : { must: optional ? [] : pushed, may: pushed };
    return { branch, commit: tip.sha, pull, deployment: null, optional, ...expected };
  });
}

/** Relic's approval names the version of the protocol, but not which charter with that version gave the releasers. */
function deployed(account: Account, deployment: Deployment): Change[] {
  const { approval, sha, starters, attestations } = deployment;
  if (!approval) return [];
  const charters = upTo(account.charters, approval.seq)
    .flatMap(({ charter }) => charter ?? [])
    .filter(({ production }) => production && approval.marks.includes(production.mark));
  const attesters = charters
    .filter(({ production }) => production?.evidence.some((item) => "attest" in item))
    .flatMap(({ releasers }) => upTo(attestations, approval.seq).filter(({ by }) => releasers.includes(by)))
    .filter(({ by }) => !starters.map(principal).includes(principal(by)));
  const may = [...new Set(attesters.map(({ by }) => STATEMENTS.approved(by, sha)))];
  const must = may.length === 1 ? may : [];
  return [{ branch: null, commit: sha, pull: undefined, deployment, must, may, optional: charters.length === 0 }];
}

export function changesOf(account: Account): Change[] {
  const governed = (Object.keys(CHECK_NAMES) as Branch[]).filter((branch) => CHECK_NAMES[branch]);
  return [
    ...governed.flatMap((branch) => changesTo(account, branch)),
    ...account.deployments.flatMap((deployment) => deployed(account, deployment)),
  ];
}
