import type { Binding } from "../protocol/binding.js";
import type { Clause } from "../protocol/clause.js";
import type { EmergencyTerms } from "../protocol/emergency.js";
import { suggest } from "../protocol/fields.js";
import { firstLines } from "../protocol/first-lines.js";
import { code, escapeText } from "../protocol/markdown.js";
import { CODEOWNER } from "../protocol/roles.js";
import { shortSha } from "../protocol/words.js";
import { overdueFault } from "./emergency/overdue.js";
import { type DiscountReason, eligibilityFault, RETARGETED, staleReason } from "./evidence/approvals.js";
import { type CommandRule, type Evidence, leavesOf } from "./evidence/evidence.js";
import { type GateCommand, predatesRetarget } from "./snapshot.js";
import { roleForAllOwners } from "./stand-ins.js";
import type { GateSubject } from "./subject.js";
import type { Discounted, ProtocolVerdict } from "./verdict.js";
import { describeWhoCould, whoCould, whoOwnsAll } from "./who-could.js";

/** What commands need to know of a protocol. */
type CommandTarget = Pick<Binding<Clause, Evidence>, "id" | "waiver" | "evidence">;

const USAGE = { attest: "/relic attest NAME SHA [note]", waive: "/relic waive ID SHA reason" } as const;

const DID = { attest: "attested", waive: "offered a waiver", emergency: "called an emergency" } as const;
const NEEDS_REASON = { attest: undefined, waive: "a waiver", emergency: "an emergency" } as const;

export const OUT_OF_PLACE = {
  adjoining: "it is shown as part of the quote or the HTML tag above it. Post it again on its own",
  misplaced: "it has to start a line of its own, as plain text",
} as const;

function commitFault(subject: GateSubject, { sha, commit, at }: GateCommand): DiscountReason | undefined {
  const { pull } = subject;
  const { head } = subject.commit;
  const noun = pull ? "head" : "deployed commit";
  if (!/^[0-9a-f]{7,64}$/.test(sha)) {
    const fault = sha ? `${code(sha)} is not a SHA of 7 or more characters` : "it names no SHA";
    return { why: "sha", says: `${fault}. The ${noun} is ${code(head)}` };
  }
  if (commit !== null && commit !== head) return staleReason(commit, head);
  if (commit === null) {
    if (head.startsWith(sha)) return { why: "sha", says: "that commit was not the head then" };
    return { why: "sha", says: `the SHA ${code(sha)} is not the ${noun}'s, which is ${code(head)}` };
  }
  return pull && predatesRetarget(pull, at) ? RETARGETED : undefined;
}

/** The role that attests where no code owner can. Nobody waives in an owner's place. */
export function standInRole(subject: GateSubject, { verb, role, independent }: CommandRule): string | undefined {
  if (role !== CODEOWNER || verb !== "attest" || !subject.pull) return undefined;
  return roleForAllOwners(subject, { count: 1, independent, byCommand: true });
}

function callerFault({ members, pull }: GateSubject, call: GateCommand): DiscountReason | undefined {
  if (members.isAgent(call.by)) return { why: "role", says: "is an agent, and only a person can call an emergency" };
  const overdue = pull && overdueFault(pull, call);
  return overdue ? { why: "overdue", says: overdue } : undefined;
}

function faultsOf(subject: GateSubject, demand: CommandRule, command: GateCommand): DiscountReason[] {
  if (command.place) return [{ why: "place", says: OUT_OF_PLACE[command.place] }];
  const standIn = subject.holds(command.by, demand.role) === "yes" ? undefined : standInRole(subject, demand);
  const { role, independent } = standIn ? { role: standIn, independent: true } : demand;
  // A waiver lifts the protocol for every file, so an owner of some is not enough.
  const holds =
    role === CODEOWNER && demand.verb === "waive" && subject.pull
      ? subject.ownsAll(command.by)
      : subject.holds(command.by, role);
  const reasonless = command.note === "" && NEEDS_REASON[demand.verb];
  return [
    eligibilityFault(subject, command.by, { role, holds, independent }) ??
      (demand.verb === "emergency" ? callerFault(subject, command) : undefined),
    commitFault(subject, command),
    reasonless ? { why: "reason", says: `${reasonless} needs a reason, after the SHA` } : undefined,
  ].filter((reason) => reason !== undefined);
}

