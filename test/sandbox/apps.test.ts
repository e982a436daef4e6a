import { createPrivateKey, generateKeyPairSync } from "node:crypto";
import { SignJWT } from "jose";
import { expect, test } from "vitest";
import { manifest, refusal, repo, stage, where } from "./stage.js";

test("the App reads itself, its installations and their repositories", async () => {
  const { github, app, octokit, installationId } = await stage();
  expect((await app.rest.apps.getAuthenticated()).data).toMatchObject({ id: github.app.id, slug: "gate" });
  expect((await app.rest.apps.listInstallations()).data).toMatchObject([
    { id: installationId, account: { login: "acme" } },
  ]);
  expect((await app.rest.apps.getInstallation({ installation_id: installationId })).data.suspended_at).toBeNull();
  for (let n = 0; n < 30; n++) github.createRepository({ repo: `acme/r${n}`, by: "root", empty: true });
  expect((await octokit.rest.apps.listReposAccessibleToInstallation()).data.repositories).toHaveLength(30);
  expect(await octokit.paginate(octokit.rest.apps.listReposAccessibleToInstallation)).toHaveLength(31);
  expect((await octokit.rest.repos.get(where)).data).toMatchObject({
    private: true,
    created_at: "2026-03-01T12:00:00Z",
  });
  expect(github.requests.at(-1)).toEqual({
    method: "GET",
    route: "/repos/{owner}/{repo}",
    installation: installationId,
    status: 200,
  });
});

test("a JWT must be the App's, unexpired, and good for ten minutes at most", async () => {
  const { github, Client, octokit } = await stage();
  const call = async ({ key = createPrivateKey(github.app.privateKey), issuer = github.app.id, life = "5m" }) => {
    const jwt = new SignJWT({}).setProtectedHeader({ alg: "RS256" }).setIssuer(String(issuer)).setIssuedAt();
    const client = new Client({ auth: await jwt.setExpirationTime(life).sign(key) });
    return client.request("GET /app").then(
      ({ status }) => status,
      ({ status }) => status,
    );
  };
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const cases = [{}, { key: privateKey }, { issuer: 1 }, { life: "-1m" }, { life: "20m" }];
  expect(await Promise.all(cases.map(call))).toEqual([200, 401, 401, 401, 401]);
  await expect(octokit.request("GET /app")).rejects.toMatchObject(refusal(401));
  await expect(new Client().rest.repos.get(where)).rejects.toMatchObject(refusal(401));
});

test("a token ends after an hour, on demand, and with its installation", async () => {
  const { github, clock, octokit, signIn } = await stage();
  const owner = { account: "acme", by: "root" };
  clock.now += 3_600_000;
  await expect(octokit.rest.repos.get(where)).rejects.toMatchObject(refusal(401, "Bad credentials"));
  const second = await signIn();
  github.expireTokens();
  await expect(second.rest.repos.get(where)).rejects.toMatchObject(refusal(401));
  const third = await signIn();
  github.suspend(owner);
  await expect(third.rest.repos.get(where)).rejects.toMatchObject(refusal(403, "suspended"));
  await expect(signIn()).rejects.toMatchObject(refusal(403));
  github.unsuspend(owner);
  await third.rest.repos.get(where);
  github.uninstall(owner);
  await expect(third.rest.repos.get(where)).rejects.toMatchObject(refusal(401));
  await expect(signIn()).rejects.toMatchObject(refusal(404));
});

