import { isGoverned } from "../../gate/rulebook.js";
import { parseProposal } from "../../governance/proposal.js";
import { BACKTEST_DEPTH } from "../../governance/score.js";
import { draftOf } from "../../learning/drafts.js";
import { describeBinding } from "../../protocol/binding.js";
import { backtest } from "../learning/backtest.js";
import { draftsOf } from "../operations/governance.js";
import { examine } from "../operations/trials.js";
import { isMemberIn, notFound, repositoryNamed, type Viewer } from "../operations/viewer.js";

const EXAMPLE = `propose: adopt
grounds: ["#1", "#2"] # what went wrong without it
protocol:
  id: small-and-reviewed
  title: A change is small and reviewed
  evidence:
    - max_lines: 400
    - review: writer
`;

export function protocolIn(proposal: string) {
  const parsed = parseProposal(proposal);
  return parsed.ok && parsed.value.propose !== "retire" ? parsed.value.protocol : undefined;
}

/** A draft from friction, a protocol in force as its own amendment, or an example. */
export async function startingText(
  viewer: Viewer,
  { repo, draft, amend }: Partial<Record<"repo" | "draft" | "amend", string | undefined>>,
): Promise<{ text: string; venue?: string }> {
  if (draft) {
    const drafts = await draftsOf(viewer, repositoryNamed(viewer, repo ?? ""));
    const found = drafts.find(({ protocol }) => protocol.id === draft);
    if (!found) throw notFound("draft");
    return { text: found.yaml, venue: found.venue.name };
  }
  if (!amend) return { text: EXAMPLE };
  const inForce = viewer.scope.account.rulebook.protocols.find(({ protocol }) => protocol.id === amend);
  // Its text can name repositories that only the readers of its origin may know of.
  const venue = viewer.repositories.find(({ id }) => id === inForce?.origin.repositoryId);
  if (!inForce || !venue) throw notFound("protocol");
  return { text: draftOf("amend", inForce.protocol, [], []).yaml, venue: venue.name };
}

/** What a text would do. It is replayed over as many merges as a proposal's score is. */
export async function tryOut(viewer: Viewer, text: string) {
  const { scope, repositories } = viewer;
  const { protocol, problems } = examine(viewer, text);
  const [replay] =
    protocol && problems.length === 0 && !protocol.environments
      ? await backtest(scope, scope.account, [protocol], { repositories, depth: BACKTEST_DEPTH })
      : [];
  const held = (replay?.pulls ?? [])
    .filter(({ outcome }) => outcome === "held")
    .sort((a, b) => b.friction.length - a.friction.length)
    .map(({ repository, number, title, friction }) => ({ repo: repository.name, number, title, friction }));
  return {
    problems,
    words: protocol ? describeBinding(protocol) : [],
    backtest: replay && { counts: replay.counts, held },
  };
}

/** The repositories in which they could open a proposal, the home repository first. */
export function venuesOf(viewer: Viewer): string[] {
  const { rulebook } = viewer.scope.account;
  const isHome = ({ id }: { id: number }) => id === rulebook.homeRepositoryId;
  return viewer.repositories
    .filter((each) => (isHome(each) || isGoverned(rulebook, each)) && isMemberIn(viewer, each))
    .sort((a, b) => Number(isHome(b)) - Number(isHome(a)) || a.name.localeCompare(b.name))
    .map(({ name }) => name);
}
