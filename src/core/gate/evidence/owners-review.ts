import { firstLines } from "../../protocol/first-lines.js";
import { code } from "../../protocol/markdown.js";
import { count, names, series, shortSha } from "../../protocol/words.js";
import { CODEOWNERS_PATHS, isEmail } from "../codeowners.js";
import type { Actor, Owners } from "../snapshot.js";
import { type StandIn, standInFor, standsInForSome } from "../stand-ins.js";
import type { PullSubject } from "../subject.js";
import { some } from "../truth.js";
import type { Discounted, Finding, MissingApprovals } from "../verdict.js";
import { describeWhoCould, whoCould } from "../who-could.js";
import { countApprovals, type ReviewItem } from "./approvals.js";
import { minimalApproverSets } from "./assign-approvers.js";
import { met, missing } from "./evidence.js";

const FILES_UNLISTED = missing("GitHub does not list all of its changed files.", "Split the pull request", {
  doubt: true,
});

type Files = Owners["groups"]["items"][number];

/** Files with the same owners, and the approvals that count for them, by principal. */
interface OwnedFiles extends Files {
  standIn: StandIn | undefined;
  byOwners: Map<string, Actor>;
  byStandIns: Map<string, Actor>;
  discounted: Discounted[];
  doubtful: number;
}

function countGroupApprovals(
  subject: PullSubject,
  item: ReviewItem,
  files: Files,
  standIn: StandIn | undefined,
): OwnedFiles {
  const owners = countApprovals(subject, item, (actor) => subject.owns(actor, files.owners));
  const others =
    standIn &&
    countApprovals(subject, { ...item, review: standIn.role, independent: true }, (actor) =>
      owners.approvers.has(subject.members.principal(actor)) ? "no" : subject.holds(actor, standIn.role),
    );
  return {
    ...files,
    standIn,
    byOwners: owners.approvers,
    byStandIns: others?.approvers ?? new Map(),
    discounted: [...owners.discounted, ...(others?.discounted ?? [])],
    doubtful: owners.doubtful + (others?.doubtful ?? 0),
  };
}

const approversOf = ({ byOwners, byStandIns }: OwnedFiles) => [...byOwners, ...byStandIns];

/** How many approvals a group has, or would have from only some principals. */
function approvalsOf({ byOwners, byStandIns, standIn }: OwnedFiles, only?: readonly string[]): number {
  const size = (approvers: Map<string, Actor>) => only?.filter((one) => approvers.has(one)).length ?? approvers.size;
  return size(byOwners) + Math.min(size(byStandIns), standIn?.allowed ?? 0);
}

/** The approvals that a group lacks. Stand-ins are asked only for those that its owners cannot give. */
function missingApprovalsOf(group: OwnedFiles, item: ReviewItem): MissingApprovals[] {
  const { owners, standIn, byStandIns } = group;
  const lacking = item.count - approvalsOf(group);
  const fromStandIns = Math.min(lacking, Math.max(0, (standIn?.needed ?? 0) - byStandIns.size));
  const approved = approversOf(group).map(([principal]) => principal);
  const wants = [
    { role: item.review, owners, independent: item.independent, count: lacking - fromStandIns, approved },
    ...(standIn ? [{ role: standIn.role, owners, independent: true, count: fromStandIns, approved }] : []),
  ];
  return wants.filter((want) => want.count > 0).map((want) => ({ ...want, comment: item.comment }));
}

function filesIn({ paths, files }: Files): string {
  return series([...paths.map(code), ...(files > paths.length ? [count(files - paths.length, "more file")] : [])]);
}

const describeStandIn = ({ role, because }: StandIn) => `an independent ${role}'s approval stands in, since ${because}`;

function describeMissing(group: OwnedFiles, item: ReviewItem): string {
  const { owners, standIn } = group;
  const approval = approvalsOf(group) > 0 ? "more approval" : "approval";
  const parts = missingApprovalsOf(group, item).map(({ role, count: lacking }) => {
    const from = role === item.review ? names(owners, "or") : `the role ${code(role)}`;
    return `${count(lacking, approval)} from ${from}`;
  });
  const advice = owners.some(isEmail) ? " Write a login in CODEOWNERS to name the owner." : "";
  return `For ${filesIn(group)}, it needs ${series(parts)}${standIn ? `: ${describeStandIn(standIn)}` : ""}.${advice}`;
}

