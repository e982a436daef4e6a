import { z } from "zod";
import { authorshipSchema } from "../../core/audit/push.js";
import { checksFor, governedBranches } from "../../core/gate/branches.js";
import { pushSchema } from "../../core/gate/pushes.js";
import type { Repository } from "../../core/gate/repository.js";
import type { Rulebook } from "../../core/gate/rulebook.js";
import { MINUTE } from "../../core/protocol/duration.js";
import { PUSH_MS } from "../../sources/commits/pushes.js";
import { aboutCommit, defineFact, type Facts, shortDigest } from "../../sources/facts.js";

/** `guarded` means that a blocking protocol can apply to the branch. */
const rulesSchema = z.object({ mode: z.enum(["enforce", "observe"]), guarded: z.boolean() });

/** Undefined for a branch that is not governed. */
export function rulesOn(rulebook: Rulebook, repository: Repository, branch: string) {
  const checks = checksFor(rulebook, repository, branch);
  const guarded = governedBranches(rulebook, repository).some(
    ({ check, blocking }) => blocking && checks.includes(check),
  );
  return checks.length > 0 ? { mode: rulebook.charter.mode, guarded } : undefined;
}

/** An update of a governed branch, by a push or a merge. */
const arrivalSchema = pushSchema.extend({
  branch: z.string(),
  /** Only where its webhook came at once. The push itself may change the charter. */
  rules: rulesSchema.optional(),
  /** How many commits its webhook listed, and whose they are. */
  commits: z.number().optional(),
  authorship: authorshipSchema.optional(),
  /** Whether GitHub made it, for a merge. Only the activity API tells, so this is absent where a webhook told of it. */
  merged: z.boolean().optional(),
});
export type Arrival = z.infer<typeof arrivalSchema>;

const arrivalFact = defineFact("arrival", arrivalSchema, PUSH_MS);

export function factOf(arrival: Arrival) {
  const { branch, before, after, at, merged } = arrival;
  return arrivalFact.about(aboutCommit(after), arrival, shortDigest([branch, before, at, merged]));
}

/** A webhook and the activity API can give one push slightly different times. */
export const isSameUpdate = (a: Arrival, b: Arrival) =>
  a.branch === b.branch && a.before === b.before && a.after === b.after && Math.abs(a.at - b.at) <= MINUTE;

/** Each time that a branch came to a commit, oldest first. Of two accounts of one push, the first learned stands. */
export function arrivalsIn(facts: Facts, branch: string, sha: string): Arrival[] {
  const told = arrivalFact.in(facts, aboutCommit(sha)).filter((each) => each.branch === branch);
  const repeats = (later: Arrival) => (earlier: Arrival) =>
    (earlier.merged === undefined) !== (later.merged === undefined) && isSameUpdate(earlier, later);
  return told.filter((each, index) => !told.slice(0, index).some(repeats(each))).sort((a, b) => a.at - b.at);
}
