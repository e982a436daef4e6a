import { stringify } from "yaml";
import type { Protocol } from "../../gate/formats.js";
import type { Actor } from "../../gate/snapshot.js";
import { THRESHOLD_KEYS } from "../../protocol/binding.js";
import { describeTime } from "../../protocol/duration.js";
import { code, escapeText, fenced } from "../../protocol/markdown.js";
import { count, names } from "../../protocol/words.js";
import { AS_TEXT, describeProblem, type Problem } from "../../protocol/yaml.js";
import { type AdoptionRecord, writeAdoptionRecord } from "../adoption-record.js";
import type { ProposalLocation } from "../coverage.js";
import { HOW_TO_JOIN } from "../electorate.js";
import { onlyWaits } from "../open-limit.js";
import { type Proposal, shortRevision } from "../proposal.js";
import type { Rejection } from "../rejection.js";
import type { Failure } from "../validation.js";
import { replyMarker, STATUS_MARKER } from "./markers.js";
import { describeNeed, describeTopUp } from "./needs.js";
import { amendmentOffer } from "./offer.js";
import { exactRuleSection, protocolSection } from "./protocol.js";
import type { ProposalReview } from "./review.js";
import { backtestSection, bullets, groundsSection, pushersSection, scoreSection, votesSection } from "./sections.js";

/** Leaves room for the adoption record and the other sections within GitHub's limit of 65,536 characters. */
const MAX_TEXT = 17_000;

const HOW_TO_VOTE =
  "Members comment `/relic support`, `/relic oppose [reason]` or `/relic withdraw`. Approvers also have `/relic approve`, `/relic request-changes [reason]` and `/relic reject [reason]`. A change to the block voids every vote.";

const status = (...blocks: string[]) => `${STATUS_MARKER}\n${blocks.join("\n\n")}`;

function describeRaisedThresholds({
  thresholds,
  electorate: { governance, scope },
  proposal,
}: ProposalReview): string[] {
  const keys = THRESHOLD_KEYS.filter((key) => thresholds[key] > governance[key]).map(
    (key) => `amendment.${key}: ${thresholds[key]}`,
  );
  return keys.length > 0
    ? [`${code(proposal.protocol.id)} asks more than ${scope ? "its scope" : "the charter"} does: ${names(keys)}.`]
    : [];
}

function describeGovernance({ electorate: { scope }, proposal: { protocol, before } }: ProposalReview): string[] {
  if (scope !== undefined) return [`It is counted under the \`governance\` of the scope ${code(scope)}.`];
  if ((protocol.scope ?? before?.protocol.scope) === undefined) return [];
  const why =
    protocol.scope === before?.protocol.scope
      ? `The charter has dropped the scope of ${code(protocol.id)}`
      : `It changes which scope ${code(protocol.id)} belongs to`;
  return [`${why}, so it is counted under the charter's \`governance\`.`];
}

export function reviewComment(review: ProposalReview): string {
  const { needs, earliest, proposal, validation, votes, thresholds, revision } = review;
  return status(
    "### In review",
    "It still needs:",
    needs.map((need) => `- ${describeNeed(need, review)}`).join("\n"),
    ...describeGovernance(review),
    ...describeRaisedThresholds(review),
    [`The earliest time of adoption is ${describeTime(earliest)}.`, ...describeTopUp(review.stall)].join(" "),
    ...protocolSection(proposal, validation.location),
    ...exactRuleSection(proposal),
    ...amendmentOffer(review),
    ...votesSection(votes, thresholds),
    ...scoreSection(review),
    ...backtestSection(review),
    ...groundsSection(review),
    ...pushersSection(review),
    "---",
    `Revision ${code(shortRevision(revision))}. ${HOW_TO_VOTE}`,
  );
}

function adoptedText({ source }: Protocol): string {
  const block = fenced("yaml", stringify(source, { ...AS_TEXT, lineWidth: 0, aliasDuplicateObjects: false }));
  if (block.length <= MAX_TEXT) return block;
  // Indentation and long fences can multiply the length. JSON is valid YAML, and the 16 KB limit is measured on it.
  const compact = fenced("yaml", JSON.stringify(source));
  return compact.length <= MAX_TEXT ? compact : "Its text is too long to show here. The ledger has it.";
}

