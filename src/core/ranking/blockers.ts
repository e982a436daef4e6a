import { checksFor } from "../gate/branches.js";
import { currentReviews } from "../gate/evidence/current-reviews.js";
import { type Evidence, leavesOf } from "../gate/evidence/evidence.js";
import { currentRuns, FAILED } from "../gate/evidence/runs.js";
import { staleness } from "../gate/evidence/staleness.js";
import type { Protocol } from "../gate/formats.js";
import { isFreeze } from "../gate/freeze.js";
import { judge, protocolContextOf, pullSubjectOf } from "../gate/judge.js";
import type { Repository } from "../gate/repository.js";
import type { Rulebook } from "../gate/rulebook.js";
import type { Review, Run, Snapshot } from "../gate/snapshot.js";
import type { PullSubject } from "../gate/subject.js";
import { type ItemVerdict, isMet, type ProtocolVerdict } from "../gate/verdict.js";
import type { OpenPull } from "./state.js";

/** An unmet item of evidence that is not a group. */
export interface Need {
  protocol: ProtocolVerdict;
  blocking: boolean;
  item: ItemVerdict;
  /** Undefined for the built-in protocol that guards the charter. */
  evidence: Evidence | undefined;
  /** Every item of evidence in its protocol, with groups flattened. */
  allEvidence: readonly Evidence[];
  /** The top-level item that it belongs to. `weight` is the share of that item which it would meet. */
  root: ItemVerdict;
  weight: number;
  /** For a check: the newest of its runs, and whether the base has changed what it watches. */
  runs: Run[];
  behind: boolean;
}

/** What stands between a pull request and its merge. It is the same for every member. */
export interface Blockers {
  pull: OpenPull;
  subject: PullSubject;
  /** The protocols that apply, except those in shadow mode. */
  protocols: ProtocolVerdict[];
  /** The blocking protocols that are unmet. `gated` says whether any blocking protocol applies, a freeze aside. */
  unmet: ProtocolVerdict[];
  gated: boolean;
  needs: Need[];
  /** Whether each check that GitHub requires of Relic is a pass, for the rules in force. */
  passed: boolean;
  approvals: Review[];
  objections: Review[];
  /** The newest run of each check. */
  runs: Run[];
  /** How many met reviews and attestations a new push would void. */
  voidedByPush: number;
}

export const hasFailed = ({ conclusion }: Run) => FAILED.includes(conclusion ?? "");

function isBehind(pull: Snapshot, protocol: Protocol, { watches, topics }: Evidence): boolean {
  const watched = topics.includes("base-interfaces") ? "interfaces" : watches?.(protocolContextOf(protocol));
  return watched !== undefined && staleness(pull, watched) !== undefined;
}

type Leaf = Pick<Need, "item" | "evidence" | "weight">;

function unmetIn(item: ItemVerdict, evidence: Evidence | undefined, weight: number): Leaf[] {
  if (isMet(item)) return [];
  const unmet = item.items?.filter((each) => !isMet(each)).length ?? 0;
  if (unmet === 0) return [{ item, evidence, weight }];
  const share = item.kind === "any_of" ? weight : weight / unmet;
  return (item.items ?? []).flatMap((each, index) => unmetIn(each, evidence?.items[index], share));
}

const metIn = (items: readonly ItemVerdict[], evidence: readonly Evidence[]): Evidence[] =>
  evidence.flatMap((each, index) => {
    const item = items[index];
    if (item?.items) return metIn(item.items, each.items);
    return item && isMet(item) ? [each] : [];
  });

const survivesPush = ({ value }: Evidence) => /"fresh":"(any|always)"/.test(JSON.stringify(value));

function findBlockers(rulebook: Rulebook, repository: Repository, pull: OpenPull): Blockers {
  const { snapshot, roster, judged } = pull;
  const subject = pullSubjectOf(rulebook, repository, snapshot, roster);
  const checks = checksFor(rulebook, repository, snapshot.base);
  const applying = checks.length > 0 ? judge(rulebook, repository, snapshot, roster).protocols : [];
  // Until the gate has judged this head under the current rules, doubt only means that data has not been read yet.
  const protocols = applying.filter(({ consequence, presumed }) => consequence !== "shadow" && (judged || !presumed));
  const blocks = ({ consequence }: ProtocolVerdict) => consequence === "block" && rulebook.charter.mode === "enforce";
  const protocolOf = ({ id }: ProtocolVerdict) => rulebook.protocols.find((each) => each.protocol.id === id)?.protocol;
  const runs = currentRuns(snapshot.runs.items);

  const needs = protocols.flatMap((protocol) => {
    const source = protocolOf(protocol);
    const shared = { protocol, blocking: blocks(protocol), allEvidence: leavesOf(source?.evidence ?? []) };
    return (isMet(protocol) ? [] : protocol.evidence).flatMap((root, index) =>
      unmetIn(root, source?.evidence[index], 1)
        .filter(({ item }) => judged || !item.doubt)
        .map(({ evidence, ...leaf }): Need => {
          const check = leaf.item.kind === "check" ? evidence?.checks[0] : undefined;
          const behind = source !== undefined && evidence !== undefined && isBehind(snapshot, source, evidence);
          return { ...shared, ...leaf, evidence, root, runs: check ? runs.filter(check.matches) : [], behind };
        }),
    );
  });
  const reviews = currentReviews(subject);
  return {
    ...{ pull, subject, protocols, needs, runs },
    unmet: protocols.filter((protocol) => blocks(protocol) && !isMet(protocol)),
    gated: protocols.some((protocol) => blocks(protocol) && !isFreeze(protocol)),
    passed: checks.length === 0 || (judged && checks.every((check) => pull.passes.includes(check))),
    approvals: reviews.filter(({ verdict }) => verdict === "approved"),
    objections: reviews.filter(({ verdict }) => verdict === "changes_requested"),
    voidedByPush: protocols
      .flatMap((protocol) => metIn(protocol.evidence, protocolOf(protocol)?.evidence ?? []))
      .filter((each) => each.kind === "attest" || (each.kind === "review" && !survivesPush(each))).length,
  };
}

const cache = new WeakMap<OpenPull, { rulebook: Rulebook; blockers: Blockers }>();

/** Cached for each state of a pull request and each version of the rules. */
export function blockersOf(rulebook: Rulebook, repository: Repository, pull: OpenPull): Blockers {
  const cached = cache.get(pull);
  if (cached?.rulebook === rulebook) return cached.blockers;
  const blockers = findBlockers(rulebook, repository, pull);
  cache.set(pull, { rulebook, blockers });
  return blockers;
}
