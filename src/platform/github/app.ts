import { setMaxListeners } from "node:events";
import { createAppAuth } from "@octokit/auth-app";
import { verify } from "@octokit/webhooks-methods";
import type { Logger } from "pino";
import { type Buckets, Budget, type Lane, type Quota, type Resource, UNMETERED } from "./budget.js";
import { Caller } from "./callers.js";
import { Client, type ClientOptions, type Identity } from "./client.js";
import { Installation, InstallationToken } from "./installation.js";
import { type Requester, requesterFor } from "./request.js";
import { readAppSettings } from "./settings.js";

interface Options {
  credentials: { appId: number; privateKey: string; webhookSecret: string };
  apiUrl?: string | undefined;
  buckets: Buckets;
  now: () => number;
  log: Logger;
  schedule?: ClientOptions["schedule"];
}

const withoutRenewal = (requester: Requester): Identity => ({ requester: async () => requester, renew: () => false });

export function connectionTo(baseUrl: string, signal: AbortSignal): ClientOptions {
  return { graphqlUrl: `${baseUrl.replace(/\/v3\/?$/, "")}/graphql`, signal, types: new Map() };
}

/** GitHub, as the person who runs a command sees it. */
export function clientWith(token: string, baseUrl: string, schedule?: ClientOptions["schedule"]): Client {
  const identity = withoutRenewal(requesterFor(baseUrl, token));
  const connection = { ...connectionTo(baseUrl, new AbortController().signal), schedule };
  return new Client(connection, identity, new Budget("person", UNMETERED, Date.now), "live");
}

/** GitHub, as the App sees it. */
export class GitHubApp {
  /** Signed with the App's own key, for the routes under `/app`. */
  readonly client: Client;
  private readonly installations = new Map<number, Installation>();
  private readonly stopping = new AbortController();
  private readonly connection: ClientOptions;
  private readonly baseUrl: string;

  static async connect(options: Options): Promise<GitHubApp> {
    return new GitHubApp(options);
  }

  private constructor(private readonly options: Options) {
    const { appId, privateKey } = options.credentials;
    this.baseUrl = options.apiUrl ?? "https://api.github.com";
    setMaxListeners(0, this.stopping.signal);
    this.connection = { ...connectionTo(this.baseUrl, this.stopping.signal), schedule: options.schedule };
    const { hook } = createAppAuth({ appId, privateKey, log: options.log });
    const identity = withoutRenewal(requesterFor(this.baseUrl).defaults({ request: { hook } }));
    this.client = new Client(this.connection, identity, new Budget("app", options.buckets, options.now), "retraction");
  }

  get id(): number {
    return this.options.credentials.appId;
  }

  /** The login of the App's bot user, once `readLogin` has found it. */
  login: string | undefined;

  async readLogin(): Promise<string> {
    this.login ??= `${(await readAppSettings(this.client)).slug}[bot]`;
    return this.login;
  }

  verify(body: string, signature: string): Promise<boolean> {
    return verify(this.options.credentials.webhookSecret, body, signature);
  }

  installation(id: number, lane: Lane): Installation {
    const known = this.installations.get(id);
    if (known) return known.inLane(lane);
    const { buckets, now } = this.options;
    const token = new InstallationToken(id, this.client, this.baseUrl, now);
    const budget = new Budget(String(id), buckets, now);
    const installation = new Installation({ connection: this.connection, token, budget, appId: this.id }, lane);
    this.installations.set(id, installation);
    return installation;
  }

  as(token: string): Caller {
    return new Caller(requesterFor(this.baseUrl, token), this.connection.graphqlUrl);
  }

  /** What GitHub last told this process of each installation's hourly quotas. */
  quotas(): { installationId: number; quotas: Partial<Record<Resource, Quota>> }[] {
    return [...this.installations].map(([installationId, { budget }]) => ({ installationId, quotas: budget.quotas }));
  }

  disconnect(): void {
    this.stopping.abort();
  }
}
