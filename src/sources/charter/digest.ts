import type { Protocol } from "../../core/gate/formats.js";
import { freezeProtocolFor, freezeRoleIn, freezesOn } from "../../core/gate/freeze.js";
import { covers, guardedPaths, guardsCharter, isGoverned } from "../../core/gate/rulebook.js";
import { hashOf } from "../../core/protocol/hash.js";
import type { Account, Repo } from "../../platform/accounts.js";

/** Raise this when a release changes how rules are judged, so that its first sweep judges every open pull request. */
const JUDGING_VERSION = 2;

const boundsOf = ({ within }: Protocol) => (within ? [within.repos ?? null, within.paths ?? null] : []);

const digests = new WeakMap<Repo, string>();

/** Changes whenever the rules could change a verdict, or its report, in this repository. */
export function rulesDigest({ rulebook, behind, charterState }: Account, repository: Repo): string {
  const known = digests.get(repository);
  if (known) return known;
  const { roles, agents, mode, governance, protocols } = rulebook.charter;
  const covering = rulebook.protocols.filter((each) => covers(each, repository));
  const guarded = guardsCharter(rulebook, repository);
  const freezeRole = freezeRoleIn(rulebook, repository);
  const digest = hashOf({
    version: JUDGING_VERSION,
    emergency: rulebook.charter.emergency,
    people: [[...roles], [...agents], [...rulebook.pins]],
    protocols: covering.map(({ protocol, origin }) => [protocol.textHash, origin, ...boundsOf(protocol)]),
    guard: guarded && [
      governance,
      [guardedPaths(rulebook), charterState?.charter?.commit, charterState?.unvouched],
      protocols.map(({ textHash }) => textHash),
      rulebook.protocols.map(({ protocol }) => protocol.textHash),
    ],
    repository: [
      repository.owner,
      repository.name,
      repository.private,
      repository.defaultBranch,
      [...(repository.rulesets?.unrequired ?? []), ...(repository.rulesets?.notes ?? [])],
    ],
    freeze: freezeRole && [
      freezeRole,
      freezesOn(rulebook, repository),
      freezeProtocolFor(rulebook, repository)?.id ?? null,
    ],
    standing: [mode, rulebook.charter.checks, behind, isGoverned(rulebook, repository)],
  }).slice(0, 32);
  digests.set(repository, digest);
  return digest;
}
