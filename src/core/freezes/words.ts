import type { Charter } from "../gate/formats.js";
import type { Rulebook } from "../gate/rulebook.js";
import { describeTime } from "../protocol/duration.js";
import { code, escapeText } from "../protocol/markdown.js";
import type { FreezeCommand } from "./commands.js";
import { type Freeze, type FreezeHistory, freezesInForce, inOrder, isSamePlace, lastEnd } from "./replay.js";

const describeEnd = (until: number | null, where = "") =>
  `until ${until === null ? `\`/relic thaw\`${where}` : describeTime(until)}`;

const IN_HOME = " in the home repository";

/** One sentence of Markdown. Who called it, and why, are left out unless `inFull`. */
export function describeFreeze({ by, reason, until, everywhere }: Freeze, repository: string, inFull: boolean): string {
  const what = everywhere ? `the account ${describeEnd(until, IN_HOME)}` : `${repository} ${describeEnd(until)}`;
  if (!inFull) return `A freeze holds ${what}.`;
  return `${code(by.login)} froze ${what}: ${escapeText(reason)}${/[.!?…]$/.test(reason) ? "" : "."}`;
}

/** What a new charter does to freezes, if anything. */
export function describeFreezeChange({ charter, freezes = [] }: Rulebook, { freeze: role, roles }: Charter): string[] {
  if (role === undefined)
    return charter.freeze ? [`It drops \`freeze\`${freezes.length > 0 ? ", which ends every freeze" : ""}.`] : [];
  if (role === charter.freeze)
    return roles.get(role)?.join() === charter.roles.get(role)?.join() ? [] : ["It changes who can call a freeze."];
  const required = charter.freeze ? "" : ", so Relic's check is required on every governed default branch";
  return [`It lets the role ${code(role)} call a freeze${required}.`];
}

export const describeRefusal = ({ verb, by }: FreezeCommand, fault: string) =>
  `${code(`/relic ${verb}`)} from ${code(by.login)} does not count: ${fault}.`;

/** How a reply starts. The second line tells it from a reply to another kind of command in the same comment. */
export const replyMarker = (by: FreezeCommand["by"], comment: number, counted: boolean) =>
  `<!-- relic:reply ${by.id} ${comment} -->\n<!-- relic:freeze ${counted ? "counted" : "refused"} -->`;

interface Standing {
  rulebook: Rulebook;
  repositoryId: number;
  history: FreezeHistory;
  now: number;
}

/** What a thaw leaves on. It gives no name and no reason, since those may be private. */
function describeOthers(others: readonly Freeze[], { rulebook, repositoryId }: Standing): string | false {
  if (repositoryId === rulebook.homeRepositoryId)
    return others.length > 0 && "A repository's own freeze is still on, and only `/relic thaw` there ends it early.";
  const accounts = others.filter(({ everywhere }) => everywhere);
  return accounts.length > 0 && `The account's freeze still holds it, ${describeEnd(lastEnd(accounts), IN_HOME)}.`;
}

/** The reply to a command that counted. It tells how things stood just after that command. */
export function describeOutcome(command: FreezeCommand, standing: Standing): string {
  const { rulebook, repositoryId, history, now } = standing;
  const place = { repositoryId, everywhere: repositoryId === rulebook.homeRepositoryId };
  const isHere = (freeze: Freeze) => isSamePlace(freeze, place);
  const earlier = {
    freezes: history.freezes.filter((each) => inOrder(each, command) <= 0),
    thaws: history.thaws.filter((each) => inOrder(each, command) < 0),
  };
  const here = freezesInForce(earlier, command.at).filter(isHere);
  const inForce = freezesInForce(history, now);
  const subject = place.everywhere ? "Every governed repository but this one" : "This repository";
  const isObserving = rulebook.charter.mode === "observe";
  const isLonger = here.some(({ comment, until }) => comment === command.comment && until !== lastEnd(here));
  const sentences =
    command.verb === "thaw"
      ? [
          `${place.everywhere ? "The account" : subject} ${here.length > 0 ? "is thawed" : "had no freeze of its own"}.`,
          inForce.some(isHere) && "A later freeze is on.",
          describeOthers(
            inForce.filter((each) => !isHere(each)),
            standing,
          ),
        ]
      : [
          `${subject} is frozen${lastEnd(here) === null ? ", with no set end," : ""} ${describeEnd(lastEnd(here))}.`,
          isLonger && "An earlier freeze lasts that long. To shorten it, thaw first.",
          !inForce.some(isHere) && "That freeze has ended since.",
          isObserving && "Relic is in `observe` mode, so it shows the freeze and holds nothing.",
        ];
  return sentences.filter(Boolean).join(" ");
}
