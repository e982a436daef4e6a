import { z } from "zod";
import { protocolOriginSchema } from "../gate/rulebook.js";
import { hiddenRecord } from "../protocol/hidden-record.js";

const sha256 = z.string().regex(/^[0-9a-f]{64}$/);

/** An adoption, amendment or retirement as it is recorded on GitHub, so that a lost store can be rebuilt. */
const schema = z.object({
  id: z.string(),
  version: z.int().positive(),
  /** The protocol as it came into force. Both this and `hash` are null for a retirement. */
  source: z.record(z.string(), z.unknown()).nullable(),
  hash: sha256.nullable(),
  origin: protocolOriginSchema,
  at: z.number(),
  ledger: z.object({ seq: z.int(), hash: sha256 }),
});
export type AdoptionRecord = Omit<z.infer<typeof schema>, "source"> & { source: unknown };

const hidden = hiddenRecord("adoption", schema);

/** The last line of an adopted proposal's status comment. */
export const writeAdoptionRecord: (record: AdoptionRecord) => string = hidden.write;
export const parseAdoptionRecord: (comment: string) => AdoptionRecord | undefined = hidden.read;