/**
 * If CODEOWNERS cannot be read, nothing could merge, not even its fix. So an admin may approve a change to it alone.
 */
function repairOf(subject: PullSubject, item: ReviewItem): OwnedFiles | undefined {
  const { pull, paths } = subject;
  const repairs = pull.files.complete && paths.length > 0 && paths.every((path) => CODEOWNERS_PATHS.includes(path));
  if (!pull.owners.fault || !repairs) return undefined;
  const because = "CODEOWNERS on the base cannot be read";
  const standIn: StandIn = { role: "admin", needed: item.count, allowed: item.count, because };
  return countGroupApprovals(subject, item, { owners: [], paths, files: paths.length }, standIn);
}

/** `review: codeowner`, whose `count` is for each changed file that has owners. */
export function judgeOwners(subject: PullSubject, item: ReviewItem): Finding {
  const { owners, head } = subject.pull;
  const skipped = owners.skipped.map(({ line, why }) => `line ${line} (${why})`);
  const note =
    skipped.length > 0
      ? ` As GitHub does, Relic skipped ${series(skipped, "and", 5)} of ${code(owners.file ?? "CODEOWNERS")}.`
      : "";
  const repair = repairOf(subject, item);
  const groups = repair
    ? [repair]
    : owners.groups.items.map((files) =>
        countGroupApprovals(subject, item, files, standInFor(subject, files.owners, item)),
      );
  const short = groups.filter((group) => approvalsOf(group) < item.count);
  const logins = [...new Set(groups.flatMap(approversOf).map(([, { login }]) => login))];

  if (short.length === 0) {
    if (!owners.groups.complete && !repair) {
      const advice = "Fix it in a pull request that changes nothing else, which an independent admin can approve.";
      return owners.fault
        ? missing(`${owners.fault} ${advice}`, "Fix CODEOWNERS on the base", { doubt: true })
        : FILES_UNLISTED;
    }
    const says = groups.length === 0 ? "No changed file has an owner." : `${names(logins)} approved ${shortSha(head)}.`;
    const standInNotes = groups.flatMap((group) =>
      group.standIn && group.byOwners.size < item.count
        ? [`For ${filesIn(group)}, ${describeStandIn(group.standIn)}.`]
        : [],
    );
    const sentences = [says, ...firstLines(standInNotes, 10, "such group")];
    const ways = minimalApproverSets([...new Map(groups.flatMap(approversOf)).keys()], (some) =>
      groups.every((group) => approvalsOf(group, some) >= item.count),
    );
    return met(`${sentences.join(" ")}${note}`, { ways, approvers: logins });
  }

  const lacks = short.map((group) => describeMissing(group, item));
  const lines = firstLines(lacks, 10, "unapproved group");
  const discounted = new Map<string | undefined, Discounted>();
  for (const each of short.flatMap((group) => group.discounted))
    if (each.why !== "role") discounted.set(each.login, each);
  const mayStandIn = standsInForSome(subject, item);
  const holds = (actor: Actor) => some([subject.holds(actor, item.review), mayStandIn(actor)]);
  for (const each of countApprovals(subject, item, holds).discounted) discounted.set(each.login, each);
  const wants = short.flatMap((group) => missingApprovalsOf(group, item));
  const suppliers = whoCould(subject, "review", wants);
  const ask = suppliers.who.length > 0 ? ` Ask ${describeWhoCould(suppliers)}.` : "";
  const from = wants[0]?.role === item.review ? "the code owners of" : `an independent ${wants[0]?.role} for`;
  return missing(`${lines.join(" ")}${ask}${note}`, `Get the approval of ${from} ${short[0]?.paths[0]}`, {
    ...suppliers,
    discounted: [...discounted.values()],
    approvers: logins,
    doubt: short.every((group) => approvalsOf(group) + group.doubtful >= item.count),
    wants,
  });
}
