import { z } from "zod";
import { auditEvidenceSchema } from "../../core/audit/evidence.js";
import { actorSchema } from "../../core/gate/snapshot.js";
import type { Results } from "../../core/gate/verdict.js";
import { type AuditEntry, parseStored } from "../../platform/store/audit.js";

const verdict = z.object({
  protocols: z.array(
    z.object({
      ...{ id: z.string(), title: z.string(), hash: z.string(), consequence: z.string(), state: z.string() },
      evidence: z.custom<Results["protocols"][number]["evidence"]>(Array.isArray),
      waiver: z
        .object({ by: actorSchema, reason: z.string(), comment: z.number(), emergency: z.boolean().optional() })
        .optional(),
    }),
  ),
});

/** What the ledger holds of a merge, a push or a deployment, in any release. */
const changeSchema = z
  .object({
    ...{ how: z.string(), base: z.string(), head: z.string(), commit: z.string().nullable(), group: z.string() },
    ...{ forced: z.boolean(), guarded: z.boolean(), unconfirmed: z.boolean(), besidesMerge: z.boolean() },
    ...{ environment: z.string(), decision: z.string(), run: z.number(), attempt: z.number() },
    ...{ mode: z.string(), unmet: z.array(z.string()), verdict, evidence: auditEvidenceSchema },
  })
  .partial();
export type Change = z.infer<typeof changeSchema>;

export const changeIn = ({ data }: Pick<AuditEntry, "data">) => parseStored(changeSchema, data);

const optionalActor = actorSchema.nullable();
export const actorIn = ({ actor }: AuditEntry) => parseStored(optionalActor, actor)?.login ?? null;

/** From `app#12` or `app@SHA`. */
export function subjectOf({ subject }: AuditEntry): { name: string; number: number | null } {
  const [, name = subject, number] = /^([^#@]*)(?:#(\d+))?/.exec(subject) ?? [];
  return { name, number: number ? Number(number) : null };
}
