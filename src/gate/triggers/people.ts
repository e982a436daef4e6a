import type { Topic } from "../../protocol/clause.js";
import { identifier } from "../../protocol/fields.js";
import { code } from "../../protocol/markdown.js";
import type { Case } from "../case.js";
import { every, some, type Truth } from "../members.js";
import { defineTrigger } from "./trigger.js";

function roleTrigger(key: string, who: string, topics: Topic[], test: (subject: Case, role: string) => Truth) {
  const describe = (role: string) => `${who} holds the role ${code(role)}`;
  return defineTrigger({
    key,
    schema: identifier,
    topics,
    roles: (role) => [role],
    describe,
    compile: (role) => (subject) => {
      const holds = test(subject, role);
      return { holds, because: holds === "unknown" ? `GitHub cannot tell whether ${describe(role)}` : describe(role) };
    },
  });
}

const overContributors =
  (combine: typeof some) =>
  ({ contributors, holds }: Case, role: string) =>
    combine(
      contributors.items.map((actor) => holds(actor, role)),
      contributors.complete,
    );

export const opener = roleTrigger("opener", "its opener", [], ({ holds, pull }, role) => holds(pull.opener, role));
export const anyContributor = roleTrigger("any_contributor", "a contributor", ["contributors"], overContributors(some));
export const allContributors = roleTrigger(
  "all_contributors",
  "every contributor",
  ["contributors"],
  overContributors(every),
);
