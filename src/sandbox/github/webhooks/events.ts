import { installationJson, organizationJson, userJson } from "../payloads/accounts.js";
import { nodeId } from "../payloads/links.js";
import { repoJson } from "../payloads/repositories.js";
import { covers, grants } from "../world/access.js";
import type { Account, Installation, Repo } from "../world/model.js";
import type { World } from "../world/world.js";

/** The permission that an installation needs to hear each event. */
const PERMISSIONS = {
  check_run: "checks",
  check_suite: "checks",
  deployment_protection_rule: "deployments",
  installation_target: "metadata",
  issue_comment: "issues",
  issues: "issues",
  member: "members",
  membership: "members",
  merge_group: "merge_queues",
  organization: "members",
  pull_request: "pull_requests",
  pull_request_review: "pull_requests",
  pull_request_review_thread: "pull_requests",
  push: "contents",
  repository: "metadata",
  repository_ruleset: "administration",
  status: "statuses",
  team: "members",
} as const;

type Payload = Record<string, unknown>;

/** Sends an event if the App would hear it. The payload is built only then, which keeps large worlds quick to set up. */
export function emit(
  world: World,
  event: keyof typeof PERMISSIONS,
  scope: Repo | Account,
  sender: Account,
  build: () => Payload,
): void {
  const [repo, account] = scope.kind === "Repository" ? [scope, scope.owner] : [undefined, scope];
  const { installation } = account;
  if (!installation || installation.suspended || (repo && !covers(installation, repo))) return;
  const permission = PERMISSIONS[event];
  // Writing checks subscribes an app to their events.
  const subscribed =
    world.app.events.includes(event) || (permission === "checks" && installation.permissions.checks === "write");
  if (!subscribed || !grants(installation.permissions, permission, "read")) return;
  const payload = build();
  world.deliveries.send(event, installation.id, repo?.id ?? null, {
    ...payload,
    ...(repo && !payload.repository && { repository: repoJson(world, repo) }),
    ...(account.kind === "Organization" && { organization: organizationJson(world, account) }),
    sender: userJson(world, sender),
    installation: { id: installation.id, node_id: nodeId({ kind: "Installation", id: installation.id }) },
  });
}

/** Every app hears these, whatever it subscribes to. */
export function emitInstallation(
  world: World,
  event: "installation" | "installation_repositories",
  installation: Installation,
  sender: Account,
  payload: Payload,
): void {
  world.deliveries.send(event, installation.id, null, {
    ...payload,
    installation: installationJson(world, installation),
    sender: userJson(world, sender),
  });
}
