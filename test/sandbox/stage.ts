import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { verify } from "@octokit/webhooks-methods";
import { App, Octokit } from "octokit";
import { expect, onTestFinished } from "vitest";
import { startGitHub } from "../../src/sandbox/github/index.js";
import { contractChecker } from "../support/contracts.js";

export const repo = "acme/app";
export const where = { owner: "acme", repo: "app" };

export const manifest = {
  name: "Gate",
  default_permissions: {
    actions: "read",
    administration: "write",
    checks: "write",
    contents: "read",
    issues: "write",
    members: "read",
    pull_requests: "read",
    statuses: "write",
  },
  default_events: [
    ...["check_run", "check_suite", "installation_target", "issue_comment", "issues", "member", "membership"],
    ...["organization", "pull_request", "pull_request_review", "push", "repository", "repository_ruleset"],
    ...["status", "team"],
  ],
};

export const requireGate = (appId, more = {}) => ({
  name: "gate",
  enforcement: "active",
  conditions: { ref_name: { include: ["~DEFAULT_BRANCH"], exclude: [] } },
  rules: [
    { type: "non_fast_forward" },
    {
      type: "required_status_checks",
      parameters: {
        strict_required_status_checks_policy: false,
        required_status_checks: [{ context: "gate", integration_id: appId }],
      },
    },
  ],
  ...more,
});

/** Takes webhooks as an app would, and keeps those that are properly signed. */
export async function startReceiver(secret) {
  const receiver = { url: "", status: 200, received: [] };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const signed = await verify(secret, body, request.headers["x-hub-signature-256"]);
    const payload = JSON.parse(body);
    const name = [request.headers["x-github-event"], payload.action].filter(Boolean).join(".");
    if (signed) receiver.received.push({ name, guid: request.headers["x-github-delivery"], payload });
    response.writeHead(signed ? receiver.status : 400).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  receiver.url = `http://127.0.0.1:${server.address().port}/`;
  return receiver;
}

/** `acme/app` with the App installed. The test fails if anything that passes breaks GitHub's contracts. */
export async function stage({ files = {}, install = {}, ...options } = {}) {
  const clock = { now: Date.parse("2026-03-01T12:00:00.250Z") };
  const contracts = contractChecker();
  const github = await startGitHub({ now: () => clock.now, manifest, onExchange: contracts.check, ...options });
  onTestFinished(async () => {
    await github.close();
    expect(contracts.violations).toEqual([]);
  });
  const receiver = await startReceiver(github.app.webhookSecret);
  github.setWebhookUrls(receiver.url);
  github.createUser({ login: "root" });
  github.createOrganization({ login: "acme", owner: "root" });
  github.createRepository({ repo, by: "root", files });
  const installationId = github.install({ account: "acme", by: "root", ...install });

  const Client = Octokit.defaults({ baseUrl: github.apiUrl, retry: { enabled: false }, throttle: { enabled: false } });
  const app = new App({ appId: github.app.id, privateKey: github.app.privateKey, Octokit: Client }).octokit;
  const signIn = async (body = {}) => {
    const { data } = await app.rest.apps.createInstallationAccessToken({ installation_id: installationId, ...body });
    return new Client({ auth: data.token });
  };
  /** The webhooks received since the last call. */
  const heard = async () => {
    await github.settled();
    return receiver.received.splice(0);
  };
  await heard();
  return {
    github,
    clock,
    contracts,
    receiver,
    installationId,
    Client,
    app,
    signIn,
    octokit: await signIn(),
    as: (login) => new Client({ auth: github.tokenFor(login) }),
    heard,
    heardNames: async () => (await heard()).map(({ name }) => name).sort(),
    heardOne: async (wanted) => (await heard()).find(({ name }) => name === wanted)?.payload,
  };
}

export const refusal = (status, words = "") => ({ status, message: expect.stringContaining(words) });