/** The first command that counts or, if none does, why each person's last one does not. */
export function judgeCommands(
  subject: GateSubject,
  demand: CommandRule,
): { counted: GateCommand | undefined; discounted: Discounted[] } {
  const offered = subject.commit.commands.items.filter(
    ({ verb, name, place }) => !place && verb === demand.verb && name === demand.name,
  );
  const discounted = new Map<number, Discounted>();
  for (const command of offered) {
    const [reason] = faultsOf(subject, demand, command);
    if (!reason) return { counted: command, discounted: [] };
    const { id, login } = command.by;
    discounted.set(id, { login, why: reason.why, says: `${code(login)} ${DID[demand.verb]}, but ${reason.says}.` });
  }
  return { counted: undefined, discounted: [...discounted.values()] };
}

/** The newest first. */
export const refusalNotes = (discounted: readonly Discounted[], noun: string) =>
  firstLines(discounted.map(({ says }) => says).reverse(), 5, noun);

export function emergencyRule({ by }: EmergencyTerms): CommandRule {
  return { verb: "emergency", name: "", role: by, independent: false };
}

function waiverRule({ id, waiver }: CommandTarget): CommandRule | undefined {
  return waiver === undefined ? undefined : { verb: "waive", name: id, role: waiver, independent: true };
}

/** Marks an unmet protocol as waived if a valid waiver was given. Otherwise adds notes on how to give one. */
export function judgeWaiver(
  subject: GateSubject,
  protocol: CommandTarget,
): Partial<Pick<ProtocolVerdict, "state" | "waiver" | "notes">> {
  const demand = waiverRule(protocol);
  if (!demand) return {};
  const { head } = subject.commit;
  const { counted, discounted } = judgeCommands(subject, demand);
  if (counted) {
    const { by, note: reason, id: comment } = counted;
    return {
      state: "waived",
      waiver: { by, reason, comment },
      notes: [`${code(by.login)} waived it for ${shortSha(head)}: ${escapeText(reason)}`],
    };
  }
  const byOwner = demand.role === CODEOWNER;
  const suppliers = byOwner && subject.pull ? whoOwnsAll(subject, demand) : whoCould(subject, "comment", [demand]);
  const named = describeWhoCould(suppliers) || (byOwner && !suppliers.othersCould ? "this change has none" : "");
  const holder = byOwner ? "code owner of every changed file" : `holder of the role ${code(demand.role)}`;
  const how = `An independent ${holder}${named && ` (${named})`} can waive it by commenting ${code(`/relic waive ${protocol.id} ${head}`)} followed by a reason.`;
  return { notes: [how, ...refusalNotes(discounted, "refused waiver")] };
}

function commandRulesOf(protocol: CommandTarget): CommandRule[] {
  const attestations = leavesOf(protocol.evidence).flatMap(({ demand }) => (demand ? [demand] : []));
  const waiver = waiverRule(protocol);
  return waiver ? [...attestations, waiver] : attestations;
}

/** Why a command counts for none of the protocols that apply, as the end of a sentence. Nothing if it counts. */
export function commandFault(
  subject: GateSubject,
  applying: readonly CommandTarget[],
  command: GateCommand,
  emergency?: EmergencyTerms,
): string | undefined {
  const { verb, name } = command;
  if (verb === "reviewed") return "it belongs on the issue that Relic opens after a merge in an emergency.";
  if (verb === "emergency") {
    if (!subject.pull) return "an emergency passes a pull request, and never a deployment.";
    if (!emergency) return "the charter has no `emergency`, so nobody can call one.";
    return fewestFaults(subject, [emergencyRule(emergency)], command);
  }
  const demands = applying.flatMap(commandRulesOf).filter((demand) => demand.verb === verb);
  const named = demands.filter((demand) => demand.name === name);
  if (name === "") return `it is written ${code(USAGE[verb])}.`;
  if (named.length === 0) {
    if (verb === "waive" && applying.some(({ id }) => id === name))
      return `the protocol ${code(name)} names no role that may waive it.`;
    const unknown =
      verb === "attest"
        ? `no protocol asks for an attestation named ${code(name)} here.`
        : `no protocol with the id ${code(name)} can be waived here.`;
    const known = demands.map((demand) => demand.name);
    return known.length > 0 ? `${unknown} ${suggest(name, known)}` : unknown;
  }
  return fewestFaults(subject, named, command);
}

function fewestFaults(subject: GateSubject, demands: readonly CommandRule[], command: GateCommand): string | undefined {
  const [fewest = []] = demands.map((demand) => faultsOf(subject, demand, command)).sort((a, b) => a.length - b.length);
  const says = fewest.map(({ why, says }) =>
    why === "role" || why === "contributor" ? `${code(command.by.login)} ${says}` : says,
  );
  return says.length > 0 ? `${says.join("; and ")}.` : undefined;
}
