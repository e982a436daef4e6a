import { expect, test } from "vitest";
import { refusal, repo, stage, where } from "./stage.js";

test("a member opens an issue, and the App comments, labels and closes it", async () => {
  const { github, octokit, as, heardNames } = await stage();
  const { number } = (await as("ana").rest.issues.create({ ...where, title: "Idea", body: "text", labels: ["old"] }))
    .data;
  const { issues } = octokit.rest;
  const it = { ...where, issue_number: number };
  const { id } = (await issues.createComment({ ...it, body: "one" })).data;
  await issues.updateComment({ ...where, comment_id: id, body: "two" });
  const spare = (await as("bo").rest.issues.createComment({ ...it, body: "spare" })).data;
  await issues.deleteComment({ ...where, comment_id: spare.id });
  expect((await issues.listComments(it)).data).toMatchObject([
    { body: "two", user: { login: "gate[bot]" }, performed_via_github_app: { id: github.app.id } },
  ]);

  await issues.createLabel({ ...where, name: "gate: open", color: "00ff00" });
  await expect(issues.createLabel({ ...where, name: "Gate: Open" })).rejects.toMatchObject(
    refusal(422, "already_exists"),
  );
  await issues.addLabels({ ...it, labels: ["gate: open"] });
  expect((await issues.removeLabel({ ...it, name: "old" })).data).toMatchObject([{ color: "00ff00" }]);
  await expect(issues.removeLabel({ ...it, name: "old" })).rejects.toMatchObject(refusal(404));
  expect((await issues.listLabelsForRepo(where)).data).toHaveLength(2);
  expect((await issues.listForRepo({ ...where, labels: "gate: open" })).data).toHaveLength(1);

  await issues.update({ ...it, state: "closed", state_reason: "not_planned" });
  expect((await issues.get(it)).data).toMatchObject({ state: "closed", state_reason: "not_planned" });
  expect((await issues.listForRepo(where)).data).toEqual([]);
  expect(github.issue({ repo, number })).toMatchObject({ labels: ["gate: open"], comments: [{ id, body: "two" }] });
  expect(new Set(await heardNames())).toEqual(
    new Set([
      ...["issues.opened", "issues.labeled", "issues.unlabeled", "issues.closed"],
      ...["issue_comment.created", "issue_comment.edited", "issue_comment.deleted"],
    ]),
  );
});

test("a member reads and reviews pull requests, but cannot approve their own", async () => {
  const { github, as } = await stage();
  const pull = github.openPull({ repo, by: "ana", files: { a: "1" } });
  const it = { ...where, pull_number: pull.number };
  expect((await as("bo").rest.pulls.list(where)).data).toMatchObject([{ number: 1, user: { login: "ana" } }]);
  expect((await as("bo").rest.pulls.get(it)).data).toMatchObject({ mergeable: true, additions: 1, commits: 1 });
  await as("bo").rest.pulls.createReview({ ...it, event: "APPROVE" });
  await expect(as("ana").rest.pulls.createReview({ ...it, event: "APPROVE" })).rejects.toMatchObject(
    refusal(422, "your own"),
  );
  expect((await as("bo").rest.pulls.listReviews(it)).data).toMatchObject([
    { state: "APPROVED", commit_id: github.pull(pull).head },
  ]);
});

test("an outsider works from a fork, and cannot merge or touch others' words", async () => {
  const { github, as } = await stage();
  github.setAccess({ by: "root", account: "acme", login: "olga", access: "read" });
  const pull = github.openPull({ repo, by: "olga", files: { a: "1" } });
  expect((await as("olga").rest.pulls.get({ ...where, pull_number: 1 })).data.head.repo.full_name).toBe("olga/app");
  expect(github.merge({ pull, by: "olga" })).toMatchObject({ merged: false, status: 403 });
  const comment = github.comment({ issue: pull, by: "bo", body: "no" });
  expect(() => github.editComment({ comment, by: "olga", body: "yes" })).toThrow("needs write access");
});
