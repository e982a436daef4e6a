import { z } from "zod";
import { describeTime } from "../../core/protocol/duration.js";
import { series, shortSha } from "../../core/protocol/words.js";

/**
 * The fields of an entry's data that a reader is shown. Other fields, such as a protocol's text, can name repositories
 * that the reader may not see.
 */
const shownFields = z.object({
  ...Object.fromEntries(
    [
      ...["protocol", "state", "head", "base", "commit", "how", "mode", "reason"],
      ...["vote", "revision", "decision", "environment", "action", "name", "note"],
    ].map((key) => [key, z.string().optional().catch(undefined)]),
  ),
  version: z.number().optional().catch(undefined),
  run: z.number().optional().catch(undefined),
  until: z.number().optional().catch(undefined),
  everywhere: z.boolean().optional().catch(undefined),
  inForce: z.boolean().optional().catch(undefined),
  forced: z.boolean().optional().catch(undefined),
  protocols: z.array(z.string()).optional().catch(undefined),
  unmet: z.array(z.string()).optional().catch(undefined),
});

export type Details = Record<string, string | number | boolean | string[] | undefined>;

export const detailsOf = (data: unknown): Details => shownFields.catch({}).parse(data);

const VOTES: Record<string, string> = {
  ...{ support: "Supported", oppose: "Opposed", approve: "Approved", reject: "Voted to reject" },
  ...{ "request-changes": "Asked for changes", withdraw: "Took back a vote" },
};

const at = (sha: unknown) => shortSha(String(sha));
const because = (reason: unknown) => (reason ? `: ${reason}` : "");
const without = (unmet: unknown) => (Array.isArray(unmet) ? ` without meeting ${series(unmet)}` : "");

/** Plain text, by kind of entry. */
const DESCRIPTIONS: Record<string, (details: Details) => string> = {
  adoption: ({ version }) => `Adopted, as version ${version}`,
  amendment: ({ version }) => `Amended, to version ${version}`,
  retirement: () => "Retired",
  charter: ({ inForce }) => (inForce ? "The charter took effect" : "A change to the charter did not take effect"),
  proposal: () => "Proposed",
  revision: () => "Revised, which voids the votes so far",
  vote: ({ vote, reason }) => `${VOTES[String(vote)] ?? "Voted"}${because(reason)}`,
  withdrawal: () => "Withdrawn",
  rejection: ({ reason }) => `Rejected${because(reason)}`,
  hold: ({ protocol, head }) => `Held by ${protocol} at ${at(head)}`,
  waiver: ({ protocol, head, environment, reason }) =>
    `Waived ${protocol} ${environment ? `for a deployment to ${environment}` : `at ${at(head)}`}${because(reason)}`,
  emergency: ({ head, protocols, reason }) =>
    `Called an emergency, which passed ${at(head)}${without(protocols)}${because(reason)}`,
  emergency_review: ({ head, note }) => `Reviewed the emergency merge of ${at(head)}${because(note)}`,
  freeze: ({ everywhere, until, reason }) =>
    `Froze ${everywhere ? "the account" : "the repository"}${typeof until === "number" ? ` until ${describeTime(until)}` : ""}${because(reason)}`,
  thaw: ({ everywhere }) => `Thawed ${everywhere ? "the account" : "the repository"}`,
  merge: ({ base }) => `Merged into ${base}`,
  push: ({ base, forced }) => `${forced ? "Force-pushed" : "Pushed"} to ${base}`,
  bypass: ({ how, base, environment, forced, unmet }) =>
    how === "push"
      ? `${forced ? "Force-pushed" : "Pushed"} to ${base} with no pull request`
      : `${how === "merge" ? `Merged into ${base}` : `Deployed to ${environment}`}${without(unmet)}`,
  deployment: ({ environment, decision }) => `A deployment to ${environment} was ${decision}`,
  ruleset: ({ name, action }) => `The ruleset ${name ?? "of Relic"} was ${action}`,
  environment: ({ environment, action }) =>
    action === "deleted"
      ? `The environment ${environment} was deleted`
      : `Relic's rule on ${environment} was ${action}`,
  recovery: () => "The store was recovered from GitHub's copies",
};

/** The kinds whose subject is a protocol's id. */
export const PROTOCOL_ACTS = ["adoption", "amendment", "retirement"];

export const ENTRY_KINDS = Object.keys(DESCRIPTIONS);

export const describeEntry = (kind: string, details: Details) => DESCRIPTIONS[kind]?.(details) ?? kind;
