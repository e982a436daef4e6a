import type { Case } from "./case.js";
import { type Account, type FreezeCommand, second, told, upTo } from "./history.js";

export const FREEZE = "freeze";
export const FREEZERS = ["rae", "cy"];

/** The commands that count, in one repository or in the home repository. Neither place's thaw ends the other's freeze. */
export function freezeCommands({ freezes }: Account, home: boolean, seq: number): FreezeCommand[] {
  return upTo(freezes, seq).filter((command) => command.home === home && FREEZERS.includes(command.by));
}

export function holdsAt(command: FreezeCommand, at: number): boolean {
  const { verb, durationMs } = command;
  return verb === "freeze" && (durationMs === undefined || at < second(command) * 1000 + durationMs);
}

/**
 * The freezes that hold a pull request. The design does not say whether a second freeze replaces the first or adds to
 * it. And no read of a pull request shows a comment on some issue, so a command may wait for its webhook or for a sweep.
 */
export function freezesOn({ account, seq, lax, at = Number.POSITIVE_INFINITY }: Case): FreezeCommand[] {
  return [false, true].flatMap((home) => {
    const commands = freezeCommands(account, home, seq);
    const isKnown = (command: FreezeCommand) => !Number.isFinite(seq) || told(command, "acknowledged", seq);
    if (lax) {
      const lastKnown = commands.findLastIndex(isKnown);
      const since = lastKnown < 0 ? [] : commands.slice(lastKnown);
      return since.every((command) => holdsAt(command, at)) ? since : [];
    }
    const lastThaw = commands.findLastIndex((command) => command.verb === "thaw" && isKnown(command));
    return commands.slice(lastThaw + 1).filter((command) => holdsAt(command, at - 1000));
  });
}
