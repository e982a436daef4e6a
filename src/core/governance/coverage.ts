import type { Protocol } from "../gate/formats.js";
import type { Repository } from "../gate/repository.js";
import { covers, isGoverned, type ProtocolOrigin, type Rulebook } from "../gate/rulebook.js";
import type { Fault } from "../protocol/charter.js";
import { compileGlobs } from "../protocol/glob.js";
import { code } from "../protocol/markdown.js";

/** Where a proposal was opened, and under which rules. */
export interface ProposalLocation<Repo extends Repository = Repository> {
  rulebook: Rulebook;
  repository: Repo;
  /** Every repository of the installation. */
  repositories: readonly Repo[];
}

/** Whether the proposal was opened outside the home repository, and so covers only its own repository. */
export const isLocal = ({ rulebook, repository }: ProposalLocation) => repository.id !== rulebook.homeRepositoryId;

/** Whether Relic may name `other` on the proposal's issue without leaking a private repository. */
export const mayName = (location: ProposalLocation, other: Repository) =>
  other.id === location.repository.id || !other.private;

/** Which repositories an amendment covers, inherited from the version that it replaces. */
export interface Coverage {
  confinedTo?: number | undefined;
  reposSince?: number | undefined;
}

/** The origin that a protocol has once this issue adopts it. */
export function originAt(
  location: ProposalLocation,
  issue: number,
  inherited?: Coverage,
): ProtocolOrigin & { by: "vote" } {
  return { by: "vote", repositoryId: location.repository.id, issue, local: isLocal(location), ...inherited };
}

/** The repositories in which the protocol would be in force. The proposal's own comes first. */
export function coveredBy<Repo extends Repository>(
  protocol: Protocol,
  location: ProposalLocation<Repo>,
  inherited?: Coverage,
): Repo[] {
  const { rulebook, repository, repositories } = location;
  const adopted = { protocol, origin: originAt(location, 0, inherited), since: Number.POSITIVE_INFINITY };
  const all = [repository, ...repositories.filter(({ id }) => id !== repository.id)];
  return all.filter((each) => covers(adopted, each) && isGoverned(rulebook, each));
}

export function coverageFaults(protocol: Protocol, location: ProposalLocation, inherited?: Coverage): Fault[] {
  const { repository, repositories } = location;
  const ownNames = [repository, ...repository.formerNames].map(({ name }) => name.toLowerCase());
  const faults = (inherited ? [] : (protocol.repos ?? [])).flatMap((pattern, index) => {
    const at = (message: string) => [{ path: ["protocol", "repos", index], message }];
    if (isLocal(location)) {
      if (ownNames.includes(pattern)) return [];
      const only = `A proposal that is opened here covers only ${code(repository.name)}, not ${code(pattern)}.`;
      return at(`${only} Remove \`repos\`, or open it in the home repository, beside the charter.`);
    }
    const matches = compileGlobs([pattern.replace(/^!/, "")]);
    if (repositories.some(({ name }) => matches(name.toLowerCase()))) return [];
    return at(`${code(pattern)} matches no repository that Relic is installed on. Correct it, or remove it.`);
  });
  if (faults.length > 0 || coveredBy(protocol, location, inherited).length > 0) return faults;
  if (protocol.within?.repos) {
    const message = `It covers no governed repository of the scope ${code(protocol.scope ?? "")}. Propose it in one of those or in the home repository, and check its \`repos\`.`;
    return [{ path: ["protocol", "scope"], message }];
  }
  const message = "It covers no repository that Relic governs. Widen its `repos`, or the charter's `repos`.";
  return [{ path: ["protocol", "repos"], message }];
}

/** The id of the only repository that the proposed protocol would cover, if it would be confined to one. */
export const soleRepositoryOf = ({ inherited }: { inherited?: Coverage | undefined }, location: ProposalLocation) =>
  isLocal(location) ? location.repository.id : inherited?.confinedTo;
