import { stateOfCheck } from "./checks.js";
import { type Account, charterAt, type Deployment, principal, upTo } from "./history.js";

/** Whether each item that the charter asks of a deployment is met. */
export function deploymentFindings(
  account: Account,
  deployment: Deployment,
  seq: number,
  charter = charterAt(account, seq),
) {
  const starters = deployment.starters.map(principal);
  const attested = upTo(deployment.attestations, seq).some(
    ({ by }) => charter.releasers.includes(by) && !starters.includes(principal(by)),
  );
  return (charter.production?.evidence ?? []).map((item) => ({
    item,
    met: "check" in item ? stateOfCheck(account, deployment.sha, item.check, seq) === "success" : attested,
  }));
}
