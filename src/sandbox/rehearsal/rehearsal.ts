import { type CiOptions, startCi } from "../ci/runner.js";
import type { Faults, GitHub } from "../github/index.js";
import { foundOrganization, MAINTAINER, ORGANIZATION, OWNER, PEOPLE, startEmpty } from "../trial.js";
import { adaptCharter, type CharterFile } from "./charter.js";
import { copySource, type Source } from "./source.js";

export const REPO = `${ORGANIZATION}/app`;

export interface RehearsalOptions {
  port: number;
  /** Logins, as `coder[bot]`. */
  agents: readonly string[];
  source: Source | undefined;
  charter: CharterFile | undefined;
  ci: Omit<CiOptions, "repo"> | undefined;
  faults?: Partial<Faults>;
}

export interface Rehearsal {
  github: GitHub;
  /** Where Relic is, if it runs here too. */
  relicUrl: string | undefined;
  people: string[];
  branch: string;
  notes: string[];
}

/** Starts a sandbox with `acme/app`. With a charter, Relic is installed on it. `defer` gets what undoes each step. */
export async function startRehearsal(
  { port, agents, source, charter, ci, faults = {} }: RehearsalOptions,
  defer: (undo: () => unknown) => void,
): Promise<Rehearsal> {
  const stage = charter && (await (await import("../stage.js")).openStage({ port }));
  const github = stage?.github ?? (await startEmpty(port));
  defer(() => (stage ?? github).close());
  github.setFaults(faults);
  const { files, people: named = [], teams = [], notes = [] } = charter ? adaptCharter(charter, agents) : {};
  const people = [...new Set([...PEOPLE, ...named])].filter((login) => login !== ORGANIZATION);
  const by = OWNER;

  foundOrganization(github, people);
  for (const team of teams) github.changeTeam({ by, org: ORGANIZATION, team, add: [OWNER, MAINTAINER] });
  for (const login of agents) github.createUser({ login });
  github.createRepository({ by, repo: `${ORGANIZATION}/.github`, files });
  const branch = source?.branch ?? "main";
  github.createRepository({ by, repo: REPO, defaultBranch: branch, empty: source !== undefined });
  if (source) copySource(github, source, { repo: REPO, by });

  if (stage) {
    defer(stage.followRealTime());
    github.install({ by, account: ORGANIZATION });
    await stage.settle();
  }
  if (ci) defer(startCi(github, { repo: REPO, ...ci }));
  return { github, relicUrl: stage?.url, people, branch, notes: [...(source?.notes ?? []), ...notes] };
}
