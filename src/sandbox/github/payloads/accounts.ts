import { accessOf } from "../world/access.js";
import type { Account, App, Installation, Repo, Team } from "../world/model.js";
import type { World } from "../world/world.js";
import { iso, links, nodeId } from "./links.js";

const USER_LINKS = {
  followers: "/followers",
  following: "/following{/other_user}",
  gists: "/gists{/gist_id}",
  starred: "/starred{/owner}{/repo}",
  subscriptions: "/subscriptions",
  organizations: "/orgs",
  repos: "/repos",
  events: "/events{/privacy}",
  received_events: "/received_events",
};

const ORGANIZATION_LINKS = {
  repos: "/repos",
  events: "/events",
  hooks: "/hooks",
  issues: "/issues",
  members: "/members{/member}",
  public_members: "/public_members{/member}",
};

export function accountUrl(world: World, account: Account): string {
  return `${world.url}/${account.app ? `apps/${account.app.slug}` : account.login}`;
}

export function userJson(world: World, account: Account) {
  const url = `${world.apiUrl}/users/${encodeURIComponent(account.login)}`;
  return {
    login: account.login,
    id: account.id,
    node_id: nodeId(account),
    avatar_url: `${world.url}/avatars/u/${account.id}`,
    gravatar_id: "",
    url,
    html_url: accountUrl(world, account),
    ...links(url, USER_LINKS),
    type: account.kind,
    site_admin: false,
  };
}

export function profileJson(world: World, account: Account) {
  return {
    ...userJson(world, account),
    user_view_type: "public",
    name: null,
    company: null,
    blog: "",
    location: null,
    email: null,
    hireable: null,
    bio: null,
    public_repos: [...account.repos].filter((repo) => !repo.private).length,
    public_gists: 0,
    followers: 0,
    following: 0,
    created_at: iso(account.createdAt),
    updated_at: iso(account.createdAt),
  };
}

export function organizationJson(world: World, org: Account) {
  const url = `${world.apiUrl}/orgs/${org.login}`;
  const { login, id, node_id, avatar_url } = userJson(world, org);
  return { login, id, node_id, url, ...links(url, ORGANIZATION_LINKS), avatar_url, description: null };
}

export function membershipJson(world: World, org: Account, user: Account) {
  const organization_url = `${world.apiUrl}/orgs/${org.login}`;
  return {
    url: `${organization_url}/memberships/${user.login}`,
    state: "active",
    role: org.owners.has(user) ? "admin" : "member",
    organization_url,
    user: userJson(world, user),
  };
}

export function teamJson(world: World, team: Team) {
  const fields = ({ id, slug, org }: Team) => {
    const url = `${world.apiUrl}/organizations/${org.id}/team/${id}`;
    return {
      name: slug,
      id,
      node_id: nodeId({ kind: "Team", id }),
      slug,
      description: null,
      privacy: "closed",
      notification_setting: "notifications_enabled",
      permission: "pull",
      type: "organization",
      url,
      html_url: `${world.url}/orgs/${org.login}/teams/${slug}`,
      ...links(url, { members: "/members{/member}", repositories: "/repos" }),
    };
  };
  return { ...fields(team), parent: team.parent ? fields(team.parent) : null };
}

export function appJson(world: World, app: App) {
  const url = accountUrl(world, app.bot);
  return {
    id: app.id,
    slug: app.slug,
    node_id: nodeId(app),
    ...(app === world.app && { client_id: world.clientId }),
    owner: userJson(world, app.owner ?? app.bot),
    name: app.name,
    description: null,
    external_url: url,
    html_url: url,
    created_at: iso(app.bot.createdAt),
    updated_at: iso(app.bot.createdAt),
    permissions: app.permissions,
    events: app.events,
  };
}

export function installationJson(world: World, installation: Installation) {
  const { id, account, suspended } = installation;
  return {
    id,
    account: userJson(world, account),
    repository_selection: installation.repos === "all" ? "all" : "selected",
    access_tokens_url: `${world.apiUrl}/app/installations/${id}/access_tokens`,
    repositories_url: `${world.apiUrl}/installation/repositories`,
    html_url: `${world.url}/settings/installations/${id}`,
    app_id: world.app.id,
    app_slug: world.app.slug,
    target_id: account.id,
    target_type: account.kind,
    permissions: installation.permissions,
    events: world.app.events,
    created_at: iso(installation.createdAt),
    updated_at: iso(suspended?.at ?? installation.createdAt),
    single_file_name: null,
    suspended_by: suspended ? userJson(world, suspended.by) : null,
    suspended_at: iso(suspended?.at),
  };
}

export function associationOf(repo: Repo, user: Account): string {
  if (repo.owner === user) return "OWNER";
  if (["none", "read"].includes(accessOf(repo, user))) return "NONE";
  if (repo.owner.concealed?.has(user)) return "CONTRIBUTOR";
  return repo.owner.kind === "Organization" ? "MEMBER" : "COLLABORATOR";
}