function describeOutcome({ proposal, toppedUp }: ProposalReview, { id, at, version }: AdoptionRecord): string {
  const when = describeTime(at);
  const outcomes = {
    adopt: `has been in force since ${when}, as version ${version}`,
    amend: `was amended at ${when}, to version ${version}`,
    retire: `was retired at ${when}`,
  };
  const supplied =
    toppedUp > 0 ? ` It had stalled, and was topped up: Relic supplied ${count(toppedUp, "approval")}.` : "";
  return `${code(id)} ${outcomes[proposal.propose]}.${supplied} Editing or reopening this issue does not change that.`;
}

export function adoptedComment(review: ProposalReview, record: AdoptionRecord): string {
  const { proposal, validation, votes, thresholds, revision } = review;
  return status(
    "### Adopted",
    describeOutcome(review, record),
    ...(record.hash === null ? [] : [adoptedText(proposal.protocol)]),
    bullets([
      ...(record.hash === null ? [] : [`Hash of the binding: ${code(record.hash)}`]),
      `Head of the ledger: entry ${record.ledger.seq}, ${code(record.ledger.hash)}`,
      `Revision: ${code(shortRevision(revision))}`,
    ]),
    ...describeGovernance(review),
    ...protocolSection(proposal, validation.location),
    ...votesSection(votes, thresholds),
    ...scoreSection(review),
    ...backtestSection(review),
    ...pushersSection(review),
    writeAdoptionRecord(record),
  );
}

export type Defect = Problem & Pick<Failure, "test">;

/** `parsed` is left out where the block could not be read. `votes` is the section that `votesSection` gives. */
export function invalidComment(
  defects: readonly Defect[],
  votes: string[],
  parsed?: { proposal: Proposal; location: ProposalLocation },
): string {
  const lines = [
    ...new Set(defects.map((defect) => `**Not ${defect.test.toLowerCase()}.** ${describeProblem(defect)}`)),
  ];
  return status(
    "### Invalid",
    onlyWaits(defects)
      ? "It passes every other test, and needs no edit."
      : `It cannot go to review yet. Edit the issue to fix ${lines.length === 1 ? "this" : `these ${count(lines.length, "problem")}`}, and Relic validates it again.`,
    bullets(lines, 20_000),
    ...(parsed ? protocolSection(parsed.proposal, parsed.location) : []),
    ...votes,
  );
}

export function rejectedComment({ by, at, reason }: Rejection): string {
  return status(
    "### Rejected",
    `${code(by.login)} rejected it at ${describeTime(at)}${reason ? `: ${escapeText(reason)}` : "."}`,
    "That is final for this issue. To try again, open a new one.",
  );
}

export const WITHDRAWN_COMMENT = status(
  "### Withdrawn",
  "The issue was closed. Reopening it resumes the proposal with its votes, and starts its review again.",
);

export const NO_BLOCK_COMMENT = status(
  "### No longer a proposal",
  "This issue has no fenced YAML block with a `propose:` line now. Putting one back starts again, with no votes.",
);

/** It carries the status marker, so it is edited into the status comment if the opener becomes a member. */
export function outsiderComment({ login }: Actor): string {
  return status(
    `Thank you for the idea, ${code(login)}. Only members can propose a protocol, so this is not counted as a proposal. ${HOW_TO_JOIN} A member can also open it as their own, and cite this issue.`,
  );
}

export function outsiderReply({ id, login }: Actor): string {
  return `${replyMarker(id)}\nThank you, ${code(login)}. Only members vote on a proposal, so your vote is not counted, though your comments are welcome. ${HOW_TO_JOIN}`;
}

export function outsiderCommandReply({ id, login }: Actor): string {
  return `${replyMarker(id)}\nThat command does not count: ${code(login)} is not a member, and so does not hold the role that it needs. ${HOW_TO_JOIN}`;
}
