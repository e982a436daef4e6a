import type { Repo, StoredRuleset } from "../world/model.js";
import type { World } from "../world/world.js";
import { userJson } from "./accounts.js";
import { fullName, iso, links, nodeId, repoApi, repoUrl } from "./links.js";

const REPO_LINKS = {
  archive: "/{archive_format}{/ref}",
  assignees: "/assignees{/user}",
  blobs: "/git/blobs{/sha}",
  branches: "/branches{/branch}",
  collaborators: "/collaborators{/collaborator}",
  comments: "/comments{/number}",
  commits: "/commits{/sha}",
  compare: "/compare/{base}...{head}",
  contents: "/contents/{+path}",
  contributors: "/contributors",
  deployments: "/deployments",
  downloads: "/downloads",
  events: "/events",
  forks: "/forks",
  git_commits: "/git/commits{/sha}",
  git_refs: "/git/refs{/sha}",
  git_tags: "/git/tags{/sha}",
  hooks: "/hooks",
  issue_comment: "/issues/comments{/number}",
  issue_events: "/issues/events{/number}",
  issues: "/issues{/number}",
  keys: "/keys{/key_id}",
  labels: "/labels{/name}",
  languages: "/languages",
  merges: "/merges",
  milestones: "/milestones{/number}",
  notifications: "/notifications{?since,all,participating}",
  pulls: "/pulls{/number}",
  releases: "/releases{/id}",
  stargazers: "/stargazers",
  statuses: "/statuses/{sha}",
  subscribers: "/subscribers",
  subscription: "/subscription",
  tags: "/tags",
  teams: "/teams",
  trees: "/git/trees{/sha}",
};

export function shortRepoJson(repo: Repo) {
  return { id: repo.id, node_id: nodeId(repo), name: repo.name, full_name: fullName(repo), private: repo.private };
}

export function repoJson(world: World, repo: Repo) {
  const [url, html] = [repoApi(world, repo), repoUrl(world, repo)];
  const open = [...repo.issues.values()].filter(({ state }) => state === "open").length;
  return {
    ...shortRepoJson(repo),
    owner: userJson(world, repo.owner),
    html_url: html,
    description: null,
    fork: repo.parent !== undefined,
    url,
    ...links(url, REPO_LINKS),
    created_at: iso(repo.createdAt),
    updated_at: iso(repo.pushedAt),
    pushed_at: iso(repo.pushedAt),
    git_url: `${html.replace("http", "git")}.git`,
    ssh_url: `git@127.0.0.1:${fullName(repo)}.git`,
    clone_url: `${html}.git`,
    svn_url: html,
    mirror_url: null,
    homepage: null,
    language: null,
    license: null,
    size: repo.commits.size,
    stargazers_count: 0,
    watchers_count: 0,
    watchers: 0,
    forks_count: repo.forks.size,
    forks: repo.forks.size,
    open_issues_count: open,
    open_issues: open,
    has_issues: !repo.issuesOff,
    has_projects: false,
    has_downloads: true,
    has_wiki: false,
    has_pages: false,
    has_discussions: false,
    is_template: false,
    archived: repo.archived,
    disabled: false,
    topics: [],
    visibility: repo.private ? "private" : "public",
    default_branch: repo.defaultBranch,
  };
}

export function rulesetJson(world: World, repo: Repo, { createdAt, updatedAt, ...ruleset }: StoredRuleset) {
  return {
    ...ruleset,
    node_id: nodeId({ kind: "RepositoryRuleSet", id: ruleset.id }),
    source_type: "Repository",
    source: fullName(repo),
    created_at: iso(createdAt),
    updated_at: iso(updatedAt),
    _links: {
      self: { href: `${repoApi(world, repo)}/rulesets/${ruleset.id}` },
      html: { href: `${repoUrl(world, repo)}/rules/${ruleset.id}` },
    },
  };
}
