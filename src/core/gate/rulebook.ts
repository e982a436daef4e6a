import { z } from "zod";
import type { Freeze } from "../freezes/replay.js";
import { CHARTER_PATHS } from "../protocol/charter.js";
import { compileGlobs } from "../protocol/glob.js";
import { isBuiltIn } from "../protocol/inherit.js";
import type { Matcher } from "../protocol/pattern.js";
import type { Charter, Protocol } from "./formats.js";
import type { Pins } from "./members.js";
import type { Repository } from "./repository.js";

/** Where a protocol was adopted, amended or retired. */
export const protocolOriginSchema = z.discriminatedUnion("by", [
  z.object({
    by: z.literal("charter"),
    repositoryId: z.number(),
    commit: z.string(),
    /** The charter's file, where that is not `.github/relic.yml`. */
    path: z.string().optional(),
    pack: z.string().optional(),
    /** When Relic read the push, if that was later. Until then no gate asked for the protocol. */
    readAt: z.number().optional(),
  }),
  z.object({
    by: z.literal("vote"),
    repositoryId: z.number(),
    issue: z.number(),
    /** Proposed outside the home repository, so it covers that repository alone. */
    local: z.boolean(),
    /** The one repository that it still covers, after the home repository amended what was adopted there. */
    confinedTo: z.number().optional(),
    /** For an amendment that kept an earlier version's `repos`: when those were written. */
    reposSince: z.number().optional(),
    /** How many of its approvals Relic supplied. */
    toppedUp: z.number().optional(),
    /** The scope under whose governance it was voted. */
    scope: z.string().optional(),
  }),
]);
export type ProtocolOrigin = z.infer<typeof protocolOriginSchema>;

export interface InForce {
  protocol: Protocol;
  version: number;
  since: number;
  origin: ProtocolOrigin;
}

export interface FreezeInForce extends Freeze {
  /** Anyone can read the repository that it was called in. */
  inPublic: boolean;
  /** It is the account's, and there is no home repository in which to thaw it. */
  homeIsGone?: true;
}

/** An account's current rules. */
export interface Rulebook {
  account: string;
  /** Whether the account is a person's. Undefined in a clone, which cannot tell. */
  personal?: boolean;
  /** The defaults, until there is a charter. */
  charter: Charter;
  chartered: boolean;
  /** The packs that a refused charter names. A change to one of them may put it in force. */
  awaited?: readonly string[];
  pins: Pins;
  /** When the charter's `repos` last changed. */
  reposSince: number;
  homeRepositoryId: number | null;
  protocols: readonly InForce[];
  /** Oldest first. Only the server knows them. */
  freezes?: readonly FreezeInForce[];
  /** By id, the scope that each retired protocol last had. */
  retired?: ReadonlyMap<string, Pick<Protocol, "scope">>;
}

/** A rule goes on covering a repository under any name that it has had since the rule was made. */
function knownAs(repository: Repository, matches: Matcher, since: number): boolean {
  const former = repository.formerNames.filter(({ until }) => until >= since).map(({ name }) => name);
  return [repository.name, ...former].some((name) => matches(name.toLowerCase()));
}

const governing = new WeakMap<Charter, Matcher>();

export function isGoverned({ charter, reposSince }: Rulebook, repository: Repository): boolean {
  const governs = governing.get(charter) ?? compileGlobs(charter.repos);
  governing.set(charter, governs);
  return knownAs(repository, governs, reposSince);
}

/** The id of the one repository that a protocol belongs to, if it does. */
export function confinementOf(origin: ProtocolOrigin): number | undefined {
  if (origin.by !== "vote") return undefined;
  return origin.local ? origin.repositoryId : origin.confinedTo;
}

/** Whether a repository is among those of the protocol's scope, if it has one. */
function isInScope({ within }: Protocol, repository: Repository): boolean {
  return !within || knownAs(repository, within.coversName, within.reposSince ?? 0);
}

/** Whether a protocol would cover a repository if the home repository adopted it now. */
export const wouldCover = (protocol: Protocol, repository: Repository) =>
  protocol.coversName(repository.name.toLowerCase()) && isInScope(protocol, repository);

export function covers({ protocol, origin, since }: Omit<InForce, "version">, repository: Repository): boolean {
  if (!isInScope(protocol, repository)) return false;
  const confinedTo = confinementOf(origin);
  if (confinedTo !== undefined) return confinedTo === repository.id;
  return knownAs(repository, protocol.coversName, origin.by === "vote" ? (origin.reposSince ?? since) : since);
}

function coveringAll(rulebook: Rulebook, repository: Repository): Protocol[] {
  if (!isGoverned(rulebook, repository)) return [];
  return rulebook.protocols.filter((each) => covers(each, repository)).map(({ protocol }) => protocol);
}

/** The protocols that judge a repository's pull requests. */
export function protocolsFor(rulebook: Rulebook, repository: Repository): Protocol[] {
  return coveringAll(rulebook, repository).filter(({ environments }) => !environments);
}

export function deploymentProtocolsFor(rulebook: Rulebook, repository: Repository): Protocol[] {
  return coveringAll(rulebook, repository).filter(({ environments }) => environments);
}

/**
 * Whether changes to the charter are judged here. That starts with the first adopted protocol even if there is no
 * charter yet, since a first charter could switch it off.
 */
export function guardsCharter(rulebook: Rulebook, repository: Repository): boolean {
  return repository.id === rulebook.homeRepositoryId && (rulebook.chartered || rulebook.protocols.length > 0);
}

/** The files of the home repository that the built-in protocol guards. */
export function guardedPaths({ charter, awaited = [] }: Rulebook): string[] {
  const packs = [...charter.packs.map(({ name }) => name), ...awaited].filter((name) => !isBuiltIn(name));
  return [...new Set([...CHARTER_PATHS, ...packs])];
}

/** Memoizes a function by rulebook and repository. */
export function perRepository<T>(compute: (rulebook: Rulebook, repository: Repository) => T): typeof compute {
  const cache = new WeakMap<Rulebook, WeakMap<Repository, T>>();
  return (rulebook, repository) => {
    const known = cache.get(rulebook) ?? new WeakMap<Repository, T>();
    const result = known.get(repository) ?? compute(rulebook, repository);
    cache.set(rulebook, known.set(repository, result));
    return result;
  };
}
