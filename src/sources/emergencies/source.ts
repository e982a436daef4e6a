import { type FollowUp, threadOf } from "../../core/gate/emergency/follow-up.js";
import { callsOn, emergencyData, type Overdue } from "../../core/gate/emergency/overdue.js";
import type { GateCommand } from "../../core/gate/snapshot.js";
import type { Account, Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { commandsFact } from "../comments/commands.js";
import { commandsIn } from "../comments/source.js";
import { aboutPull, type Facts } from "../facts.js";
import type { Source } from "../source.js";
import { unreviewedOrLate } from "./follow-ups.js";

/** Within one of GitHub's whole seconds, the comments' ids give their order. */
const wasOverdue = ({ by, dueAt, review }: FollowUp, call: GateCommand) =>
  by.id === call.by.id && dueAt <= call.at && (!review || (call.at - review.at || call.id - review.comment) < 0);

/** For each call, a follow-up that its caller had overdue at the time, as the readers of one repository may know of it. */
export function overdueAmong(
  { repositories }: Account,
  followUps: readonly FollowUp[],
  { repository, calls }: { repository: Repo; calls: readonly GateCommand[] },
): Overdue[] {
  return calls.flatMap((call) => {
    const followUp = followUps.find((each) => wasOverdue(each, call));
    if (!followUp) return [];
    const place = repositories.get(followUp.repository);
    const elsewhere = place?.private === false ? `${place.owner}/${place.name}` : null;
    const prefix = followUp.repository === repository.id ? "" : elsewhere;
    const issue = prefix === null ? null : `${prefix}#${threadOf(followUp)}`;
    return [{ call: call.id, dueAt: followUp.dueAt, reviewed: followUp.review !== undefined, issue }];
  });
}

/** The scope for a read of these pull requests, by the commands that are stored. */
export function mindingEmergencies(scope: Scope, pulls: readonly { number: number }[], facts: Facts): Scope {
  if (!scope.account.rulebook.charter.emergency) return scope;
  const commands = commandsFact.in(facts, ...pulls.map(({ number }) => aboutPull(number))).flat();
  return { ...scope, inEmergency: commands.some(({ verb }) => verb === "emergency") };
}

/** Whether those who called an emergency may. It reads only the store. */
export const emergenciesSource: Source = {
  topics: [emergencyData.topic],
  async supply(read) {
    const { scope, repository } = read;
    const { emergency } = scope.account.rulebook.charter;
    const { commands } = await commandsIn(read);
    const calls = commands ? callsOn({ commands }) : [];
    if (!emergency || calls.length === 0) return {};
    const overdue = overdueAmong(scope.account, await unreviewedOrLate(scope), { repository, calls });
    return emergencyData.supplied({ overdue, terms: { review: emergency.review, within: emergency.within } });
  },
};
