import { z } from "zod";
import {
  API_ROOT,
  type CallInput,
  OPERATIONS,
  type Operation,
  type OperationName,
  type Output,
  parseInput,
  pathKeysOf,
  Refusal,
} from "./operations.js";

const TIMEOUT_MS = 60_000;

export type Call = <Name extends OperationName>(name: Name, input: CallInput<Name>) => Promise<Output<Name>>;

/** A client for a running server, which calls it with this GitHub token. */
export function connect(server: string, token: string): Call {
  return async <Name extends OperationName>(name: Name, given: CallInput<Name>) => {
    const operation: Operation = OPERATIONS[name];
    const input: Record<string, unknown> = parseInput(name, given);
    const inPath = pathKeysOf(operation);
    const rest = Object.entries(input).filter(([key, value]) => value !== undefined && !inPath.includes(key));
    const path = operation.path.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(String(input[key])));
    const { method } = operation;
    const query =
      method === "POST"
        ? ""
        : `?${new URLSearchParams(rest.map(([key, value]): [string, string] => [key, String(value)]))}`;

    const response = await fetch(`${server.replace(/\/+$/, "")}${API_ROOT}${path}${query}`, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
      body: method === "POST" ? JSON.stringify(Object.fromEntries(rest)) : null,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch(() => {
      const retryAdvice =
        "repeated" in operation.output.shape ? " It may have arrived. Sending it again does not post it twice." : "";
      throw unreachable(server, retryAdvice);
    });
    const body: unknown = await response.json().catch(() => undefined);
    const answer = response.ok ? operation.output.safeParse(body).data : undefined;
    if (answer) return answer as Output<Name>;
    throw refusalIn(server, response, body);
  };
}

export const unreachable = (server: string, advice = "") =>
  new Refusal(503, `No Relic server answers at ${server}. Check RELIC_URL.${advice}`);

/** For a response that is not the answer that was asked for. */
export function refusalIn(server: string, response: Response, body: unknown): Refusal {
  const message = z.object({ message: z.string() }).safeParse(body).data?.message;
  const advice = "Check RELIC_URL, and that this is the version of relic that the server runs.";
  return new Refusal(
    response.status,
    message ?? `${server} gave an answer (${response.status}) that this command cannot read. ${advice}`,
    Number(response.headers.get("retry-after")) || undefined,
  );
}
