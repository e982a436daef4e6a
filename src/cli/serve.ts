import { destination, type Logger } from "pino";
import { type Relic, startRelic } from "../entry/relic.js";
import { type Listener, type ListenOptions, listen, type Receiver, WEBHOOK_PATH } from "../entry/web/server.js";
import { SetupLink } from "../entry/web/setup/link.js";
import { setupRoutes } from "../entry/web/setup/routes.js";
import { WebhookProbe } from "../operations/setup/public-url.js";
import { hasAnyCharter, registeredApp } from "../operations/setup/registered.js";
import { openRegistration, prepareDataDir } from "../operations/setup/registration.js";
import { type Credentials, credentialsPath, loadCredentials } from "../platform/credentials.js";
import { type Settings, SettingsError } from "../platform/settings.js";
import { systemClock } from "../platform/store/clock.js";
import { loadSettings, openStore } from "./environment.js";
import { openLog } from "./log.js";
import { openChannel } from "./operator/channel.js";
import { perform } from "./operator/operations.js";
import { stopSignal } from "./stop-signal.js";

const SHUTDOWN_TIMEOUT_MS = 25_000;
const NOT_SET_UP = { status: 503, message: "Relic is not set up yet." };
const PROBED = { status: 200, message: "The test delivery arrived." };

type Closer = () => Promise<unknown>;

/** Runs until a signal stops it, or its store breaks. */
export async function serve({ setup = false } = {}): Promise<void> {
  const settings = loadSettings();
  const initialCredentials = loadCredentials(settings);
  const { log, conceal } = openLog(settings, destination({ dest: 1, sync: true }));
  const stopped = stopSignal();
  // The deadline also covers a signal during a start that hangs, as on a database that does not answer.
  void stopped.then(() => setShutdownDeadline(log));
  process.on("unhandledRejection", (err) => log.error({ err }, "A promise failed with nobody waiting for it"));

  const database = await openStore(settings);
  const closers: Closer[] = [];
  let relic: Relic | undefined;
  let graceful = true;
  const broken = database.broken.then((error) => {
    graceful = false;
    log.fatal(error.message);
    return error;
  });

  const start = async (credentials: Credentials) => {
    conceal(credentials.webhookSecret);
    conceal(credentials.clientSecret);
    const { apiUrl, homeRepo } = settings;
    relic ??= await startRelic({ credentials, apiUrl, homeRepo, database, clock: systemClock, log });
    if (database.kind !== "embedded") return;
    const running = relic;
    closers.push(await openChannel(settings.dataDir, credentials, (request) => perform(running, request)));
  };
  const probe = new WebhookProbe();
  const receiver: Receiver = {
    receive: async (delivery) => (probe.receive(delivery.id) ? PROBED : (relic?.receive(delivery) ?? NOT_SET_UP)),
    ready: async () => relic?.ready() ?? false,
    get viewers() {
      return relic?.viewers;
    },
    get signIn() {
      return relic?.signIn;
    },
    metrics: async () => relic?.metrics(),
  };

  try {
    if (initialCredentials) await start(initialCredentials);
    else await prepareDataDir(settings);
    const link = new SetupLink();
    const pages = setupRoutes({
      webUrl: settings.webUrl,
      webhookProxyUrl: settings.webhookProxyUrl,
      publicUrl: settings.publicUrl,
      registration: openRegistration(settings),
      link,
      probe,
      registered: () => relic && registeredApp(relic.runtime, settings),
      async onRegistered({ installUrl, ...app }) {
        await start({ ...app, publicUrl: settings.publicUrl ?? app.publicUrl });
        log.info({ appId: app.appId }, "Registered the App");
        printLink(`The App's secrets are in ${credentialsPath(settings.dataDir)}. Install it at:`, installUrl);
      },
    });
    const onError = (err: Error) => log.error({ err }, "A request failed");
    const server = await listenAt(settings, receiver, { pages, onError });
    closers.push(server.close);
    if (settings.webhookProxyUrl) {
      const { forwardWebhooks } = await import("../entry/web/proxy.js");
      closers.push(forwardWebhooks(settings.webhookProxyUrl, `${server.url}${WEBHOOK_PATH}`, log));
    }
    log.info({ url: server.url, database: database.kind }, "Listening");
    if (!relic)
      printLink("Relic has no GitHub App yet. Open this private link to register one:", server.url + link.open());
    else if (setup || (settings.appId === undefined && !(await hasAnyCharter(relic.runtime)))) {
      printLink("To go on with the setup, open this private link within an hour:", server.url + link.open());
      link.endInAnHour();
    }

    const cause = await Promise.race([stopped, broken]);
    if (cause instanceof Error) throw cause;
    log.info({ signal: cause }, "Stopping");
  } finally {
    setShutdownDeadline(log);
    await Promise.all(closers.map((close) => close()));
    await Promise.resolve(relic?.stop({ graceful })).finally(() => database.close());
  }
  log.info("Stopped");
}

/** Whatever is unfinished by then is in the store, and the next start takes it up. */
function setShutdownDeadline(log: Logger): void {
  setTimeout(() => {
    log.error("Gave up waiting for a clean stop");
    process.exit(1);
  }, SHUTDOWN_TIMEOUT_MS).unref();
}

/** A link may hold a secret, so it goes to the terminal and not to the log, which others may collect and read. */
function printLink(message: string, url: string): void {
  process.stderr.write(`\n${message}\n\n  ${url}\n\n`);
}

function listenAt({ host, port }: Settings, receiver: Receiver, rest: Partial<ListenOptions>): Promise<Listener> {
  return listen(receiver, { ...rest, host, port }).catch(({ code }: NodeJS.ErrnoException) => {
    const why = code === "EADDRINUSE" ? "something else is using it" : code;
    throw new SettingsError(`Relic cannot listen on port ${port} of ${host}: ${why}. Set another PORT or HOST.`);
  });
}
