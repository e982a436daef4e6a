import { z } from "zod";
import { overlapKind } from "../../core/overlaps/overlap.js";

// Text called `says`, `asks`, `words` or `message` is Markdown, in which people's own words are escaped.

const time = z.iso.datetime();
const state = z.enum(["met", "missing", "contrary", "waived"]);
const consequence = z.enum(["block", "advise", "shadow"]);
const lines = z.array(z.string());

export const paging = {
  page: z.int().min(1).max(100_000).default(1).describe("From 1"),
  per_page: z.int().min(1).max(100).default(30).describe("Items on a page"),
};
export const paged = { total: z.int(), next_page: z.int().nullable() };

export const item = z
  .object({
    kind: z.string(),
    state,
    asks: z.string(),
    says: z.string(),
    who: lines.describe("Logins that could supply what is missing"),
    who_complete: z.boolean().describe("False where others could too, whom Relic cannot list"),
    discounted: lines.describe("Why each approval or run that was offered does not count"),
    spent: z.boolean().optional().describe("Its `attempts` are used up"),
    get evidence() {
      return z.array(item).optional();
    },
  })
  .meta({ id: "Evidence" });

export const pull = z.object({
  repo: z.string(),
  number: z.int(),
  url: z.string(),
  title: z.string(),
  author: z.string(),
  head: z.string(),
  base: z.string(),
  state: z.enum(["open", "merged", "closed"]),
  gate: z.enum(["success", "failure", "action_required", "in_progress"]),
  standing: z
    .enum(["ready", "held", "failing", "checking", "draft", "conflicting", "merged", "closed"])
    .describe("The gate, unless the pull request has ended or GitHub would refuse its merge"),
  next: z.string().describe("The standing in words: what to do next"),
  emergency: z
    .object({ by: z.string(), reason: z.string(), protocols: lines })
    .optional()
    .describe("Who called an emergency, why, and the unmet protocols that it passed"),
});

export const overlapping = z.object({
  overlaps: z.array(
    z.object({
      ...{ number: z.int(), kind: overlapKind },
      ...{ path: z.string().optional(), says: z.string() },
    }),
  ),
  overlaps_total: z.int(),
  uncompared: z.int().describe("How many it may overlap, whose diffs are not read yet"),
});

export const verdict = z.object({
  ...{ id: z.string(), title: z.string(), consequence, state, responsible: z.string() },
  because: lines,
  notes: lines,
  evidence: z.array(item),
});

export const rule = z.object({
  ...{ id: z.string(), title: z.string(), version: z.int(), consequence, responsible: z.string() },
  words: lines.describe("The protocol in plain sentences"),
});

export const tally = z.object({
  ...{ version: z.int(), uses: z.int(), holds: z.int(), waivers: z.int(), bypasses: z.int() },
  followed: z.int().describe("Holds that a new commit followed"),
  tax_seconds: z.object({ median: z.int(), total: z.int() }),
});

export const protocol = rule.extend({
  since: time,
  url: z.string().nullable().describe("Where it was adopted, if the caller can see that"),
  standings: z.array(z.object({ standing: z.string(), says: z.string() })),
  health: tally,
});

export const act = z.object({
  version: z.int(),
  at: time,
  act: z.enum(["adoption", "amendment", "retirement"]),
  by: z.enum(["vote", "charter"]),
  topped_up: z.int().describe("The approvals that Relic supplied"),
  url: z.string().nullable(),
  words: lines,
  yaml: z.string().nullable(),
  health: tally,
});

const period = z.object({ episodes: z.int(), merges: z.int() });
export const effect = z.object({ kinds: lines, before: period, after: period });

export const counts = z.object({ held: z.int(), passed: z.int(), exempt: z.int(), unknown: z.int() });

export const replayed = z.object({
  ...{ repo: z.string(), number: z.int(), title: z.string(), merged_at: time, outcome: z.enum(["held", "unknown"]) },
  friction: z.array(z.object({ id: z.string(), kind: z.string() })),
});

export const episode = z.object({
  ...{ id: z.string(), kind: z.string(), repo: z.string(), at: time, says: z.string() },
  ...{ pulls: z.array(z.int()), commits: lines, facts: z.record(z.string(), z.unknown()) },
  paths: lines.describe("The first 20"),
  paths_total: z.int().describe("How many Relic recorded, which is at most 200"),
});

const draft = z.object({
  ...{ id: z.string(), title: z.string(), yaml: z.string(), body: z.string() },
  venue: z.string().describe("The repository in which it is proposed"),
  backtest: counts,
  says: z.string().nullable().describe("For reverts and quick fixes, whether it separates their causes from the rest"),
});

export const pattern = z.object({
  ...{ kind: z.string(), repo: z.string(), place: z.string(), says: z.string() },
  count: z.int(),
  episodes: lines.describe("The ids of the newest 10. `count` gives the total"),
  drafts: z.array(draft).describe("None where a protocol in force answers it"),
  why_no_draft: z.string().nullable().describe("Set where it has none because no backtest supports one"),
});

export const proposal = z.object({
  ...{ repo: z.string(), number: z.int(), url: z.string(), title: z.string(), state: z.string() },
  kind: z.string().nullable(),
  id: z.string().nullable().describe("The protocol's"),
  revision: z.string().nullable(),
  score: z.number().nullable(),
  ...{ supporters: lines, opposers: lines, approvers: lines },
  needs: lines.describe("What it still lacks, or why it is invalid"),
  earliest: time.nullable(),
  top_up: z
    .object({ at: time, says: z.string() })
    .nullable()
    .describe("When Relic supplies the missing approvals, if nobody votes first"),
});

export const reflection = z.object({
  ...{ id: z.int(), at: time, text: z.string(), repo: z.string().nullable() },
  ...{ pulls: z.array(z.int()), paths: lines },
  shared_as: z.string().nullable().describe("Its episode's id, once it is shared"),
});

const step = z.object({
  action: z.string(),
  repo: z.string(),
  number: z.int().nullable().describe("Null for a draft, which has no issue yet"),
  title: z.string(),
});

export const task = step.extend({ says: z.string(), command: z.string() });

const fields = z.record(z.string(), z.union([z.string(), z.number(), lines]));
const blanks = z
  .record(z.string(), lines)
  .optional()
  .describe("Fields for you to add: one of the values listed or, where none is, your own text");

export const action = task.extend({
  score: z.number(),
  reasons: lines.describe("The strongest three, or with `detail: full` all of them"),
  cautions: lines.describe("What counts against it"),
  call: z.discriminatedUnion("via", [
    z.object({ via: z.literal("github"), method: z.string(), path: z.string(), body: fields.optional(), blanks }),
    z.object({ via: z.literal("relic"), operation: z.string(), input: fields, blanks }),
  ]),
  contributions: z
    .array(z.object({ feature: z.string(), value: z.number(), weight: z.number(), points: z.number() }))
    .optional(),
});

export const forbidden = step.extend({ why: z.string(), allowed_by: z.string() });

export const problem = z.object({ line: z.int(), message: z.string() });

export const freeze = z.object({
  repo: z.string().nullable().describe("Null for the account's"),
  ...{ until: z.string().nullable(), says: z.string(), url: z.string().nullable() },
});

export const claim = z.object({
  ...{ repo: z.string(), number: z.int(), title: z.string(), as: z.string().nullable() },
  lapses_at: z.string().nullable().describe("Null while your pull request is open"),
});
