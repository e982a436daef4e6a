import type { Topic } from "../../protocol/clause.js";
import { identifier } from "../../protocol/fields.js";
import { code } from "../../protocol/markdown.js";
import { CODEOWNER } from "../../protocol/roles.js";
import type { Case } from "../case.js";
import { every, some, type Truth } from "../members.js";
import type { Actor } from "../snapshot.js";
import { defineTrigger } from "./trigger.js";

function roleTrigger(
  key: string,
  who: string,
  topics: Topic[],
  test: (subject: Case, holds: (actor: Actor) => Truth) => Truth,
) {
  const describe = (role: string) => `${who} holds the role ${code(role)}`;
  return defineTrigger({
    key,
    schema: identifier,
    topics,
    roles: (role) => [role],
    describe,
    compile: (role) => (subject, side) => {
      // Owning one file must not exempt a change to the others.
      const wholly = role === CODEOWNER && side === "unless";
      const holds = test(subject, (actor) => (wholly ? subject.ownsAll(actor) : subject.holds(actor, role)));
      return { holds, because: holds === "unknown" ? `GitHub cannot tell whether ${describe(role)}` : describe(role) };
    },
  });
}

const overContributors =
  (combine: typeof some) =>
  ({ contributors }: Case, holds: (actor: Actor) => Truth) =>
    combine(contributors.items.map(holds), contributors.complete);

export const opener = roleTrigger("opener", "its opener", [], ({ pull }, holds) => holds(pull.opener));
export const anyContributor = roleTrigger("any_contributor", "a contributor", ["contributors"], overContributors(some));
export const allContributors = roleTrigger(
  "all_contributors",
  "every contributor",
  ["contributors"],
  overContributors(every),
);
