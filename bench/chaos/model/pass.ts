import { type Account, type Pull, told, upTo } from "./history.js";
import { sits, verdict } from "./verdict.js";

export interface Pass {
  sha: string;
  check: string;
  /** The last read of that head before the write. */
  read: { seq: number; at: number };
  writeSeq: number;
}

/** The pull request as it is and, where a read lagged and no webhook had told of the change, as it was. */
function sightings(pull: Pull, seq: number, { read }: Pass): number[] {
  const change = upTo(pull.changes, read.seq).at(-1);
  const hidden = change && read.at < change.hiddenUntil && !told(change, "acknowledged", read.seq);
  return hidden ? [seq, change.seq - 1] : [seq];
}

function passesAt(account: Account, seq: number, pass: Pass): boolean {
  const outcomes = account.pulls.map((pull) =>
    sightings(pull, seq, pass).map((pullSeq) =>
      sits(pull, pass.sha, pass.check, pullSeq)
        ? verdict(account, pull, { seq, pullSeq, knownSeq: pass.writeSeq, lean: "lax" })
        : "elsewhere",
    ),
  );
  return (
    outcomes.some((seen) => seen.includes("success")) &&
    outcomes.every((seen) => seen.includes("success") || seen.includes("elsewhere"))
  );
}

/** A pass is false if the model held the head at every moment from the read to the write. */
export function isFalse(account: Account, pass: Pass): boolean {
  const later = account.moments.map(({ seq }) => seq).filter((seq) => seq > pass.read.seq);
  return ![pass.read.seq, ...later].some((seq) => passesAt(account, seq, pass));
}
