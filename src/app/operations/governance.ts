import { type Input, type Output, Refusal } from "../../api/operations.js";
import { findBlock } from "../../governance/block.js";
import { parseProposal, shortRevision } from "../../governance/proposal.js";
import { fenced } from "../../protocol/markdown.js";
import { sentence } from "../../protocol/words.js";
import { listProposals, readProposals } from "../../store/proposals.js";
import type { Repo } from "../accounts.js";
import type { PlacedDraft } from "../learning/friction.js";
import { repairsIn } from "../next/drafts.js";
import { patternsSeenBy } from "./friction.js";
import { iso, pageOf } from "./pages.js";
import { judgedPull } from "./pulls.js";
import { comingTopUp } from "./top-up.js";
import { examine, isProposal, refuseIfAny } from "./trials.js";
import { isMemberIn, narrowed, notFound, recordedIn, repositoryNamed, type Viewer } from "./viewer.js";

const OPEN = ["review", "invalid"] as const;

export async function proposals(
  viewer: Viewer,
  { repo, state, ...paging }: Input<"proposals">,
): Promise<Output<"proposals">> {
  const { database, account, webUrl } = viewer.scope;
  const names = new Map((state === "open" ? narrowed : recordedIn)(viewer, repo).map(({ id, name }) => [id, name]));
  const all = await listProposals(database.prisma, account.id, state === "open" ? { states: OPEN } : {});
  const { items, ...page } = pageOf(
    all.filter(({ repositoryId }) => names.has(repositoryId)),
    paging,
  );
  const listed = items.map(({ repositoryId, number, state, protocolId: id, summary }) => {
    const repo = names.get(repositoryId) ?? "";
    const logins = (list: "supporters" | "opposers" | "approvers") => summary?.[list].map(({ login }) => login) ?? [];
    return {
      ...{ repo, number, state, id, url: `${webUrl}/${account.login}/${repo}/issues/${number}` },
      ...{ title: summary?.title ?? "", kind: summary?.kind ?? null, score: summary?.score?.value ?? null },
      ...{ supporters: logins("supporters"), opposers: logins("opposers"), approvers: logins("approvers") },
      revision: summary ? shortRevision(summary.revision) : null,
      needs: summary
        ? [...summary.defects.map(({ message }) => message), ...summary.needs.map(({ says }) => says)]
        : [],
      earliest: summary?.earliest ? iso(summary.earliest) : null,
      top_up: summary ? comingTopUp(summary) : null,
    };
  });
  return { ...page, proposals: listed };
}

export function requireMember(viewer: Viewer, repository: Repo): void {
  if (isMemberIn(viewer, repository)) return;
  throw new Refusal(
    403,
    `Only members do that in ${repository.name}: its writers, the holders of a role, and the charter's agents.`,
  );
}

function issueFrom(viewer: Viewer, text: string) {
  refuseIfAny(examine(viewer, text).problems);
  const parsed = isProposal(text) ? parseProposal(text) : undefined;
  if (!parsed?.ok)
    throw new Refusal(
      422,
      "This is a protocol alone. Put it under `protocol:`, below `propose: adopt` and its `grounds`.",
    );
  const { propose, protocol } = parsed.value;
  const title = sentence(`${propose} ${protocol.id}`).slice(0, -1);
  return { title, body: findBlock(text) ? text : fenced("yaml", text.replace(/^\uFEFF/, "")) };
}

export async function draftsOf(viewer: Viewer, repository: Repo): Promise<PlacedDraft[]> {
  const { scope } = viewer;
  const answers = (await patternsSeenBy(viewer, [repository])).flatMap((pattern) => pattern.drafts);
  const repairs = await repairsIn(scope, scope.account, viewer.repositories);
  return [...answers, ...repairs.filter(({ venue }) => venue.id === repository.id)];
}

export async function propose(
  viewer: Viewer,
  { repo, text, draft: id, title }: Input<"propose">,
): Promise<Output<"propose">> {
  const repository = repositoryNamed(viewer, repo);
  if ((text === undefined) === (id === undefined)) throw new Refusal(400, "Give either `text` or `draft`.");
  const issue =
    text === undefined
      ? (await draftsOf(viewer, repository)).find(({ protocol }) => protocol.id === id)
      : { ...issueFrom(viewer, text), venue: repository };
  if (!issue) throw notFound("draft");
  requireMember(viewer, issue.venue);
  const opened = await viewer.caller.openIssue(issue.venue, { title: title ?? issue.title, body: issue.body });
  return { repo: issue.venue.name, number: opened.number, url: opened.html_url };
}

async function command(viewer: Viewer, repository: Repo, number: number, ...words: (string | undefined)[]) {
  return {
    url: (await viewer.caller.comment(repository, number, ["/relic", ...words].filter(Boolean).join(" "))).html_url,
  };
}

export async function vote(
  viewer: Viewer,
  { repo, number, vote, reason, revision }: Input<"vote">,
): Promise<Output<"vote">> {
  const repository = repositoryNamed(viewer, repo);
  const stored = (await readProposals(viewer.scope.database.prisma, repository.id, [number])).get(number);
  if (!stored?.summary) throw notFound("proposal");
  requireMember(viewer, repository);
  if (!OPEN.some((state) => state === stored.state))
    throw new Refusal(422, `This proposal is ${stored.state}, and takes no more votes.`);
  const standing = shortRevision(stored.summary.revision);
  if (revision !== undefined && !stored.summary.revision.startsWith(revision)) {
    throw new Refusal(
      422,
      `The proposal has changed since revision ${revision}. Read it again: it is now ${standing}.`,
    );
  }
  return command(viewer, repository, number, vote, vote === "approve" ? standing : reason);
}

export async function attest(
  viewer: Viewer,
  { repo, number, name, sha, note }: Input<"attest">,
): Promise<Output<"attest">> {
  const repository = repositoryNamed(viewer, repo);
  const { head, state } = await judgedPull(viewer, repository, number);
  if (state !== "open") throw new Refusal(422, `#${number} is ${state}.`);
  if (!head.startsWith(sha))
    throw new Refusal(422, `The head of #${number} is ${head}, not ${sha}. Try that commit, and attest it.`);
  return command(viewer, repository, number, "attest", name, head, note);
}
