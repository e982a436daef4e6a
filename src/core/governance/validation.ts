import type { Repository } from "../gate/repository.js";
import { type Fault, faultsUnderCharter, prefixPaths } from "../protocol/charter.js";
import { code } from "../protocol/markdown.js";
import { count } from "../protocol/words.js";
import { changesNothing } from "./amendment.js";
import {
  type MissingArtifact,
  type MissingCheck,
  missingArtifactFaults,
  missingCheckFaults,
  type RoleHolders,
  roleHolderFaults,
} from "./attachable.js";
import { coverageFaults, type ProposalLocation } from "./coverage.js";
import type { Citation } from "./grounds.js";
import { noveltyFaults } from "./novelty.js";
import type { Proposal } from "./proposal.js";
import type { Ground } from "./score.js";

const MIN_GROUNDS = 2;

/** The result of looking up a proposal's citations. */
export interface ResolvedGrounds {
  /** Without duplicates. */
  grounds: Ground[];
  /** Those that do not exist or that the proposer cannot read. Telling the two apart would leak private data. */
  notFound: Citation[];
  citesItself: boolean;
}

/** What validation needs to know of the account. */
export interface ValidationContext {
  location: ProposalLocation;
  covered: Repository[];
  resolvedGrounds: ResolvedGrounds;
  roleHolders: RoleHolders;
  missingChecks: MissingCheck[];
  missingArtifacts?: MissingArtifact[];
  /** Whether a protocol with this id was adopted, amended or retired after the block was last changed. */
  superseded: boolean;
}

const BLOCK_TESTS = ["Well formed", "Grounded", "Attachable", "New"] as const;
/** The last is about the opener's other proposals, and is put only to a block that passes the rest. */
export const TESTS = [...BLOCK_TESTS, "Within the limit"] as const;
export type Failure = Fault & { test: (typeof TESTS)[number] };

const UNCHANGED = {
  path: ["protocol"],
  message: "It changes nothing: the version in force has the same binding and words. Edit it, or drop the proposal.",
};

/** Why a proposal that `resolve` has accepted cannot go to review. */
export function validate(proposal: Proposal, validation: ValidationContext): Failure[] {
  const { propose, protocol, inherited } = proposal;
  const { location, covered } = validation;
  const stale = validation.superseded ? [supersededFault(protocol.id)] : [];
  // A protocol can be retired however faulty it is.
  if (propose === "retire") return stale.map((fault) => ({ ...fault, test: "Well formed" }));
  const branches = [...new Set(covered.map(({ defaultBranch }) => defaultBranch))];
  const faults = {
    "Well formed": stale,
    Grounded: propose === "adopt" ? groundFaults(validation.resolvedGrounds) : [],
    Attachable: [
      ...prefixPaths(
        faultsUnderCharter(location.rulebook.charter, protocol, branches.length > 1 ? [] : branches),
        "protocol",
      ),
      ...coverageFaults(protocol, location, inherited),
      ...roleHolderFaults(protocol, location, covered, validation.roleHolders),
      ...missingCheckFaults(validation.missingChecks, location),
      ...missingArtifactFaults(validation.missingArtifacts ?? [], location),
    ],
    New: changesNothing(proposal, location) ? [UNCHANGED] : noveltyFaults(protocol, location.rulebook, covered),
  };
  return BLOCK_TESTS.flatMap((test) => faults[test].map((fault) => ({ ...fault, test })));
}

function supersededFault(id: string): Fault {
  const message = `${code(id)} has changed since this block was written. If you still mean it, revise the block: adding a ground is enough.`;
  return { path: ["protocol", "id"], message };
}

export function describeNotFound(notFound: readonly Citation[]): string[] {
  const written = [...new Set(notFound.map((citation) => citation.written))];
  return written
    .slice(0, 10)
    .map((each) => `${code(each)} was not found among what the proposer can read in this account.`);
}

function tooFewGrounds(distinct: number, notes: readonly string[]): Fault {
  const message = [
    `It has ${count(distinct, "distinct ground")}, and needs at least two.`,
    ...notes,
    'Cite the pull requests, issues or commits that show the need, in quotes: `grounds: ["#12", "api#40"]`.',
  ];
  return { path: ["grounds"], message: message.join(" ") };
}

/** Checks the number of an adoption's grounds without looking them up. A friction id can stand for several. */
export function citationFaults(citations: readonly Citation[]): Fault[] {
  if (citations.some((each) => "friction" in each)) return [];
  const distinct = new Set(citations.map((each) => JSON.stringify({ ...each, written: "" }))).size;
  return distinct < MIN_GROUNDS ? [tooFewGrounds(distinct, [])] : [];
}

function groundFaults({ grounds, notFound, citesItself }: ResolvedGrounds): Fault[] {
  const path = ["grounds"];
  if (grounds.length < MIN_GROUNDS) {
    const itself = citesItself ? ["A proposal is not a ground for itself."] : [];
    return [tooFewGrounds(grounds.length, [...describeNotFound(notFound), ...itself])];
  }
  const pulls = grounds.filter((ground) => ground.kind === "pull");
  if (pulls.length === 0 || pulls.some(({ outcome }) => outcome !== "exempt")) return [];
  const message =
    "It applies to none of the pull requests that it cites. Cite one that it applies to, or change its `trigger`.";
  return [{ path, message }];
}
