import { ON_CALL } from "../model/exceptions.js";
import { FREEZERS } from "../model/freeze.js";
import { type Account, type Commit, latest } from "../model/history.js";
import { OUTSIDER } from "../model/proposal.js";
import { CHARTER_FILE, foundingCharter, textOf } from "./charters.js";
import { queueRuleset } from "./queue.js";
import { type Act, COUNCIL, ENVIRONMENT, OWNER, ownRulesets, REVIEWERS, type Scene } from "./scene.js";

/** Builds an organization and installs the App on it, under whatever faults prevail. Number 0 only observes. */
export function found({ github, chronicle }: Omit<Scene, "account">, index: number): Account {
  const login = `org${index}`;
  const repo = `${login}/app`;
  const home = `${login}/.github`;
  const charter = foundingCharter(chronicle, index);
  const account: Account = {
    login,
    repo,
    home,
    installation: 0,
    allGreen: index % 2 === 1,
    observes: index === 0,
    charters: [],
    marksShown: new Map(),
    branches: { main: [], release: [], scratch: [] },
    rosters: [],
    pulls: [],
    runs: [],
    groups: [],
    deployments: [],
    proposals: [],
    tasks: [],
    freezes: [],
    moments: [],
  };
  const teams = { core: ["bo", "cy", "di", "robo"], juniors: ["ed"], council: ["kim"] };
  const by = OWNER;
  const [moment] = chronicle.act(account, "", `install, with teams ${JSON.stringify(teams)}`, () => {
    github.createOrganization({ login, owner: by });
    for (const [team, add] of Object.entries({ ...teams, "on-call": ON_CALL, freezers: FREEZERS }))
      github.changeTeam({ by, org: login, team, add });
    github.changeTeam({ by, org: login, team: "core", add: [`@${login}/juniors`] });
    github.createRepository({ by, repo: home, files: { [CHARTER_FILE]: textOf(account, charter) } });
    github.createRepository({ by, repo });
    github.setAccess({ by, account: login, login: OUTSIDER, access: "read" });
    for (const branch of ["release", "scratch"]) github.createBranch({ by, repo, branch });
    for (const title of ["A first ground", "A second ground"]) github.openIssue({ by, repo, title });
    github.openIssue({ by, repo: home, title: "The next release" });
    github.createRuleset({ by, repo, ruleset: queueRuleset(account) });
    github.setEnvironment({ by, repo, environment: ENVIRONMENT, gated: true });
    account.installation = github.install({ by, account: login });
  });
  const tip: Commit = { sha: github.branchHead(repo), parents: [], authors: [by], files: [] };
  for (const moves of Object.values(account.branches)) moves.push({ ...moment, tip });
  account.rosters.push({ ...moment, teams });
  account.charters.push({ ...moment, sha: github.branchHead(home), charter });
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
  const ruleset = chance.any(ownRulesets(github, account));
  if (!ruleset) return false;
  chronicle.act(account, "", `the ruleset "${ruleset.name}" is deleted`, () =>
    github.deleteRuleset({ by: OWNER, repo: account.repo, id: ruleset.id }),
  );
  return true;
};
