import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { keyTable } from "../../src/core/reference/keys.js";
import { code, page, sentence, table } from "../../src/core/reference/markdown.js";
import { addCheckTool, inputSchema } from "../../src/entry/mcp/check.js";
import { inputSchema as formatInput } from "../../src/entry/mcp/format.js";
import { mcpServer } from "../../src/entry/mcp/server.js";
import { REFUSALS } from "../../src/operations/api/openapi.js";
import { API_ROOT, OPERATIONS } from "../../src/operations/api/operations.js";

/** The tools that `relic mcp` lists. */
async function listTools() {
  const notCalled = () => Promise.reject(new Error("The tools are only listed."));
  const server = mcpServer(notCalled, undefined);
  addCheckTool(server, notCalled);
  const client = new Client({ name: "reference", version: "1" });
  const [ours, theirs] = InMemoryTransport.createLinkedPair();
  await Promise.all([server.connect(theirs), client.connect(ours)]);
  const { tools } = await client.listTools();
  await client.close();
  return tools;
}

export async function apiPage(): Promise<string> {
  const tools = (await listTools()).map(({ name, description, annotations }) => [
    `[${code(name)}](#${name})`,
    annotations?.readOnlyHint ? "no" : "yes",
    sentence(description, name),
  ]);
  return page(
    "API operations and MCP tools",
    `[Connect an agent](../agents.md) covers tokens, access and limits. Input that is not in the path goes in the query or, for POST, in a JSON body. [The audit](../audit.md) has a route of its own. A running server describes every answer in full at ${code(`${API_ROOT}/openapi.json`)}.`,
    "## MCP tools",
    "A tool takes the input of the operation of its name. In a clone, an `account` or `repo` that is in the path defaults to the clone's. `per_page` defaults to 5.",
    table(["Tool", "Writes", "Does"], tools),
    "### `check`",
    "This tool reads the agent's own clone, so it has no route. It answers as [`relic check --json`](../check.md#json) does.",
    keyTable(inputSchema.shape),
    "### `format`",
    "This tool needs no server. It answers in Markdown, with an example and the [keys of a protocol](charter.md#protocol).",
    keyTable(formatInput.shape),
    "## Errors",
    'The body is `{ "message": "…" }`.',
    table(["Status", "Meaning"], Object.entries(REFUSALS)),
    "## Operations",
    ...Object.entries(OPERATIONS).flatMap(([name, { method, path, summary, input, output }]) => [
      `### ${code(name)}`,
      code(`${method} ${API_ROOT}${path}`),
      sentence(summary, name),
      keyTable(input.shape, ["edits"]),
      `The answer has ${Object.keys(output.shape).map(code).join(", ")}.`,
    ]),
  );
}
