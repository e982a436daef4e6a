// Which waivers and emergencies count, and which reviews of an emergency.
import { type Case, caseOf, contributors, END, predatesRetarget, type View } from "./case.js";
import { FREEZE, FREEZERS, freezesOn } from "./freeze.js";
import {
  type Account,
  type Excuse,
  type FollowUp,
  latest,
  MAINTAINERS,
  OPERATORS,
  type Protocol,
  type Pull,
  principal,
  second,
  upTo,
} from "./history.js";

export const ON_CALL = ["ana", "abe", "max", "robo"];
/** They review emergencies. One of them is on call too, and another writes code. */
export const STEWARDS = ["mia", "max", "bo"];
export const REVIEW_WITHIN_MS = 40_000;

const mayCall = ({ by, waives }: Excuse) => !waives && ON_CALL.includes(by) && !(by in OPERATORS);

/** The last moment at which a merged pull request was open. */
export const beforeMerge = ({ states }: Pull) => latest(states).seq - 1;

/** Who may have called the emergency in which it merged. */
function callersOf(pull: Pull): string[] {
  const head = latest(pull.pushes).commit;
  return pull.excuses.filter((call) => mayCall(call) && call.commit === head).map(({ by }) => by);
}

/** The comments that close a follow-up. Where several people called the emergency, it may be taken for any one's. */
export function reviewsOf(account: Account, pull: Pull, lean: View["lean"]): FollowUp["reviews"] {
  const seq = beforeMerge(pull);
  const involved = contributors(caseOf(account, pull, { seq, pullSeq: seq, knownSeq: END, lean }));
  const callers = callersOf(pull);
  const called = (login: string) => (lean === "lax" ? callers.every((by) => by === login) : callers.includes(login));
  return (pull.followUp?.reviews ?? []).filter(({ by }) => STEWARDS.includes(by) && !involved.has(by) && !called(by));
}

/** Whether the caller had a follow-up open past its time. That time may run from the merge or from the issue. */
export function isOverdue(account: Account, call: Excuse, lax: boolean): boolean {
  return account.pulls.some((pull) => {
    const { followUp, states } = pull;
    if (!followUp) return false;
    const callers = callersOf(pull);
    if (!lax) {
      const late = latest(states).at + REVIEW_WITHIN_MS < call.at + 1000;
      return callers.includes(call.by) && late && (followUp.closedSeq ?? END) > call.seq;
    }
    const reviewed = reviewsOf(account, pull, "lax").some((review) => second(review) <= second(call));
    return callers.every((by) => by === call.by) && followUp.openedAt + REVIEW_WITHIN_MS + 1000 < call.at && !reviewed;
  });
}

/** The emergencies that cover the head. One that named it before or after it was the head may count or not. */
export function emergenciesOn(subject: Case): Excuse[] {
  const { account, pull, lax } = subject;
  return naming(subject).filter(
    (call) =>
      mayCall(call) && (lax || latest(pull.pushes, call.seq).commit === call.commit) && !isOverdue(account, call, lax),
  );
}

function naming(subject: Case): Excuse[] {
  const { pull, head, pullSeq } = subject;
  return upTo(pull.excuses, pullSeq).filter((excuse) => excuse.commit === head && !predatesRetarget(subject, excuse));
}

function waiversOf(subject: Case, id: string): Excuse[] {
  const holders = id === FREEZE ? FREEZERS : MAINTAINERS;
  // A waiver from before this freeze began may count or not.
  const inTime = (waiver: Excuse) =>
    id !== FREEZE || subject.lax || freezesOn(subject).every((freeze) => second(freeze) < second(waiver));
  return naming(subject).filter(
    (waiver) =>
      waiver.waives === id &&
      holders.includes(waiver.by) &&
      !contributors(subject).has(principal(waiver.by)) &&
      inTime(waiver),
  );
}

export function excusesFor(subject: Case, protocol: Pick<Protocol, "id" | "waivable" | "emergency">): Excuse[] {
  return [
    ...(protocol.waivable ? waiversOf(subject, protocol.id) : []),
    ...(protocol.emergency === false ? [] : emergenciesOn(subject)),
  ];
}
