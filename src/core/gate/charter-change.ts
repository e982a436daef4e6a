import { describeFreezeChange } from "../freezes/words.js";
import { CHARTER_PROTOCOL } from "../protocol/binding.js";
import { CHARTER_PATHS } from "../protocol/charter.js";
import { isBuiltIn } from "../protocol/inherit.js";
import { code } from "../protocol/markdown.js";
import { roleFault } from "../protocol/roles.js";
import { cutTextWarnings } from "../protocol/truncated-text.js";
import { names, series } from "../protocol/words.js";
import { describeProblem, type Parsed } from "../protocol/yaml.js";
import { describeAuditorsChange } from "./auditors-change.js";
import { protocolsAffectedBy } from "./charter-settings.js";
import { describeEmergencyChange } from "./emergency/change.js";
import type { ReviewItem } from "./evidence/approvals.js";
import { contrary, met, missing } from "./evidence/evidence.js";
import { combineItems } from "./evidence/groups.js";
import { describeReview, judgeReview } from "./evidence/review.js";
import type { Charter, Protocol } from "./formats.js";
import { readCharter } from "./packs/read.js";
import { guardedPaths, type Rulebook } from "./rulebook.js";
import { scopeChanges, scopesBroken } from "./scope-changes.js";
import { NOBODY, type RuleFile, type Snapshot } from "./snapshot.js";
import type { PullSubject } from "./subject.js";
import { type Finding, isMet, type ProtocolVerdict, worstOf } from "./verdict.js";

/**
 * The protocols that a new charter adopts, amends or retires. One whose text is unchanged is left out, so that a vote
 * which has since amended or retired it is not undone.
 */
export function protocolChanges(rulebook: Rulebook, next: Charter): { adopted: Protocol[]; retired: string[] } {
  const written = new Map(rulebook.charter.protocols.map(({ id, textHash }) => [id, textHash]));
  const remaining = new Set(next.protocols.map(({ id }) => id));
  return {
    adopted: next.protocols.filter(({ id, textHash }) => written.get(id) !== textHash),
    retired: rulebook.protocols
      .map(({ protocol }) => protocol.id)
      .filter((id) => written.has(id) && !remaining.has(id)),
  };
}

/** The protocols in force that a new charter neither amends nor retires. */
export function protocolsStaying(rulebook: Rulebook, next: Charter): Protocol[] {
  const { adopted, retired } = protocolChanges(rulebook, next);
  const replaced = [...adopted.map(({ id }) => id), ...retired];
  return rulebook.protocols.map(({ protocol }) => protocol).filter(({ id }) => !replaced.includes(id));
}

/** Each role that a new charter drops, with the protocols that name it and that the change leaves in force. */
export function rolesDropped(rulebook: Rulebook, next: Charter): { role: string; says: string }[] {
  const staying = protocolsStaying(rulebook, next);
  return [...rulebook.charter.roles.keys()]
    .filter((role) => roleFault(role, next.roles))
    .flatMap((role) => {
      const ids = staying.filter(({ roles }) => roles.some((need) => need.role === role)).map(({ id }) => id);
      const says = `${names(ids, "and", 30)} ${ids.length > 1 ? "name" : "names"} the role ${code(role)}, which this charter drops.`;
      return ids.length > 0 ? [{ role, says }] : [];
    });
}

const UPDATE = "Update the branch";

/** The fault of a file that the merge would change from what its approvers saw. */
export const outdated = (why: string): RuleFile => ({ fault: `${why} ${UPDATE}.` });

function whyOutdated({ charter, packs = [] }: Snapshot): string | undefined {
  const files = [...(charter ? [charter] : []), ...packs.map(([, file]) => file)];
  return files.flatMap((file) => ("fault" in file ? [file.fault] : [])).find((fault) => fault.endsWith(` ${UPDATE}.`));
}

export type CharterFiles = Pick<Snapshot, "packs"> & { charter: RuleFile };

export function readCharterFiles({ charter, packs }: CharterFiles, rulebook: Rulebook): Parsed<Charter> {
  if ("fault" in charter) return { ok: false, problems: [{ line: 1, message: charter.fault }] };
  const files = new Map(packs);
  const { account, personal, charter: inForce } = rulebook;
  return readCharter(charter.text, (name) => files.get(name), { account, personal, inForce });
}

