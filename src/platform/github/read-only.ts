import { Kind, OperationTypeNode, parse } from "graphql";
import { SECOND } from "../../core/protocol/duration.js";
import { connectionTo } from "./app.js";
import { Budget, PAUSE, UNMETERED } from "./budget.js";
import { type ClientOptions, isRateLimit, type Outgoing, REDIRECTS, type Reply } from "./client.js";
import { combineQueries, type GraphqlAnswer, type GraphqlRequest, partOfAnswer } from "./combine.js";
import { isDeclined } from "./diffs.js";
import { GitHubError, hasStatus, Throttled } from "./errors.js";
import { Installation } from "./installation.js";
import { type Requester, requesterFor } from "./request.js";

/** Ten reads of a pull request ask for about 100,000 of the 500,000 nodes that GitHub allows. */
const QUERIES_AT_ONCE = 10;
/** After a timeout, groups grow again slowly: each timeout costs ten seconds, a request and some of the quota. */
const GROWTH = 0.25;
const REST_AT_ONCE = 5;
const MAX_FAILURES_IN_A_ROW = 8;
/** A read may wait for something other than GitHub, such as another read. The rest then go on without it. */
const PATIENCE_MS = 5 * SECOND;

/** No request is left for this read. */
export class OutOfRequests extends Error {
  override readonly name = "OutOfRequests";
}

interface Waiting extends Outgoing {
  query: GraphqlRequest | undefined;
  /** Equal for requests that ask the same. One answer serves all of those that wait. */
  key: string;
  /** The lowest goes first, and among equals that of the earliest read. */
  rank: number;
  order: number;
  retried?: true;
  resolve(reply: Reply): void;
  reject(error: unknown): void;
}

/** Undefined for a REST read. It throws for whatever is no read. */
function queryIn({ route, parameters }: Outgoing, graphqlUrl: string): GraphqlRequest | undefined {
  if (route.startsWith("GET ") && !("method" in parameters)) return undefined;
  const request = route === `POST ${graphqlUrl}` ? (parameters as { data: GraphqlRequest }).data : undefined;
  const isRead =
    request &&
    parse(request.query).definitions.every(
      (each) => each.kind !== Kind.OPERATION_DEFINITION || each.operation === OperationTypeNode.QUERY,
    );
  if (!isRead) throw new Error(`This client only reads, and refuses ${route}.`);
  return request;
}

/** A query that takes too long or asks too much may be refused with a 200. */
function isTooMuch({ data, errors = [] }: GraphqlAnswer): boolean {
  if (errors.some((error) => isRateLimit(error) || (!data && error.type === "FORBIDDEN"))) return false;
  return !data || errors.some(({ type }) => type === "RESOURCE_LIMITS_EXCEEDED");
}

async function sendAsOne(first: Waiting, group: readonly Waiting[]): Promise<Reply[]> {
  if (group.length === 1) return [await first.send(first.parameters)];
  const reply = await first.send({ data: combineQueries(group.flatMap(({ query }) => query ?? [])) });
  const answer = reply.data as GraphqlAnswer;
  if (isTooMuch(answer)) throw new GitHubError(502, `GraphQL: ${answer.errors?.[0]?.message}`);
  return group.map((_, index) => ({ ...reply, data: partOfAnswer(answer, index) }));
}

/**
 * GitHub through a person's token, for code that was written for an installation. It refuses every write, and any
 * request past its limit. Reads run side by side, and their GraphQL queries travel together.
 */
export class ReadOnlyGitHub {
  /** The requests that have been sent, retries included. */
  spent = 0;
  /** What `Installation.accountId` and `Installation.permissions` give. The caller finds them out. */
  readonly account: { id?: number; permissions: Record<string, string> } = { permissions: {} };
  private readonly connection: ClientOptions;
  private readonly requester: Requester;
  private readonly budget = new Budget("person", UNMETERED, Date.now);
  private allowed = 0;
  private queriesAtOnce = QUERIES_AT_ONCE;
  private failures = 0;
  private stoppedBy: unknown;

  constructor(
    { token, apiUrl }: { token: string; apiUrl: string },
    private readonly limit: number,
  ) {
    this.connection = connectionTo(apiUrl, new AbortController().signal);
    this.requester = requesterFor(apiUrl, token);
  }

  /** One read, which may make up to `most` requests. */
  async one<Result>(read: (github: Installation) => Promise<Result>, most = this.limit): Promise<Result> {
    const [result] = await this.each([read], (each, github) => each(github), this.limit - this.spent - most);
    if (result?.status !== "fulfilled") throw result?.reason;
    return result.value;
  }

