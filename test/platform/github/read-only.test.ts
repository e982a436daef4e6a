import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterEach, expect, test } from "vitest";
import { explain } from "../../../src/operations/try/gaps.js";
import { OutOfRequests, ReadOnlyGitHub } from "../../../src/platform/github/read-only.js";

let server;
afterEach(() => server.close());

/** A GitHub that gives each root field named `echo` its variable back, unless `refuse` has another answer. */
async function connect(limit, refuse = (_asked, _path) => undefined) {
  const seen = [];
  server = createServer(async (request, response) => {
    const { query = "", variables } = request.method === "POST" ? await json(request) : {};
    const asked = [...query.matchAll(/(\w*echo)(?:: echo)?\(it: \$(\w+)\)/g)];
    seen.push(asked.length || request.url);
    const data = Object.fromEntries(asked.map(([, alias, name]) => [alias, variables[name]]));
    const [status, body, headers] = refuse(asked.length, request.url) ?? [200, { data }];
    response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  return {
    seen,
    github: new ReadOnlyGitHub({ token: "t", apiUrl: `http://127.0.0.1:${server.address().port}` }, limit),
  };
}

const echo = async (it, client) => (await client.query("query Echo($it: Int) { echo(it: $it) }", { it })).echo;
const get = (client, username) => client.rest("GET /users/{username}", { username });
const upTo = (length) => Array.from({ length }, (_, index) => index);

test("it refuses every write, and sends nothing", async () => {
  const { github, seen } = await connect(10);
  const writes = [
    (client) => client.rest("POST /repos/{owner}/{repo}/issues", { owner: "a", repo: "b", title: "c" }),
    (client) => client.rest("DELETE /repos/{owner}/{repo}", { owner: "a", repo: "b" }),
    (client) => client.rest("POST /app/installations/{installation_id}/access_tokens", { installation_id: 1 }),
    (client) => client.inLane("bulk").query("mutation { addStar }", {}),
    (client) => client.query("query A { viewer } # A comment\nmutation B { addStar }", {}),
  ];
  for (const write of writes) await expect(github.one(write)).rejects.toThrow("only reads");
  expect(seen).toEqual([]);
});

test("queries travel ten at a time, and in halves when GitHub gives up on them", async () => {
  let most = 10;
  const { github, seen } = await connect(100, (asked) => (asked > most ? [502, { message: "Too slow" }] : undefined));
  const values = async () => (await github.each(upTo(25), echo)).map(({ value }) => value);
  expect([await values(), seen.splice(0)]).toEqual([upTo(25), [10, 10, 5]]);
  most = 5;
  expect([await values(), seen]).toEqual([upTo(25), [10, 5, 5, 5, 5, 5]]);
  expect(github.spent).toBe(3 + seen.length);
});

test("what many reads ask is sent once, even if the token lacks its scope", async () => {
  const message = "The 'email' field requires one of the following scopes: ['user:email', 'read:user'], but";
  const { github, seen } = await connect(100, () => [200, { errors: [{ type: "INSUFFICIENT_SCOPES", message }] }]);
  const results = await github.each(upTo(50), (_, client) => echo(1, client).catch(explain));
  expect(results.map(({ value }) => value)).toEqual(Array(50).fill(expect.stringContaining("scope `user:email`")));
  expect(seen).toEqual([1]);
});

test("an error in one query of a group fails that one alone", async () => {
  const errors = [{ type: "FORBIDDEN", path: ["q1_echo"], message: "No" }];
  const { github } = await connect(1, () => [200, { data: { q0_echo: 0, q1_echo: null }, errors }]);
  expect((await github.each([0, 1], echo)).map(({ status }) => status)).toEqual(["fulfilled", "rejected"]);
});

test("the limit counts retries, and the cheap reads are served before a costly one", async () => {
  const { github, seen } = await connect(12, (_, path) => (path.endsWith("/flaky") ? [503, {}] : undefined));
  const reads = [upTo(50).map(() => "costly"), ["flaky"], ...upTo(6).map((n) => [`cheap${n}`])];
  const results = await github.each(reads, async (logins, client) => {
    for (const login of logins) await get(client, login);
  });
  expect(results.map(({ reason }) => reason?.status ?? reason)).toEqual([expect.any(OutOfRequests), 503, ...Array(6)]);
  expect([seen.length, github.spent]).toEqual([12, 12]);
});

test("a secondary limit stops REST and GraphQL alike", async () => {
  const { github, seen } = await connect(100, () => [
    403,
    { message: "secondary rate limit" },
    { "retry-after": "60" },
  ]);
  await expect(github.one((client) => get(client, "ana")).catch(explain)).resolves.toContain("secondary rate limit");
  await expect(github.one((client) => echo(1, client))).rejects.toThrow("pause");
  expect(seen).toHaveLength(1);
});

test("single sign-on is told from a missing permission", async () => {
  const errors = [
    { type: "FORBIDDEN", path: ["echo"], message: "Resource protected by organization SAML enforcement." },
  ];
  const { github } = await connect(1, () => [200, { data: { echo: null }, errors }]);
  await expect(github.one((client) => echo(1, client)).catch(explain)).resolves.toContain("Configure SSO");
});