test("a token reaches only its repositories and permissions", async () => {
  const { github, octokit, signIn } = await stage({ install: { repos: [repo], without: ["administration"] } });
  github.createRepository({ repo: "acme/secret", by: "root" });
  github.createRepository({ repo: "acme/open", by: "root", private: false });
  const denied = refusal(403, "Resource not accessible by integration");
  await expect(octokit.rest.repos.get({ owner: "acme", repo: "secret" })).rejects.toMatchObject(refusal(404));
  await octokit.rest.repos.get({ owner: "acme", repo: "open" });
  await expect(octokit.rest.issues.create({ owner: "acme", repo: "open", title: "x" })).rejects.toMatchObject(denied);
  await expect(
    octokit.rest.repos.createRepoRuleset({ ...where, name: "x", enforcement: "active" }),
  ).rejects.toMatchObject(denied);
  const { number } = github.openPull({ repo, by: "ana", files: { a: "1" } });
  await expect(octokit.rest.issues.createComment({ ...where, issue_number: number, body: "x" })).rejects.toMatchObject(
    denied,
  );
  await expect(octokit.rest.pulls.merge({ ...where, pull_number: number })).rejects.toMatchObject(denied);
  const narrow = await signIn({ permissions: { checks: "read" }, repositories: ["app"] });
  await expect(narrow.rest.pulls.list(where)).rejects.toMatchObject(denied);
  await expect(signIn({ permissions: { contents: "write" } })).rejects.toMatchObject(refusal(422));
});

test("people are writers unless set, and a claimed login is another account", async () => {
  const { github, octokit, as } = await stage();
  github.setAccess({ by: "root", account: "acme", login: "olga", access: "read" });
  github.setAccess({ by: "root", account: "acme", repo, login: "dee", access: "admin" });
  const level = async (username) =>
    (await octokit.rest.repos.getCollaboratorPermissionLevel({ ...where, username })).data.permission;
  expect(await Promise.all(["root", "dee", "ANA", "olga", "x[bot]"].map(level))).toEqual([
    "admin",
    "admin",
    "write",
    "read",
    "none",
  ]);
  expect((await as("bo").rest.users.getAuthenticated()).data.login).toBe("bo");
  expect((await octokit.rest.users.getByUsername({ username: "x[bot]" })).data.type).toBe("Bot");
  expect((await octokit.rest.apps.getBySlug({ app_slug: "github-actions" })).data.id).toBe(15368);

  const id = github.userId("dee");
  github.renameUser({ login: "dee", to: "deirdre" });
  await expect(octokit.rest.users.getByUsername({ username: "dee" })).rejects.toMatchObject(refusal(404));
  expect(github.createUser({ login: "dee" })).not.toBe(id);
  expect([await level("dee"), await level("deirdre")]).toEqual(["write", "admin"]);
});

test("without implicit users, an unknown login is not found", async () => {
  const { octokit } = await stage({ implicitUsers: false });
  await expect(octokit.rest.users.getByUsername({ username: "ana" })).rejects.toMatchObject(refusal(404));
});

test("the manifest flow registers the App's name, permissions, events and hook", async () => {
  const { github, Client, receiver, heardNames } = await stage();
  github.uninstall({ account: "acme", by: "root" });
  await heardNames();
  github.setWebhookUrls();
  const submit = (path, fields) =>
    fetch(`${github.url}${path}?state=s1`, {
      method: "POST",
      redirect: "manual",
      body: new URLSearchParams({ manifest: JSON.stringify(fields) }),
    });
  expect((await submit("/settings/apps/new", manifest)).status).toBe(422);
  const answer = await submit("/organizations/acme/settings/apps/new", {
    name: "Acme Gate",
    url: receiver.url,
    redirect_url: `${receiver.url}back`,
    hook_attributes: { url: receiver.url },
    default_permissions: { issues: "read" },
    default_events: ["issues"],
  });
  const { code, state } = Object.fromEntries(new URL(answer.headers.get("location")).searchParams);
  expect(state).toBe("s1");
  const { data } = await new Client().rest.apps.createFromManifest({ code });
  expect(data).toMatchObject({ slug: "acme-gate", pem: github.app.privateKey, owner: { login: "acme" } });
  await expect(new Client().rest.apps.createFromManifest({ code })).rejects.toMatchObject(refusal(404));

  github.install({ account: "acme", by: "root" });
  github.openPull({ repo, by: "ana", files: { a: "1" } });
  github.openIssue({ repo, by: "ana" });
  expect(await heardNames()).toEqual(["installation.created", "issues.opened"]);
});
