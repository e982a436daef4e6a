import { expect, test } from "vitest";
import { contractChecker } from "../support/contracts.js";
import { refusal, repo, stage, where } from "./stage.js";

function violationsOf(exchange) {
  const { check, violations } = contractChecker();
  check(exchange);
  return violations;
}

test("the checker catches a wrong webhook and a wrong response", async () => {
  const { github, octokit } = await stage();
  const exchanges = [];
  github.onExchange((exchange) => exchanges.push(exchange));
  github.openIssue({ repo, by: "ana" });
  await octokit.rest.issues.get({ ...where, issue_number: 1 });
  const [webhook, read] = exchanges;
  expect([violationsOf(webhook), violationsOf(read)]).toEqual([[], []]);

  webhook.payload.issue.number = "1";
  expect(violationsOf(webhook)).toEqual(["issues.opened: payload/issue/number must be integer"]);
  read.responseBody.user.login = null;
  expect(violationsOf(read)).toContainEqual(expect.stringContaining("response 200/user/login must be string"));
});

test("the checker catches a wrong request, and a route that the sandbox lacks", async () => {
  const { github, octokit, contracts } = await stage();
  await octokit.rest.pulls.list({ ...where, state: "merged", perpage: 5 });
  const run = { ...where, name: "gate", head_sha: github.branchHead(repo) };
  await octokit.rest.checks.create({ ...run, conclusions: "success" });
  await expect(octokit.rest.checks.create({ ...run, conclusion: "passed" })).rejects.toMatchObject(refusal(422));
  await expect(octokit.rest.repos.listReleases(where)).rejects.toMatchObject(refusal(501));
  const found = contracts.violations.splice(0).join("\n");
  expect(found).toContain("state must be equal to one of the allowed values");
  expect(found).toContain("no query parameter perpage");
  expect(found).toContain("no body parameter conclusions");
  expect(found).toContain("request/conclusion must be equal to one of the allowed values");
  expect(found).toContain("does not implement GET /repos/acme/app/releases");
});
