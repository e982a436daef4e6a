import { type Freeze, inOrder, lastEnd } from "../freezes/replay.js";
import { describeFreeze } from "../freezes/words.js";
import type { ClauseNeeds } from "../protocol/clause.js";
import { describeTime } from "../protocol/duration.js";
import { FREEZE_PROTOCOL } from "../protocol/freeze.js";
import { type Evidence, missing } from "./evidence/evidence.js";
import type { Protocol } from "./formats.js";
import type { Repository } from "./repository.js";
import { type FreezeInForce, isGoverned, perRepository, protocolsFor, type Rulebook } from "./rulebook.js";
import type { PullSubject } from "./subject.js";

/** The built-in protocol's id where an account has a `freeze` of its own. No protocol can be given this one. */
const SECOND_ID = `_${FREEZE_PROTOCOL}`;
const MAX_SHOWN = 3;
const HOME_IS_GONE =
  "Relic cannot reach the home repository. To allow a thaw there, an owner must unarchive it, add it to Relic's installation again or, if it was deleted, create another.";

/** The role that can freeze a repository. The home repository is never frozen, so the charter can always be changed. */
export function freezeRoleIn(rulebook: Rulebook, repository: Repository): string | undefined {
  const role = rulebook.charter.freeze;
  return role && repository.id !== rulebook.homeRepositoryId && isGoverned(rulebook, repository) ? role : undefined;
}

/** The freezes that hold a repository, oldest first. */
export function freezesOn(rulebook: Rulebook, repository: Repository): FreezeInForce[] {
  const all = freezeRoleIn(rulebook, repository) ? (rulebook.freezes ?? []) : [];
  return all.filter(({ everywhere, repositoryId }) => everywhere || repositoryId === repository.id);
}

/** What a waiver needs. It is read before any freeze, so that a stored snapshot is enough to retract a pass. */
export const freezeNeeds = (role: string): ClauseNeeds => ({
  topics: ["commands", "contributors"],
  roles: [{ role, holders: 1 }],
  checks: [],
});

/** Whether a repository's readers may see who called a freeze, and why. */
export const isShownIn = (repository: Repository, freeze: FreezeInForce) => repository.private || freeze.inPublic;

function thawEvidence(freezes: readonly FreezeInForce[], repository: Repository): Evidence {
  const [kind, asks, end] = [FREEZE_PROTOCOL, "the end of the freeze", lastEnd(freezes)];
  const says = freezes
    .slice(-MAX_SHOWN)
    .map((each) => describeFreeze(each, "this repository", isShownIn(repository, each)))
    .join(" ");
  const isStranded = freezes.some(({ homeIsGone }) => homeIsGone);
  const next =
    isStranded && end === null
      ? "Ask an owner to bring back the home repository, so that the freeze can be thawed"
      : `Wait for the freeze to end${end === null ? "" : `, at ${describeTime(end)}`}`;
  // `who` is set, since the author can do nothing about it.
  const item = {
    kind,
    asks,
    ...missing(isStranded ? `${says} ${HOME_IS_GONE}` : says, next, { who: [], othersCould: true }),
  };
  return { kind, value: null, words: asks, topics: [], roles: [], checks: [], items: [], judge: () => item };
}

/** The built-in protocol, while a freeze holds this repository. */
export const freezeProtocolFor = perRepository((rulebook, repository): Protocol | undefined => {
  const [role, freezes] = [freezeRoleIn(rulebook, repository), freezesOn(rulebook, repository)];
  if (role === undefined || freezes.length === 0) return undefined;
  return {
    id: rulebook.protocols.some(({ protocol }) => protocol.id === FREEZE_PROTOCOL) ? SECOND_ID : FREEZE_PROTOCOL,
    title: "Nothing merges during a freeze",
    ...{ hash: FREEZE_PROTOCOL, textHash: FREEZE_PROTOCOL, source: null, why: undefined },
    ...{ repos: undefined, coversName: () => true, environments: undefined, trigger: [], unless: [] },
    ...{ evidence: [thawEvidence(freezes, repository)], ...freezeNeeds(role) },
    ...{ consequence: "block", responsible: role, waiver: role, emergency: true },
    ...{ requestReview: false, amendment: {}, idleAfter: null },
  };
});

/** The protocols that a command can name. */
export const protocolsWithFreeze = (rulebook: Rulebook, repository: Repository): Protocol[] =>
  protocolsFor(rulebook, repository).concat(freezeProtocolFor(rulebook, repository) ?? []);

/** Tells the built-in protocol, or its verdict, from one that an account named `freeze`. */
export const isFreeze = ({ hash }: { hash: string }) => hash === FREEZE_PROTOCOL;

/** Leaves out the waivers from before the newest freeze, which were given for another. */
export function withoutEarlierWaivers(subject: PullSubject, freezes: readonly Freeze[]): PullSubject {
  const { commands } = subject.commit;
  const items = commands.items.filter(
    ({ verb, at, id }) => verb !== "waive" || freezes.every((freeze) => inOrder({ at, comment: id }, freeze) >= 0),
  );
  return { ...subject, commit: { ...subject.commit, commands: { ...commands, items } } };
}
