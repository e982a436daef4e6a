import type { Rulebook } from "../gate/rulebook.js";
import type { Proposal } from "./proposal.js";

/**
 * The scope under whose governance a proposal is counted. Undefined for the charter's, which decides whenever an id
 * enters or leaves a scope, even the id of a protocol that was retired.
 */
export function governingScope(
  written: (Pick<Proposal, "propose"> & { protocol: { id: string; scope?: string | undefined } }) | undefined,
  { charter, protocols, retired }: Pick<Rulebook, "charter" | "protocols" | "retired">,
): string | undefined {
  if (!written) return undefined;
  const { id } = written.protocol;
  const last = protocols.find(({ protocol }) => protocol.id === id)?.protocol ?? retired?.get(id);
  const scope = written.propose === "retire" ? last?.scope : written.protocol.scope;
  const staysPut = !last || last.scope === scope;
  return staysPut && scope !== undefined && charter.scopes.has(scope) ? scope : undefined;
}
