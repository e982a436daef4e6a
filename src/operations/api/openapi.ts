import { z } from "zod";
import { AUDIT_PATH, auditRequestSchema, auditSchema, LEDGER_HEADER } from "../audit/shapes.js";
import { API_ROOT, NAMES, OPERATIONS, type Operation, pathKeysOf } from "./operations.js";

export const REFUSALS = {
  400: "The input is malformed",
  401: "The token is missing, or GitHub does not accept it",
  403: "The caller can read the repository, and is no member or may not do this there",
  404: "There is no such thing that the caller can see",
  409: "Relic has no verdict on this pull request, or the repository is archived or gone",
  413: "The body is too large",
  422: "The input is well formed, and cannot be acted on",
  429: "Too many requests. See Retry-After",
  502: "GitHub could not be reached",
};

const AUDIT_SUMMARY = "Each merge, push and deployment of a period, with its approvals and exceptions";

const asJson = (schema: unknown) => ({ "application/json": { schema } });

/** The API's OpenAPI 3.1 description. */
export function describeApi(): object {
  const schemas: Record<string, unknown> = { Refusal: z.toJSONSchema(z.object({ message: z.string() })) };
  const convert = (schema: z.ZodType, io: "input" | "output"): z.core.JSONSchema.JSONSchema => {
    const text = JSON.stringify(z.toJSONSchema(schema, { io })).replaceAll("#/$defs/", "#/components/schemas/");
    const { $defs, $schema: _, ...converted } = JSON.parse(text);
    Object.assign(schemas, $defs);
    return converted;
  };
  const refusals = Object.entries(REFUSALS).map(([status, description]) => [
    status,
    { description, content: asJson({ $ref: "#/components/schemas/Refusal" }) },
  ]);

  const paths: Record<string, object> = {};
  for (const name of NAMES) {
    const operation: Operation = OPERATIONS[name];
    const { method, path, summary, input, output } = operation;
    const inPath = pathKeysOf(operation);
    const { properties = {}, required = [] } = convert(input, "input");
    const parameters = Object.entries(properties)
      .filter(([key]) => method !== "POST" || inPath.includes(key))
      .map(([key, schema]) => ({
        name: key,
        in: inPath.includes(key) ? "path" : "query",
        required: required.includes(key),
        schema,
      }));
    const body = z.strictObject(
      Object.fromEntries(Object.entries(input.shape).filter(([key]) => !inPath.includes(key))),
    );
    const described = {
      ...{ operationId: name, summary, parameters },
      ...(method === "POST" && { requestBody: { content: asJson(convert(body, "input")) } }),
      responses: {
        200: { description: summary, content: asJson(convert(output, "output")) },
        ...Object.fromEntries(refusals),
      },
    };
    paths[path] = { ...paths[path], [method.toLowerCase()]: described };
  }
  const { properties = {}, required = [] } = convert(auditRequestSchema, "input");
  const text = { schema: { type: "string" } };
  paths[AUDIT_PATH] = {
    get: {
      ...{ operationId: "audit", summary: AUDIT_SUMMARY },
      parameters: [
        { name: "account", in: "path", required: true, ...text },
        ...Object.entries(properties).map(([name, schema]) => ({
          name,
          in: "query",
          required: required.includes(name),
          schema,
        })),
      ],
      responses: {
        200: {
          description: AUDIT_SUMMARY,
          headers: { [LEDGER_HEADER]: { schema: { enum: ["verified", "broken"] } } },
          content: { ...asJson(convert(auditSchema, "output")), "text/csv": text, "text/html": text },
        },
        ...Object.fromEntries(refusals),
      },
    },
  };
  return {
    openapi: "3.1.0",
    info: { title: "Relic", version: "1" },
    servers: [{ url: API_ROOT }],
    security: [{ github: [] }],
    paths,
    components: {
      schemas,
      securitySchemes: { github: { type: "http", scheme: "bearer", description: "Your own GitHub token" } },
    },
  };
}
