import { isDependencyBot, toolWithLogin } from "../../core/gate/agents.js";
import { currentReviews } from "../../core/gate/evidence/current-reviews.js";
import { mayChangeWorkflows } from "../../core/gate/evidence/own-checks.js";
import type { Protocol } from "../../core/gate/formats.js";
import { judgeProtocol, type Replay, replay } from "../../core/gate/judge.js";
import type { Actor } from "../../core/gate/snapshot.js";
import type { PullSubject } from "../../core/gate/subject.js";
import { type ItemVerdict, isMet } from "../../core/gate/verdict.js";
import { isUpdatePull } from "../../core/learning/updaters.js";
import { code } from "../../core/protocol/markdown.js";
import { sentence } from "../../core/protocol/words.js";

function withoutGroup(subject: PullSubject): PullSubject {
  const { group: _, ...rest } = subject.pull;
  const pull = { ...rest, queued: true } as const;
  return { ...subject, pull, commit: pull };
}

/** In doubt the gate holds, and does not always say that it was in doubt. These are the cases that a token adds. */
function mayRestOnDoubt(protocol: Protocol, subject: PullSubject): boolean {
  const { pull } = subject;
  const isUnplaced = (actor: Actor) => protocol.roles.some(({ role }) => subject.holds(actor, role) === "unknown");
  const objectors = currentReviews(subject).filter(({ verdict }) => verdict === "changes_requested");
  const waivers = pull.commands.items.filter(({ verb, name }) => verb === "waive" && name === protocol.id);
  return (
    pull.readFailures?.some(({ kind }) => kind === "comparison") ||
    [...objectors, ...waivers].some(({ by }) => isUnplaced(by)) ||
    (protocol.waiver !== undefined && !pull.commands.complete) ||
    // A queue may have merged it on the checks of a later group.
    (pull.group !== undefined && replay(protocol, withoutGroup(subject)) !== "held") ||
    // An admin who works alone may change a workflow.
    (protocol.checks.length > 0 && mayChangeWorkflows(pull) && subject.holds(pull.opener, "admin") === "unknown")
  );
}

/** The backtest's answer, or "unknown" where a token shows too little to be sure of a hold. */
export function outcomeOf(protocol: Protocol, subject: PullSubject): Replay {
  const outcome = replay(protocol, subject);
  return outcome === "held" && mayRestOnDoubt(protocol, subject) ? "unknown" : outcome;
}

/** The outcome of all the protocols that block. */
export function worstOutcome(outcomes: readonly Replay[]): Replay {
  return (["held", "unknown", "passed"] as const).find((each) => outcomes.includes(each)) ?? "exempt";
}

/** The phrases of a verdict that were true only until the merge. */
const SINCE_PAST: Record<string, string> = {
  "Waiting for": "It did not wait for",
  "is under": "was under",
  "is now": "was by then",
  "may yet": "might yet",
  "has not": "had not",
  "has changed": "had changed",
  awaits: "awaited",
  needs: "needed",
};
const PRESENT = new RegExp(`(\`+).*?\\1|\\b(?:${Object.keys(SINCE_PAST).join("|")})\\b`, "g");
const inThePast = (markdown: string) => markdown.replace(PRESENT, (found) => SINCE_PAST[found] ?? found);

/** A check's own words go on to say whom to ask and what to do, which is of no use after the merge. */
function whatLacked({ kind, state, says, asks, doubt, discounted = [] }: ItemVerdict, merged: boolean): string {
  const first = says.split(/(?<=\.) (?=[A-Z])/, 1).join();
  if (state === "contrary" || !["review", "attest"].includes(kind)) return first;
  const refused = (doubt ? discounted.find(({ why }) => why === "unknown") : discounted[0])?.says;
  if (refused || doubt) return refused ?? "GitHub does not show all that this depends on.";
  return kind === "review"
    ? `It ${merged ? "lacked" : "lacks"} ${asks}.`
    : `Nobody ${merged ? "had" : "has"} confirmed it.`;
}

/** Why a protocol holds a pull request, or why that is unknown, in Markdown. */
export function whyUnmet(protocol: Protocol, subject: PullSubject, merged: boolean): string {
  const { evidence = [], because = [], places = [] } = judgeProtocol(protocol, subject) ?? {};
  const lacking = evidence.filter((item) => !isMet(item));
  const unmet = lacking.find(({ doubt }) => !doubt) ?? lacking[0];
  const [place] = places;
  const trigger = because.find(Boolean);
  const where = place ? `, at ${code(`${place.path}:${place.line}`)}` : "";
  const lacked = unmet ? whatLacked(unmet, merged) : "";
  return [trigger && sentence(`${trigger}${where}`), merged ? inThePast(lacked) : lacked].filter(Boolean).join(" ");
}

/** The coding tools and other agents that had a part in it. An updater's work is not counted as an agent's. */
export function agentsIn({ pull, contributors, members }: PullSubject): string[] {
  if (isUpdatePull(pull) && members.isAgent(pull.opener) && !members.isDeclaredAgent(pull.opener)) return [];
  const agents = [...contributors.items, ...(pull.tools ?? [])].filter(
    (actor) => members.isAgent(actor) && !isDependencyBot(actor.login),
  );
  return [...new Set([...agents.map(({ login }) => toolWithLogin(login)?.name ?? login), ...(pull.marks ?? [])])];
}
