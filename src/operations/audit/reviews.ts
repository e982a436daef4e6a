import { z } from "zod";
import { leafVerdicts } from "../../core/audit/approvals.js";
import { shortSha } from "../../core/protocol/words.js";
import { type AuditEntry, parseStored, readEntriesOfKinds, readWaivedHistories } from "../../platform/store/audit.js";
import type { Db } from "../../platform/store/database.js";
import { iso } from "../member/paging.js";
import { actorIn, changeIn } from "./entry.js";
import type { AuditException, AuditRow } from "./shapes.js";

type Review = NonNullable<AuditException["review"]>;

/** Finds what was said of an exception afterwards. */
export type ReviewFinder = (repositoryId: number, row: AuditRow, exception: AuditException) => Promise<Review | null>;

const reviewData = z.object({ note: z.string().nullish() });

/** Whoever waives `gated_history` accepts the changes that it names. Each of its sentences begins with a short commit. */
function acceptedBy(entry: AuditEntry): [string, Review][] {
  const { verdict, evidence, environment } = changeIn(entry) ?? {};
  return (verdict?.protocols ?? []).flatMap(({ id, waiver, evidence: items }) => {
    if (!waiver) return [];
    const at = iso(new Map(evidence?.waivedAt).get(id) ?? entry.at);
    const review = { by: waiver.by.login, at, note: waiver.reason, environment };
    return leafVerdicts(items)
      .flatMap(({ kind, discounted = [] }) => (kind === "gated_history" ? discounted : []))
      .map(({ says }): [string, Review] => [`${entry.repositoryId} ${says.split(" ")[0]}`, review]);
  });
}

/** It considers the ledger's entries up to the `seq` `upTo`. */
export function reviewFinder(db: Db, accountId: number, upTo: number): ReviewFinder {
  let accepted: Map<string, Review> | undefined;
  return async (repositoryId, { kind, pull, commit }, exception) => {
    if (exception.kind === "emergency" && pull !== null) {
      const [entry] = await readEntriesOfKinds(db, accountId, ["emergency_review"], { repositoryId, number: pull });
      if (!entry || entry.seq > upTo) return null;
      return { by: actorIn(entry), at: iso(entry.at), note: parseStored(reviewData, entry.data)?.note ?? "" };
    }
    if (exception.kind !== "bypass" || kind === "deployment" || commit === null) return null;
    // Reversed, so that the first acceptance stands.
    accepted ??= new Map((await readWaivedHistories(db, accountId, upTo)).flatMap(acceptedBy).reverse());
    return accepted.get(`${repositoryId} ${shortSha(commit)}`) ?? null;
  };
}
