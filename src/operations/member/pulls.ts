import type { z } from "zod";
import { GATE } from "../../core/gate/branches.js";
import { emergencyIn } from "../../core/gate/emergency/pass.js";
import { judge } from "../../core/gate/judge.js";
import { describePlaces } from "../../core/gate/report/places.js";
import { RECHECKING } from "../../core/gate/report/report.js";
import { afterEnd, afterWaiver } from "../../core/gate/report/rewording.js";
import { standingOf } from "../../core/gate/report/standing.js";
import { type ItemVerdict, isMet, type Verdict } from "../../core/gate/verdict.js";
import { cardDetailsSchema } from "../../core/ranking/card.js";
import type { Repo } from "../../platform/accounts.js";
import { parseJson } from "../../platform/store/accounts.js";
import { readCards } from "../../platform/store/cards.js";
import { openPulls, type PullRow, pullsAtHead, readPulls } from "../../platform/store/pulls.js";
import { reportFor, whysIn } from "../../reconciler/report.js";
import { rulesDigest } from "../../sources/charter/digest.js";
import { knownPull, rosterIn } from "../../sources/stored.js";
import { Refusal } from "../api/operations.js";
import type * as shape from "../api/shapes.js";
import { collaboratorsOf } from "./collaborators.js";
import { overlapsOf } from "./overlaps.js";
import { pageOf } from "./paging.js";
import { type Handler, isMemberIn, notFound, repositoryNamed, type Viewer } from "./viewer.js";

const itemOf = ({
  kind,
  state,
  asks,
  says,
  who = [],
  othersCould,
  discounted = [],
  spent,
  items,
}: ItemVerdict): z.infer<typeof shape.item> => ({
  ...{ kind, state, asks, says, who },
  who_complete: !othersCould,
  discounted: discounted.map((each) => each.says),
  ...(spent && { spent }),
  ...(items && { evidence: items.map(itemOf) }),
});

/** The stored verdict, or undefined if the current head has not been judged. */
function verdictOf(row: PullRow): Verdict | undefined {
  const { stored: kept, head, base, verdict } = knownPull(row);
  return kept?.snapshot.head === head && kept.snapshot.base === base && verdict ? JSON.parse(verdict) : undefined;
}

/** A pull request's state, with no request to GitHub. */
export async function pullOf({ scope }: Viewer, repository: Repo, row: PullRow): Promise<z.infer<typeof shape.pull>> {
  const { number, head, base } = row;
  const state = row.state === "merged" || row.state === "closed" ? row.state : "open";
  const { snapshot } = knownPull(row).stored ?? {};
  // Pull requests that share a head share a check.
  const sameHead = state === "open" ? await pullsAtHead(scope.database.direct, repository.id, head) : [];
  const [own, ...others] = [
    row,
    ...sameHead.filter((each) => each.state === "open" && each.number !== number && each.base === base),
  ].map(verdictOf);
  const verdicts = [own, ...others].filter((verdict) => verdict !== undefined);
  const report = verdicts.length > others.length ? reportFor(scope, repository, GATE, head, verdicts) : RECHECKING;
  const [card] = await readCards(scope.database.prisma, [`${repository.id}#${number}`]);
  const face = parseJson(cardDetailsSchema, card?.face ?? null);
  const draft = face?.pull?.draft ?? snapshot?.draft ?? false;
  const conflicts = card?.head === head && card.conflicts === true;
  const emergency = own && emergencyIn(own);
  return {
    ...{ repo: repository.name, number, head, base, state, gate: report.state },
    ...standingOf({ state, draft, conflicts }, report, own),
    ...(emergency && { emergency: { by: emergency.by.login, reason: emergency.reason, protocols: emergency.passed } }),
    url: `${scope.webUrl}/${repository.owner}/${repository.name}/pull/${number}`,
    title: face?.title ?? snapshot?.title ?? "",
    author: face?.opener.login ?? snapshot?.opener.login ?? "",
  };
}

const awaitsPeople = (item: ItemVerdict): boolean =>
  !isMet(item) && (item.who !== undefined || (item.items ?? []).some(awaitsPeople));

/**
 * The stored verdict. For a member, the stored snapshot is judged again with the repository's collaborators, so that
 * the verdict can name whom to ask.
 */
async function verdictFor(viewer: Viewer, repository: Repo, row: PullRow): Promise<Verdict | undefined> {
  const { scope } = viewer;
  const [stored, { stored: kept }] = [verdictOf(row), knownPull(row)];
  const lacking = stored?.protocols.some((each) => !isMet(each) && (each.notes || each.evidence.some(awaitsPeople)));
  const current = row.state === "open" && kept?.rules === rulesDigest(scope.account, repository);
  if (!kept || !lacking || !current || !isMemberIn(viewer, repository)) return stored;
  const roster = { ...rosterIn(kept), collaborators: await collaboratorsOf(scope, repository) };
  return judge(scope.account.rulebook, repository, kept.snapshot, roster);
}

/** A pull request that Relic has judged, or is about to judge. */
export async function judgedPull(viewer: Viewer, repository: Repo, number: number): Promise<PullRow> {
  const [row] = await readPulls(viewer.scope.database.prisma, repository.id, [number]);
  if (!row) throw notFound("pull request");
  if (row.state === "open" || (row.state !== "ungoverned" && row.verdict !== null)) return row;
  throw new Refusal(
    409,
    `Relic has no verdict on #${number}: its base branch has no gate, or it was closed before Relic was installed.`,
  );
}

export const status: Handler<"status"> = async (viewer, { repo, number }) => {
  const repository = repositoryNamed(viewer, repo);
  const row = await judgedPull(viewer, repository, number);
  const pull = await pullOf(viewer, repository, row);
  const verdict = await verdictFor(viewer, repository, row);
  // A closed pull request may have been judged by an earlier version of a protocol, so it gets no `why`.
  const whys = pull.state === "open" ? whysIn(viewer.scope.account, repository) : undefined;
  const protocols = (verdict?.protocols ?? [])
    .filter(({ consequence }) => consequence !== "shadow")
    .map((protocol) => (pull.state === "open" ? afterWaiver(protocol) : afterEnd(protocol, pull.state)))
    .map(
      ({ id, title, consequence, state, responsible, because, details = [], notes = [], evidence, places = [] }) => ({
        ...{ id, title, consequence, state, responsible, because },
        notes: [whys?.get(id) ?? [], details, describePlaces({ places }) || [], notes].flat(),
        evidence: evidence.map(itemOf),
      }),
    );
  return { ...pull, protocols, ...(await overlapsOf(viewer.scope, repository, row)) };
};

export const pulls: Handler<"pulls"> = async (viewer, { repo, branch, ...paging }) => {
  const repository = repositoryNamed(viewer, repo);
  const db = viewer.scope.database.prisma;
  const open = (await openPulls(db, [repository.id])).filter((each) => each.branch === (branch ?? each.branch));
  const { items, ...page } = pageOf(
    open.map(({ number }) => number).sort((a, b) => b - a),
    paging,
  );
  const rows = (await readPulls(db, repository.id, items)).sort((a, b) => b.number - a.number);
  return { ...page, pulls: await Promise.all(rows.map((row) => pullOf(viewer, repository, row))) };
};
