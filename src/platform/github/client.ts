import { json } from "node:stream/consumers";
import { RequestError } from "@octokit/request-error";
import { SECOND } from "../../core/protocol/duration.js";
import { required } from "./answers.js";
import type { Budget, Lane, Spending, WriteKind } from "./budget.js";
import { fetchSigned } from "./download.js";
import { Forbidden, GitHubError, hasStatus } from "./errors.js";
import { type ForbiddenField, forbiddenField } from "./forbidden.js";
import { type Answer, type Document, objectAt, type Query } from "./query.js";
import { assertJson, type Data, type Params, type Requester, type Route } from "./request.js";

/** GitHub gives up on a request after 10 s. */
const TIMEOUT_MS = 15 * SECOND;

export interface Identity {
  requester(): Promise<Requester>;
  /** Forgets a token that GitHub has refused. False if no new one can be fetched. */
  renew(refused: Requester): boolean;
}

export interface ClientOptions {
  graphqlUrl: string;
  /** Aborts every request when the process stops at once. */
  signal: AbortSignal;
  /** Whether this GitHub's GraphQL schema has a type, for those that have been asked about. */
  types: Map<string, boolean>;
  /** Rejects to stop a write. */
  beforeWrite?: () => Promise<void>;
  /** Whether a query may go on without a field that GitHub forbids. By default none may. */
  tolerates?: (field: ForbiddenField) => boolean;
  /** Decides when and whether each request is sent. By default each goes at once. */
  schedule?: (request: Outgoing) => Promise<Reply>;
}

export type Reply = Pick<Awaited<ReturnType<Requester>>, "status" | "headers"> & { data: unknown };

/** A request that is ready to go. `send` sends it with these parameters or with others. */
export interface Outgoing {
  route: string;
  parameters: object;
  send(parameters: object): Promise<Reply>;
}

type Parameters = Record<string, unknown>;
type Item<List> = List extends readonly (infer Each)[] ? Each : never;

export interface GraphqlError {
  type?: string;
  message: string;
  path?: (string | number)[];
}

/** An error that only says why a field is null: the thing does not exist, or is another's private App. */
function explainsNull({ type, path = [] }: GraphqlError): boolean {
  return type === "NOT_FOUND" || (type === "FORBIDDEN" && path.slice(-2).includes("app"));
}

const RATE_LIMIT = /rate limit|abuse detection|submitted too quickly/i;
/** GraphQL reports its rate limits with a 200. */
export const isRateLimit = ({ type, message }: GraphqlError) =>
  type ? type.startsWith("RATE_LIMIT") : RATE_LIMIT.test(message);
/** The routes that redirect to another host, which must not get the token. */
export const REDIRECTS = /\{archive_format\}$/;
const NOT_PERMITTED = /not accessible by (integration|personal access token)/i;

function writeKindOf(route: string): WriteKind | undefined {
  if (route.startsWith("GET ") || route.endsWith("/access_tokens")) return undefined;
  if (route.endsWith("/attempts")) return "redelivery";
  if (route.includes("/check-runs")) return "checks";
  return /\/(rulesets|environments)\b/.test(route) ? "settings" : "content";
}

/** Calls GitHub within a budget. It never retries a failure: the job runs again instead. */
export class Client {
  constructor(
    private readonly connection: ClientOptions,
    private readonly identity: Identity,
    readonly budget: Budget,
    readonly lane: Lane,
  ) {}

  /** The body may be given under `data`, for a key that Octokit would take as its own option. */
  async rest<R extends Route>(route: R, parameters: Params<R> | { data: Params<R> }): Promise<Data<R>> {
    return (await this.sendRest(route, parameters)).data as Data<R>;
  }

  /** Follows a list's `Link` headers, a hundred entries a page. `more` says whether a page follows this one. */
  async *pages<R extends Route>(route: R, parameters: Params<R>): AsyncGenerator<{ page: Data<R>; more: boolean }> {
    for (let position: Parameters | undefined = {}; position; ) {
      const { data, headers } = await this.sendRest(route, { per_page: 100, ...parameters, ...position });
      const next = /<([^>]+)>;\s*rel="next"/.exec(String(headers.link ?? ""))?.[1];
      position = next ? Object.fromEntries(new URL(next).searchParams) : undefined;
      yield { page: data as Data<R>, more: position !== undefined };
    }
  }

  /** Every item, of a route that answers with an array. */
  async all<R extends Route>(route: R, parameters: Params<R>): Promise<Item<Data<R>>[]> {
    const items: Item<Data<R>>[] = [];
    for await (const { page } of this.pages(route, parameters)) items.push(...(page as Item<Data<R>>[]));
    return items;
  }

  /** The file that a route redirects to, cut off once it is past `maxBytes`. */
  async download<R extends Route>(route: R, parameters: Params<R>, maxBytes: number): Promise<Uint8Array> {
    const { status, headers } = await this.sendRest(route, parameters);
    if (status !== 302 || !headers.location) throw new GitHubError(502, `${route}: the answer has no link.`);
    return fetchSigned(headers.location, maxBytes, this.connection.signal);
  }

