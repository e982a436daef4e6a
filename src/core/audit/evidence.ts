import { z } from "zod";
import { toolWithLogin } from "../gate/agents.js";
import { leavesOf } from "../gate/evidence/evidence.js";
import { currentRuns } from "../gate/evidence/runs.js";
import { testReports } from "../gate/evidence/tests-data.js";
import type { Protocol } from "../gate/formats.js";
import type { Members } from "../gate/members.js";
import { type Actor, distinctActors, type Snapshot } from "../gate/snapshot.js";
import type { GateSubject } from "../gate/subject.js";
import { isMet, type Results } from "../gate/verdict.js";
import { approvalSchema, approvalsIn, leafVerdicts } from "./approvals.js";

/** `actsFor` are the people who answer for an agent. */
const contributorSchema = z.object({ login: z.string(), agent: z.boolean(), actsFor: z.array(z.string()) });
export type Contributor = z.infer<typeof contributorSchema>;

/** What stood behind a change. It goes on the ledger, and auditors read it, so it holds no path or line. */
export const auditEvidenceSchema = z.object({
  title: z.string().optional(),
  contributors: z.array(contributorSchema),
  approvals: z.array(approvalSchema).default([]),
  checks: z
    .array(z.object({ name: z.string(), app: z.string(), conclusion: z.string().nullable(), commit: z.string() }))
    .default([]),
  tests: z.array(z.object({ artifact: z.string(), passed: z.number(), commit: z.string() })).default([]),
  /** When each protocol was waived, by its id. */
  waivedAt: z.array(z.tuple([z.string(), z.number()])).default([]),
  /** The lists that GitHub did not give in full. */
  incomplete: z.array(z.string()).default([]),
});
export type AuditEvidence = z.infer<typeof auditEvidenceSchema>;

const distinct = <Item>(items: Item[]) => [...new Map(items.map((item) => [JSON.stringify(item), item])).values()];

/** `pull` says whom an agent without an operator worked for: its assignees or, for a co-author, the opener. */
export function contributorOf(actor: Actor, members: Members, pull?: Snapshot): Contributor {
  if (!members.isAgent(actor)) return { login: actor.login, agent: false, actsFor: [] };
  const isTool = pull?.tools?.includes(actor) && !members.isDeclaredToActForAssignees(actor);
  const people = isTool ? [pull?.opener] : members.actsForAssignees(actor) ? pull?.assignees.items : [];
  const logins = (people ?? []).flatMap((each) => (each && !members.isAgent(each) ? [each.login] : []));
  const operator = members.operatorOf(actor);
  return { login: actor.login, agent: true, actsFor: [...new Set([...(operator ? [operator] : []), ...logins])] };
}

function contributorsOf({ contributors, members, pull }: Witnessed): Contributor[] {
  const actors = distinctActors([...contributors.items, ...(pull?.tools ?? [])]);
  const named = actors.map(({ login }) => toolWithLogin(login)?.name);
  const opener = pull && !members.isAgent(pull.opener) ? [pull.opener.login] : [];
  return [
    ...actors.map((actor) => contributorOf(actor, members, pull)),
    ...(pull?.marks ?? [])
      .filter((mark) => !named.includes(mark))
      .map((login) => ({ login, agent: true, actsFor: opener })),
  ];
}

type Witnessed = Pick<GateSubject, "commit" | "pull" | "members" | "contributors">;

/** The evidence for a verdict. `protocols` holds the versions that gave it. */
export function auditEvidenceOf(subject: Witnessed, verdict: Results, protocols: readonly Protocol[]): AuditEvidence {
  const { commit, pull, contributors } = subject;
  const met = verdict.protocols.flatMap(({ id, hash, evidence }) => {
    const found = leafVerdicts(evidence);
    const items = leavesOf(protocols.find((each) => each.id === id && each.hash === hash)?.evidence ?? []);
    return items.filter((_, index) => found[index] && isMet(found[index]));
  });
  const needs = met.filter(({ kind }) => kind === "check").flatMap(({ checks }) => checks);
  const questions = met.flatMap(({ topics }) => testReports.askedIn(topics));
  const group = pull?.group ? [pull.group] : [];
  const lists = { contributors, reviews: pull?.reviews, checks: needs.length > 0 ? commit.runs : undefined };
  return {
    ...(pull && { title: pull.title }),
    contributors: contributorsOf(subject),
    approvals: approvalsIn(verdict.protocols, commit, pull),
    checks: distinct(
      [commit, ...group].flatMap(({ runs, head }) =>
        currentRuns(runs.items)
          .filter((run) => !run.jobless && needs.some(({ matches }) => matches(run)))
          .map(({ name, app, conclusion }) => ({ name, app, conclusion, commit: head })),
      ),
    ),
    tests: distinct(
      (pull ? [pull, ...group] : []).flatMap((tested) =>
        questions.flatMap((question) => {
          const results = testReports.about(question).in(tested)?.results;
          return results ? [{ artifact: question.tests, passed: results.ran, commit: tested.head }] : [];
        }),
      ),
    ),
    waivedAt: verdict.protocols.flatMap(({ id, waiver }): [string, number][] => {
      const command = waiver && commit.commands.items.find((each) => each.id === waiver.comment);
      return command ? [[id, command.at]] : [];
    }),
    incomplete: Object.entries(lists).flatMap(([name, list]) => (list && !list.complete ? [name] : [])),
  };
}
