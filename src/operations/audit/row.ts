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
  review: z.object({ by: z.string().nullable(), at: time, note: z.string() }).nullable(),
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
export const auditRowSchema = z.object({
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
