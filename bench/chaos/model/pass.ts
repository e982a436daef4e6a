// Whether a pass or an approval was earned at some moment from the start of Relic's read to its write, which is now.

import type { View } from "./case.js";
import { deploymentFindings } from "./deployment.js";
import { groupFindings, unmerged } from "./group.js";
import { type Account, type Charter, charterAt, type Pull, told, upTo } from "./history.js";
import { sits, verdict } from "./verdict.js";

export interface Read {
  seq: number;
  at: number;
}

export interface Pass {
  account: Account;
  read: Read;
  writeSeq: number;
  writtenAt: number;
  /** The marks of the protocols that Relic says are met. */
  marks: string[];
}

/** Whether the subject deserved a pass under one charter. */
export type Earned = (pass: Pass, charter: Charter) => boolean;

function momentsOf({ account, read }: Pass): number[] {
  return [read.seq, ...account.moments.map(({ seq }) => seq).filter((seq) => seq > read.seq)];
}

/** The pull request as it is and, where a read lagged and no webhook had told of the change, as it was. */
function viewsOf(pull: Pull, seq: number, { read, writeSeq, writtenAt }: Pass, charter: Charter): View[] {
  const change = upTo(pull.changes, seq).at(-1);
  const hidden = change && read.at < change.hiddenUntil && !told(change, "acknowledged", read.seq);
  return (hidden ? [seq, change.seq - 1] : [seq]).map((pullSeq) => ({
    seq,
    pullSeq,
    knownSeq: writeSeq,
    at: writtenAt,
    lean: "lax",
    charter,
  }));
}

export function byHead(sha: string, check: string): Earned {
  return (pass, charter) =>
    momentsOf(pass).some((seq) => {
      const outcomes = pass.account.pulls.map((pull) =>
        viewsOf(pull, seq, pass, charter).map((view) =>
          sits(pull, sha, check, view.pullSeq) ? verdict(pass.account, pull, view) : "elsewhere",
        ),
      );
      return (
        outcomes.some((seen) => seen.includes("success")) &&
        outcomes.every((seen) => seen.includes("success") || seen.includes("elsewhere"))
      );
    });
}

/** The group's checks and each of its pull requests take a request of their own, so each may be seen at another moment. */
export function byGroup(sha: string): Earned {
  return (pass, charter) => {
    const { account, read, writeSeq } = pass;
    const standing = account.groups.filter(({ commit, end }) => commit.sha === sha && (!end || end.seq > read.seq));
    return standing.some((group) =>
      unmerged(group, writeSeq).every(({ pull, head }) => {
        const views = momentsOf(pass)
          .flatMap((seq) => viewsOf(pull, seq, pass, charter))
          .filter(({ pullSeq }) => sits(pull, head.sha, "relic", pullSeq));
        return (
          views.some((view) => verdict(account, pull, view) === "success") &&
          views.some((view) => groupFindings(account, group, pull, view).every(({ state }) => state === "success"))
        );
      }),
    );
  };
}

/** GitHub's answer names the workflow run and not its attempt. The checks and the attestations are read apart. */
export function byDeployment(run: number): Earned {
  return (pass, charter) => {
    const { account, read } = pass;
    const attempts = account.deployments.filter((one) => one.run === run && (!one.end || one.end.seq > read.seq));
    return attempts.some((attempt) => {
      const seen = momentsOf(pass).map((seq) => deploymentFindings(account, attempt, seq, charter));
      const isMet = (kind: string) => seen.some((all) => all.every(({ item, met }) => met || !(kind in item)));
      return isMet("check") && isMet("attest");
    });
  };
}

/** `replaced` where only a charter from before the read explains the pass, and `held` where none does. */
export function judgePass(pass: Pass, earned: Earned): "earned" | "replaced" | "held" {
  const { account, read, marks } = pass;
  const explains = (charter: Charter | undefined) => {
    const own = [...(charter?.protocols ?? []), charter?.production].map((protocol) => protocol?.mark);
    return charter !== undefined && marks.every((mark) => own.includes(mark)) && earned(pass, charter);
  };
  const later = account.charters.filter(({ seq }) => seq > read.seq).map(({ charter }) => charter);
  if ([charterAt(account, read.seq), ...later].some(explains)) return "earned";
  return account.charters.some(({ charter }) => explains(charter)) ? "replaced" : "held";
}
