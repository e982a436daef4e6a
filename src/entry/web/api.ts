import { type Context, Hono } from "hono";
import { bodyLimit } from "hono/body-limit";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { describeApi } from "../../operations/api/openapi.js";
import {
  API_ROOT,
  MAX_BODY_BYTES,
  NAMES,
  OPERATIONS,
  type Operation,
  parseInput,
  Refusal,
} from "../../operations/api/operations.js";
import { parseAuditRequest } from "../../operations/audit/audit.js";
import { auditReader } from "../../operations/audit/readers.js";
import { AUDIT_PATH } from "../../operations/audit/shapes.js";
import { perform } from "../../operations/member/index.js";
import { refusalFor } from "../../operations/member/refusals.js";
import { repositoryNamed, type Viewers } from "../../operations/member/viewer.js";
import { auditResponse } from "./audit.js";

const BEARER = /^(?:bearer|token) +([\x21-\x7e]{1,2000})$/i;
const SCALARS = z.union([
  z.stringbool({ truthy: ["true"], falsy: ["false"] }),
  z.string().regex(/^\d+$/).transform(Number),
]);

function refuse(context: Context, { status, message, retryAfterSeconds }: Refusal) {
  if (status === 401) context.header("www-authenticate", "Bearer");
  // The rest of the body is never read, so the connection cannot carry another request.
  if (status === 413) context.header("connection", "close");
  if (retryAfterSeconds) context.header("retry-after", String(retryAfterSeconds));
  return context.json({ message }, status as ContentfulStatusCode);
}

function tokenOf(context: Context): string {
  const token = BEARER.exec(context.req.header("authorization") ?? "")?.[1];
  if (!token) throw new Refusal(401, "Send your GitHub token, as `Authorization: Bearer TOKEN`.");
  return token;
}

const notSetUp = () => new Refusal(503, "Relic is not set up yet. Ask whoever runs it to finish the setup.");

async function inputOf(context: Context, { method, input }: Operation): Promise<object> {
  // A URL holds only strings. Where the schema does not accept a string, it is read as a number or a boolean.
  const typed = Object.entries<string>({
    ...(method === "POST" ? {} : context.req.query()),
    ...context.req.param(),
  }).map(([key, text]) => [
    key,
    Object.hasOwn(input.shape, key) && !input.shape[key].safeParse(text).success
      ? (SCALARS.safeParse(text).data ?? text)
      : text,
  ]);
  const written =
    method === "POST" && (await context.req.text()) !== "" ? await context.req.json().catch(() => null) : {};
  const body = z.record(z.string(), z.unknown()).safeParse(written);
  if (!body.success) throw new Refusal(400, "The body is not a JSON object.");
  return { ...body.data, ...Object.fromEntries(typed) };
}

/** `viewers` is undefined until Relic is set up. */
export function apiRoutes(host: { readonly viewers?: Viewers | undefined }): Hono {
  const api = new Hono().basePath(API_ROOT);
  const tooLarge = new Refusal(413, `This is over the limit of ${MAX_BODY_BYTES / 1024} KB.`);
  api.use(bodyLimit({ maxSize: MAX_BODY_BYTES, onError: (context) => refuse(context, tooLarge) }));
  let description: object | undefined;
  api.get("/openapi.json", (context) => {
    description ??= describeApi();
    return context.json(description);
  });

  for (const name of NAMES) {
    const operation: Operation = OPERATIONS[name];
    api.on(operation.method, operation.path.replace(/\{(\w+)\}/g, ":$1"), async (context) => {
      context.header("cache-control", "no-store");
      try {
        const token = tokenOf(context);
        const [account, repo] = [context.req.param("account"), context.req.param("repo")];
        const viewer = await host.viewers?.authenticate(
          token,
          operation.input.shape.account.safeParse(account).data ?? "",
        );
        if (!viewer) throw notSetUp();
        // Access is checked before the input, so that a validation error reveals nothing about the repository.
        if (repo !== undefined) repositoryNamed(viewer, repo);
        return context.json(await perform(viewer, name, parseInput(name, await inputOf(context, operation))));
      } catch (error) {
        return refuse(context, refusalFor(error));
      }
    });
  }
  // It streams, and an auditor need not be a member, so it is not one of the operations.
  api.get(AUDIT_PATH.replace("{account}", ":account"), async (context) => {
    context.header("cache-control", "no-store");
    try {
      const token = tokenOf(context);
      if (!host.viewers) throw notSetUp();
      const account = OPERATIONS.brief.input.shape.account.safeParse(context.req.param("account")).data ?? "";
      const reader = await auditReader(host.viewers, token, account);
      return await auditResponse(context, reader, parseAuditRequest(context.req.query()));
    } catch (error) {
      return refuse(context, refusalFor(error));
    }
  });
  api.all("*", (context) => refuse(context, new Refusal(404, `There is no such route. See ${API_ROOT}/openapi.json.`)));
  return api;
}
