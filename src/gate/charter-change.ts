import { CHARTER_PROTOCOL } from "../protocol/binding.js";
import { CHARTER_PATH } from "../protocol/charter.js";
import { isBuiltIn } from "../protocol/inherit.js";
import { code } from "../protocol/markdown.js";
import { names, series } from "../protocol/words.js";
import { describeProblem, type Parsed } from "../protocol/yaml.js";
import type { Case } from "./case.js";
import type { ReviewItem } from "./evidence/approvals.js";
import { contrary, met, missing } from "./evidence/evidence.js";
import { together } from "./evidence/groups.js";
import { describeReview, judgeReview } from "./evidence/review.js";
import type { Charter, Protocol } from "./formats.js";
import { readCharter } from "./packs/read.js";
import { guardedPaths, type Rulebook } from "./rulebook.js";
import type { RuleFile, Snapshot } from "./snapshot.js";
import { type Finding, type ProtocolVerdict, worstOf } from "./verdict.js";

export const CHARTER_DELETED = `${code(CHARTER_PATH)} is gone, and that changes nothing: the last good charter stays in force. To lift every rule, write \`mode: observe\` in it.`;

/** The acts that a new charter makes. The later act wins, so a protocol whose text it leaves alone is left alone. */
export function actsOf(rulebook: Rulebook, next: Charter): { adopted: Protocol[]; retired: string[] } {
  const written = new Map(rulebook.charter.protocols.map(({ id, textHash }) => [id, textHash]));
  const kept = new Set(next.protocols.map(({ id }) => id));
  return {
    adopted: next.protocols.filter(({ id, textHash }) => written.get(id) !== textHash),
    retired: rulebook.protocols.map(({ protocol }) => protocol.id).filter((id) => written.has(id) && !kept.has(id)),
  };
}

export type CharterFiles = Pick<Snapshot, "packs"> & { charter: RuleFile };

export function readCharterFiles({ charter, packs }: CharterFiles, rulebook: Rulebook): Parsed<Charter> {
  if ("fault" in charter) return { ok: false, problems: [{ line: 1, message: charter.fault }] };
  const files = new Map(packs);
  return readCharter(charter.text, (name) => files.get(name), { account: rulebook.account, inForce: rulebook.charter });
}

function soundness(rulebook: Rulebook, parsed: Parsed<Charter> | undefined): { finding: Finding; touched: string[] } {
  const everything = rulebook.protocols.map(({ protocol }) => protocol.id);
  if (!parsed) return { finding: missing("It could not be read.", "Recheck", { doubt: true }), touched: everything };
  if (!parsed.ok) {
    return { finding: contrary(parsed.problems.map(describeProblem).join(" "), "Fix the charter"), touched: [] };
  }
  const { adopted, retired } = actsOf(rulebook, parsed.value);
  const ids = adopted.map(({ id }) => id);
  const acts = Object.entries({
    adopts: ids.filter((id) => !everything.includes(id)),
    amends: ids.filter((id) => everything.includes(id)),
    retires: retired,
  }).flatMap(([verb, some]) => (some.length > 0 ? [`${verb} ${names(some, "and", 30)}`] : []));
  return { finding: met(`It is valid, and ${series(acts) || "changes no protocol"}.`), touched: [...ids, ...retired] };
}

/**
 * The built-in protocol, for a pull request into the home repository's default branch. `alone` is a change to nothing
 * but the charter and its packs.
 */
export function judgeCharterChange(
  rulebook: Rulebook,
  subject: Case,
): { verdict: ProtocolVerdict; alone: boolean } | undefined {
  const { pull } = subject;
  const changed = guardedPaths(rulebook).filter((path) => subject.paths.includes(path));
  const listed = changed.length > 0;
  if (!listed && pull.files.complete) return undefined;

  const { governance } = rulebook.charter;
  const parsed = pull.charter && readCharterFiles({ charter: pull.charter, packs: pull.packs }, rulebook);
  const { finding, touched } = soundness(rulebook, parsed);
  const raised = rulebook.protocols
    .filter(({ protocol }) => touched.includes(protocol.id))
    .map(({ protocol }) => protocol.amendment.approvers ?? 0);
  const item: ReviewItem = {
    review: governance.approver_role,
    count: Math.max(governance.approvers, ...raised),
    fresh: "head",
    independent: true,
  };
  const ownVote = !governance.independent && subject.holds(pull.opener, item.review) === "yes" ? [pull.opener] : [];
  const { items } = together([
    { kind: "charter", asks: "a valid charter", ...finding },
    { kind: "review", asks: describeReview(item), ...judgeReview(subject, item, ownVote) },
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
  const own = [CHARTER_PATH, ...packs.filter((name) => !isBuiltIn(name))];
  return { verdict, alone: pull.files.complete && subject.paths.every((path) => own.includes(path)) };
}
