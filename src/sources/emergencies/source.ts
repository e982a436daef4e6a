import { type FollowUp, threadOf } from "../../core/gate/emergency/follow-up.js";
import { callersOn, emergencyData, type Overdue } from "../../core/gate/emergency/overdue.js";
import type { Account, Repo } from "../../platform/accounts.js";
import type { Scope } from "../../platform/scope.js";
import { commandsFact } from "../comments/commands.js";
import { commandsIn } from "../comments/source.js";
import { aboutPull, type Facts } from "../facts.js";
import { cutoffOf, type Source } from "../source.js";
import { unreviewedFollowUps } from "./follow-ups.js";

/** The follow-ups that these callers have overdue at a time, as the readers of one repository may know of them. */
export function overdueAmong(
  { repositories }: Account,
  followUps: readonly FollowUp[],
  { repository, callers, at }: { repository: Repo; callers: readonly number[]; at: number },
): Overdue[] {
  return followUps
    .filter(({ by, dueAt }) => callers.includes(by.id) && dueAt <= at)
    .map((followUp) => {
      const place = repositories.get(followUp.repository);
      const elsewhere = place?.private === false ? `${place.owner}/${place.name}` : null;
      const prefix = followUp.repository === repository.id ? "" : elsewhere;
      const issue = prefix === null ? null : `${prefix}#${threadOf(followUp)}`;
      return { caller: followUp.by.id, dueAt: followUp.dueAt, issue };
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
    const callers = commands ? callersOn({ commands }) : [];
    if (!emergency || callers.length === 0) return {};
    const at = Math.min(scope.clock.now(), cutoffOf(read));
    const overdue = overdueAmong(scope.account, await unreviewedFollowUps(scope), { repository, callers, at });
    return emergencyData.supplied({ overdue, terms: { review: emergency.review, within: emergency.within } });
  },
};
