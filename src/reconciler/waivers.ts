import { emergencyIn } from "../core/gate/emergency/pass.js";
import { isFreeze } from "../core/gate/freeze.js";
import type { GateCommand } from "../core/gate/snapshot.js";
import type { Verdict } from "../core/gate/verdict.js";
import type { Repo } from "../platform/accounts.js";
import { addToLedger, type Scope } from "../platform/scope.js";

/** The pull request or deployment that was waived. `key` is unique within its repository. */
interface Waived {
  key: string;
  subject: string;
  data: { head: string; environment?: string };
}

export const waivedPull = ({ name }: Repo, number: number, head: string): Waived => ({
  key: `${number}:${head}`,
  subject: `${name}#${number}`,
  data: { head },
});

/** Puts a verdict's waivers and emergency on the ledger, each once, and at its comment's time however late it is read. */
export async function recordWaivers(
  scope: Scope,
  repository: Repo,
  { key, subject, data }: Waived,
  { protocols }: Pick<Verdict, "protocols">,
  commands: readonly GateCommand[],
): Promise<void> {
  if (scope.account.rulebook.charter.mode !== "enforce") return;
  const timeOf = (comment: number) => commands.find(({ id }) => id === comment)?.at ?? scope.clock.now();
  const emergency = emergencyIn({ protocols });
  if (emergency) {
    const { by: actor, reason, comment, passed } = emergency;
    await addToLedger(scope, repository.id, {
      ...{ key: `emergency:${repository.id}:${key}:${comment}`, kind: "emergency", actor, subject },
      at: timeOf(comment),
      data: { ...data, reason, comment, protocols: passed },
    });
  }
  for (const { id, hash, waiver } of protocols) {
    if (!waiver || waiver.emergency) continue;
    const { by: actor, reason, comment } = waiver;
    await addToLedger(scope, repository.id, {
      // One commit can be waived for several freezes.
      key: `waiver:${repository.id}:${key}:${id}${isFreeze({ hash }) ? `:${comment}` : ""}`,
      kind: "waiver",
      actor,
      subject,
      at: timeOf(comment),
      data: { protocol: id, hash, ...data, reason, comment },
    });
  }
}
