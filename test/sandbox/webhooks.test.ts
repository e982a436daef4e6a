import { expect, test } from "vitest";
import { manifest, refusal, repo, stage, startReceiver } from "./stage.js";

const owner = { account: "acme", by: "root" };

test("a pull request's life is told as GitHub tells it", async () => {
  const { github, heardNames, heardOne } = await stage({ files: { old: "x\n", kept: "1" } });
  const pull = github.openPull({ repo, by: "coder[bot]", files: { a: "1" }, assignees: ["bo"], draft: true });
  expect(await heardNames()).toEqual(["check_suite.requested", "pull_request.assigned", "pull_request.opened", "push"]);
  const before = github.pull(pull).head;
  const after = github.push({ pull, by: "bo", files: { a: "2" } });
  expect(await heardOne("pull_request.synchronize")).toMatchObject({ before, after, sender: { login: "bo" } });
  github.review({ pull, by: "cy", state: "approve", commit: before });
  expect((await heardOne("pull_request_review.submitted")).review).toMatchObject({
    state: "approved",
    commit_id: before,
  });
  github.dismissReview({ pull, by: "root", reviewer: "cy" });
  expect((await heardOne("pull_request_review.dismissed")).review.state).toBe("dismissed");
  github.land({ repo, by: "root", branch: "next", files: { new: { from: "old" }, kept: "2" } });
  expect(await heardOne("push")).toMatchObject({
    created: true,
    commits: [{ added: ["new"], removed: ["old"], modified: ["kept"] }],
  });
  github.edit({ issue: pull, by: "bo", base: "next", title: "Better" });
  expect((await heardOne("pull_request.edited")).changes).toMatchObject({ base: { ref: { from: "main" } }, title: {} });
  github.comment({ issue: pull, by: "bo", body: "hello" });
  expect((await heardOne("issue_comment.created")).issue).toHaveProperty("pull_request");

  for (const labels of [["x"], []]) github.edit({ issue: pull, by: "bo", labels, assignees: [] });
  for (const draft of [false, true, false]) github.setDraft({ pull, by: "bo", draft });
  for (const enabled of [true, false]) github.setAutoMerge({ pull, by: "bo", enabled });
  github.closeIssue({ issue: pull, by: "bo" });
  github.reopenIssue({ issue: pull, by: "bo" });
  expect((await heardNames()).join(" ").replaceAll("pull_request.", "")).toBe(
    "auto_merge_disabled auto_merge_enabled closed converted_to_draft labeled ready_for_review ready_for_review reopened unassigned unlabeled",
  );
  const { sha } = github.merge({ pull, by: "bo" });
  expect((await heardOne("pull_request.closed")).pull_request).toMatchObject({
    merged: true,
    merge_commit_sha: sha,
    changed_files: 1,
  });
});

test("a fork's pushes are not told, and its runs name no pull request", async () => {
  const { github, heardNames, heardOne } = await stage();
  const fork = github.openPull({ repo, by: "ana", fork: true, files: { a: "1" } });
  const sha = github.push({ pull: fork, by: "ana", files: { a: "2" } });
  expect(await heardNames()).toEqual(["pull_request.opened", "pull_request.synchronize"]);
  github.check({ repo, sha, name: "test" });
  expect((await heardOne("check_run.completed")).check_run.pull_requests).toEqual([]);
  const own = github.openPull({ repo, by: "ana", files: { b: "1" } });
  github.check({ repo, sha: github.pull(own).head, name: "test" });
  expect((await heardOne("check_run.completed")).check_run.pull_requests).toMatchObject([{ number: own.number }]);
});

test("a suite finishes with its last run, and a re-run reaches only the run's own app", async () => {
  const { github, heardNames } = await stage();
  const sha = github.branchHead(repo);
  const slow = github.check({ repo, sha, name: "slow", conclusion: "pending" });
  github.check({ repo, sha, name: "quick" });
  expect(await heardNames()).not.toContain("check_suite.completed");
  github.finishCheck({ repo, run: slow, conclusion: "failure" });
  github.rerequestCheck({ repo, by: "ana", run: slow });
  github.postStatus({ repo, sha, by: "ana", context: "lint", state: "error" });
  expect(await heardNames()).toEqual(["check_run.completed", "check_suite.completed", "status"]);
  github.rerequestCheck({ repo, by: "ana", run: github.check({ repo, sha, name: "gate", app: "gate" }) });
  expect(await heardNames()).toContain("check_run.rerequested");
});

test("deleting a merged branch moves the pull request stacked on it", async () => {
  const { github, heardOne } = await stage();
  const lower = github.openPull({ repo, by: "ana", branch: "lower", files: { a: "1" } });
  const upper = github.openPull({ repo, by: "ana", base: "lower", files: { b: "1" } });
  github.merge({ pull: lower, by: "ana" });
  github.deleteBranch({ repo, by: "ana", branch: "lower" });
  expect(await heardOne("pull_request.edited")).toMatchObject({
    number: upper.number,
    pull_request: { base: { ref: "main" } },
  });
});

