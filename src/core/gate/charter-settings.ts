import { hashOf } from "../protocol/hash.js";
import type { Charter, Protocol } from "./formats.js";
import type { Rulebook } from "./rulebook.js";

/** The charter's settings that can switch off any protocol, or change who may amend it. */
const settingsOf = ({ mode, repos, rulesets, bypass, agents, governance, roles, emergency }: Charter) => ({
  ...{ mode, repos, rulesets, bypass, governance },
  agents: Object.fromEntries(agents),
  emergency: emergency && [emergency, roles.get(emergency.by) ?? [], roles.get(emergency.review) ?? []],
  approvers: roles.get(governance.approver_role),
});

/** The protocols in force that a new charter could weaken without touching their text. */
export function protocolsAffectedBy({ charter, protocols }: Rulebook, next: Charter): Protocol[] {
  const all = protocols.map(({ protocol }) => protocol);
  if (hashOf(settingsOf(charter)) !== hashOf(settingsOf(next))) return all;
  const isRedefined = (role: string) => charter.roles.get(role)?.join() !== next.roles.get(role)?.join();
  return all.filter(({ roles }) => roles.some(({ role }) => isRedefined(role)));
}
