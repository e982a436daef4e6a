import { z } from "zod";
import { auditEvidenceSchema } from "../../core/audit/evidence.js";

const time = z.iso.datetime();
const { contributors, checks, tests } = auditEvidenceSchema.shape;

const approval = z.object({
  by: z.string(),
  how: z.enum(["review", "comment", "attestation"]),
  name: z.string().optional().describe("What was attested"),
  commit: z.string().nullable(),
  at: time,
  counted: z.boolean(),
  countedFor: z.array(z.string()).describe("Protocols' ids"),
  why: z.string().optional().describe("Why it did not count"),
});

const exception = z.object({
  kind: z
    .enum(["waiver", "emergency", "bypass", "observed"])
    .describe("`observed` went through in `observe` mode, and would have been held"),
  protocols: z.array(z.string()),
  by: z.string().nullable(),
  at: time.nullable(),
  reason: z.string().nullable(),
  unmet: z.array(z.string()).describe("Why it is a bypass, or would have been held: what each protocol still needed"),
  review: z
    .object({
      ...{ by: z.string().nullable(), at: time, note: z.string() },
      environment: z.string().optional().describe("A bypass was accepted by a waiver for a deployment to this"),
    })
    .nullable(),
});
export type AuditException = z.infer<typeof exception>;

const protocol = z.object({
  id: z.string(),
  title: z.string(),
  version: z.number().nullable().describe("Null for a built-in protocol"),
  hash: z.string(),
  consequence: z.string(),
  state: z.string(),
});

/** One change that reached a governed branch, or one deployment. */
const auditRowSchema = z.object({
  kind: z.enum(["merge", "push", "deployment"]),
  at: time,
  repo: z.string().describe("The name that the repository has now, or had last"),
  formerName: z.string().optional().describe("Its name at the time, if that was another"),
  branch: z.string().nullable(),
  pull: z.number().nullable(),
  title: z.string().nullable(),
  commit: z.string().nullable(),
  head: z.string().nullable().describe("The pull request's last commit"),
  by: z.string().nullable().describe("Who merged, pushed or started the deployment"),
  forced: z.boolean(),
  queued: z.boolean().describe("A merge queue merged it"),
  deployment: z
    .object({
      ...{ environment: z.string(), run: z.number(), attempt: z.number() },
      outcome: z.enum(["approved", "rejected", "bypassed"]),
    })
    .nullable(),
  mode: z.string(),
  contributors,
  protocols: z.array(protocol),
  approvals: z.array(approval),
  checks: checks.unwrap(),
  tests: tests.unwrap(),
  exceptions: z.array(exception),
  unknown: z.array(z.string()).describe("What Relic does not know of it"),
  ledger: z.number().describe("The number of its entry on the ledger"),
});
export type AuditRow = z.infer<typeof auditRowSchema>;

const freeze = z.object({
  kind: z.enum(["freeze", "thaw"]),
  at: time,
  repo: z.string().nullable().describe("Null for the whole account"),
  until: time.nullable(),
  by: z.string().nullable(),
  issue: z.string().nullable(),
  reason: z.string().nullable(),
});
export type Freeze = z.infer<typeof freeze>;

const opening = z.object({
  account: z.string(),
  from: time,
  until: time.describe("The first moment after the period"),
  timeZone: z.string().describe("The zone in which the period's dates were read. Times in JSON are in UTC"),
  madeAt: time,
  exceptionsOnly: z.boolean(),
  wholeAccount: z.boolean().describe("False where `repo`, or the caller's access, leaves repositories out"),
  repositories: z.array(z.string()),
  ledger: z.object({
    ok: z.boolean(),
    head: z.object({ seq: z.number(), hash: z.string() }),
    brokenAt: z.number().optional(),
    problem: z.string().optional(),
  }),
  gaps: z
    .array(z.object({ kind: z.string(), repo: z.string().nullable(), from: time, until: time, says: z.string() }))
    .describe("What Relic did not see. With a null `repo`, of any repository"),
  limits: z.string(),
  freezes: z.array(freeze),
});
export type Opening = z.infer<typeof opening>;

/** The audit as JSON. */
export const auditSchema = z.object({ coverage: opening, rows: z.array(auditRowSchema), total: z.number() });

export const AUDIT_FORMATS = ["csv", "json", "html"] as const;
export const AUDIT_PATH = "/accounts/{account}/audit";
/** The response's header that says `verified` or `broken`, whatever the format. */
export const LEDGER_HEADER = "relic-ledger";

const date = z.string({ error: "Give a date, such as 2026-03-01." }).max(100, "Write a date, such as 2026-03-01.");

export const auditRequestSchema = z.strictObject({
  from: date.describe("The first day, such as 2026-03-01, 2026-03 or 2026-Q1, or a time"),
  to: date.describe("The last, which is included whole"),
  timeZone: z.string().max(100).optional().describe("Such as Europe/Berlin. By default, UTC"),
  repo: z.string().max(100).optional().describe("The repository, without its owner"),
  exceptions: z.union([z.boolean(), z.stringbool()], { error: "Write true or false." }).default(false),
  format: z.enum(AUDIT_FORMATS, { error: "Write csv, json or html." }).default("json"),
});
export type AuditRequest = z.infer<typeof auditRequestSchema>;
