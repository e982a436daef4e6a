import { MINUTE } from "../../core/protocol/duration.js";
import { timeOf } from "./answers.js";
import type { Budget, Lane } from "./budget.js";
import { Client, type ClientOptions, type Identity } from "./client.js";
import { graphql } from "./query.js";
import { type Requester, requesterFor } from "./request.js";

const SCHEMA_TYPE = graphql(`query SchemaType($name: String!) { __type(name: $name) { name } }`);

interface Token {
  requester: Requester;
  expiresAt: number;
  permissions: Record<string, string>;
}

/**
 * An installation's token. Octokit's own cache goes by the wall clock alone and keeps a token that GitHub has
 * revoked, so a suspension or a change of permissions would stall the account for up to an hour.
 */
export class InstallationToken implements Identity {
  private current: Token | undefined;
  private fetching: Promise<Token> | undefined;

  constructor(
    private readonly installationId: number,
    private readonly app: Client,
    private readonly baseUrl: string,
    private readonly now: () => number,
  ) {}

  async requester(): Promise<Requester> {
    return (await this.token()).requester;
  }

  renew(refused?: Requester): boolean {
    if (!refused || this.current?.requester === refused) this.current = undefined;
    return true;
  }

  async token(): Promise<Token> {
    if (this.current && this.current.expiresAt - MINUTE > this.now()) return this.current;
    this.fetching ??= this.fetch().finally(() => {
      this.fetching = undefined;
    });
    return this.fetching;
  }

  private async fetch(): Promise<Token> {
    const route = "POST /app/installations/{installation_id}/access_tokens";
    const granted = await this.app.rest(route, { installation_id: this.installationId });
    const { token, expires_at, permissions = {} } = granted;
    this.current = { requester: requesterFor(this.baseUrl, token), expiresAt: timeOf(expires_at), permissions };
    return this.current;
  }
}

/** What names a repository to GitHub: REST goes by the name, and GraphQL by `node(id:)`, which outlives a rename. */
export interface RepoRef {
  id: number;
  nodeId: string;
  owner: string;
  name: string;
}

/** The path parameters of a REST route under `/repos/{owner}/{repo}`. */
export const repoParams = ({ owner, name }: RepoRef) => ({ owner, repo: name });

/** GitHub, as one installation sees it. */
export class Installation extends Client {
  constructor(
    private readonly parts: {
      connection: ClientOptions;
      token: Identity & { renew(): boolean; token(): Promise<Pick<Token, "permissions">> };
      budget: Budget;
      appId: number;
      accountId?: number;
    },
    lane: Lane,
  ) {
    super(parts.connection, parts.token, parts.budget, lane);
  }

  get appId(): number {
    return this.parts.appId;
  }

  /** The id of the account that it is installed on, once `onAccount` has said. */
  get accountId(): number | undefined {
    return this.parts.accountId;
  }

  onAccount(accountId: number): Installation {
    return new Installation({ ...this.parts, accountId }, this.lane);
  }

  async hasType(name: string): Promise<boolean> {
    const { types } = this.parts.connection;
    if (!types.has(name)) types.set(name, (await this.query(SCHEMA_TYPE, { name })).__type !== null);
    return types.get(name) === true;
  }

  guardedBy(beforeWrite: () => Promise<void>): Installation {
    return new Installation({ ...this.parts, connection: { ...this.parts.connection, beforeWrite } }, this.lane);
  }

  /** Its queries give a null for each forbidden field that `tolerates` accepts, where they would otherwise fail. */
  tolerating(tolerates: NonNullable<ClientOptions["tolerates"]>): Installation {
    return new Installation({ ...this.parts, connection: { ...this.parts.connection, tolerates } }, this.lane);
  }

  inLane(lane: Lane): Installation {
    return new Installation(this.parts, lane);
  }

  /** A token keeps the permissions that it was issued with. */
  async permissions({ afresh = false } = {}): Promise<Record<string, string>> {
    if (afresh) this.parts.token.renew();
    return (await this.parts.token.token()).permissions;
  }
}