  /**
   * A read for each item, which together leave `keep` requests unspent. Every read gets its first REST request before
   * any gets a second, so the costly ones are those that run out. Calls must not overlap.
   */
  async each<Item, Result>(
    items: readonly Item[],
    read: (item: Item, github: Installation) => Promise<Result>,
    keep = 0,
  ): Promise<PromiseSettledResult<Result>[]> {
    this.allowed = this.limit - Math.max(keep, 0);
    const waiting: Waiting[] = [];
    let running = items.length;
    let wake = () => {};
    const wakeIfAllWait = () => waiting.length >= running && wake();
    const results = Promise.allSettled(
      items.map(async (item, order) => {
        let rest = 0;
        const github = this.clientWith(
          (request) =>
            new Promise((resolve, reject) => {
              const query = queryIn(request, this.connection.graphqlUrl);
              const rank = query ? Math.max(rest, 1) - 0.5 : rest++;
              const key = JSON.stringify([request.route, request.parameters]);
              waiting.push({ ...request, query, key, rank, order, resolve, reject });
              wakeIfAllWait();
            }),
        );
        try {
          return await read(item, github);
        } catch (error) {
          this.stopIfFinal(error);
          throw error;
        } finally {
          running -= 1;
          wakeIfAllWait();
        }
      }),
    );
    while (running > 0) {
      let timeout: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        [wake, timeout] = [resolve, setTimeout(resolve, PATIENCE_MS)];
        wakeIfAllWait();
      });
      clearTimeout(timeout);
      await Promise.all(this.takeNext(waiting).map((group) => this.send(group, waiting)));
    }
    return results;
  }

  private clientWith(schedule: NonNullable<ClientOptions["schedule"]>): Installation {
    const token = {
      // The client asks for this once for each request that it sends.
      requester: async () => {
        this.spend();
        return this.requester;
      },
      renew: () => false,
      token: async () => this.account,
    };
    const connection = { ...this.connection, schedule };
    return new Installation({ connection, token, budget: this.budget, appId: 0, accountId: this.account.id }, "live");
  }

  private spend(): void {
    if (this.spent >= this.allowed) throw new OutOfRequests(`The limit of ${this.limit} requests was reached.`);
    this.spent += 1;
  }

  /** Takes out the requests to send now, in groups that each travel as one. */
  private takeNext(waiting: Waiting[]): Waiting[][] {
    waiting.sort((a, b) => a.rank - b.rank || a.order - b.order);
    const keys = new Set<string>();
    const distinct = waiting.filter(({ key }) => !keys.has(key) && keys.add(key));
    const [first] = distinct;
    const taken = first?.query
      ? distinct.filter(({ query }) => query).slice(0, this.queriesAtOnce)
      : distinct.filter(({ rank }) => rank === first?.rank).slice(0, REST_AT_ONCE);
    for (const each of taken) waiting.splice(waiting.indexOf(each), 1);
    return first?.query ? [taken] : taken.map((each) => [each]);
  }

  /** After a server's error, a group of queries is tried again in halves, and a lone request once more. */
  private async send(group: Waiting[], waiting: Waiting[]): Promise<void> {
    const [first] = group;
    if (!first) return;
    try {
      if (this.stoppedBy) throw this.stoppedBy;
      if (REDIRECTS.test(first.route)) this.spend();
      for (const [index, reply] of (await sendAsOne(first, group)).entries()) {
        group[index]?.resolve(reply);
        const same = waiting.filter(({ key }) => key === group[index]?.key);
        for (const each of same) waiting.splice(waiting.indexOf(each), 1)[0]?.resolve(reply);
      }
      this.failures = 0;
      if (first.query) this.queriesAtOnce = Math.min(this.queriesAtOnce + GROWTH, QUERIES_AT_ONCE);
    } catch (error) {
      const mayPass = hasStatus(error, 500, 502, 503, 504) && !isDeclined(error);
      if (mayPass && ++this.failures >= MAX_FAILURES_IN_A_ROW) this.stoppedBy ??= error;
      this.stopIfFinal(error);
      if (!mayPass || this.stoppedBy || (group.length === 1 && first.retried)) {
        for (const { reject } of group) reject(error);
        return;
      }
      if (group.length === 1) first.retried = true;
      else this.queriesAtOnce = Math.ceil(group.length / 2);
      waiting.push(...group);
    }
  }

  /** REST and GraphQL have a quota each, so one goes on without the other. A secondary limit is for both. */
  private stopIfFinal(error: unknown): void {
    if (hasStatus(error, 401) || (error instanceof Throttled && error.message === PAUSE)) this.stoppedBy ??= error;
  }
}
