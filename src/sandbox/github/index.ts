import { worldActions } from "./actions/index.js";
import { type Exchange, Refusal, type RequestRecord, type WebhookMode } from "./api/values.js";
import { githubSchema } from "./graphql/route.js";
import { appKeys } from "./http/credentials.js";
import { ghEnvironment } from "./http/gh.js";
import { rateLimiterFor } from "./http/limits.js";
import { ApiServer } from "./http/server.js";
import { GitDirectories } from "./storage/directories.js";
import { type Faults, SeededRandom } from "./world/faults.js";
import { type GitHubOptions, World } from "./world/world.js";

export type { Job } from "./actions/jobs.js";
export type { CheckRunView } from "./actions/views.js";
export * from "./api/values.js";
export { BARE_ENV, git } from "./storage/import.js";
export { Assumptions } from "./world/assumptions.js";
export type { Faults } from "./world/faults.js";

export type GitHub = Awaited<ReturnType<typeof startGitHub>>;

/** Starts an empty GitHub on loopback, with one App registered from the manifest. */
export async function startGitHub(options: GitHubOptions) {
  // Built now, so that the first query does not wait for it.
  githubSchema();
  const world = new World(options);
  const { deliveries } = world;
  const directories = new GitDirectories(world.store);
  const actions = worldActions(world, directories);
  const server = new ApiServer(world, actions);
  const host = await server.listen(options.port ?? 0);
  world.url = `http://${host}`;

  return {
    ...actions,
    /** `127.0.0.1:PORT`, for the setting `GHE_HOST`, with `GHE_PROTOCOL=http`. */
    host,
    /** `http://127.0.0.1:PORT` */
    url: world.url,
    /** `url` and `/api/v3`. GraphQL is at `/api/graphql`, as on GitHub Enterprise Server. */
    apiUrl: world.apiUrl,
    get app() {
      const { app, webhookSecret, clientId, clientSecret } = world;
      return { id: app.id, slug: app.slug, privateKey: appKeys().privateKey, webhookSecret, clientId, clientSecret };
    },

    /** The environment with which `gh` reaches this sandbox. `git` needs only the token in its remote's URL. */
    ghEnvironment: async (token: string) => ghEnvironment(await server.ghFolder(), token),

    /** Several URLs receive webhooks in turn. With none, deliveries are listed as failed. */
    setWebhookUrls(...urls: string[]) {
      deliveries.urls = urls;
    },
    /** Where the App lets GitHub send someone who has signed in. */
    setCallbackUrls(...urls: string[]) {
      world.callbackUrls = urls;
    },
    setWebhookMode(mode: WebhookMode) {
      deliveries.mode = mode;
    },
    /** Delivers the held webhooks one at a time, and returns to `normal`. */
    releaseWebhooks: (order: "in_order" | "reverse" = "in_order") => deliveries.release(order),
    /** Resolves once every webhook in flight has been answered or has failed. */
    settled: () => deliveries.settled(),
    /** How many webhooks have been sent. If it does not grow while the App goes idle, no work is left. */
    get webhooksSent() {
      return deliveries.sent;
    },

    /** Changes the given faults, and leaves the others. */
    setFaults(faults: Partial<Faults>) {
      Object.assign(world.faults, faults);
      if (faults.seed !== undefined) world.random = new SeededRandom(faults.seed);
    },
    expireTokens() {
      for (const [token, { kind }] of world.tokens) if (kind === "installation") world.tokens.delete(token);
    },

    /** Every API request since the start, or since `clearRequests`. */
    get requests(): readonly RequestRecord[] {
      return server.requests;
    },
    clearRequests() {
      server.requests = [];
    },
    /** What an account's installation has spent since it was made, and how often a rate limit has refused it. */
    usage(account: string) {
      const { installation } = world.account(account);
      if (!installation) throw new Refusal(404, `The App is not installed on ${account}.`);
      return rateLimiterFor(world, installation).usage;
    },
    /** Reports every API request with its response, and every webhook. Returns a function that unsubscribes. */
    onExchange(listener: (exchange: Exchange) => void) {
      world.listeners.add(listener);
      return () => void world.listeners.delete(listener);
    },

    async close() {
      deliveries.close();
      await server.close();
      directories.remove();
    },
  };
}
