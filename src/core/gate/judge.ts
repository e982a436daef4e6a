import { withFolders } from "../protocol/folders.js";
import { compileGlobs } from "../protocol/glob.js";
import { judgeCharterChange } from "./charter-change.js";
import { judgeWaiver } from "./commands.js";
import { type ConditionResult, type ProtocolContext, type Side, yes } from "./conditions/condition.js";
import type { Keys } from "./conditions/groups.js";
import { judgeEmergency } from "./emergency/pass.js";
import { combineItems } from "./evidence/groups.js";
import { type Protocol, triggerGlobs } from "./formats.js";
import { freezeProtocolFor, freezesOn, withoutEarlierWaivers } from "./freeze.js";
import { Members, type Roster } from "./members.js";
import { CHARTER_NEEDS, withReadFailures } from "./read-failures.js";
import type { Repository } from "./repository.js";
import { guardsCharter, protocolsFor, type Rulebook } from "./rulebook.js";
import type { Snapshot } from "./snapshot.js";
import { buildPullSubject, type GateSubject, type PullSubject } from "./subject.js";
import {
  type ItemVerdict,
  isMet,
  type Place,
  type ProtocolVerdict,
  resultsOf,
  type Verdict,
  worstOf,
} from "./verdict.js";

/** The results of keys that must all hold. Undefined once one fails, unless it has a note or lines to show. */
function testKeys(
  keys: Keys,
  subject: PullSubject,
  side: Side,
  context: ProtocolContext,
): ConditionResult[] | undefined {
  const results: ConditionResult[] = [];
  for (const key of keys) {
    const result = key.test(subject, side, context);
    if (result.holds === "no" && !(side === "helps" && (result.ignored || result.places?.length))) return undefined;
    results.push(result);
  }
  return results;
}

const contexts = new WeakMap<Protocol, ProtocolContext>();

export function protocolContextOf(protocol: Protocol): ProtocolContext {
  const context = contexts.get(protocol) ?? {
    matchesPaths: compileGlobs(withFolders(triggerGlobs(protocol, "paths") ?? [])),
  };
  contexts.set(protocol, context);
  return context;
}

/** One protocol's verdict, or nothing if it does not apply. Doubt makes a trigger hold and an exemption fail. */
export function judgeProtocol(protocol: Protocol, subject: PullSubject): ProtocolVerdict | undefined {
  const verdict = judgeAsItIs(protocol, subject);
  const mayChange = subject.pull.draft && protocol.consequence === "block" && protocol.topics.includes("draft");
  if (!mayChange || (verdict && !isMet(verdict))) return verdict;
  // Marking it ready makes no new commit, so a draft's pass would stand until Relic had heard of that.
  const onceReady = judgeAsItIs(protocol, { ...subject, pull: { ...subject.pull, draft: false } });
  if (!onceReady || isMet(onceReady)) return verdict;
  return {
    ...onceReady,
    details: ["This draft is judged as it will be once it is ready.", ...(onceReady.details ?? [])],
  };
}

function judgeAsItIs(protocol: Protocol, subject: PullSubject): ProtocolVerdict | undefined {
  if (!triggerGlobs(protocol, "base") && subject.pull.base !== subject.repository.defaultBranch) return undefined;
  const context = protocolContextOf(protocol);
  const triggered = testKeys(protocol.trigger, subject, "holds", context);
  if (!triggered) return undefined;
  const exemptions = protocol.unless.flatMap((keys) =>
    [testKeys(keys, subject, "helps", context)].filter((results) => results !== undefined),
  );
  if (exemptions.some((results) => results.every(({ holds }) => holds === "yes"))) return undefined;

  const doubted = exemptions.filter((results) => results.every(({ holds }) => holds !== "no"));
  const reasons = [...triggered, ...doubted.flat().filter(({ holds }) => holds !== "yes")];
  const against = [...triggered, ...exemptions.flat().filter(({ holds }) => holds !== "yes")];
  const ignored = against.flatMap((result) => result.ignored ?? []);
  const details = [...reasons.flatMap((result) => result.details ?? []), ...new Set(ignored)];
  const verdict = judgeEvidence(protocol, subject, reasons, details);
  const places = isMet(verdict) ? [] : [...against.flatMap(({ places = [] }) => places), ...placesIn(verdict.evidence)];
  return places.length > 0 ? { ...verdict, places } : verdict;
}

const placesIn = (items: readonly ItemVerdict[]): Place[] =>
  items.filter((item) => !isMet(item)).flatMap(({ places = [], items = [] }) => [...places, ...placesIn(items)]);

/** The verdict of a protocol that applies, for these reasons. */
export function judgeEvidence(
  protocol: Protocol,
  subject: GateSubject,
  reasons: ConditionResult[],
  details: string[] = [],
) {
  const { items } = combineItems(protocol.evidence.map((item) => item.judge(subject, protocolContextOf(protocol))));
  const { id, title, hash, consequence, responsible } = protocol;
  const verdict: ProtocolVerdict = {
    ...{ id, title, hash, consequence, responsible },
    state: worstOf(items),
    because: [...new Set(reasons.map(({ because }) => because))],
    presumed: reasons.some(({ holds }) => holds === "unknown"),
    ...(details.length > 0 && { details }),
    evidence: items,
    ...(!items.every(isMet) && judgeWaiver(subject, protocol)),
  };
  return withReadFailures(verdict, protocol, subject.commit);
}

export function pullSubjectOf(rulebook: Rulebook, repository: Repository, pull: Snapshot, roster: Roster): PullSubject {
  return buildPullSubject(pull, repository, new Members(rulebook.charter, rulebook.pins, roster));
}

/** It holds a pull request into any branch that has a gate. */
function judgeFreeze(rulebook: Rulebook, subject: PullSubject): ProtocolVerdict | undefined {
  const protocol = freezeProtocolFor(rulebook, subject.repository);
  const reason = yes("a freeze is on");
  return (
    protocol &&
    judgeEvidence(protocol, withoutEarlierWaivers(subject, freezesOn(rulebook, subject.repository)), [reason])
  );
}

/** The gate's decision. */
export function judge(rulebook: Rulebook, repository: Repository, pull: Snapshot, roster: Roster): Verdict {
  const subject = pullSubjectOf(rulebook, repository, pull, roster);
  const guarded = guardsCharter(rulebook, repository) && pull.base === repository.defaultBranch;
  const charter = guarded ? judgeCharterChange(rulebook, subject) : undefined;
  // A bad rule must not be able to block its own repair.
  const protocols = protocolsFor(rulebook, repository);
  const others = charter?.alone ? [] : protocols.map((each) => judgeProtocol(each, subject));
  const guard = charter && withReadFailures(charter.verdict, CHARTER_NEEDS, pull);
  const verdicts = [guard, judgeFreeze(rulebook, subject), ...others].filter((verdict) => verdict !== undefined);
  return {
    number: pull.number,
    ...resultsOf(judgeEmergency(subject, rulebook.charter.emergency, protocols, verdicts)),
  };
}

export type Replay = "held" | "passed" | "exempt" | "unknown";

/** What a protocol would have decided on a past pull request. Missing data gives "unknown" instead of "held". */
export function replay(protocol: Protocol, subject: PullSubject): Replay {
  if (protocol.environments) return "unknown";
  const verdict = judgeProtocol(protocol, subject);
  if (!verdict) return "exempt";
  if (verdict.presumed) return "unknown";
  if (isMet(verdict)) return "passed";
  return verdict.evidence.every((item) => isMet(item) || item.doubt) ? "unknown" : "held";
}
