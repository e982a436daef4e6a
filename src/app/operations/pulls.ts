import type { z } from "zod";
import { type Input, type Output, Refusal } from "../../api/operations.js";
import type * as shape from "../../api/shapes.js";
import { GATE } from "../../gate/branches.js";
import { RECHECKING } from "../../gate/report/report.js";
import type { ItemVerdict, Verdict } from "../../gate/verdict.js";
import { openPulls, type PullRow, pullsAtHead, readPulls } from "../../store/pulls.js";
import type { Repo } from "../accounts.js";
import { knownFrom } from "../gate/foresight.js";
import { reportFor } from "../gate/surroundings.js";
import { pageOf } from "./pages.js";
import { notFound, repositoryNamed, type Viewer } from "./viewer.js";

const itemOf = ({
  kind,
  state,
  asks,
  says,
  who = [],
  discounted = [],
  items,
}: ItemVerdict): z.infer<typeof shape.item> => ({
  ...{ kind, state, asks, says, who },
  discounted: discounted.map((each) => each.says),
  ...(items && { evidence: items.map(itemOf) }),
});

/** Nothing while the head has not been judged. */
function verdictOf(row: PullRow): Verdict | undefined {
  const { kept, head, base, verdict } = knownFrom(row);
  return kept?.snapshot.head === head && kept.snapshot.base === base && verdict ? JSON.parse(verdict) : undefined;
}

async function pullOf({ scope }: Viewer, repository: Repo, row: PullRow): Promise<Output<"status">> {
  const { number, head, base, state } = row;
  const { snapshot } = knownFrom(row).kept ?? {};
  // Pull requests that share a head share a check.
  const twins = state === "open" ? await pullsAtHead(scope.database.prisma, repository.id, head) : [];
  const [own, ...others] = [
    row,
    ...twins.filter((each) => each.state === "open" && each.number !== number && each.base === base),
  ].map(verdictOf);
  const verdicts = [own, ...others].filter((verdict) => verdict !== undefined);
  const report = verdicts.length > others.length ? reportFor(scope, repository, GATE, head, verdicts) : RECHECKING;
  return {
    ...{ repo: repository.name, number, head, base, gate: report.state, next: report.title },
    url: `${scope.webUrl}/${repository.owner}/${repository.name}/pull/${number}`,
    title: snapshot?.title ?? "",
    author: snapshot?.opener.login ?? "",
    state: state === "merged" || state === "closed" ? state : "open",
    protocols: (own?.protocols ?? [])
      .filter(({ consequence }) => consequence !== "shadow")
      .map(({ id, title, consequence, state, responsible, because, details = [], notes = [], evidence }) => ({
        ...{ id, title, consequence, state, responsible, because },
        notes: [...details, ...notes],
        evidence: evidence.map(itemOf),
      })),
  };
}

/** One that Relic has judged, or is about to. */
export async function judgedPull(viewer: Viewer, repository: Repo, number: number): Promise<PullRow> {
  const [row] = await readPulls(viewer.scope.database.prisma, repository.id, [number]);
  if (!row) throw notFound("pull request");
  if (row.state === "open" || (row.state !== "ungoverned" && row.verdict !== null)) return row;
  throw new Refusal(
    409,
    `Relic has no verdict on #${number}: it goes into a branch with no gate, or ended before Relic came.`,
  );
}

export async function status(viewer: Viewer, { repo, number }: Input<"status">): Promise<Output<"status">> {
  const repository = repositoryNamed(viewer, repo);
  return pullOf(viewer, repository, await judgedPull(viewer, repository, number));
}

export async function pulls(viewer: Viewer, { repo, branch, ...paging }: Input<"pulls">): Promise<Output<"pulls">> {
  const repository = repositoryNamed(viewer, repo);
  const db = viewer.scope.database.prisma;
  const open = (await openPulls(db, [repository.id])).filter((each) => each.branch === (branch ?? each.branch));
  const { items, ...page } = pageOf(
    open.map(({ number }) => number).sort((a, b) => b - a),
    paging,
  );
  const rows = (await readPulls(db, repository.id, items)).sort((a, b) => b.number - a.number);
  return { ...page, pulls: await Promise.all(rows.map((row) => pullOf(viewer, repository, row))) };
}