function judgeValidity(
  rulebook: Rulebook,
  pull: Snapshot,
  parsed: Parsed<Charter> | undefined,
): { finding: Finding; touched: string[] } {
  const everything = rulebook.protocols.map(({ protocol }) => protocol.id);
  if (!parsed) return { finding: missing("It could not be read.", "Recheck", { doubt: true }), touched: everything };
  if (!parsed.ok) {
    const behind = whyOutdated(pull);
    if (behind) return { finding: missing(behind, UPDATE), touched: [] };
    return { finding: contrary(parsed.problems.map(describeProblem).join(" "), "Fix the charter"), touched: [] };
  }
  const { adopted, retired } = protocolChanges(rulebook, parsed.value);
  const ids = adopted.map(({ id }) => id);
  const touched = [...ids, ...retired, ...protocolsAffectedBy(rulebook, parsed.value).map(({ id }) => id)];
  const dropped = rolesDropped(rulebook, parsed.value);
  if (dropped[0]) {
    const says = `${dropped.map((each) => each.says).join(" ")} Keep each such role until a vote has amended or retired what names it.`;
    return { finding: contrary(says, `Keep the role ${dropped[0].role}`), touched };
  }
  const staying = protocolsStaying(rulebook, parsed.value);
  const broken = scopesBroken(rulebook.charter, parsed.value, staying);
  if (broken[0]) {
    const says = `${broken.map((each) => each.says).join(" ")} Keep each such scope as it is until a vote has amended or retired those protocols.`;
    return { finding: contrary(says, `Keep the scope ${broken[0].scope}`), touched };
  }
  const acts = Object.entries({
    adopts: ids.filter((id) => !everything.includes(id)),
    amends: ids.filter((id) => everything.includes(id)),
    retires: retired,
  }).flatMap(([verb, some]) => (some.length > 0 ? [`${verb} ${names(some, "and", 30)}`] : []));
  acts.push(...scopeChanges(rulebook.charter, parsed.value, staying));
  const says = [
    `It is valid, and ${series(acts) || "changes no protocol"}.`,
    ...describeEmergencyChange(rulebook.charter, parsed.value),
    ...describeFreezeChange(rulebook, parsed.value),
    ...describeAuditorsChange(rulebook.charter, parsed.value),
    ...cutTextWarnings(pull),
  ];
  return { finding: met(says.join(" ")), touched };
}

/** Why opening the pull request does not count as the opener's approval. Undefined if it counts. */
function openerApprovalFault(subject: PullSubject, role: string): string | undefined {
  const { pull, members, contributors } = subject;
  const others = contributors.items
    // An email that is linked to no account names nobody. Whoever pushed that commit is known.
    .filter(({ id }) => id !== NOBODY.id || pull.pushers.items.some((pusher) => pusher.id === id))
    .filter((actor) => members.principal(actor) !== members.principal(pull.opener))
    .filter((actor) => subject.holds(actor, role) !== "yes")
    .map(({ login }) => login);
  if (others.length > 0) return `${names(others)} contributed to it without holding the role`;
  if (!contributors.complete) return "GitHub does not list all of its contributors";
  return pull.retargetedAt === null ? undefined : "a retarget has changed its diff";
}

function approvalOf(subject: PullSubject, item: ReviewItem, independent: boolean): Finding {
  const { opener } = subject.pull;
  if (independent || subject.holds(opener, item.review) !== "yes") return judgeReview(subject, item);
  const fault = openerApprovalFault(subject, item.review);
  const finding = judgeReview(subject, item, fault ? [] : [opener]);
  if (!fault || isMet(finding)) return finding;
  const way = "To count, the opener can offer the change in a new pull request, as a commit of their own.";
  return { ...finding, says: `${finding.says} The opener does not count as an approver, because ${fault}. ${way}` };
}

/**
 * Judges the built-in protocol that guards the charter, for a pull request into the home repository's default branch.
 * `alone` is true if it changes nothing but the charter and its packs.
 */
export function judgeCharterChange(
  rulebook: Rulebook,
  subject: PullSubject,
): { verdict: ProtocolVerdict; alone: boolean } | undefined {
  const { pull } = subject;
  const changed = guardedPaths(rulebook).filter((path) => subject.paths.includes(path));
  const listed = changed.length > 0;
  if (!listed && pull.files.complete) return undefined;

  const { governance } = rulebook.charter;
  const parsed = pull.charter && readCharterFiles({ charter: pull.charter, packs: pull.packs }, rulebook);
  const { finding, touched } = judgeValidity(rulebook, pull, parsed);
  // A scope sets its own protocols' numbers, and must not be able to put the charter out of reach with them.
  const raised = rulebook.protocols
    .filter(({ protocol }) => touched.includes(protocol.id) && protocol.scope === undefined)
    .map(({ protocol }) => protocol.amendment.approvers ?? 0);
  const item: ReviewItem = {
    review: governance.approver_role,
    count: Math.max(governance.approvers, ...raised),
    fresh: "head",
    independent: true,
  };
  const { items } = combineItems([
    { kind: "charter", asks: "a valid charter", ...finding },
    { kind: "review", asks: describeReview(item), ...approvalOf(subject, item, governance.independent) },
  ]);
  const verdict: ProtocolVerdict = {
    id: CHARTER_PROTOCOL,
    title: "A change to the charter is valid and approved",
    hash: CHARTER_PROTOCOL,
    consequence: "block",
    responsible: "author",
    state: worstOf(items),
    because: [listed ? `it changes ${names(changed)}` : "GitHub does not list all of its changed files"],
    presumed: !listed,
    evidence: items,
  };
  // A file counts as a pack only once it reads as one, or naming any file under `inherit` would exempt a change to it.
  const packs = [...rulebook.charter.packs, ...(parsed?.ok ? parsed.value.packs : [])].map(({ name }) => name);
  const own = [...CHARTER_PATHS, ...packs.filter((name) => !isBuiltIn(name))];
  return { verdict, alone: pull.files.complete && subject.paths.every((path) => own.includes(path)) };
}
