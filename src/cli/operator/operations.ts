import { z } from "zod";
import type { Relic } from "../../entry/relic.js";
import { receivedByServer } from "../../operations/doctor/server.js";
import { storedAuditRequest, writeAudit } from "../../operations/operator/audit.js";
import { rulesetRequest } from "../../operations/operator/operator.js";
import { exportRequest } from "../../operations/operator/pack-export.js";
import { recoveryRequest } from "../../operations/operator/recover.js";
import { verifyRequest } from "../../operations/operator/verify.js";

function operation<Input extends z.ZodType, Output>(
  input: Input,
  run: (relic: Relic, input: z.output<Input>) => Promise<Output>,
) {
  return { input, run: (relic: Relic, given: unknown) => run(relic, input.parse(given)) };
}

/**
 * What an operator can ask of Relic. Each runs in whichever process holds the store, so its input and output are
 * plain JSON, and a path in them is absolute.
 */
const OPERATIONS = {
  rulesets: operation(rulesetRequest, (relic, input) => relic.rulesets(input)),
  doctor: operation(z.object({}), (relic) => relic.doctor()),
  received: operation(z.object({ guids: z.array(z.string()) }), (relic, { guids }) =>
    receivedByServer(relic.runtime.database, guids),
  ),
  exportPack: operation(exportRequest, (relic, input) => relic.exportPack(input)),
  backup: operation(z.object({ path: z.string() }), (relic, { path }) => relic.backUp(path)),
  restore: operation(z.object({ path: z.string() }), (relic, { path }) => relic.restore(path)),
  recover: operation(recoveryRequest, (relic, input) => relic.recover(input)),
  audit: operation(storedAuditRequest, (relic, input) => writeAudit(relic.runtime, input)),
  verifyLedger: operation(verifyRequest, (relic, input) => relic.verifyLedgers(input)),
};

export type OperationName = keyof typeof OPERATIONS;
export type InputOf<Name extends OperationName> = z.input<(typeof OPERATIONS)[Name]["input"]>;
export type OutputOf<Name extends OperationName> = Awaited<ReturnType<(typeof OPERATIONS)[Name]["run"]>>;

const request = z.object({ name: z.enum(Object.keys(OPERATIONS) as OperationName[]), input: z.unknown() });

export async function perform(relic: Relic, given: unknown): Promise<unknown> {
  const parsed = request.safeParse(given);
  if (!parsed.success) throw new Error("The running server does not know this command. Restart it on this version.");
  return OPERATIONS[parsed.data.name].run(relic, parsed.data.input);
}
