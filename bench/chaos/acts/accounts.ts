import { stringify } from "yaml";
import { type Account, type Commit, latest, MAINTAINERS, OPERATORS, type Protocol } from "../model/history.js";
import { GOVERNANCE, OUTSIDER } from "../model/proposal.js";
import { type Act, COUNCIL, OWNER, REVIEWERS, type Scene, written } from "./scene.js";

function foundingProtocols(index: number): Protocol[] {
  const fresh = (["head", "diff", "any"] as const)[index % 3] ?? "head";
  const test = { check: "test", freshBase: false };
  return [
    { id: "peer-review", base: "main", evidence: [{ review: "reviewer", count: 1, fresh }, test] },
    {
      id: "core",
      base: "main",
      folder: "core",
      evidence: [
        { review: "reviewer", count: 2, fresh: "head" },
        { check: "build", freshBase: true },
      ],
    },
    { id: "release", base: "release", evidence: [{ review: "maintainer", count: 1, fresh }, test] },
  ];
}

function charterOf({ login, founding }: Account): string {
  const { supporters, approvers, reviewSteps, stepMs } = GOVERNANCE;
  return stringify({
    version: 1,
    repos: ["app"],
    roles: {
      reviewer: `@${login}/core`,
      maintainer: [...MAINTAINERS],
      approver: [...MAINTAINERS, `@${login}/council`],
    },
    agents: Object.fromEntries(Object.entries(OPERATORS).map(([agent, operator]) => [agent, { operator }])),
    governance: {
      approver_role: "approver",
      supporters,
      approvers,
      review_steps: reviewSteps,
      top_up: 0,
      step: `${stepMs / 1000}s`,
      min_score: 0,
    },
    protocols: founding.map((protocol) => written(protocol, `The ${protocol.id} protocol`)),
  });
}

/** Builds an organization and installs the App on it, under whatever faults prevail. */
export function found({ github, chronicle }: Omit<Scene, "account">, index: number): Account {
  const login = `org${index}`;
  const repo = `${login}/app`;
  const account: Account = {
    login,
    repo,
    founding: foundingProtocols(index),
    branches: { main: [], release: [], scratch: [] },
    rosters: [],
    pulls: [],
    runs: [],
    proposals: [],
    moments: [],
  };
  const teams = { core: ["bo", "cy", "di", "robo"], juniors: ["ed"], council: ["kim"] };
  const by = OWNER;
  const [moment] = chronicle.act(account, "", `install, with teams ${JSON.stringify(teams)}`, () => {
    github.createOrganization({ login, owner: by });
    for (const [team, add] of Object.entries(teams)) github.changeTeam({ by, org: login, team, add });
    github.changeTeam({ by, org: login, team: "core", add: [`@${login}/juniors`] });
    github.createRepository({ by, repo: `${login}/.github`, files: { ".github/relic.yml": charterOf(account) } });
    github.createRepository({ by, repo });
    github.setAccess({ by, account: login, login: OUTSIDER, access: "read" });
    for (const branch of ["release", "scratch"]) github.createBranch({ by, repo, branch });
    for (const title of ["A first ground", "A second ground"]) github.openIssue({ by, repo, title });
    github.install({ by, account: login });
  });
  const tip: Commit = { sha: github.branchHead(repo), parents: [], authors: [by], files: [] };
  for (const moves of Object.values(account.branches)) moves.push({ ...moment, tip });
  account.rosters.push({ ...moment, teams });
  return account;
}

export const changeTeam: Act = ({ github, chronicle, chance, account }) => {
  const team = chance.weighted({ core: 3, juniors: 1, council: 2 });
  const login = chance.one(team === "council" ? COUNCIL : REVIEWERS);
  const { teams } = latest(account.rosters);
  const leaves = teams[team].includes(login);
  // A role with too few holders would make the outcome of a proposal depend on when it was validated.
  if (leaves && team === "core" && teams.core.length <= 3) return false;
  const [moment] = chronicle.act(account, "", `${login} ${leaves ? "leaves" : "joins"} ${team}`, () =>
    github.changeTeam({ by: OWNER, org: account.login, team, [leaves ? "remove" : "add"]: [login] }),
  );
  const members = leaves ? teams[team].filter((member) => member !== login) : [...teams[team], login];
  account.rosters.push({ ...moment, teams: { ...teams, [team]: members } });
  return true;
};

export const moveBase: Act = ({ github, chronicle, chance, account }) => {
  const branch = chance.weighted({ main: 4, release: 1 });
  const file = `${chance.one(["core", "lib"])}/${chronicle.next()}.txt`;
  const [moment, sha] = chronicle.act(account, "", `${file} lands on ${branch}`, () =>
    github.land({ by: OWNER, repo: account.repo, branch, files: { [file]: file } }),
  );
  const moves = account.branches[branch];
  moves.push({ ...moment, tip: { sha, parents: [latest(moves).tip], authors: [OWNER], files: [file] } });
  return true;
};

export const deleteRuleset: Act = ({ github, chronicle, chance, account }) => {
  const ruleset = chance.any(github.rulesets(account.repo));
  if (!ruleset) return false;
  chronicle.act(account, "", `the ruleset "${ruleset.name}" is deleted`, () =>
    github.deleteRuleset({ by: OWNER, repo: account.repo, id: ruleset.id }),
  );
  return true;
};