  /** `points` is what GitHub is expected to charge for it. */
  async query<Result, Variables extends Parameters>(
    document: Document<Result, Variables>,
    variables: Variables,
    points = 1,
  ) {
    return (await this.graphql(String(document), variables, points)) as Result;
  }

  /** Sends a query that was put together at run time. `selection` is its root's. */
  async send(query: Query, selection: string, points = 1): Promise<Answer> {
    return (await this.graphql(query.text(selection), query.values, points)) as Answer;
  }

  /** Sends one query for these fields of a repository. It throws where GitHub does not show the repository. */
  async repositoryFields(place: { nodeId: string }, query: Query, fields: readonly string[], points = 1) {
    const answer = await this.send(query, query.repository(place, fields.join(" ")), points);
    return required(objectAt(answer, "node"), "the repository");
  }

  /** Something that does not exist comes back as null. Any other error that is not tolerated fails the whole query. */
  private async graphql(query: string, variables: Parameters, points: number): Promise<unknown> {
    const spending = { lane: this.lane, resource: "graphql", write: undefined, points } as const;
    const route = `POST ${this.connection.graphqlUrl}`;
    const response = await this.sendWithinBudget(route, { data: { query, variables } }, spending);
    const { data, errors = [] } = response.data as { data?: unknown; errors?: GraphqlError[] };
    if (errors.some(isRateLimit)) throw this.budget.rateLimited("graphql", response.headers);
    for (const { type, message, path } of errors.filter((error) => !explainsNull(error))) {
      if (type !== "FORBIDDEN") throw new GitHubError(502, `GraphQL: ${message}`);
      // With no path, the whole query is refused, as by an IP allow list.
      if (!path) throw new GitHubError(403, `GraphQL: ${message}`);
      const field = forbiddenField(data, path);
      if (!this.connection.tolerates?.(field)) throw new Forbidden(field.permission, `GraphQL: ${message}`);
    }
    return required(data, "its data");
  }

  private sendRest(route: string, parameters: object) {
    const spending = { lane: this.lane, resource: "core", write: writeKindOf(route), points: 1 } as const;
    return this.sendWithinBudget(route, parameters, spending);
  }

  private sendWithinBudget(route: string, parameters: object, spending: Spending): Promise<Reply> {
    const send = (given: object) => this.sendNow(route, given, spending);
    return this.connection.schedule?.({ route, parameters, send }) ?? send(parameters);
  }

  private async sendNow(route: string, parameters: object, spending: Spending) {
    await this.budget.admit(spending);
    const requester = await this.identity.requester();
    try {
      return await this.request(requester, route, parameters, spending);
    } catch (error) {
      if (!hasStatus(error, 401) || !this.identity.renew(requester)) throw error;
      return this.request(await this.identity.requester(), route, parameters, spending);
    }
  }

  private async request(requester: Requester, route: string, parameters: object, { resource, write }: Spending) {
    if (write) await this.connection.beforeWrite?.();
    const stopping = this.connection.signal;
    stopping.throwIfAborted();
    // AbortSignal.any would keep a reference to every request in the long-lived signal.
    const ending = new AbortController();
    const end = () => ending.abort();
    const timeout = setTimeout(end, TIMEOUT_MS);
    stopping.addEventListener("abort", end);
    try {
      // Octokit's parser keeps huge integers exact, and is slow for it. GraphQL sends those as strings.
      const parseSuccessResponseBody = resource !== "graphql";
      const redirect = REDIRECTS.test(route) ? "manual" : "follow";
      const options = { signal: ending.signal, parseSuccessResponseBody, redirect } as const;
      const response = await requester(route, { ...parameters, request: options });
      if (!parseSuccessResponseBody) response.data = await json(response.data).catch(() => undefined);
      this.budget.observe(resource, response.headers);
      if (redirect === "follow") assertJson(route, response);
      return response;
    } catch (error) {
      if (ending.signal.aborted) throw new GitHubError(504, `${route}: no answer in time.`);
      if (!(error instanceof RequestError)) throw error;
      const headers = error.response?.headers ?? {};
      this.budget.observe(resource, headers);
      const isLimit = error.status === 403 && (headers["retry-after"] || RATE_LIMIT.test(error.message));
      if (error.status === 429 || isLimit) throw this.budget.rateLimited(resource, headers);
      const message = `${route}: ${error.message.slice(0, 500)}`;
      const permission = /^\w+(?==read)/.exec(String(headers["x-accepted-github-permissions"] ?? ""))?.[0];
      if (permission && error.status === 403 && NOT_PERMITTED.test(error.message))
        throw new Forbidden(permission, message);
      throw new GitHubError(error.status, message);
    } finally {
      clearTimeout(timeout);
      stopping.removeEventListener("abort", end);
    }
  }
}
