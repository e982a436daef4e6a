import type { Chronicle } from "./chronicle.js";
import type { Account } from "./model/history.js";
import { findings, type View } from "./model/verdict.js";

export interface Fault {
  kind: "falsePasses" | "lost" | "doubled" | "wrong";
  says: string;
  story?: () => string;
}

/** What the model makes of each pull request that ever had this head, and all that happened to them. */
export function storyOfHead(chronicle: Chronicle, account: Account, sha: string, view: View): string {
  const pulls = account.pulls.filter(({ pushes }) => pushes.some(({ commit }) => commit.sha === sha));
  const judged = pulls
    .filter(({ states }) => states.some(({ seq }) => seq <= view.pullSeq))
    .flatMap((pull) =>
      findings(account, pull, view).map(
        ({ protocol, item, state }) => `    #${pull.number} ${state}: ${protocol} ${JSON.stringify(item)}`,
      ),
    );
  return [...judged, chronicle.tell(account, [sha, ...pulls.map(({ number }) => `#${number}`)])].join("\n");
}
