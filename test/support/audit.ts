import { HOSTILE } from "./dashboard.js";
import { charterOf, PEER_REVIEW } from "./story.js";

const TESTED = { id: "tested", title: "Tested", repos: "app", waiver: "admin", evidence: [{ check: "test" }] };
const SHIP = { id: "ship", title: "Ship", trigger: { deployment: "production" }, evidence: [{ check: "smoke" }] };

export const AUDITED = {
  charter: {
    ...charterOf(PEER_REVIEW, TESTED, SHIP),
    roles: { auditor: "@acme/audit", "on-call": "dee" },
    agents: { "coder[bot]": { operator: "cy" } },
    ...{ auditors: "auditor", freeze: "on-call", emergency: { by: "on-call", review: "writer", within: "24h" } },
  },
  teams: { audit: ["ida", "eve"] },
  outsiders: ["eve"],
};

export const REASON = `${HOSTILE}, "quoted";=2+2`;

/**
 * Fills `AUDITED`. `app` gets a plain merge, a waiver, an emergency during a freeze, a bypass, a push and a deployment,
 * and `hush` a push. The auditor ida can read no repository, the auditor eve can read all, and bo cannot read `hush`.
 */
export async function fillAudit({ github, play, story }) {
  const [account, by] = ["acme", "root"];
  github.createRepository({ by, repo: "acme/hush" });
  github.addRepositories({ by, account, repos: ["acme/hush"] });
  github.setAccess({ by, account, login: "ida", access: "none" });
  github.setAccess({ by, account, login: "bo", access: "none", repo: "acme/hush" });
  const open = (pr, title, opener = "ana") => ({
    open: { pr, by: opener, title, files: { [`secret/${pr}.ts`]: "classified" } },
  });
  const approve = (pr, login = "bo") => ({ review: { pr, by: login, state: "approve" } });
  const say = (pr, login, command, reason) => ({
    comment: { pr, by: login, body: `/relic ${command} ${github.pull(story.pull(pr)).head} ${reason}` },
  });
  const merge = (pr, login = "ana") => ({ merge: { pr, by: login } });

  await play(open("a", "Round prices half to even", "coder[bot]"), approve("a", "cy"), approve("a"));
  await play({ check: { pr: "a", name: "test" } }, merge("a"), open("b", HOSTILE), approve("b"));
  await play(say("b", by, "waive tested", REASON), merge("b"), open("c", "Stop the retry storm", "dee"));
  const issue = github.openIssue({ repo: "acme/app", by: "dee", title: "Release" });
  github.comment({ by: "dee", issue, body: "/relic freeze Closing the year" });
  await play({ wait: "5s" }, say("c", "dee", "emergency", "Checkout is down"), merge("c", "dee"), { wait: "5s" });
  await play({ comment: { issue: "c", by: "bo", body: "/relic reviewed The fix is sound" } });
  github.comment({ by: "dee", issue, body: "/relic thaw" });
  await play({ wait: "5s" }, open("d", "Bump the version"), merge("d", by), {
    land: { files: { "secret/e.ts": "one" } },
  });
  await play({ environment: { name: "production", gated: true } }, { deploy: { deployment: "one", by: "ana" } });
  github.check({ repo: "acme/app", sha: github.branchHead("acme/app"), name: "smoke", conclusion: "success" });
  await play({ wait: "5s" });
  github.land({ by, repo: "acme/hush", files: { "secret/f.ts": "one" } });
  await play({ wait: "2m" });
}
