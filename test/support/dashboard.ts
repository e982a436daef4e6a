import { stringify } from "yaml";
import { connect } from "../../src/operations/api/client.js";

/** Markup, Markdown and a formula at once. */
export const HOSTILE = `=1+1 <img src=x onerror="alert(1)"> [x](javascript:alert(2)) </textarea><script>alert(3)</script>`;
const HOSTILE_BRANCH = `"><svg/onload=alert(4)>`;

const TRIED = {
  ...{ id: "tried", title: HOSTILE, why: HOSTILE, repos: ["app", "hush-*"], waiver: "qa" },
  trigger: { paths: "db/**" },
  evidence: [{ any_of: [{ attest: "rehearsal", by: "qa" }, { review: "qa" }] }, { check: HOSTILE }],
};
const HUSHED = { id: "hushed", title: "Hushed rule", repos: "hush-plans", evidence: { review: "writer" } };

const charterWith = (...protocols) => ({
  version: 1,
  roles: { qa: "@acme/qa" },
  governance: { approver_role: "qa", supporters: 1, approvers: 1, review_steps: 1, step: "1m", min_score: 0 },
  protocols,
});

export const WORLD = { charter: charterWith(TRIED, HUSHED), teams: { qa: ["bo"] }, outsiders: ["eve"] };

/** `tiny` gets adopted, so the others must ask more than it does. */
export const proposalOf = (id, grounds = [1, 2]) =>
  stringify({
    propose: "adopt",
    grounds,
    protocol: { id, title: HOSTILE, evidence: { max_lines: id === "tiny" ? 90 : 10 * id.length } },
  });

/**
 * Fills `WORLD`. In `app`, #1 and #2 merged unreviewed, #3 is held and was pushed to, #4 is an open proposal, and #5 an
 * adopted one. `hush-plans` has the first four too. bo can read neither it nor the home repository.
 */
export async function fill(stage) {
  const { github } = stage;
  const account = "acme";
  github.createRepository({ by: "root", repo: "acme/hush-plans" });
  github.addRepositories({ by: "root", account, repos: ["acme/hush-plans"] });
  for (const repo of ["acme/hush-plans", "acme/.github"]) {
    github.setAccess({ by: "root", account, login: "bo", access: "none", repo });
  }
  await stage.settle();
  for (const repo of ["acme/app", "acme/hush-plans"]) {
    const title = repo.includes("hush") ? "Hushed work" : HOSTILE;
    for (const path of ["src/a", "src/b"]) {
      github.merge({ by: "root", pull: github.openPull({ repo, by: "ana", title, files: { [path]: "one" } }) });
    }
    github.openPull({ repo, by: "ana", title, branch: HOSTILE_BRANCH, files: { "db/1.sql": "one" } });
    github.openIssue({ repo, by: "ana", title, body: `\`\`\`yaml\n${proposalOf("small")}\`\`\`` });
    await stage.advance(2000);
  }
  const held = { repo: "acme/app", number: 3 };
  const firstHead = github.pull(held).head;
  github.push({ by: "ana", pull: held, files: { "db/2.sql": "two" } });
  const amended = charterWith({ ...TRIED, trigger: { paths: ["db/**", "schema/**"] } }, HUSHED);
  github.land({ by: "root", repo: "acme/.github", files: { ".github/relic.yml": stringify(amended) } });
  await stage.advance(2000);
  github.openIssue({ repo: "acme/app", by: "ana", title: HOSTILE, body: `\`\`\`yaml\n${proposalOf("tiny")}\`\`\`` });
  await stage.advance(2000);
  const call = connect(stage.url, github.tokenFor("bo"));
  await call("vote", { account, repo: "app", number: 5, vote: "support", reason: `${HOSTILE};=2+2` });
  await call("vote", { account, repo: "app", number: 5, vote: "approve" });
  await stage.settle();
  await stage.advance(70_000);
  return { held, firstHead };
}

/** Each page that has something to show, below an account's own. */
export const PATHS = [
  ...["", "/pulls", "/repos/app/pulls/3", "/repos/app/pulls/1", "/protocols", "/protocols/tried", "/protocols/tiny"],
  ...["/proposals", "/repos/app/proposals/4", "/repos/app/proposals/5", "/friction", "/workbench", "/ledger"],
  ...["/next", "/episodes", "/claims", "/audit"],
];
