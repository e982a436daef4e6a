// Gets `relic audit` as an auditor would, and compares its rows with the model's changes.
import { z } from "zod";
import { DAY } from "../../../src/core/protocol/duration.js";
import { AUDITOR } from "../acts/scene.js";
import { aboutDeployment, storyOfMerge } from "../diagnosis.js";
import { type Change, changesOf } from "../model/changes.js";
import { STATEMENTS } from "../model/merge.js";
import type { Reporting } from "./reporting.js";

const rowSchema = z.object({
  kind: z.enum(["merge", "push", "deployment"]),
  branch: z.string().nullable(),
  pull: z.number().nullable(),
  commit: z.string().nullable(),
  deployment: z.object({ run: z.number(), attempt: z.number() }).nullable(),
  protocols: z.array(z.object({ id: z.string() })),
  approvals: z.array(z.object({ by: z.string(), commit: z.string().nullable(), counted: z.boolean() })),
  exceptions: z.array(
    z.object({
      kind: z.enum(["waiver", "emergency", "bypass", "observed"]),
      protocols: z.array(z.string()),
      by: z.string().nullable(),
      review: z.object({ by: z.string() }).nullable(),
    }),
  ),
});
type Row = z.infer<typeof rowSchema>;

/** The same for a row and for the change that it is about. */
function nameOf({ branch, pull, commit, deployment }: Pick<Row, "branch" | "pull" | "commit" | "deployment">) {
  if (deployment) return `attempt ${deployment.attempt} of the deployment ${deployment.run} of ${commit}`;
  return `${pull ? `the merge of #${pull}` : "the push"} to ${branch} as ${commit}`;
}

function statementsIn({ kind, protocols, approvals, exceptions }: Row): string[] {
  const { applied, approved, approvedFor, waived, emergency, reviewed, bypass, wouldHaveHeld } = STATEMENTS;
  return [
    ...(kind === "merge" ? protocols.map(({ id }) => applied(id)) : []),
    ...approvals
      .filter(({ counted }) => counted)
      .flatMap(({ by, commit }) => [approved(by, commit ?? ""), ...(kind === "merge" ? [approvedFor(by)] : [])]),
    ...exceptions.flatMap(({ kind, protocols, by, review }) => {
      if (kind === "waiver") return protocols.flatMap((id) => [waived(id), waived(id, by ?? "nobody")]);
      if (kind !== "emergency") return kind === "bypass" ? bypass : wouldHaveHeld;
      return [emergency(), emergency(by ?? "nobody"), ...(review ? [reviewed(), reviewed(review.by)] : [])];
    }),
  ];
}

function count({ counts }: Reporting, { kind, approvals, exceptions }: Row): void {
  counts[({ merge: "auditMerges", push: "auditPushes", deployment: "auditDeployments" } as const)[kind]]++;
  counts.auditApprovals += approvals.filter(({ counted }) => counted).length;
  for (const { kind, review } of exceptions) {
    counts.auditExceptions[kind]++;
    if (review) counts.auditExceptions.reviewed++;
  }
}

function storyOf({ chronicle, account }: Reporting, { pull, deployment }: Change): string {
  if (pull) return storyOfMerge(chronicle, account, pull);
  return chronicle.tell(account, deployment ? [aboutDeployment(deployment), deployment.sha] : []);
}

export async function compareAudit(reporting: Reporting): Promise<void> {
  const { github, chronicle, fleet, account, counts, faults } = reporting;
  const day = (at: number) => new Date(at).toISOString().slice(0, 10);
  const period = ["--from", day((account.moments[0]?.at ?? 0) - DAY), "--to", day(chronicle.now() + DAY)];
  const args = ["audit", "--account", account.login, "--repo", "app", ...period, "--format", "json"];
  const { output, failure } = await fleet.command(args, github.tokenFor(AUDITOR));
  const report = (says: string, story = "") =>
    faults.push({ kind: "wrongAudit", says: `${account.repo}: ${says}`, story: () => story });
  if (failure) return void report(`relic audit failed: ${failure}`);

  const { rows } = z.object({ rows: z.array(rowSchema) }).parse(JSON.parse(output));
  const changes = new Map(
    changesOf(account).map((change) => [nameOf({ ...change, pull: change.pull?.number ?? null }), change]),
  );
  for (const row of rows) {
    count(reporting, row);
    if (changes.has(nameOf(row))) continue;
    const story = chronicle.tell(account, row.deployment ? [aboutDeployment(row.deployment)] : []);
    report(`${nameOf(row)} has a row, and never happened`, `${JSON.stringify(row)}\n${story}`);
  }
  for (const [name, change] of changes) {
    const own = rows.filter((row) => nameOf(row) === name);
    const wrong = (says: string) => report(`${name} ${says}`, `${JSON.stringify(own)}\n${storyOf(reporting, change)}`);
    const { must, may, optional } = change;
    const [row] = own;
    if (own.length > 1 || (!row && !optional)) wrong(`has ${own.length} rows`);
    if (!row) continue;
    if (optional || may.some((statement) => !must.includes(statement))) counts.auditRowsOpen++;
    const said = statementsIn(row);
    for (const statement of must.filter((one) => !said.includes(one))) wrong(`has a row that omits: ${statement}`);
    for (const statement of said.filter((one) => !may.includes(one)))
      wrong(`has a row that wrongly says: ${statement}`);
  }
}
