import { stringify } from "yaml";

const governance = { approver_role: "qa", supporters: 2, approvers: 1, review_steps: 0, min_score: 0 };
const TRIED = {
  ...{ id: "tried", title: "A migration is rehearsed", trigger: { paths: "db/**" }, waiver: "qa" },
  evidence: { attest: "rehearsal", by: "qa" },
};

export const WORLD = {
  charter: { version: 1, roles: { qa: "@acme/qa" }, governance, protocols: [TRIED] },
  teams: { qa: ["bo", "cy", "root"], others: ["ana"] },
  outsiders: ["eve"],
};

const protocolOf = (id, lines) => ({ id, title: "A change is small", evidence: { max_lines: lines } });
export const adoption = (id, lines, grounds = [1, 2]) =>
  stringify({ propose: "adopt", grounds, protocol: protocolOf(id, lines) });

/**
 * Fills `WORLD`. `app` has two merges, and has adopted `small` for itself. `web` has one merge, and is the only
 * repository to which eve can write. All of the proposals are ana's.
 */
export async function fillProposals(stage) {
  const { github } = stage;
  github.createRepository({ by: "root", repo: "acme/web" });
  github.addRepositories({ by: "root", account: "acme", repos: ["acme/web"] });
  github.setAccess({ by: "root", account: "acme", login: "eve", access: "write", repo: "acme/web" });
  await stage.settle();
  for (const [index, repo] of ["acme/app", "acme/app", "acme/web"].entries()) {
    const pull = github.openPull({ repo, by: "ana", title: `Add part ${index}`, files: { [`src/${index}`]: "one" } });
    github.merge({ by: "root", pull });
  }
  const open = async (title, yaml) => {
    const issue = github.openIssue({ repo: "acme/app", by: "ana", title, body: `\`\`\`yaml\n${yaml}\`\`\`` });
    await stage.advance(2000);
    return issue;
  };
  const adopted = await open("Keep changes small", adoption("small", 400));
  github.comment({ by: "bo", issue: adopted, body: "/relic support\n/relic approve" });
  await stage.advance(2000);
  return {
    adopted,
    open: await open("Keep changes tiny", adoption("tiny", 50)),
    amendment: await open("Halve the limit", stringify({ propose: "amend", protocol: protocolOf("small", 200) })),
    retirement: await open("Drop the limit", stringify({ propose: "retire", protocol: { id: "small" } })),
  };
}
