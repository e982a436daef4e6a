import type { Chronicle } from "./chronicle.js";
import type { View } from "./model/case.js";
import { deploymentFindings } from "./model/deployment.js";
import { groupFindings } from "./model/group.js";
import type { Account, Deployment, Group, Pull } from "./model/history.js";
import { type Finding, findings } from "./model/verdict.js";

export const FAULT_KINDS = [
  "falsePasses",
  "lost",
  "doubled",
  "wrong",
  "wrongClaims",
  "wrongAudit",
  "wrongTry",
] as const;

export interface Fault {
  kind: (typeof FAULT_KINDS)[number];
  says: string;
  story?: () => string;
  /** For a false pass: the charter that gave it had been replaced before Relic's read began. */
  underReplacedCharter?: boolean;
}

export const aboutDeployment = ({ run }: Pick<Deployment, "run">) => `@${run}`;

const line = (number: number, { protocol, item, state }: Finding) =>
  `    #${number} ${state}: ${protocol} ${JSON.stringify(item)}`;

/** What the model makes of each pull request that ever had this head, and all that happened to them. */
export function storyOfHead(chronicle: Chronicle, account: Account, sha: string, view: View): string {
  const pulls = account.pulls.filter(({ pushes }) => pushes.some(({ commit }) => commit.sha === sha));
  const judged = pulls
    .filter(({ states }) => states.some(({ seq }) => seq <= view.pullSeq))
    .flatMap((pull) => findings(account, pull, view).map((finding) => line(pull.number, finding)));
  return [...judged, chronicle.tell(account, [sha, ...pulls.map(({ number }) => `#${number}`)])].join("\n");
}

export function storyOfMerge(chronicle: Chronicle, account: Account, pull: Pull): string {
  const groups = account.groups.filter(({ members }) => members.some((member) => member.pull === pull));
  return chronicle.tell(account, [`#${pull.number}`, ...[...pull.pushes, ...groups].map(({ commit }) => commit.sha)]);
}

export function storyOfGroup(chronicle: Chronicle, account: Account, group: Group, view: View): string {
  const judged = group.members.flatMap(({ pull }) => [
    ...findings(account, pull, view).map((finding) => line(pull.number, finding)),
    ...groupFindings(account, group, pull, view).map((finding) => `${line(pull.number, finding)}, in the group`),
  ]);
  const members = group.members.flatMap(({ pull, head }) => [`#${pull.number}`, head.sha]);
  return [...judged, chronicle.tell(account, ["queue", group.commit.sha, ...members])].join("\n");
}

export function storyOfDeployment(chronicle: Chronicle, account: Account, deployment: Deployment, seq: number): string {
  const judged = deploymentFindings(account, deployment, seq).map(
    ({ item, met }) => `    ${met ? "met" : "unmet"}: ${JSON.stringify(item)}`,
  );
  return [...judged, chronicle.tell(account, [aboutDeployment(deployment), deployment.sha])].join("\n");
}