test("changes to issues, people, teams and repositories are told", async () => {
  const { github, heardNames, heardOne } = await stage();
  const issue = github.openIssue({ repo, by: "ana", body: "one", assignees: ["bo"] });
  expect(await heardNames()).toEqual(["issues.assigned", "issues.opened"]);
  github.edit({ issue, by: "ana", body: "two", assignees: [] });
  github.closeIssue({ issue, by: "ana" });
  github.reopenIssue({ issue, by: "ana" });
  expect((await heardOne("issues.edited")).changes).toEqual({ body: { from: "one" } });

  const org = { by: "root", org: "acme" };
  github.changeTeam({ ...org, team: "core", add: ["bo", "@acme/web"] });
  expect(await heardNames()).toEqual(["membership.added", "team.created", "team.created", "team.edited"]);
  github.removeMember({ ...org, login: "bo" });
  github.deleteTeam({ ...org, team: "web" });
  expect(await heardNames()).toEqual(["membership.removed", "organization.member_removed", "team.deleted"]);
  for (const access of ["write", "admin", "none"]) github.setAccess({ ...owner, repo, login: "bo", access });
  expect(await heardNames()).toEqual(["member.added", "member.edited", "member.removed"]);

  const id = github.createRepository({ repo: "acme/new", by: "root" });
  expect(await heardNames()).toEqual([
    "check_suite.requested",
    "installation_repositories.added",
    "push",
    "repository.created",
  ]);
  github.createBranch({ repo: id, by: "root", branch: "trunk" });
  github.setDefaultBranch({ repo: id, by: "root", branch: "trunk" });
  expect((await heardOne("repository.edited")).changes).toEqual({ default_branch: { from: "main" } });
  github.renameRepository({ repo: id, by: "root", to: "newer" });
  expect(await heardOne("repository.renamed")).toMatchObject({ repository: { id, full_name: "acme/newer" } });
  github.archiveRepository({ repo, by: "root" });
  github.deleteRepository({ repo: "acme/new", by: "root" });
  expect(await heardNames()).toEqual([
    "installation_repositories.removed",
    "repository.archived",
    "repository.deleted",
  ]);
});

test("an app hears only its subscriptions and repositories, and nothing while suspended", async () => {
  const { github, heardNames } = await stage({ manifest: { ...manifest, default_events: ["issues"] } });
  const open = () => github.openIssue({ repo, by: "ana" });
  github.comment({ issue: open(), by: "ana", body: "unheard" });
  expect(await heardNames()).toEqual(["issues.opened"]);
  github.removeRepositories({ ...owner, repos: [repo] });
  open();
  github.addRepositories({ ...owner, repos: [repo] });
  github.suspend(owner);
  open();
  github.unsuspend(owner);
  github.uninstall(owner);
  open();
  expect(await heardNames()).toEqual([
    ...["installation.deleted", "installation.suspend", "installation.unsuspend"],
    ...["installation_repositories.added", "installation_repositories.removed"],
  ]);
});

test("a personal account has no organization, and its rename is told", async () => {
  const { github, heardOne } = await stage();
  github.createRepository({ repo: "ana/own", by: "ana" });
  github.install({ account: "ana", by: "ana" });
  expect(await heardOne("installation.created")).toMatchObject({
    installation: { target_type: "User" },
    repositories: [{ name: "own" }],
  });
  github.renameUser({ login: "ana", to: "anna" });
  const payload = await heardOne("installation_target.renamed");
  expect(payload.changes).toEqual({ login: { from: "ana" } });
  expect(payload).not.toHaveProperty("organization");
});

test("webhooks can be doubled, lost, held and reversed, and receivers take turns", async () => {
  const { github, receiver, heard } = await stage();
  const open = (title) => github.openIssue({ repo, by: "ana", title });
  github.setWebhookMode("twice");
  open("a");
  const [first, second] = await heard();
  expect(second).toEqual(first);
  github.setWebhookMode("lose");
  open("b");
  github.setWebhookMode("hold");
  for (const title of ["c", "d", "e"]) open(title);
  expect(await heard()).toEqual([]);
  github.releaseWebhooks("reverse");
  expect((await heard()).map(({ payload }) => payload.issue.title)).toEqual(["e", "d", "c"]);
  const other = await startReceiver(github.app.webhookSecret);
  github.setWebhookUrls(receiver.url, other.url);
  for (const title of ["f", "g"]) open(title);
  expect([(await heard()).length, other.received.length]).toEqual([1, 1]);
});

test("a failed delivery is listed, and is sent again as it first was", async () => {
  const { github, app, receiver, heard } = await stage();
  receiver.status = 500;
  const issue = github.openIssue({ repo, by: "ana", title: "first" });
  const [original] = await heard();
  receiver.status = 202;
  github.setWebhookMode("fail");
  github.edit({ issue, by: "ana", title: "second" });
  github.setWebhookMode("normal");
  const list = () => app.paginate(app.rest.apps.listWebhookDeliveries, { per_page: 2 });
  const deliveries = await list();
  expect(deliveries.map(({ status_code }) => status_code)).toEqual([0, 500, 200]);

  const redeliver = (delivery_id) => app.rest.apps.redeliverWebhookDelivery({ delivery_id });
  await expect(redeliver(Number(deliveries[1].id))).rejects.toMatchObject(refusal(404));
  await redeliver(deliveries[1].id);
  expect(await heard()).toEqual([original]);
  expect((await list())[0]).toMatchObject({ guid: original.guid, redelivery: true, status_code: 202 });
});
